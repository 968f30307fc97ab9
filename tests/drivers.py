"""Three ways to use the product: as a command, on a terminal, and in this process."""

import json
import os
import subprocess
import sys
import time

import pexpect
import pyte

from chatbot import Chatbot
from chatbot.settings import load_settings
from chatbot.store.transcript import entries
from chatbot.terminal.dispatch import handle
from chatbot.terminal.output import JsonOutput
from chatbot.terminal.session import Session

PATIENCE = 40  # Only a failing test waits this long.


class Events(list):
    """JSON events, as dicts."""

    def of(self, kind):
        return [event for event in self if event["type"] == kind]

    def text_of(self, kind):
        return "".join(event["text"] for event in self.of(kind))

    @property
    def text(self):
        return self.text_of("text")

    @property
    def status(self):
        return self.of("done")[-1]["status"]

    @property
    def thread(self):
        return self.of("done")[-1]["thread"]


class Command:
    """The `chatbot` command in a process of its own. TEST_CHATBOT_COMMAND names an installed one."""

    def __init__(self, env):
        self.env = env
        installed = os.environ.get("TEST_CHATBOT_COMMAND")
        self.argv = [installed] if installed else [sys.executable, "-m", "chatbot"]
        self.terminals = []

    def run(self, *args, input="", **env):
        return subprocess.run(
            [*self.argv, *map(str, args)],
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            env=self.env | env,
            cwd=self.env["HOME"],
        )

    def json(self, *args, **env):
        result = self.run(*args, "--json", **env)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def events(self, *args, input="", **env):
        result = self.run(*args, "--json", input=input, **env)
        assert result.stdout, result.stderr
        return Events(map(json.loads, result.stdout.splitlines()))

    def start(self, *args, **env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [*self.argv, *map(str, args)], encoding="utf-8", env=self.env | env, cwd=self.env["HOME"], **pipes
        )

    def terminal(self, *args, columns=100, rows=30, **env):
        terminal = Terminal([*self.argv, *args], self.env | {"TERM": "xterm-256color"} | env, columns, rows)
        self.terminals.append(terminal)
        return terminal


class Terminal:
    """A process on a pseudo-terminal, seen through an emulator."""

    def __init__(self, argv, env, columns, rows):
        self.screen = pyte.HistoryScreen(columns, rows, history=10_000)
        self.raw = ""
        self._stream = pyte.Stream(self.screen)
        self.process = pexpect.spawn(
            argv[0], argv[1:], env=env, cwd=env["HOME"], dimensions=(rows, columns), encoding="utf-8"
        )
        self.process.delaybeforesend = None

    @property
    def lines(self):
        """The scrollback and the screen."""
        rows = [*self.screen.history.top, *(self.screen.buffer[y] for y in range(self.screen.lines))]
        lines = ["".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows]
        return "\n".join(lines).rstrip().split("\n")

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def typed(self):
        """The cursor's row."""
        return self.screen.display[self.screen.cursor.y].rstrip()

    def wait(self, condition):
        """Until the text is on the screen, or the function is true."""
        deadline = time.monotonic() + PATIENCE
        while not (condition() if callable(condition) else condition in self.text):
            assert time.monotonic() < deadline and self._read(), f"Waited for {condition!r}:\n{self.text}"
        return self.text

    def prompt(self):
        """Until the cursor is at an empty prompt, above its status."""
        return self.wait(lambda: self.typed == "User:" and "Thread ID" in self.text.rpartition("User:")[2])

    def type(self, keys):
        self.process.send(keys)

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def say(self, line, expect):
        """Type a line, and wait for new text that holds `expect`, then for the prompt."""
        self.prompt()
        start = len(self.screen.history.top) + self.screen.cursor.y
        self.type(line + "\r")
        self.wait(lambda: expect in "\n".join(self.lines[start:]))
        return self.prompt()

    def finish(self, keys="quit\r"):
        self.type(keys)
        deadline = time.monotonic() + PATIENCE
        while self._read():
            assert time.monotonic() < deadline, self.text
        self.process.close()
        return self.process.exitstatus

    def _read(self):
        try:
            data = self.process.read_nonblocking(65536, timeout=0.05)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += data
        self._stream.feed(data)
        return True


class Chat:
    """Line mode in this process: the real commands, graph and database, without the wait for imports."""

    def __init__(self, env, thread=None, tools=()):
        self.env = dict(env)
        self.events = Events()
        output = JsonOutput("en", sys.stderr)
        output.write = lambda line, stream=None: self.events.append(json.loads(line))
        settings = load_settings(environ=self.env)
        self.bot = Chatbot(settings=settings, tools=tools)
        self.store = self.bot.store
        self.conversation = self.bot.thread(thread, listener=output)
        self.session = Session(self.bot, self.conversation, output)

    async def say(self, line):
        self.events = Events()
        await handle(self.session, line)
        return self.events

    @property
    def id(self):
        return self.conversation.id

    @property
    def shown(self):
        """What `chatbot show` lists, as (role, content, status)."""
        return [(e["role"], e["content"], e["status"]) for e in entries(self.store, self.conversation.thread)]

    async def close(self):
        await self.bot.aclose()
