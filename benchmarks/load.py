"""Many conversations at once on one `chatbot serve`: python -m benchmarks.load

All start together, and each sends its next message as soon as the last is answered. The model waits 1 s,
then streams 1 KB that opens by repeating the questions it was sent, so a lost or crossed turn shows.
The added delay is a turn's whole time less that second. Callers, model and database share the machine.
"""

import argparse
import json
import os
import random
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from statistics import quantiles
from typing import Any

from benchmarks import rig
from benchmarks.rig import Row, at_most, ms
from tests.servers.model import Reply

MODEL_SECONDS = 1.0
TOKEN = "benchmark"
_FILLER = rig.prose(random.Random(0), 1000)


def answer_to(questions: list[str]) -> str:
    return f"{' '.join(questions)} {_FILLER}"[:1000]


def respond(messages: list[dict[str, Any]], _: object) -> Reply:
    questions = [message["content"] for message in messages if message["role"] == "user"]
    return Reply(answer_to(questions), chunk_size=50)


@dataclass
class Caller:
    port: int
    name: str
    thread: str | None = None
    questions: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def converse(self, turns: int, together: threading.Barrier) -> None:
        together.wait(rig.PATIENCE)
        for turn in range(turns):
            self.questions.append(f"{self.name}/{turn}")
            start = time.perf_counter()
            try:
                self.answers.append(self._send(self.questions[-1]))
            except (OSError, HTTPException) as error:
                self.errors.append(repr(error))
                return
            self.seconds.append(time.perf_counter() - start)

    def wrong_turns(self, turns: int) -> int:
        """Those not asked, answered and stored exactly once, in order, from this thread's history alone."""
        entries = json.loads(self._request(f"/api/threads/{self.thread}"))["entries"] if self.thread else []
        stored = [entry["content"] for entry in entries]
        right = sum(
            answer == answer_to(self.questions[: turn + 1])
            and stored[2 * turn : 2 * turn + 2] == [self.questions[turn], answer]
            for turn, answer in enumerate(self.answers)
        )
        return turns - right + len(stored[2 * turns :])

    def _send(self, text: str) -> str:
        stream = self._request("/api/chat", json.dumps({"thread": self.thread, "text": text}))
        events = [json.loads(data) for data in re.findall(r"^data: (.*)", stream, re.MULTILINE)]
        if not events or events[-1].get("status") != "answered":
            raise HTTPException(events[-2:])
        self.thread = events[-1]["thread"]
        return "".join(event["text"] for event in events if event["type"] == "text")

    def _request(self, path: str, body: str | None = None) -> str:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=rig.PATIENCE)) as connection:
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            if response.status != 200:
                raise HTTPException(response.status, response.read())
            return response.read().decode()


@dataclass
class PageCaller(Caller):
    """Sends as the page does, and then follows the thread until it is at rest."""

    head: int | None = None

    def _send(self, text: str) -> str:
        body = json.dumps({"thread": self.thread, "seen": self.head, "text": text})
        self.thread = json.loads(self._request("/api/page/send", body))["thread"]
        *_, last = re.findall(r"^data: (.*)", self._request(f"/api/page/threads/{self.thread}"), re.MULTILINE)
        view = json.loads(last)
        self.head = view["head"]
        if not view["entries"]:  # It came whole in an earlier change.
            view = json.loads(self._request(f"/api/threads/{self.thread}?last=1"))
        return view["entries"][-1]["content"]


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(database: str, conversations: int, turns: int, kind: type[Caller]) -> list[Row]:
    with rig.set_up(database) as bench:
        bench.model.delay, bench.model.responder = MODEL_SECONDS, respond
        with rig.running(bench.fresh() | {"CHATBOT_TOKEN": TOKEN}, "serve", "--port", "0") as server:
            with rig.watched(server):
                port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])
            alone = kind(port, "alone")
            alone.converse(3, threading.Barrier(1))  # The first turn waits for the engine to load.
            if alone.errors:
                sys.exit(alone.errors[0])

            callers = [kind(port, f"caller{number}") for number in range(conversations)]
            cpu_before = cpu_seconds(server.pid)
            together, start = threading.Barrier(conversations), time.perf_counter()
            with ThreadPoolExecutor(conversations) as pool:
                list(pool.map(lambda caller: caller.converse(turns, together), callers))
            elapsed = time.perf_counter() - start
            cpu = cpu_seconds(server.pid) - cpu_before
            wrong = sum(caller.wrong_turns(turns) for caller in callers)
            memory = rig.peak_megabytes(server.pid)

    errors = [error for caller in callers for error in caller.errors]
    for error in errors[:3]:
        print(error, file=sys.stderr)
    added = [seconds - MODEL_SECONDS for caller in callers for seconds in caller.seconds]
    rows = [
        ("Errors", str(len(errors)), *at_most(len(errors), 0)),
        ("Lost or crossed turns", f"{wrong} of {conversations * turns:,}", *at_most(wrong, 0)),
        ("Peak memory", f"{memory:.0f} MB", *at_most(memory, 400, " MB")),
        ("Turns a second", f"{len(added) / elapsed:.0f}"),
        ("The server's CPU time for a turn", ms(cpu / (conversations * turns))),
        ("Most at the model at once", str(bench.model.most_at_once)),
        ("Added delay, alone", ms(alone.seconds[-1] - MODEL_SECONDS)),
        ("Added delay, p95", ms(quantiles(added, n=20, method="inclusive")[-1]) if added[1:] else "none"),
    ]
    return [(database, *row) for row in rows]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=200)
    # More would be folded into a summary, and the model could no longer repeat them.
    parser.add_argument("--turns", type=int, choices=range(1, 9), default=5, help="in each conversation")
    parser.add_argument("--database", choices=rig.DATABASES, help="by default, each")
    parser.add_argument("--page", action="store_true", help="through the page's endpoints, not /api/chat")
    args = parser.parse_args()
    databases = [args.database] if args.database else rig.DATABASES
    kind = PageCaller if args.page else Caller
    rows = [row for database in databases for row in measure(database, args.conversations, args.turns, kind)]
    return rig.report(("Database", f"{args.conversations} conversations", "Figure", "Target", "Result"), rows)


if __name__ == "__main__":
    sys.exit(main())
