"""What every provider must do, through the real graph, database and client library."""

import asyncio
import threading

import pytest

from tests.models.support import ROUTES, each_protocol
from tests.servers.model import KEY, Reply

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning"
)  # One would be printed in the middle of the chat.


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


async def test_reasoning_stays_apart_and_goes_back_with_its_calls(provider, open_chat, search):
    calls = [("search_wikipedia", {"query": "Tokyo Tower"}), ("get_date", {"date": "2027-01-16"})]
    provider.script(
        Reply(reasoning="調べる必要がある。", calls=calls), Reply("333 m [1].", reasoning="Found.")
    )
    chat = open_chat(**search.env)
    events = await chat.say("How tall is Tokyo Tower, and what day is tomorrow?")
    assert (events.status, events.text.partition("\n")[0]) == ("answered", "333 m [1]."), events
    assert events.text_of("reasoning") == "調べる必要がある。Found."
    assert "finished in 1958" in provider.prompts[-1][-2]["content"]
    assert events.of("done")[0]["usage"]["output"] > 0
    assert (await open_chat(chat.id, **search.env).say("Thanks")).status == "answered"
    assert "<think>" not in str(provider.prompts[-1])
    assert chat.bot.search("調べる必要") == []


async def test_a_thread_moves_through_every_provider_with_its_tool_calls(open_route, open_chat):
    thread, servers = None, []
    for name in [name for name in ROUTES if name != "watsonx"]:
        server, variables = open_route(name)
        thought = f"Thought of {name}."
        server.script(Reply(reasoning=thought, calls=[("get_date", {"date": "2027-01-16"})]), "Saturday.")
        chat = open_chat(thread, **variables, CHATBOT_CONTEXT_TOKENS="30000")
        await chat.say(f"/model {variables['CHATBOT_MODEL']}")
        events = await chat.say("What day is tomorrow?")
        assert (events.status, events.text) == ("answered", "Saturday."), (name, events)
        assert sum(message["role"] == "tool" for message in server.prompts[-1]) == len(servers) + 1
        assert "Thought of" not in server.requests[-1].body.decode().replace(thought, "")
        thread = chat.id
        servers.append(server)


@each_protocol
async def test_a_missing_time_is_asked_for_and_survives_a_restart(provider, open_chat):
    provider.script(Reply(calls=[("get_weather", {"date": "2027-01-16"})]), "傘は要りません。")
    asked = await open_chat().say("明日の天気は？")
    assert (asked.status, asked.of("question")[0]["missing"]) == ("waiting", "time")
    events = await open_chat(asked.thread).say("15時")
    assert events.status == "answered"
    assert events.of("tool_call")[-1]["args"]["time"] == "15:00"
    assert provider.prompts[-1][-1]["role"] == "tool"


@each_protocol
async def test_a_401_is_one_line_and_retry_does_not_repeat_the_question(provider, open_chat):
    provider.script(Reply(status=401, message=f"Incorrect API key provided: {KEY}"))
    chat = open_chat()
    events = await chat.say("Hi")
    assert (events.status, len(events.of("error")), len(provider.prompts)) == ("failed", 1, 1)
    assert "did not accept the key" in events.text_of("error")
    assert KEY not in str(events) + str(chat.shown)
    assert (await chat.say("/retry")).status == "answered"
    assert said(provider) == ["Hi"]


@pytest.mark.parametrize("fault", [Reply(status=429), Reply(reasoning="Hm", error=True)])
@each_protocol
async def test_a_busy_server_is_retried_in_plain_sight(provider, open_chat, fault, monkeypatch):
    monkeypatch.setattr("chatbot.engine.models.model._BACK_OFF", (0.01,))
    provider.script(fault, "Once.")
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


@each_protocol
def test_the_command_prints_the_answer_and_no_library_noise(provider, chatbot):
    provider.script(Reply("Two.", reasoning="One and one."))
    result = chatbot.run("ask", "1+1=?")
    assert (result.returncode, result.stdout) == (0, "Two.\n")
    assert [line for line in result.stderr.splitlines() if "Thread ID" not in line] == []
