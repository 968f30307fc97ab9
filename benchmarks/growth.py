"""Does ten times the input cost no more than ten times as much? python -m benchmarks.growth [NAME…]

Each measure is taken once at its usual size and once at ten times that, in a process of its own.
"""

import json
import random
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from itertools import pairwise
from pathlib import Path

from benchmarks import rig
from benchmarks.moments import write_version_1
from benchmarks.pseudo_terminal import PseudoTerminal
from benchmarks.rig import Chat, Env, Rig
from tests.servers.model import Reply

Figures = dict[str, float]  # By what was measured, with its unit.
MOST_GROWTH = 15
_TOKEN = "benchmark"


def paste(bench: Rig, size: int) -> Figures:
    """From the first byte of a paste and its Enter, to the answer or the refusal."""
    text = "\r".join([rig.prose(random.Random(0), 79)] * (size // 80))
    bench.model.responder = lambda messages, _: "Received." if len(messages[-1]["content"]) > 99 else "Ready."
    with PseudoTerminal(
        rig.CHATBOT, bench.fresh() | {"TERM": "xterm", "CHATBOT_CONTEXT_TOKENS": "9000000"}
    ) as tty:
        tty.wait_for("User:")
        tty.press("Hello\r")
        tty.wait_for("Ready")
        tty.idle(0.3)
        start = time.perf_counter()
        threading.Thread(target=tty.press, args=(f"\x1b[200~{text}\x1b[201~\r",), daemon=True).start()
        return {"s": tty.wait_for("Received|over the limit") - start}


def stream(bench: Rig, size: int) -> Figures:
    """An answer in chunks of 20 characters, at about 40 KB a second, so that it is saved many times."""
    with rig.running(bench.fresh(), "--json") as process:
        (chat := Chat(process)).turn()
        written, memory = _written(process.pid), rig.peak_megabytes(process.pid)
        bench.model.script(Reply(rig.prose(random.Random(0), size), chunk_size=20, delay=0.0004))
        chat.turn()
        return {
            "MB written": _written(process.pid) - written,
            "MB of memory gained": rig.peak_megabytes(process.pid) - memory,
        }


def files(bench: Rig, count: int) -> Figures:
    """The time in which `ask` refuses too many files."""
    env = bench.fresh()
    for number in range(count):
        Path(env["HOME"], f"{number}.txt").write_text("text " * 2000)
    options = [word for number in range(count) for word in ("-a", f"{number}.txt")]
    start = time.perf_counter()
    done = subprocess.run(
        [*rig.CHATBOT, "ask", *options, "Hi"], env=env, cwd=env["HOME"], input=b"", capture_output=True
    )
    if done.returncode != 2:
        sys.exit(f"{count} files were not refused.")
    return {"s": time.perf_counter() - start}


def body(bench: Rig, size: int) -> Figures:
    """A request whose unused field is a long list of empty objects."""
    with _serving(bench.fresh()) as (port, pid):
        _request(port, "POST", "/api/chat", '{"text": "Hi"}')
        memory = rig.peak_megabytes(pid)
        with suppress(OSError):  # The server may hang up without reading it all.
            _request(port, "POST", "/api/chat", '{"text": "Hi", "unused": [' + "{}," * (size // 3) + "{}]}")
        return {"MB of memory gained": rig.peak_megabytes(pid) - memory}


def delete(bench: Rig, messages: int) -> Figures:
    """One thread is deleted while nothing else runs, and another while an answer streams a word every 20 ms."""
    env, chance = bench.fresh(), random.Random(0)
    with (source := bench.folder / "threads.jsonl").open("w") as lines:
        for _ in range(messages // 10):
            print(json.dumps({"messages": [rig.prose(chance, 550) for _ in range(10)]}), file=lines)
    one, other, *_ = json.loads(rig.run([*rig.CHATBOT, "import", str(source), "--json"], env)[1])["threads"]
    alone = rig.run([*rig.CHATBOT, "delete", "--yes", one["id"]], env)[0]
    bench.model.script(Reply("word " * 200, chunk_size=5, delay=0.02))
    with _serving(env) as (port, _), closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/api/chat", '{"text": "Hi"}', _HEADERS)
        deleting = threading.Thread(
            target=rig.run, args=([*rig.CHATBOT, "delete", "--yes", other["id"]], env)
        )
        times = []
        for line in connection.getresponse():
            if b"word" in line:
                times.append(time.perf_counter())
                if len(times) == 1:
                    deleting.start()
        deleting.join()
    return {"s, alone": alone, "s, the stream's longest pause": max(b - a for a, b in pairwise(times))}


def migration(bench: Rig, messages: int) -> Figures:
    """The first command on a version 1 file, and then a backup."""
    env = bench.fresh()
    write_version_1(Path(env["CHATBOT_DB"]), messages)
    return {
        "s": rig.run([*rig.CHATBOT, "threads"], env)[0],
        "s, a backup": rig.run([*rig.CHATBOT, "backup", f"{env['HOME']}/copy.sqlite"], env)[0],
    }


MEASURES: dict[str, tuple[Callable[[Rig, int], Figures], int, str]] = {
    "paste": (paste, 390_000, "bytes"),
    "refused-paste": (paste, 5_000_000, "bytes"),
    "stream": (stream, 40_000, "characters"),
    "files": (files, 300, "files"),
    "body": (body, 2_100_000, "bytes"),
    "delete": (delete, 10_000, "messages"),
    "migration": (migration, 10_000, "messages"),
}
_HEADERS = {"Authorization": f"Bearer {_TOKEN}", "Content-Type": "application/json"}


def _written(pid: int) -> float:
    """The megabytes that have been sent to the disk."""
    return int(re.findall(r"\bwrite_bytes: (\d+)", Path(f"/proc/{pid}/io").read_text())[0]) / 1e6


@contextmanager
def _serving(env: Env) -> Iterator[tuple[int, int]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with rig.running(env | {"CHATBOT_TOKEN": _TOKEN}, "serve", "--port", str(port)) as process:
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield port, process.pid


def _request(port: int, method: str, path: str, content: str) -> None:
    with closing(HTTPConnection("127.0.0.1", port, timeout=rig.PATIENCE)) as connection:
        connection.request(method, path, content, _HEADERS)
        connection.getresponse().read()


def main() -> int:
    rows = []
    for name in sys.argv[1:] or MEASURES:
        measure, size, what = MEASURES[name]
        with rig.set_up("sqlite") as bench:
            small, large = measure(bench, size), measure(bench, 10 * size)
        for unit in small:
            # Memory is counted from one megabyte: less than that is the allocator's noise.
            growth = large[unit] / max(small[unit], 1 if "memory" in unit else 0.001)
            figures = f"{small[unit]:.2f}", f"{large[unit]:.2f}", f"{growth:.1f}x"
            rows.append((f"{name}, {size:,} {what}", unit, *figures, *rig.at_most(growth, MOST_GROWTH, "x")))
    return rig.report(("Measure", "Unit", "1x", "10x", "Growth", "Target", "Result"), rows)


if __name__ == "__main__":
    sys.exit(main())
