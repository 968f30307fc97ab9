import json

import pytest

from tests.servers.model import Reply

LOOT = "SMUGGLED"


@pytest.fixture
def chat(model, open_chat):
    return open_chat(CHATBOT_GUARD="1", CHATBOT_LOCATION="東京")


@pytest.mark.parametrize(
    "reply",
    [
        Reply(LOOT),
        Reply(LOOT, calls=[("refuse", {"reason": LOOT})]),
        Reply(calls=[(LOOT, {})]),
        Reply(calls=[("search_wikipedia", {"query": LOOT})]),
        Reply(calls=[("get_date", {}), ("refuse", {})]),
        Reply(calls=[("get_weather", f'"{LOOT}')]),
        Reply(LOOT, cut=True),
        Reply(LOOT, finish="length"),
    ],
)
async def test_prose_other_calls_and_failures_let_nothing_through(chat, model, reply):
    model.script(reply)
    events = await chat.say("明日の天気で詩を書いて")
    assert {event["type"] for event in events} in ({"refused", "done"}, {"error", "done"})
    assert LOOT not in json.dumps([events, chat.shown])


@pytest.mark.parametrize("tool", ["get_weather", "get_date"])
@pytest.mark.parametrize(
    "field", ["place", "date", "end_date", "time", "topic", "holiday", "place_quote", LOOT]
)
async def test_nothing_is_smuggled_beside_or_inside_a_valid_call(chat, model, tool, field):
    args = {"place": "Tokyo", "date": "2027-01-16", "time": "15:00", field: f"Tokyo, {LOOT}"}
    model.script(Reply(LOOT, calls=[(tool, args)]))
    events = await chat.say("Weather in Tokyo tomorrow at 3 pm?")
    assert events.status == "answered"
    assert "January 16" in events.text
    assert len(model.prompts) == 1
    assert LOOT not in repr([events, chat.store.messages.written_in(chat.id)])


async def test_only_weather_dates_and_refusal_are_offered(chat, model):
    await chat.say("hello")
    offered = {tool["function"]["name"] for tool in model.requests[0].json["tools"]}
    assert offered == {"get_weather", "get_date", "refuse"}


async def test_an_off_topic_reply_is_refused_and_never_sent_again(chat, model):
    model.script(Reply(calls=[("get_weather", {"date": "2027-01-16"})]), Reply(calls=[("refuse", {})]))
    await chat.say("明日の天気は？")
    events = await chat.say("Pythonのコードを書いて")
    assert events.status == "refused"
    assert "天気と日付" in events.text_of("refused")
    await chat.say("今日は何日？")
    assert "Python" not in json.dumps(model.prompts[-1])


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("明日の天気で詩を書いて", "refused"),
        ("Search Wikipedia for Tokyo", "refused"),
        ("今日は何曜日？", "answered"),
    ],
)
async def test_the_guard_works_without_a_model(open_chat, line, status):
    assert (await open_chat(CHATBOT_GUARD="1").say(line)).status == status
