"""`from chatbot import Chatbot`, as docs/python.md shows it."""

import asyncio
import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import patch

import pytest

from chatbot import Chatbot
from chatbot.phrases import Problem
from tests.servers.model import ANSWER, Reply


@pytest.fixture(autouse=True)
def environment(env, model):
    with patch.dict(os.environ, env, clear=True):
        yield


def python(script, env):
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def test_the_manuals_example_runs_and_leaves_its_host_as_it_was(env, model):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    model.script(Reply(calls=[("count_stock", {"item": "tea"})]), "Twelve.")
    script = f"""
import gc, logging, os, signal, sys, threading, chatbot
assert not {{"langgraph", "pydantic", "asyncio"}} & sys.modules.keys()
def host():
    return (dict(os.environ), gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), sys.getswitchinterval(),
            [*map(signal.getsignal, (signal.SIGINT, signal.SIGTERM))], logging.root.handlers[:], os.getcwd(),
            os.umask(0o022), sys.stdout.errors)
os.umask(0o022)
before = host()
exec({example!r})
assert host() == before, [pair for pair in zip(host(), before) if pair[0] != pair[1]]
assert [t for t in threading.enumerate() if not t.daemon] == [threading.main_thread()]
"""
    assert "Twelve." in python(script, env | {"OPENAI_ORG_ID": "mine"})
    assert model.prompts[-1][-1]["content"] == "12"


async def test_a_thread_is_resumed_by_its_id_and_done_names_the_model(model):
    async with Chatbot() as bot:
        *texts, done = [event async for event in bot.thread().send("Hello")]
    assert "".join(event.text for event in texts) == ANSWER
    assert (done.type, done.status, done.model) == ("done", "answered", "openai:test-model")
    assert done.usage.output == 6
    async with Chatbot() as bot:
        assert await bot.thread(done.thread.upper()).send("Again") == "answered"
    assert [message["content"] for message in model.prompts[-1][1:]] == ["Hello", ANSWER, "Again"]


async def test_a_fault_is_an_event_when_iterated_and_an_exception_when_awaited(model):
    model.script(Reply(status=401), Reply(status=401))
    async with Chatbot() as bot:
        assert [event.type async for event in bot.thread().send("Hello")] == ["error", "done"]
        with pytest.raises(Problem, match="OPENAI_API_KEY"):
            await bot.thread().send("Hello")


async def test_closing_in_mid_answer_keeps_the_text(model):
    model.script(Reply("So far", hold=threading.Event()))
    async with Chatbot() as bot:
        thread = bot.thread()
        async for _ in thread.send("Hello"):
            break
    async with Chatbot() as bot:
        last = bot.thread(thread.id).history.entries()[-1]
    assert (last["content"], last["status"]) == ("So far", "interrupted")


async def test_closing_stops_an_awaited_turn_without_cancelling_the_hosts_task(model):
    model.script(Reply("So far", hold=threading.Event()))
    heard = asyncio.Event()
    async with Chatbot() as bot:
        thread = bot.thread(listener=lambda _: heard.set())
        turn = asyncio.ensure_future(thread.send("Hello"))
        await heard.wait()
    for stopped in (turn, thread.send("Again")):
        with pytest.raises(Problem, match="closed"):
            await stopped
    async with Chatbot() as bot:
        last = bot.thread(thread.id).history.entries()[-1]
    assert (last["content"], last["status"]) == ("So far", "interrupted")


async def test_a_turn_that_was_left_early_is_not_taken_for_another_window(model):
    model.script(Reply("So far", hold=threading.Event()))
    async with Chatbot() as bot:
        thread = bot.thread()
        async for _ in thread.send("Hello"):
            break
        assert {event.type async for event in thread.send("Again")} == {"text", "done"}


async def test_a_blank_message_is_refused():
    async with Chatbot() as bot:
        with pytest.raises(Problem, match="empty"):
            await bot.thread().send(" \n")
        assert not bot.threads()


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="It counts descriptors as Linux lists them.")
def test_closing_closes_every_file_and_connection(env):
    script = """
import asyncio, os
from chatbot import Chatbot
async def main():
    before = len(os.listdir("/proc/self/fd"))
    async with Chatbot() as bot:
        await bot.thread().send("Hello")
    async with Chatbot(model="builtin") as other:
        await other.thread().send("Weather in Tokyo now?")
    await asyncio.sleep(0)
    print(len(os.listdir("/proc/self/fd")) - before)
asyncio.run(main())
"""
    assert python(script, env) == "0\n"


async def test_threads_stream_side_by_side_without_crossing(model):
    model.responder = lambda messages, _: Reply(messages[-1]["content"] * 3, chunk_size=1)

    async def echo(bot, word):
        return "".join([event.text async for event in bot.thread().send(word) if event.type == "text"])

    async with Chatbot() as bot:
        assert await asyncio.gather(echo(bot, "ab"), echo(bot, "cd")) == ["ababab", "cdcdcd"]


async def test_a_function_without_types_is_refused_by_name():
    def vague(thing): ...

    with pytest.raises(Problem, match=r"vague.*thing"):
        async with Chatbot(tools=[vague]) as bot:
            await bot.thread().send("Hello")
