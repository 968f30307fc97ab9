"""Kills at moments that chance would seldom find. Each gives what was lost, and how the work was left."""

import json
import random
import shutil
import sqlite3
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import rig
from benchmarks.pseudo_terminal import PseudoTerminal
from tests.servers.model import ModelServer, Reply
from tests.servers.open_meteo import OpenMeteoServer

Result = tuple[list[str], str]
Process = subprocess.Popen[str]
SECRET = "Erasedtown"
_MEANWHILE = "two, typed meanwhile"
_DOOMED = "5c4e3a10-dead-4000-8000-00000000c0de"
FIRST_RELEASE = rig.ROOT / "tests/fixtures/schema-1.sqlite"


@dataclass
class Moments:
    env: rig.Env
    folder: Path
    model: ModelServer
    weather: OpenMeteoServer
    seeded: random.Random
    messages: int  # In the files that are migrated and deleted from.

    def all(self) -> dict[str, Callable[[], Result]]:
        return {
            "waiting for the lock": self.waiting,
            "typed during an answer": self.typed_ahead,
            "tool call": self.tool_call,
            "migration": self.migration,
            "delete": self.delete,
        }

    def waiting(self) -> Result:
        db, thread = self._new_thread()
        self.model.script(Reply("First", hold=(hold := threading.Event())))
        with self._started(db, "ask", "--json", "-t", thread, "one") as first:
            _read_until(first, "text")
            with self._started(db, "ask", "--json", "-t", thread, _MEANWHILE) as second:
                _read_until(second, "notice")
                self._kill_within(second, 0.05)
            hold.set()
            _read_until(first, "done")
        return self._send_afterwards(db, thread)

    def typed_ahead(self) -> Result:
        db, thread = self._new_thread()
        self.model.script(Reply("First", hold=(hold := threading.Event())))
        env = self.env | {"CHATBOT_DB": str(db), "TERM": "xterm"}
        with PseudoTerminal([*rig.CHATBOT, "-t", thread], env) as terminal:  # Leaving kills it.
            terminal.wait_for("User:")
            terminal.press("one\r")
            terminal.wait_for("First")
            terminal.press(f"{_MEANWHILE}\r")
            terminal.idle(self.seeded.uniform(0.2, 0.4))
        hold.set()
        return self._send_afterwards(db, thread)

    def _send_afterwards(self, db: Path, thread: str) -> Result:
        lost = [] if _MEANWHILE in self._output(db, "show", thread) else ["the waiting message"]
        self._output(db, "-t", thread, typed="/unsent 1\n")
        if self.model.prompts[-1][-1]["content"] != _MEANWHILE:
            lost.append("the chance to send it")
        return lost + _damage(db), "sent afterwards"

    def tool_call(self) -> Result:
        (db, thread), question = self._new_thread(), "Is it raining in Tokyo now?"
        self.model.script(Reply("Let me look.", calls=[("get_weather", {"place": "Tokyo", "time": "now"})]))
        self.weather.delay, before = 0.2, len(self.weather.requests)
        with self._started(db, "ask", "-t", thread, question) as process:
            _until(lambda: len(self.weather.requests) > before or process.poll() is not None)
            self._kill_within(process, 0.19)
        self.weather.delay = 0
        stored = [entry["content"] for entry in json.loads(self._output(db, "show", thread, "--json"))]
        lost = [f"{text!r}" for text in (question, "Let me look.") if text not in stored]
        lost += ["no tool was called"] * (len(self.weather.requests) == before)
        # The loopback model refuses a history in which a call has no result.
        if not self._output(db, "ask", "-t", thread, "Tell me more"):
            lost.append("the thread does not carry on")
        return lost + _damage(db), "carried on"

    def migration(self) -> Result:
        db, seconds, expected = self._prepared(
            "migration", lambda db: write_version_1(db, self.messages), "threads"
        )
        with self._started(db, "threads") as process:
            self._kill_at_work(process, db, seconds)
        [(version,)] = _query(db, "SELECT version FROM chatbot_schema")
        lost = [] if self._output(db, "export", "--json") == expected else ["the threads"]
        return lost + _damage(db), f"at schema {version}"

    def delete(self) -> Result:
        command = "delete", "--yes", _DOOMED
        db, seconds, without = self._prepared("delete", self._write_threads, *command)
        with self._started(db, *command) as process:
            self._kill_at_work(process, db, seconds)
        [(unfinished,)] = _query(db, "PRAGMA user_version")
        if SECRET in (after := self._output(db, "export", "--json")):
            whole = self._output(self.folder / "delete.sqlite", "export", "--json")
            return ["part of a thread"] * (after != whole) + _damage(db), "not begun"
        left = any(SECRET.encode() in file.read_bytes() for file in db.parent.iterdir() if file.is_file())
        lost = ["other threads"] * (after != without) + ["the erasure"] * left
        return lost + _damage(db), "finished by the next command" if unfinished else "finished"

    def _write_threads(self, db: Path) -> None:
        chats: list[dict[str, Any]] = [
            {"messages": [self._prose() for _ in range(10)]} for _ in range(self.messages // 10)
        ]
        chats.insert(len(chats) // 2, {"id": _DOOMED, "messages": [SECRET * 100] * 200})
        (source := self.folder / "threads.json").write_text(json.dumps(chats))
        self._output(db, "import", str(source))

    def _prepared(self, name: str, write: Callable[[Path], None], *command: str) -> tuple[Path, float, str]:
        """A fresh copy of a file, with how long the command works on it, and its export after that."""
        original, notes = self.folder / f"{name}.sqlite", self.folder / f"{name}.json"
        if not original.exists():
            write(original)
            with self._started(db := shutil.copy(original, self._new_file()), *command) as process:
                _until_at_work(process, db)
                start = time.monotonic()
                process.wait()
            notes.write_text(json.dumps([time.monotonic() - start, self._output(db, "export", "--json")]))
        seconds, export = json.loads(notes.read_text())
        return shutil.copy(original, self._new_file()), seconds, export

    def _prose(self) -> str:
        return rig.prose(self.seeded, 1000)

    def _new_thread(self) -> tuple[Path, str]:
        db, source = self._new_file(), self.folder / "greeting.json"
        source.write_text(json.dumps({"messages": ["Hi", ["assistant", "Hello."]]}))
        return db, json.loads(self._output(db, "import", str(source), "--json"))["threads"][0]["id"]

    def _new_file(self) -> Path:
        shutil.rmtree(folder := self.folder / "moment", ignore_errors=True)
        folder.mkdir()
        return folder / "chatbot.sqlite"

    @contextmanager
    def _started(self, db: Path, *args: str) -> Iterator[Process]:
        with rig.running(self.env | {"CHATBOT_DB": str(db)}, *args) as process, rig.watched(process):
            process.stdin.close()
            yield process

    def _output(self, db: Path, *args: str, typed: str = "") -> str:
        """Empty if the command fails."""
        env = self.env | {"CHATBOT_DB": str(db)}
        done = subprocess.run(
            [*rig.CHATBOT, *args], env=env, input=typed, capture_output=True, encoding="utf-8"
        )
        return "" if done.returncode else done.stdout

    def _kill_at_work(self, process: Process, db: Path, seconds: float) -> None:
        _until_at_work(process, db)
        self._kill_within(process, seconds)

    def _kill_within(self, process: Process, seconds: float) -> None:
        time.sleep(self.seeded.uniform(0, seconds))
        process.kill()
        process.wait()


def write_version_1(db: Path, messages: int) -> None:
    """The first release's own file, with its first branch made longer."""
    chance = random.Random(0)
    shutil.copy(FIRST_RELEASE, db)
    with closing(sqlite3.connect(db)) as file, file:
        [(thread, head)] = file.execute("SELECT thread, head FROM branches WHERE number = 1 LIMIT 1")
        for number in range(messages):
            [(head,)] = file.execute(
                "INSERT INTO messages (thread, parent, turn, kind, status, created, content) "
                "VALUES (?, ?, ?, ?, 'complete', 0, ?) RETURNING id",
                (thread, head, 3 + number // 2, ("prompt", "answer")[number % 2], rig.prose(chance, 1000)),
            )
        file.execute("UPDATE branches SET head = ? WHERE thread = ? AND number = 1", (head, thread))


def _until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.001)


def _until_at_work(process: Process, db: Path) -> None:
    """The work begins with a lock, and the first lock makes their folder."""
    _until(lambda: process.poll() is not None or Path(f"{db}.locks").exists())


def _read_until(process: Process, kind: str) -> None:
    next(line for line in process.stdout if json.loads(line)["type"] == kind)


def _query(db: Path, sql: str) -> list[Any]:
    """Read-only, so that the log stays as the kill left it."""
    with closing(sqlite3.connect(f"{db.as_uri()}?mode=ro", uri=True)) as file:
        return file.execute(sql).fetchall()


def _damage(db: Path) -> list[str]:
    return [] if _query(db, "PRAGMA integrity_check") == [("ok",)] else ["the file"]
