"""With a model, its call stands. The clock is Friday 2027-01-15 10:00 in Tokyo."""

import json

import pytest

from tests.conversation.test_inline_questions import calls, forecasts
from tests.servers.model import Reply


def each(key, *values, **shared):
    return Reply(calls=[("get_weather", {key: value, **shared}) for value in values])


def now_in(*places):
    return [(place, "2027-01-15", "now") for place in places]


@pytest.mark.parametrize(
    ("line", "reply", "expected"),
    [
        (
            "Compare the weather now in the big Kansai cities",
            each("place", "Osaka", "Kyoto", "Kobe", time="now"),
            now_in("Os", "Ky", "Ko"),
        ),
        (
            "どこか暖かいところに行きたい。今暖かいのはどこ？",
            each("place", "那覇", "宮崎", time="now"),
            now_in("那覇", "宮崎"),
        ),
        (
            "I'm in London but what's the weather at home right now?",
            calls(place="Tokyo", time="now"),
            now_in("To"),
        ),
        (
            "I'm in London but what's the weather at home right now?",
            calls(place="home", time="now"),
            now_in("To"),
        ),
        ("Weather in Hokkaido now", calls(place="Hakodate", time="now"), now_in("Ha")),
        (
            "weather in Sydney tomorrow at 9am Tokyo time",
            calls(place="Sydney", date="2027-01-16", time="11:00"),
            [("Sy", "2027-01-16", "11:00")],
        ),
        (
            "年末の天気どうだった？",
            calls(date="2026-12-28", end_date="2026-12-31"),
            [("東京", "2026-12-28", "all_day")],
        ),
        (
            "今度の三連休、晴れる？",
            calls(date="2027-01-22", end_date="2027-01-24"),
            [("東京", "2027-01-22", "all_day")],
        ),
        (
            "Plan my Saturday in Kyoto, taking the weather into account",
            calls(place="Kyoto", date="2027-01-16", time="all_day"),
            [("Ky", "2027-01-16", "all_day")],
        ),
        ("Weather in Osaka and nearby now", each("place", "Osaka", "Kobe", time="now"), now_in("Os", "Ko")),
        ("Plan my day", calls(city="Osaka", day="2027-01-16", time="9am"), [("Os", "2027-01-16", "09:00")]),
        ("Rain during dinner at 8?", calls(time="20:00"), [("To", "2027-01-15", "20:00")]),
        (
            "A long story. " * 40 + "So how is it at 3 pm?",
            calls(time="15:00"),
            [("To", "2027-01-15", "15:00")],
        ),
    ],
)
async def test_the_call_stands(model, open_chat, line, reply, expected):
    model.script(reply)
    assert forecasts(await open_chat(CHATBOT_LOCATION="Tokyo").say(line)) == expected


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("How tall is Tokyo Tower, and what day is tomorrow?", ("get_date", {"date": "2027-01-16"})),
        ("Who is the mayor of Paris, and what time is it?", ("get_date", {"topic": "time"})),
        ("Tell me about London, and is Monday a holiday?", ("get_date", {"date": "2027-01-18"})),
        ("ロンドンの人口と、今何時か教えて", ("get_date", {"topic": "time"})),
        ("I was born in Paris, what time is it?", ("get_date", {"topic": "time"})),
        ("ロンドンの映画を見てたんだけど今何時？", ("get_date", {"topic": "time"})),
        ("My exam is on Monday. What's the date?", ("get_date", {"topic": "date"})),
        ("パリの人口は？あと今の天気も教えて", ("get_weather", {"time": "now"})),
        ("What time is it in London, and is it raining now?", ("get_weather", {"time": "now"})),
        ("What happened on July 20 1969? And is it cold at 3pm?", ("get_weather", {"time": "15:00"})),
    ],
)
async def test_no_place_or_day_of_another_clause_is_added_to_a_call(model, open_chat, line, call):
    model.script(Reply(calls=[call]))
    [result] = (await open_chat(CHATBOT_LOCATION="Tokyo").say(line)).of("tool_result")
    assert result["data"]["date"] == call[1].get("date", "2027-01-15")
    assert result["data"]["place"] in (None, "Tokyo, Japan", "東京（東京都、日本）")


async def test_a_call_for_one_day_does_not_become_a_search(model, open_chat):
    model.script(calls(place="Tokyo", date="2027-01-16", time="all_day"))
    [result] = (await open_chat().say("When will it next rain?")).of("tool_result")
    assert "next" not in result["data"]


async def test_an_end_that_is_no_date_does_not_shorten_the_span(model, open_chat):
    model.script(calls(place="Osaka", date="2027-01-16", end_date="Sunday", units="Fahrenheit"))
    [result] = (await open_chat().say("Plan my weekend")).of("tool_result")
    assert (result["data"]["end_date"], result["data"]["units"]["temperature"]) == ("2027-01-17", "°F")


@pytest.mark.parametrize(
    "source", ["/attach {}", "/system The user lives in Sapporo.", "My trip is to 札幌."]
)
async def test_a_place_may_come_from_anything_that_the_model_was_sent(model, open_chat, tmp_path, source):
    (file := tmp_path / "trip.txt").write_text("Day 1: Sapporo")
    chat = open_chat()
    await chat.say(source.format(file))
    model.script(calls(place="Sapporo, Japan", time="now"))
    assert forecasts(await chat.say("Weather now?")) == now_in("Sa")


@pytest.mark.parametrize(
    ("line", "reply", "expected"),
    [
        ("Weather here now?", calls(place="Paris", time="now"), now_in("To")),
        ("Weather in Osaka now?", calls(place="Paris", time="now"), now_in("Os")),
        ("Weather in Osaka tomorrow at 3pm?", calls(), [("Os", "2027-01-16", "15:00")]),
        ("Weather tomorrow at 3pm?", calls(date="tomorrow", time="3pm"), [("To", "2027-01-16", "15:00")]),
    ],
)
async def test_what_is_not_given_comes_from_the_user_and_the_model_is_told(
    model, open_chat, line, reply, expected
):
    model.script(reply)
    assert forecasts(await open_chat(CHATBOT_LOCATION="Tokyo").say(line)) == expected
    assert "It ran with" in model.prompts[-1][-1]["content"]


@pytest.mark.parametrize(
    "line", ["We just landed in Kyoto. What's the weather now?", "京都に着いた。今の天気は？"]
)
async def test_home_does_not_stand_in_for_a_place_of_an_earlier_sentence(model, open_chat, line):
    chat = open_chat(CHATBOT_LOCATION="Tokyo")
    model.script(calls(time="now"))
    assert (await chat.say(line)).status == "waiting"
    assert forecasts(await chat.say("yes")) in (now_in("Ky"), now_in("京都"))


async def test_a_date_that_is_no_date_never_becomes_today(model, open_chat):
    model.script(calls(place="Tokyo", date="exam day", time="09:00"))
    assert (await open_chat().say("How will it be for the exam?")).status == "waiting"


async def test_each_unknown_place_is_asked_about(model, open_chat):
    chat = open_chat()
    model.script(each("place", "Osakka", "Berlim", time="now"))
    assert "Osakka" in (await chat.say("Weather now in Osakka and Berlim?")).text_of("question")
    assert "Berlim" in (await chat.say("Osaka")).text_of("question")
    assert forecasts(await chat.say("yes")) == now_in("Os", "Be")


@pytest.mark.parametrize(
    ("place", "name"), [("osaka-shi", "Osaka"), ("びえい", None), ("美瑛", "美瑛町"), ("paris tx", "Texas")]
)
async def test_the_guard_shows_the_geocoders_name_for_an_inferred_place(model, open_chat, place, name):
    chat = open_chat(CHATBOT_GUARD="1", CHATBOT_LOCATION="Tokyo")
    model.script(calls(place=place, time="now"))
    events = await chat.say("What's the weather now where that festival is held?")
    assert name in events.text if name else events.status == "waiting"
    assert f"'{place}'" not in repr([events, chat.store.messages.written_in(chat.id)])


async def test_saying_hello_sends_little(model, open_chat):
    await open_chat().say("hello")
    sent = model.requests[0].json
    assert len(json.dumps([sent["messages"], sent["tools"]], separators=(",", ":"))) <= 2000
