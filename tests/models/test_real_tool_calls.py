"""Against a real Ollama server, with a model that reasons and calls tools. docs/contributing.md says how to run it."""

import os

import pytest

MODEL = os.environ.get("TEST_OLLAMA_TOOL_MODEL")
pytestmark = pytest.mark.skipif(
    not MODEL, reason="set TEST_OLLAMA_TOOL_MODEL to a local Ollama model with tools"
)


@pytest.fixture
async def chat(open_chat, search):
    chat = open_chat(
        CHATBOT_MODEL=f"ollama:{MODEL}",
        OLLAMA_HOST=os.environ.get("OLLAMA_HOST", ""),
        CHATBOT_MAX_TOKENS="200",
        CHATBOT_TEMPERATURE="0",
        **search.env,
    )
    await chat.say("/effort none")  # On a processor, reasoning would take minutes.
    return chat


async def test_its_reasoning_streams_apart_from_the_answer(chat, open_chat):
    chat = open_chat(**chat.env | {"CHATBOT_NO_TOOLS": "true", "CHATBOT_MAX_TOKENS": "600"})
    events = await chat.say("What is 17+25? Think very briefly.")
    assert len(events.of("reasoning")) > 1
    assert "42" in events.text and "think>" not in events.text


@pytest.mark.parametrize(
    ("question", "reply"),
    [("What's the weather in Tokyo tomorrow?", "3 pm"), ("明日の京都の天気は？", "15時")],
)
async def test_its_weather_call_asks_for_the_time_and_shows_no_card_twice(chat, question, reply):
    asked = await chat.say(question)
    assert (asked.status, asked.of("notice")) == ("waiting", [])  # A refusal of tools would be a notice.
    first, *others = (result["data"] for result in (await chat.say(reply)).of("tool_result"))
    assert (first["date"], first["time"]) == ("2027-01-16", "15:00")
    assert first not in others


async def test_its_search_ends_with_the_sources(chat):
    assert "https://en.wikipedia.org/wiki/Tokyo" in (await chat.say("Search Wikipedia for Tokyo")).text
