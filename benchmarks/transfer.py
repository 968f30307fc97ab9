"""Import and export of 100,000 messages, as whole processes: python -m benchmarks.transfer [THREADS]"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from multiprocessing import Process
from pathlib import Path

from benchmarks import rig

MESSAGES = 100_000
IMPORT_SECONDS = 20


def conversations(threads: int) -> Iterator[list[tuple[str, str]]]:
    chance = random.Random(0)
    for thread in range(threads):
        lang = ("en", "ja")[thread % 2]
        sides = [("user", 100), ("assistant", 1000)] * (MESSAGES // threads // 2)
        yield [(role, rig.prose(chance, size, lang)) for role, size in sides]


def write_sources(folder: Path, threads: int) -> None:
    from langchain_core.messages import convert_to_messages
    from langgraph.checkpoint.base import empty_checkpoint
    from langgraph.checkpoint.sqlite import SqliteSaver

    trees = []
    with (
        (folder / "lines.jsonl").open("w", encoding="utf-8") as lines,
        closing(sqlite3.connect(folder / "langgraph.sqlite")) as connection,
    ):
        connection.execute("PRAGMA synchronous = OFF")
        saver = SqliteSaver(connection)
        for thread, chat in enumerate(conversations(threads)):
            messages = [{"role": role, "content": text} for role, text in chat]
            print(json.dumps({"messages": messages}, ensure_ascii=False), file=lines)
            saved = empty_checkpoint() | {"channel_values": {"messages": convert_to_messages(chat)}}
            saver.put({"configurable": {"thread_id": str(thread), "checkpoint_ns": ""}}, saved, {}, {})
            mapping = {
                n: {"parent": str(n - 1), "message": {"author": {"role": role}, "content": {"parts": [text]}}}
                for n, (role, text) in enumerate(chat)
            }
            trees.append({"id": str(thread), "mapping": mapping})
    (folder / "conversations.json").write_text(json.dumps(trees))


def measure(folder: Path, env: rig.Env, *args: str) -> rig.Row:
    start = time.perf_counter()
    process = subprocess.Popen([*rig.CHATBOT, *args], cwd=folder, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(args)} failed.")
    size, peak = (folder / args[-1]).stat().st_size / 1e6, usage.ru_maxrss * 1024 / 1e6
    target = rig.at_most(seconds, IMPORT_SECONDS, " s") if args[0] == "import" else ()
    return f"`{' '.join(args)}`", f"{size:.0f} MB", f"{seconds:.1f} s", f"{peak:.0f} MB", *target


def main() -> int:
    with rig.set_up("sqlite") as bench:
        folder, env = bench.folder, bench.fresh()
        # In another process, or its memory would count towards each command's peak.
        writer = Process(target=write_sources, args=(folder, int(sys.argv[1]) if sys.argv[1:] else 10_000))
        writer.start()
        writer.join()
        rows = [measure(folder, env, "import", "lines.jsonl")]
        rows += [measure(folder, env, "export", "-o", f"out.{kind}") for kind in ("json", "md", "csv")]
        others = ("out.json", "conversations.json", "langgraph.sqlite")
        rows += [measure(folder, bench.fresh(), "import", name) for name in others]
    return rig.report(["Command", "File", "Time", "Peak memory", "Target", "Result"], rows)


if __name__ == "__main__":
    sys.exit(main())
