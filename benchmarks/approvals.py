"""Kills the chatbot at seeded moments around MCP calls, and checks that none ran twice, unapproved or unrecorded.

python -m benchmarks.approvals [KILLS] [SEED]
"""

import asyncio
import itertools
import json
import random
import re
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from chatbot import Chatbot
from chatbot.settings import load_settings
from tests.conftest import environment
from tests.mcp_tools.support import Notes, is_running
from tests.servers.model import ModelServer, Reply

COMMAND = [sys.executable, "-m", "chatbot", "--json"]


@dataclass
class User:
    """Approves most calls, declines some, and retries turns. Each call has a number of its own."""

    seeded: random.Random
    approved: set[int] = field(default_factory=set)
    # How long a yes last took: a process's first, which also starts the server, and a later one.
    seconds: dict[bool, float] = field(default_factory=lambda: {True: 1.5, False: 0.1})

    def chat_until_killed(self, env: dict[str, str], thread: str) -> None:
        """Takes up the thread where the last process left it. The kill comes while one yes is acted on."""
        fatal_yes, share = self.seeded.choice([1, 2, 2, 3]), self.seeded.uniform(0, 1.2)
        choices, said_yes, asked, since = random.Random(self.seeded.random()), 0, None, None
        process = subprocess.Popen(
            COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, encoding="utf-8"
        )
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError), process:
            print(thread, file=process.stdin, flush=True)
            for event in (json.loads(line) for line in process.stdout if line.endswith("\n")):
                if event["type"] == "question":
                    asked = int(re.findall(r'"n": (\d+)', event["text"])[0])
                elif event["type"] == "done":
                    if since:
                        self.seconds[said_yes == 1], since = time.monotonic() - since, None
                    line = choices.choice(["Add notes", "/retry"] if asked is None else [*["yes"] * 3, "no"])
                    if asked is not None and line == "yes":
                        self.approved.add(asked)
                        said_yes, since = said_yes + 1, time.monotonic()
                        if said_yes == fatal_yes:
                            threading.Timer(share * self.seconds[said_yes == 1], process.kill).start()
                    print(line, file=process.stdin, flush=True)
                    asked = None
        assert process.returncode == -9, f"It ended by itself, with {process.returncode}"


async def recorded(env: dict[str, str]) -> dict[int, str]:
    """The status of each call, on every branch of every thread."""
    async with Chatbot(settings=load_settings(environ=env)) as bot:
        entries = [entry for each in bot.threads() for entry in bot.thread(each.id).history.all_entries()]
    return {entry["args"]["n"]: entry["status"] for entry in entries if entry["role"] == "tool"}


def run(kills: int, seed: int) -> tuple[list[str], str]:
    user, numbers, thread = User(random.Random(seed)), itertools.count(), ""
    with TemporaryDirectory() as folder, ModelServer() as model:
        env = environment(Path(folder)) | model.env
        notes = Notes(Path(folder, "notes"), env, model)
        notes.configure()
        model.responder = lambda messages, _: (
            Reply(calls=[("notes__add", {"n": next(numbers), "sleep": 0.03}) for _ in range(2)])
            if messages[-1]["role"] == "user"
            else "Done."
        )
        for number in range(kills):
            thread = thread if number % 10 else str(uuid.uuid4())
            user.chat_until_killed(env, thread)
        time.sleep(2)  # For the last server to end.
        ran, statuses = Counter(args["n"] for args in notes.calls), asyncio.run(recorded(env))
        servers = [event["started"] for event in notes.logged("started")]
    unknown = [n for n, status in statuses.items() if status == "unfinished"]
    faults = [
        *(f"call {n} ran {times} times" for n, times in ran.items() if times > 1),
        *(f"call {n} ran unapproved" for n in ran if n not in user.approved),
        *(f"call {n} ran unrecorded" for n in ran if statuses.get(n) not in ("complete", "unfinished")),
        *(
            f"call {n} is shown as done"
            for n, status in statuses.items()
            if status == "complete" and not ran[n]
        ),
        *(f"server {pid} lives on" for pid in servers if is_running(pid)),
    ]
    return faults, (
        f"{len(ran)} calls ran. {len(unknown)} were left as of unknown outcome, "
        f"of which {sum(n in ran for n in unknown)} had reached the server."
    )


if __name__ == "__main__":
    kills, seed = (int(value) for value in [*sys.argv[1:], *("100", "1")[len(sys.argv) - 1 :]])
    faults, summary = run(kills, seed)
    print(*faults, f"{kills} kills, {len(faults)} faults. {summary}", sep="\n")
    sys.exit(bool(faults))
