"""What the storage, finding and load benchmarks share. They read memory from /proc, so they need Linux."""

import compileall
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tests.servers.model import ModelServer, Reply
from tests.servers.postgres import PostgresServer, find_programs

ROOT = Path(__file__).resolve().parent.parent
CHATBOT = [sys.executable, "-m", "chatbot"]
DATABASES = ("sqlite", "postgres")
CONTEXT_TOKENS = 4_000
PATIENCE = 120  # Seconds for any one step.
Env = dict[str, str]
Row = Sequence[str]

_WORDS = {
    "en": "the |of |and |to |in |is |that |for |with |you |can |weather |train |morning |function |value |"
    "should |because |example |recipe |garden |meeting |question |first |between |usually, |today. |again. ",
    "ja": "の|は|を|に|が|で|と|天気|電車|明日|会議|料理|関数|場合|確認|必要|たとえば、|そして|について|"
    "データ|ファイル|します。|です。|できます。|ください。",
}


def prose(chance: random.Random, size: int, lang: str = "en") -> str:
    """`size` bytes of common words in random order."""
    words = chance.choices(_WORDS[lang].split("|"), k=size // 3 + 1)
    return "".join(words).encode()[:size].decode(errors="ignore")


@dataclass
class Rig:
    folder: Path
    model: ModelServer
    postgres: PostgresServer | None

    def fresh(self) -> Env:
        """The environment of a user with an empty database, who can reach only this machine."""
        home = tempfile.mkdtemp(dir=self.folder)
        return {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT / "tests" / "offline"),
            "LANG": "C.UTF-8",
            "HOME": home,
            "CHATBOT_HOME": home,
            "CHATBOT_DB": self.postgres.fresh() if self.postgres else f"{home}/chatbot.sqlite",
            "CHATBOT_CONTEXT_TOKENS": str(CONTEXT_TOKENS),
            **self.model.env,
        }


@contextmanager
def set_up(database: str) -> Iterator[Rig]:
    """A temporary folder, a loopback model that gives 1 KB answers at once, and the database's server."""
    if database == "postgres" and not find_programs():
        sys.exit("PostgreSQL is not installed (Debian: apt-get install postgresql).")
    compileall.compile_dir(ROOT / "chatbot", quiet=1)
    chance = random.Random(0)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="chatbot-benchmark-")))
        model = stack.enter_context(ModelServer())
        model.requests = model.prompts = deque(maxlen=0)
        model.responder = lambda *_: Reply(prose(chance, 1000), chunk_size=50)
        postgres = stack.enter_context(PostgresServer(durable=True)) if database == "postgres" else None
        yield Rig(folder, model, postgres)


@contextmanager
def running(env: Env, *args: str) -> Iterator[subprocess.Popen[str]]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*CHATBOT, *args], env=env, encoding="utf-8", **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def watched(process: subprocess.Popen[str]) -> Iterator[None]:
    """Ends a process that hangs, and so the read that is waiting for it."""
    watchdog = threading.Timer(PATIENCE, process.kill)
    watchdog.start()
    try:
        yield
    finally:
        watchdog.cancel()


class Chat:
    """Types into a running `chatbot --json`."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.thread = ""
        self._chance = random.Random(1)

    def say(self, line: str) -> float:
        """The seconds until it is done."""
        with watched(self.process):
            start = time.perf_counter()
            print(line, file=self.process.stdin, flush=True)
            for event in map(json.loads, self.process.stdout):
                if event["type"] == "error":
                    sys.exit(f"{line[:40]!r} failed: {event['text']}")
                if event["type"] == "done":
                    self.thread = event["thread"]
                    return time.perf_counter() - start
        sys.exit(f"chatbot stopped at {line[:40]!r}.")

    def turn(self) -> float:
        return self.say(prose(self._chance, 100))

    def grow(self, turns: int) -> None:
        for _ in range(turns):
            self.turn()


def run(argv: Sequence[str], env: Env) -> tuple[float, str]:
    """The seconds that a whole process takes, and its output."""
    start = time.perf_counter()
    done = subprocess.run(argv, env=env, input=b"", capture_output=True, timeout=PATIENCE)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{' '.join(argv)} failed: {done.stderr.decode()}")
    return seconds, done.stdout.decode()


def interleaved(timers: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The median of each. They take turns, so that a busy moment slows all alike."""
    samples: dict[str, list[float]] = {name: [] for name in timers}
    for _, name in itertools.product(range(rounds), timers):
        samples[name].append(timers[name]())
    return {name: median(seconds) for name, seconds in samples.items()}


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms"


def at_most(value: float, limit: float, unit: str = "") -> tuple[str, str]:
    """The cells for a target and its result."""
    return f"≤ {limit:g}{unit}", "met" if value <= limit else "missed"


def report(header: Row, rows: Sequence[Row]) -> int:
    """Prints a Markdown table, and gives the exit status: 1 if a target was missed."""
    columns = list(itertools.zip_longest(header, *rows, fillvalue=""))
    widths = [max(map(len, column)) for column in columns]
    head, *body = zip(*columns, strict=True)
    for row in (head, ["-" * width for width in widths], *body):
        print("|", " | ".join(map(str.ljust, row, widths, strict=False)), "|")
    return int(any("missed" in row for row in rows))
