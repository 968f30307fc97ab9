"""Real processes that die, race, and meet a bad disk or a bad clock."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks import kills
from tests.servers.model import ANSWER, Reply


def read_until(process, kind):
    return next(event for line in process.stdout if (event := json.loads(line))["type"] == kind)


def last_message(chatbot):
    [thread] = chatbot.json("threads")
    last = chatbot.json("show", thread["id"])[-1]
    return last["content"], last["status"]


@pytest.fixture
def file(env):
    path = Path(env["CHATBOT_HOME"], "checkpoints/chatbot.sqlite")
    path.parent.mkdir(parents=True)
    return path


def test_kills_at_random_moments_lose_nothing(env):
    lost, endings = kills.run(8, 1, env)
    assert lost == []
    assert len(endings) > 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_keeps_the_partial_answer(chatbot, model, number):
    model.script(Reply("So far", hold=threading.Event()))
    with chatbot.start("ask", "--json", "hello") as process:
        process.stdin.close()
        read_until(process, "text")
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert last_message(chatbot) == ("So far", "interrupted")


def test_closing_the_terminal_keeps_the_partial_answer(chatbot, model):
    model.script(Reply("So far", hold=threading.Event()))
    terminal = chatbot.terminal()
    terminal.prompt()
    terminal.type("hello\r")
    terminal.wait("So far")
    terminal.process.ptyproc.fileobj.close()
    terminal.process.wait()
    assert last_message(chatbot) == ("So far", "interrupted")


def test_a_closed_pipe_keeps_what_was_shown(chatbot, model):
    model.script(Reply("word " * 5000, delay=0.01))
    with chatbot.start("ask", "hello") as process:
        process.stdin.close()
        assert process.stdout.read(5) == "word "
        process.stdout.close()
        assert process.wait() == 1
        assert "Traceback" not in process.stderr.read()
    content, status = last_message(chatbot)
    assert (content[:5], status) == ("word ", "interrupted")


@pytest.mark.parametrize("first_dies", [False, True])
def test_a_second_process_waits_says_why_and_then_sees_the_first_turn(database, chatbot, model, first_dies):
    hold = threading.Event()
    model.script(Reply("First", hold=hold))
    with chatbot.start("ask", "--json", "one") as first:
        first.stdin.close()
        read_until(first, "text")
        with chatbot.start("ask", "--json", "-c", "two") as second:
            second.stdin.close()
            assert "Another window" in read_until(second, "notice")["text"]
            (first.kill if first_dies else hold.set)()
            assert read_until(second, "done")["status"] == "answered"
    assert [m["content"] for m in model.prompts[-1] if m["role"] == "user"] == ["one", "two"]
    assert first_dies or model.prompts[-1][2]["content"] == "First"


def test_32_processes_start_together_on_a_file_that_does_not_exist(env, chatbot):
    # Forked after the imports, so that they really do open the file at the same moment.
    script = """if True:
        import os, sys, chatbot.cli, chatbot.cli.commands.ask, chatbot.toolbox
        gate, opener = os.pipe()
        for number in range(32):
            if not os.fork():
                os.close(opener)
                os.read(gate, 1)
                os._exit(chatbot.cli.run(["ask", f"question {number}"]))
        os.close(opener)
        sys.exit(any([os.wait()[1] for _ in range(32)]))
    """
    result = subprocess.run([sys.executable, "-c", script], env=env, input="", capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert len(chatbot.json("threads")) == 32


def test_the_clock_stepping_back_loses_nothing(chatbot, model, env):
    def ask(hours, *args):
        script = (
            f"import time; real = time.time_ns; time.time_ns = lambda: real() + {hours} * 3600 * 10**9\n"
            "time.time = lambda: time.time_ns() / 1e9; from chatbot.cli import main; main()"
        )
        argv = [sys.executable, "-c", script, "ask", *args]
        return subprocess.run(argv, env=env, input="", capture_output=True, text=True)

    model.script("Other", "First", Reply(calls=[("get_weather", {})]))
    ask(0, "another thread")
    ask(-1, "one")
    assert ask(-2, "-c", "Weather in Tokyo tomorrow?").returncode == 3
    assert "15:00" in ask(-3, "-c", "3 pm").stdout
    ask(-4, "-c", "last")
    typed = [m["content"] for m in model.prompts[-1] if m["role"] == "user"]
    assert typed == ["one", "Weather in Tokyo tomorrow?", "last"]
    assert any("3 pm" in m["content"] for m in model.prompts[-1] if m["role"] == "tool")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE TABLE invoices (id)", "another program's database"),
        ("CREATE TABLE checkpoints (thread_id)", "chatbot import"),
        ("CREATE TABLE chatbot_schema (version); INSERT INTO chatbot_schema VALUES (99)", "newer chatbot"),
        (None, "damaged"),
    ],
)
def test_a_file_that_is_not_ours_is_named_and_left_as_it_was(chatbot, file, sql, message):
    if sql:
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(sql)
    else:
        file.write_bytes(b"SQLite format 3\0" + b"\xff" * 8000)
    before = file.read_bytes()
    result = chatbot.run("ask", "hello")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert (file.read_bytes(), os.listdir(file.parent)) == (before, [file.name])  # noqa: PTH208


def test_a_read_only_file_can_be_read_and_says_why_it_cannot_be_written(chatbot, file):
    thread = chatbot.events("ask", "hello").thread
    # A write version above 2 makes a file read-only even for root.
    file.write_bytes(before := file.read_bytes()[:18] + b"\x03" + file.read_bytes()[19:])
    assert len(chatbot.json("show", thread)) == 2
    result = chatbot.run("ask", "-t", thread, "again")
    assert result.returncode == 1
    assert "read-only" in result.stderr
    assert file.read_bytes() == before


def test_a_full_disk_is_named_and_the_thread_carries_on_afterwards(chatbot, model, env):
    thread = chatbot.events("ask", "hello").thread
    model.script(Reply("x" * 400_000, chunk_size=50_000))
    result = subprocess.run(
        [*chatbot.argv, "ask", "-c", "a long answer, please"],
        env=env | {"PYTHONDONTWRITEBYTECODE": "1"},
        input="",
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert result.returncode == 1
    assert "the disk is full" in result.stderr
    assert chatbot.events("ask", "-t", thread, "again").text == ANSWER
    assert [m["content"] for m in model.prompts[-1] if m["role"] == "user"] == [
        "hello",
        "a long answer, please",
        "again",
    ]
