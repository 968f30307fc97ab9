"""Against a real Ollama server, with a model that refuses tools. docs/contributing.md says how to run it."""

import os

import pytest

MODEL = os.environ.get("TEST_OLLAMA_MODEL")
pytestmark = pytest.mark.skipif(
    not MODEL, reason="set TEST_OLLAMA_MODEL to a local Ollama model without tools"
)


@pytest.fixture(autouse=True)
def ollama(env):
    host = os.environ.get("OLLAMA_HOST", "")
    env.update(
        CHATBOT_MODEL=f"ollama:{MODEL}", OLLAMA_HOST=host, CHATBOT_MAX_TOKENS="200", CHATBOT_TEMPERATURE="0"
    )


def test_a_conversation_resumes_in_another_process(chatbot):
    first = chatbot.events("ask", "Hello, my name is Charlie.")
    second = chatbot.events("ask", "-t", first.thread, "Thanks!")
    assert first.text.strip() and second.text.strip()
    # So small a model proves nothing by its wording, but the server's own count shows what it was sent.
    before, after = (events.of("done")[0]["usage"] for events in (first, second))
    assert after["input"] > before["input"] + before["output"]


def test_it_says_once_that_there_are_no_tools_and_still_answers_weather_and_dates(chatbot):
    lines = "Say hello.\nWhat is the date tomorrow?\nWeather in Tokyo tomorrow?\n3 pm\nSay goodbye.\n"
    events = chatbot.events(input=lines)
    assert events.text_of("notice").count("does not support tools") == 1
    assert [done["status"] for done in events.of("done")][1:4] == ["answered", "waiting", "answered"]
    assert [result["name"] for result in events.of("tool_result")] == ["get_date", "get_weather"]


def test_the_output_cap_holds(chatbot):
    events = chatbot.events("ask", "Tell me a long story.", CHATBOT_MAX_TOKENS="5")
    assert "length limit" in events.text_of("error")


def test_a_model_that_is_not_pulled_names_the_fix(chatbot):
    assert "ollama pull no-such-model" in chatbot.run("ask", "-m", "ollama:no-such-model", "Hi").stderr
