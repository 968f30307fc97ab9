"""What every provider must do, through the real graph, database and client library."""

import asyncio
import threading

import pytest

from tests.servers.model import KEY, Reply


@pytest.fixture
def provider(route, env):
    server, variables = route
    env.update(variables, CHATBOT_LOCATION="Tokyo")
    return server


def said(server):
    return [message["content"] for message in server.prompts[-1] if message["role"] == "user"]


async def test_text_shows_before_the_answer_ends_and_the_history_resumes(provider, open_chat):
    provider.script(
        Reply("こんにちは、チャーリーさん。", hold=(release := threading.Event())), "チャーリーです。"
    )
    chat = open_chat()
    turn = asyncio.create_task(chat.say("私の名前はチャーリーです"))
    while not chat.events.text and not turn.done():
        await asyncio.sleep(0.01)
    assert not turn.done(), chat.events
    release.set()
    assert (await turn).text == "こんにちは、チャーリーさん。"
    events = await open_chat(chat.id).say("私の名前は？")
    assert (events.status, events.text) == ("answered", "チャーリーです。")
    assert said(provider) == ["私の名前はチャーリーです", "私の名前は？"]


async def test_a_tool_runs_and_its_result_goes_back(provider, open_chat, search):
    provider.script(Reply(calls=[("search_wikipedia", {"query": "Tokyo Tower"})]), "It is 333 m tall.")
    events = await open_chat(**search.env).say("How tall is Tokyo Tower?")
    assert events.status == "answered"
    assert "finished in 1958" in provider.prompts[-1][-1]["content"]


async def test_a_missing_time_is_asked_for_and_survives_a_restart(provider, open_chat):
    provider.script(Reply(calls=[("get_weather", {"date": "2027-01-16"})]), "傘は要りません。")
    asked = await open_chat().say("明日の天気は？")
    assert (asked.status, asked.of("question")[0]["missing"]) == ("waiting", "time")
    events = await open_chat(asked.thread).say("15時")
    assert events.status == "answered"
    assert events.of("tool_call")[-1]["args"]["time"] == "15:00"
    assert provider.prompts[-1][-1]["role"] == "tool"


async def test_a_401_is_one_line_and_retry_does_not_repeat_the_question(provider, open_chat):
    provider.script(Reply(status=401, message=f"Incorrect API key provided: {KEY}"))
    chat = open_chat()
    events = await chat.say("Hi")
    assert (events.status, len(events.of("error")), len(provider.prompts)) == ("failed", 1, 1)
    assert "did not accept the key" in events.text_of("error")
    assert KEY not in str(events) + str(chat.shown)
    assert (await chat.say("/retry")).status == "answered"
    assert said(provider) == ["Hi"]


async def test_a_429_is_retried_in_plain_sight(provider, open_chat):
    provider.script(Reply(status=429), "Once.")
    events = await open_chat().say("Hi")
    assert (events.status, events.text, len(provider.prompts)) == ("answered", "Once.", 2)
    assert "Retrying" in events.text_of("notice")


async def test_a_cut_stream_is_marked_runs_no_tool_and_does_not_block_the_thread(provider, open_chat):
    provider.script(Reply("Let me", calls=[("get_weather", {"place": "Tokyo", "time": "now"})], cut=True))
    chat = open_chat()
    events = await chat.say("What is the weather now?")
    assert (events.status, events.of("tool_call")) == ("failed", [])
    assert chat.shown[-1] == ("assistant", "Let me", "cut")
    assert (await chat.say("Hi")).status == "answered"


def test_the_command_prints_the_answer_and_no_library_noise(provider, chatbot):
    provider.script("Two.")
    result = chatbot.run("ask", "1+1=?")
    assert (result.returncode, result.stdout) == (0, "Two.\n")
    assert [line for line in result.stderr.splitlines() if "Thread ID" not in line] == []
