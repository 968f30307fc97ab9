"""Kills the chatbot at seeded random moments, and checks that nothing was lost.

python -m benchmarks.kills [KILLS] [SEED]

A tenth as many again fall in each of `moments`: a wait for the lock, a line typed during an answer, a tool call,
a migration and a delete.
"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.moments import Moments
from tests.servers.model import ModelServer, Reply
from tests.servers.open_meteo import OpenMeteoServer

COMMAND = [sys.executable, "-m", "chatbot"]
GRACE_SECONDS = 1.0  # Text that was shown longer ago than this must be on disk.


@dataclass
class Life:
    """What one process was told, and what it had shown by the time it died."""

    lines: list[str]
    events: list[tuple[float, dict[str, Any]]] = field(default_factory=list)
    killed_at: float = 0


def respond(messages: list[dict[str, Any]], _: object) -> Reply:
    last = messages[-1]["content"]
    if last.startswith("Weather"):
        return Reply(calls=[("get_weather", {})])
    name = uuid.uuid4().hex[:6]
    words = "".join(f"{name}-{number} " for number in range(80 if "slowly" in last else 4))
    return Reply(words, chunk_size=10, delay=0.025 if "slowly" in last else 0)


def live_and_die(env: dict[str, str], thread: str, number: int, seeded: random.Random) -> Life:
    turns = [[f"Tell me fact {number}.{n}"] for n in range(3)] + [["Weather in Tokyo tomorrow?", "15:00"]]
    seeded.shuffle(turns)
    life = Life([thread, *(line for turn in turns for line in turn), f"Tell me story {number} slowly"])
    process = subprocess.Popen(
        [*COMMAND, "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, encoding="utf-8"
    )
    assert process.stdin and process.stdout
    process.stdin.write("".join(line + "\n" for line in life.lines))
    process.stdin.flush()
    # Some die while starting, most among the quick turns and the rest in the long answer.
    after_dones, pause = seeded.choice([(0, 1.5), *((n, 0.03) for n in range(2, 7)), (6, 2.2), (6, 2.2)])
    due = threading.Event()

    def read() -> None:
        dones = 0
        for line in process.stdout or ():
            if line.endswith("\n"):
                life.events.append((time.monotonic(), event := json.loads(line)))
                dones += event["type"] == "done"
                if dones >= after_dones:
                    due.set()
        due.set()

    reader = threading.Thread(target=read)
    reader.start()
    due.wait(120 if after_dones else 0)
    time.sleep(seeded.uniform(0, pause))
    life.killed_at = time.monotonic()
    process.kill()
    reader.join()
    process.communicate()
    return life


def losses(life: Life, stored: list[dict[str, Any]], prompts: list[list[dict[str, Any]]]) -> list[str]:
    """`stored` holds the messages that this life added."""
    lost = [f"a turn failed: {event['text']}" for _, event in life.events if event["type"] == "error"]
    answers = {entry["content"]: entry["status"] for entry in stored if entry["role"] == "assistant"}
    finished, pieces = 0, []
    for moment, event in life.events:
        if event["type"] == "text":
            pieces.append((moment, event["text"]))
        elif event["type"] == "done":
            if pieces and answers.get("".join(text for _, text in pieces)) != "complete":
                lost.append("a finished answer")
            finished, pieces = finished + 1, []
    old_text = "".join(text for moment, text in pieces if moment < life.killed_at - GRACE_SECONDS)
    if old_text and not any(answer.startswith(old_text) for answer in answers):
        lost.append("a partial answer")
    if any(
        status == "complete" and "-9 " in text and not text.endswith("-79 ")
        for text, status in answers.items()
    ):
        lost.append("a partial answer's mark")
    typed = [entry["content"] for entry in stored if entry["role"] == "user"]
    asked = {prompt[-1]["content"] for prompt in prompts} & set(life.lines)
    if typed != life.lines[1 : len(typed) + 1] or len(typed) < finished - 1 or not asked <= set(typed):
        lost.append("a question")
    return lost


def run(kills: int, seed: int, base_env: dict[str, str]) -> tuple[list[str], Counter[str]]:
    """What was lost, and how each life's last message was left."""
    seeded, lost, endings = random.Random(seed), [], Counter[str]()
    with TemporaryDirectory() as home, ModelServer() as model, OpenMeteoServer() as weather:
        env = base_env | model.env | weather.env | {"CHATBOT_HOME": home, "CHATBOT_DB": "", "CHATBOT_NOW": ""}
        thread, known = str(uuid.uuid4()), []
        model.responder = respond
        for number in range(kills):
            model.prompts.clear()
            life = live_and_die(env, thread, number, seeded)
            show = subprocess.run([*COMMAND, "show", thread, "--json"], env=env, capture_output=True)
            stored = json.loads(show.stdout or "[]")
            found = losses(life, stored[len(known) :], model.prompts)
            if [entry["content"] for entry in stored[: len(known)]] != [entry["content"] for entry in known]:
                found.append("earlier turns")
            with closing(sqlite3.connect(Path(home, "checkpoints/chatbot.sqlite"))) as file:
                if file.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                    found.append("the file")
            lost += [f"kill {number}: {what}" for what in found]
            endings[f"{stored[-1]['role']} {stored[-1]['status']}" if stored != known else "nothing yet"] += 1
            known = stored
        if subprocess.run(
            [*COMMAND, "ask", "-t", thread, "Tell me more"], env=env, input="", capture_output=True, text=True
        ).returncode:
            lost.append("the thread does not carry on")
    return lost, endings


def run_moments(
    kills: int, seed: int, base_env: dict[str, str], messages: int = 20_000
) -> tuple[list[str], Counter[str]]:
    """What was lost in `kills` kills at each moment, and how the work was left."""
    lost, endings = [], Counter[str]()
    with TemporaryDirectory() as home, ModelServer() as model, OpenMeteoServer() as weather:
        env = base_env | model.env | weather.env | {"CHATBOT_HOME": home, "CHATBOT_NOW": ""}
        moments = Moments(env, Path(home), model, weather, random.Random(seed), messages)
        for (name, moment), number in product(moments.all().items(), range(kills)):
            found, ending = moment()
            lost += [f"{name}, kill {number}: {what}" for what in found]
            endings[f"{name}: {ending}"] += 1
    return lost, endings


if __name__ == "__main__":
    kills, seed = (int(value) for value in [*sys.argv[1:], *("200", "1")[len(sys.argv) - 1 :]])
    lost, endings = run(kills, seed, dict(os.environ))
    print(*lost, f"{kills} kills, {len(lost)} losses. Last message at each kill: {dict(endings)}", sep="\n")
    more, endings = run_moments(max(1, kills // 10), seed, dict(os.environ))
    print(*more, f"{endings.total()} kills at chosen moments, {len(more)} losses: {dict(endings)}", sep="\n")
    sys.exit(bool(lost or more))
