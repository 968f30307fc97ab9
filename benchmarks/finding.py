"""Finding a thread among many, and moving about in a long one: python -m benchmarks.finding

Each command is timed as a whole process, in turn with `llm logs -n 1` on a log of one reply. Threads have
five turns, half in English and half in Japanese, with questions of about 100 B and answers of about 1 KB.
Slash commands are timed inside a running `chatbot --json`, on a long thread in the same database.
llm is installed from PyPI on first use.
"""

import argparse
import json
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks import clients, rig
from benchmarks.rig import Chat, Env, Rig, Row, at_most, ms

TURNS_EACH = 5
RARE = "雪男"  # Only in the oldest thread, the last place that a search looks.
NOTICEABLE_MS = 200


def write_threads(path: Path, count: int) -> None:
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            lang = ("ja", "en")[number % 2]
            messages = [
                {
                    "role": role,
                    "content": rig.prose(chance, 10 + int(size * chance.lognormvariate(-0.3, 0.8)), lang),
                }
                for role, size in [("user", 100), ("assistant", 1000)] * TURNS_EACH
            ]
            if number == 0:
                messages[0]["content"] += RARE
            print(json.dumps({"messages": messages}, ensure_ascii=False), file=file)


def command(env: Env, *args: str, expect: str = "") -> float:
    seconds, output = rig.run([*rig.CHATBOT, *args], env)
    if expect not in output:
        sys.exit(f"chatbot {' '.join(args)} did not print {expect!r}.")
    return seconds


def measure_finding(env: Env, llm: Callable[[], float], rounds: int) -> list[Row]:
    listed = rig.run([*rig.CHATBOT, "threads", "--json", "--limit", str(rounds)], env)[1]
    ids = [thread["id"] for thread in json.loads(listed)]
    timers = {
        "llm logs -n 1": llm,
        "threads": partial(command, env, "threads", expect=ids[0]),
        "search, common word": partial(command, env, "search", "天気", expect="天気"),
        "search, rare word": partial(command, env, "search", RARE, expect=RARE),
        "search, no match": partial(command, env, "search", "unheard-of", "--json", expect="[]"),
        "show": partial(command, env, "show", ids[0], expect="User"),
        "delete": lambda: command(env, "delete", ids.pop(), "--yes", expect="Deleted"),
    }
    seconds = rig.interleaved(timers, rounds)
    rows: list[Row] = []
    for name, taken in seconds.items():
        ratio = taken / seconds["llm logs -n 1"]
        target = at_most(ratio, 0.5, "x") if name.startswith(("threads", "search")) else ()
        rows.append((name, ms(taken), f"{ratio:.2f}x", *target))
    return rows


def measure_travel(env: Env, turns: int, rounds: int) -> list[Row]:
    with rig.running(env, "--json") as process:
        chat = Chat(process)
        chat.grow(turns)
        thread = chat.thread

        def from_the_end(*lines: str) -> float:
            return [chat.say(line) for line in (thread, "/branch 1", *lines)][-1]

        # The first turn is the furthest from the head. /edit and /replay include the model's answer.
        lines = [
            "/rewind",
            "/rewind 1",
            "/edit 1 Again?",
            "/branches",
            "/fork",
            "/fork 1",
            "/steps",
            "/steps 1",
        ]
        timers = {line: partial(from_the_end, line) for line in lines}
        timers["/replay 1"] = partial(from_the_end, "/steps", "/replay 1")
        seconds = rig.interleaved(timers, rounds)
    shown = rig.interleaved({"show": partial(command, env, "show", thread, expect=f"[{turns}] User")}, rounds)
    return [
        *(
            (f"{line} ({turns:,} turns)", ms(taken), "", *at_most(taken * 1000, NOTICEABLE_MS, " ms"))
            for line, taken in seconds.items()
        ),
        (f"show ({turns:,} turns)", ms(shown["show"])),
    ]


def llm_logs(bench: Rig, cache: Path) -> Callable[[], float]:
    llm, home = clients.llm(clients.Installer(cache)), bench.folder / "llm"
    home.mkdir()
    env = llm.environment(home, f"{bench.model.url}/v1")
    bench.model.key = None  # llm sends a placeholder.
    rig.run([*llm.ask, "Hello"], env)
    return lambda: rig.run([llm.ask[0], "logs", "-n", "1"], env)[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=10_000)
    parser.add_argument("--turns", type=int, default=1_000, help="in the long thread")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--database", choices=rig.DATABASES, default="sqlite")
    parser.add_argument("--cache", type=Path, default=user_cache_path("chatbot-peers"), help="for llm")
    args = parser.parse_args()
    if not (args.threads > args.rounds > 0 and args.turns > 1):
        parser.error("give more threads than rounds, and at least 1 round and 2 turns")
    with rig.set_up(args.database) as bench:
        llm, env, source = llm_logs(bench, args.cache), bench.fresh(), bench.folder / "threads.jsonl"
        write_threads(source, args.threads)
        seconds = command(env, "import", str(source))
        rows: list[Row] = [(f"import {args.threads * TURNS_EACH * 2:,} messages", f"{seconds:.1f} s")]
        rows += measure_finding(env, llm, args.rounds) + measure_travel(env, args.turns, args.rounds)
    header = (f"{args.threads:,} threads, {args.database}", "Median", "To llm", "Target", "Result")
    return rig.report(header, rows)


if __name__ == "__main__":
    sys.exit(main())
