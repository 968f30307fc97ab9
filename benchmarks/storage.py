"""Does a late turn cost what an early one did? python -m benchmarks.storage

One thread of 100 B questions and 1 KB answers is typed into `chatbot --json`, under a fixed context cap.
It is then timed against a thread of 100 turns in a database of its own. Times are medians.
"""

import argparse
import multiprocessing
import os
import random
import sqlite3
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import rig
from benchmarks.rig import Chat, Env, Rig, Row, at_most, ms

EARLY = 100
MOST_BASELINE_TURNS = 300  # Its file grows with the square of this.


def stored_bytes(bench: Rig, env: Env) -> int:
    location = env["CHATBOT_DB"]
    if bench.postgres:
        tables = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return int(bench.postgres.execute(tables, location)[0][0])
    return sqlite_bytes(location)


def sqlite_bytes(path: str) -> int:
    """With the write-ahead log folded in, as it is when the program exits."""
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return Path(path).stat().st_size


def switch_back(chat: Chat) -> float:
    thread = chat.thread
    chat.say("/new")
    return chat.say(thread)


def start_again(chat: Chat, env: Env) -> float:
    return rig.run([*rig.CHATBOT, "ask", "-t", chat.thread, "Go on."], env)[0]


def measure_chatbot(bench: Rig, turns: int, rounds: int) -> list[Row]:
    rows: list[Row] = []
    early_env, late_env = bench.fresh(), bench.fresh()
    with rig.running(early_env, "--json") as one, rig.running(late_env, "--json") as other:
        early, late = Chat(one), Chat(other)
        early.grow(EARLY)
        for grown, goal in ((0, turns // 10), (turns // 10, turns)):
            late.grow(goal - grown)
            size = stored_bytes(bench, late_env) / goal / 1000
            target = () if bench.postgres else at_most(size, 10, " KB")
            rows.append((f"Stored per turn at {goal:,}", f"{size:.1f} KB", *target))

        for name, first, second, count in (
            ("Turn", early.turn, late.turn, 6 * rounds),
            ("Resume by pasted ID", partial(switch_back, early), partial(switch_back, late), 6 * rounds),
            (
                "Resume and answer in a new process",
                partial(start_again, early, early_env),
                partial(start_again, late, late_env),
                rounds,
            ),
        ):
            before, after = rig.interleaved({"early": first, "late": second}, count).values()
            figures = f"{ms(before)} → {ms(after)} ({after / before:.2f}x)"
            rows.append((f"{name}, {EARLY} → {turns:,}", figures, *at_most(after / before, 1.25, "x")))
        memory = rig.peak_megabytes(other.pid)
    return [*rows, ("Peak memory", f"{memory:.0f} MB", *at_most(memory, 200, " MB"))]


def measure_add_messages(env: Env, turns: int) -> list[Row]:
    """The usual design, with the history in the graph's state: same saver, client, model and cap."""
    os.environ.clear()  # A developer's tracing or proxy settings would send these turns elsewhere.
    os.environ.update(env)
    from langchain_core.messages import trim_messages
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import START, MessagesState, StateGraph

    client = ChatOpenAI(model="test-model", streaming=True, timeout=rig.PATIENCE)

    def model(state: MessagesState) -> MessagesState:
        recent = trim_messages(state["messages"], max_tokens=rig.CONTEXT_TOKENS, token_counter="approximate")
        return {"messages": [client.invoke(recent)]}

    path, chance, seconds = f"{env['HOME']}/add_messages.sqlite", random.Random(1), []
    with SqliteSaver.from_conn_string(path) as saver:
        graph = StateGraph(MessagesState).add_node(model).add_edge(START, "model").compile(saver)
        for _ in range(turns):
            start = time.perf_counter()
            question = {"messages": [("user", rig.prose(chance, 100))]}
            graph.invoke(question, {"configurable": {"thread_id": "1"}}, durability="sync")
            seconds.append(time.perf_counter() - start)
    before, after = median(seconds[EARLY - 20 : EARLY]), median(seconds[-20:])
    return [
        (f"add_messages: stored per turn at {turns}", f"{sqlite_bytes(path) / turns / 1000:.1f} KB"),
        (f"add_messages: turn, {EARLY} → {turns}", f"{ms(before)} → {ms(after)} ({after / before:.2f}x)"),
        ("add_messages: peak memory", f"{rig.peak_megabytes(os.getpid()):.0f} MB"),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=9, help="new processes timed on each thread")
    parser.add_argument("--database", choices=rig.DATABASES, default="sqlite")
    args = parser.parse_args()
    if args.turns < EARLY or args.rounds < 1:
        parser.error(f"give at least {EARLY} turns and 1 round")
    with rig.set_up(args.database) as bench:
        rows = measure_chatbot(bench, args.turns, args.rounds)
        if not bench.postgres:
            with multiprocessing.get_context("spawn").Pool(1) as pool:  # So that its memory is its own.
                rows += pool.apply(
                    measure_add_messages, (bench.fresh(), min(args.turns, MOST_BASELINE_TURNS))
                )
    return rig.report(("Measure", args.database, "Target", "Result"), rows)


if __name__ == "__main__":
    sys.exit(main())
