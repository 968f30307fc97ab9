import asyncio
import uuid

import pytest

from tests.drivers import PATIENCE
from tests.servers.model import Reply


def forecasts(events):
    return [(r["data"]["place"][:2], r["data"]["date"], r["data"]["time"]) for r in events.of("tool_result")]


def calls(**args):
    return Reply(calls=[("get_weather", args)])


@pytest.fixture
def chat(open_chat):
    return open_chat(CHATBOT_LOCATION="東京")


async def test_the_call_is_announced_before_its_question_with_only_what_was_said(chat):
    events = await chat.say("明日の天気は？")
    assert [event["type"] for event in events] == ["tool_call", "question", "done"]
    assert (events[0]["args"], events[1]["missing"], events.status) == (
        {"date": "2027-01-16"},
        "time",
        "waiting",
    )


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("１５時", ("大阪", "2027-01-16", "15:00")),
        ("25時", ("大阪", "2027-01-17", "01:00")),
        ("一日中", ("大阪", "2027-01-16", "all_day")),
        ("all day", ("大阪", "2027-01-16", "all_day")),
        ("15時の天気を教えて？", ("大阪", "2027-01-16", "15:00")),
        ("明後日の夕方", ("大阪", "2027-01-17", "evening")),
        ("札幌の20時", ("札幌", "2027-01-16", "20:00")),
    ],
)
async def test_a_reply_keeps_what_it_does_not_change(chat, reply, expected):
    await chat.say("明日の大阪の天気は？")
    assert forecasts(await chat.say(reply)) == [expected]
    assert chat.conversation.thread.turns == 1


async def test_a_reply_with_no_time_asks_again_in_the_users_language(chat):
    await chat.say("What's the weather tomorrow?")
    events = await chat.say("hmm")
    assert events.status == "waiting"
    assert "what time" in events.text_of("question")


@pytest.mark.parametrize("line", ["/cancel", "やっぱりいい", "今日は何曜日？", "1+1は？"])
async def test_cancel_or_another_question_drops_the_wait(chat, line):
    await chat.say("明日の天気は？")
    events = await chat.say(line)
    assert events.status in ("ok", "answered")
    assert not chat.conversation.thread.waiting
    assert "get_weather" not in [result["name"] for result in events.of("tool_result")]


@pytest.mark.parametrize(
    "line", ["今の天気は？", "週末の天気", "明日の最高気温は？", "When is sunset tomorrow?"]
)
async def test_now_spans_and_daily_facts_are_not_asked_back(chat, line):
    events = await chat.say(line)
    assert events.status == "answered"
    assert "card" in events.of("tool_result")[0]["data"]


async def test_the_place_comes_from_the_question_then_the_thread_then_a_question(open_chat):
    chat = open_chat()
    await chat.say("明日の天気は？")
    assert (await chat.say("朝")).of("question")[0]["missing"] == "place"
    assert forecasts(await chat.say("京都です")) == [("京都", "2027-01-16", "morning")]
    await chat.say("hello")
    assert forecasts(await chat.say("今の天気は？"))[0][0] == "京都"
    await chat.say("私は福岡に住んでいます")
    assert forecasts(await chat.say("今の天気は？"))[0][0] == "福岡"


async def test_an_unknown_place_is_asked_about_and_never_replaced_by_the_default(chat):
    events = await chat.say("What's the weather in Zzyxville now?")
    assert (events.status, events.of("tool_result")) == ("waiting", [])
    assert "Zzyxville" in events.text_of("question")
    assert "Texas" in (await chat.say("Paris, Texas")).text


async def test_an_impossible_date_is_asked_about_until_a_date_is_given(chat):
    assert "2月30日" in (await chat.say("2月30日の天気は？")).text_of("question")
    assert (await chat.say("15時")).status == "waiting"
    assert forecasts(await chat.say("1月20日")) == [("東京", "2027-01-20", "15:00")]


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("元日の15時の天気はどうだった？", "2027-01-01"),
        ("Weather last Christmas Eve at 3pm?", "2026-12-24"),
        ("2020年のクリスマスの15時の天気は？", "2020-12-25"),
        ("成人の日の15時は雨だった？", "2027-01-11"),
        ("Did it rain on Thanksgiving in New York at 3pm?", "2026-11-26"),
        ("Will it rain on Martin Luther King Day in New York at 3pm?", "2027-01-18"),
        ("Weather on Easter weekend at 3pm?", "2027-03-28"),
        ("今週末は誕生日なんだけど晴れる？", "2027-01-16"),
        ("お盆の15時の天気は？", "2027-08-13"),
    ],
)
async def test_a_named_day_is_its_own_date_and_never_today(chat, line, date):
    assert [found for _, found, _ in forecasts(await chat.say(line))] == [date]


@pytest.mark.parametrize("line", ["Weather on my birthday at 3pm?", "誕生日の15時の天気は？"])
async def test_a_day_that_no_calendar_has_is_asked_about(chat, line):
    assert (await chat.say(line)).status == "waiting"
    assert [found[1:] for found in forecasts(await chat.say("1/20"))] == [("2027-01-20", "15:00")]


@pytest.mark.parametrize(("hour", "date"), [("01", "2027-01-15"), ("04", "2027-01-16")])
async def test_in_the_small_hours_tonight_is_the_night_under_way(open_chat, hour, date):
    chat = open_chat(CHATBOT_NOW=f"2027-01-15T{hour}:00+09:00")
    assert forecasts(await chat.say("Rain in Tokyo tonight at 3am?")) == [("To", date, "03:00")]


@pytest.mark.parametrize("line", ["What time is it in UTC-5?", "time in GMT+2?", "UTC+2は今何時？"])
async def test_an_offset_from_utc_never_gets_another_zones_time(chat, line):
    assert (await chat.say(line)).of("tool_result") == []


async def test_a_file_does_not_turn_a_reply_into_a_new_turn(chat, tmp_path):
    (file := tmp_path / "note.txt").write_text("A note.")
    await chat.say("明日の大阪の天気は？")
    await chat.say(f"/attach {file}")
    events = await chat.say("15時")
    assert forecasts(events) == [("大阪", "2027-01-16", "15:00")]
    assert "/cancel" in events.text_of("notice")
    assert "/cancel" in (await chat.say("/new")).text_of("notice")


async def test_follow_ups_keep_the_rest(chat):
    await chat.say("明日の15時の天気は？")
    assert forecasts(await chat.say("明後日は？")) == [("東京", "2027-01-17", "15:00")]
    assert forecasts(await chat.say("大阪は？")) == [("大阪", "2027-01-17", "15:00")]
    assert forecasts(await chat.say("and in the evening?")) == [("Os", "2027-01-17", "evening")]
    assert "傘" in (await chat.say("傘はいる？")).text
    assert (await chat.say("明日の天気は？")).status == "waiting"


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        ("明日の15時の天気は？", "夜は雨？", ("東京", "2027-01-16", "night")),
        ("明日の15時の天気は？", "Will it rain in Osaka?", ("Os", "2027-01-16", "15:00")),
        ("明日の15時の天気は？", "今の天気は？", ("東京", "2027-01-15", "now")),
        ("明日の15時の天気は？", "その翌日は？", ("東京", "2027-01-17", "15:00")),
        ("月曜の15時の天気は？", "前日の天気は？", ("東京", "2027-01-17", "15:00")),
        ("明日の15時の天気は？", "月曜の前日は？", ("東京", "2027-01-17", "15:00")),
        ("明日の23時の天気は？", "その2時間後は？", ("東京", "2027-01-17", "01:00")),
        ("明日の15時の天気は？", "今から2時間後は？", ("東京", "2027-01-15", "12:00")),
        ("Weather at 3pm?", "And an hour later?", ("To", "2027-01-15", "16:00")),
        ("Weather in Honolulu tomorrow at 3pm", "And the next day?", ("Ho", "2027-01-16", "15:00")),
        ("明日の夜の天気は？", "8時は？", ("東京", "2027-01-16", "20:00")),
        ("明日の朝の天気は？", "8時は？", ("東京", "2027-01-16", "08:00")),
        ("明日の朝の天気は？", "朝じゃなくて夜", ("東京", "2027-01-16", "night")),
        ("明日の朝の天気は？", "東京じゃなくて大阪", ("大阪", "2027-01-16", "morning")),
        ("明日の天気は？", "15時以降", ("東京", "2027-01-16", "15:00-24:00")),
        ("明日の9時から17時の天気は？", "大阪は？", ("大阪", "2027-01-16", "09:00-17:00")),
        ("明日の9時から17時の天気は？", "20時は？", ("東京", "2027-01-16", "20:00")),
    ],
)
async def test_a_follow_up_counts_from_what_is_in_hand(chat, first, then, expected):
    await chat.say(first)
    assert forecasts(await chat.say(then)) == [expected]


@pytest.mark.parametrize("line", ["What time is it there?", "そこは今何時？"])
async def test_the_time_there_is_that_of_the_last_forecast(chat, line):
    await chat.say("Weather in Honolulu now")
    assert (await chat.say(line)).of("tool_result")[0]["data"]["now"].endswith("-10:00")


async def test_two_places_ask_for_the_time_once_and_both_follow_up(chat):
    assert len((await chat.say("明日の東京と大阪の天気は？")).of("question")) == 1
    assert forecasts(await chat.say("9時")) == [
        ("東京", "2027-01-16", "09:00"),
        ("大阪", "2027-01-16", "09:00"),
    ]
    assert [place for place, *_ in forecasts(await chat.say("明後日は？"))] == ["東京", "大阪"]


async def test_tomorrow_is_the_places_own(chat):
    # It is still the 14th in Honolulu.
    assert forecasts(await chat.say("Weather in Honolulu tomorrow at 3 pm")) == [
        ("Ho", "2027-01-15", "15:00")
    ]
    assert forecasts(await chat.say("What about Tokyo?")) == [("To", "2027-01-16", "15:00")]


async def test_the_forecast_is_fetched_while_the_time_question_waits(chat, weather):
    await chat.say("明日の天気は？")
    async with asyncio.timeout(PATIENCE):
        while not weather.requests:
            await asyncio.sleep(0.01)
    assert forecasts(await chat.say("夜")) == [("東京", "2027-01-16", "night")]
    assert len(weather.requests) == 1


async def test_repeated_lookups_come_from_the_cache(chat, weather):
    await chat.say("明日の15時の天気は？")
    await chat.say("明日の15時の天気は？")
    assert len(weather.requests) == 1


async def test_the_card_comes_after_one_model_call_and_the_comment_follows(model, open_chat):
    chat = open_chat()
    model.script(calls(place="Tokyo, Japan", date="2027-01-16", time="15:00"), "Take a coat.")
    events = await chat.say("明日の東京の15時の天気は？")
    assert [event["type"] for event in events][:3] == ["tool_call", "tool_result", "text"]
    assert (events.text, len(model.prompts)) == ("Take a coat.", 2)
    assert [m["role"] for m in model.prompts[1]] == ["system", "user", "assistant", "tool"]


@pytest.mark.parametrize(
    "invented",
    [
        {"time": "12:00"},
        {"time": "12:00", "time_quote": "正午"},
        {"time": "all_day", "time_quote": "明日"},
        {"end_date": "2027-01-18"},
        {"topic": "high"},
        {"place_quote": "明日", "time": "now", "time_quote": "明日の天気は？"},
    ],
)
async def test_what_a_model_made_up_does_not_skip_either_question(model, open_chat, invented):
    chat = open_chat()
    model.script(calls(place="Paris", date="2027-01-16", **invented))
    assert (await chat.say("明日の天気は？")).of("question")[0]["missing"] == "time"
    assert (await chat.say("15時")).of("question")[0]["missing"] == "place"
    assert len(model.prompts) == 1


@pytest.mark.parametrize(
    ("place", "line"), [("Nara", "今、雨なら傘は？"), ("Ely", "Is it likely raining now?")]
)
async def test_a_made_up_place_is_not_found_inside_other_words(model, open_chat, place, line):
    model.script(calls(place=place, time="now"))
    assert (await open_chat().say(line)).status == "waiting"


async def test_a_model_may_read_words_that_the_grammar_cannot(model, open_chat):
    chat = open_chat(CHATBOT_LOCATION="東京")
    model.script(calls(date="2027-01-16"), calls(time="15:00", time_quote="おやつ"), "晴れです。")
    await chat.say("明日の天気は？")
    assert forecasts(await chat.say("おやつのころ")) == [("東京", "2027-01-16", "15:00")]


async def test_a_model_may_see_that_the_subject_has_changed(model, open_chat):
    chat = open_chat()
    model.script(calls(date="2027-01-16"), Reply(calls=[("change_subject", {})]), "Congratulations!")
    await chat.say("What's the weather tomorrow?")
    assert (await chat.say("My sister got married in secret.")).text == "Congratulations!"
    assert chat.conversation.thread.turns == 2


async def test_a_failed_service_is_an_error_and_retry_does_not_ask_again(model, open_chat, weather):
    chat = open_chat(CHATBOT_LOCATION="東京")
    model.script(calls(date="2027-01-16"))
    weather.key = "not sent"
    await chat.say("明日の天気は？")
    events = await chat.say("15時")
    weather.key = None
    assert (events.status, events.text, len(model.prompts)) == ("failed", "", 1)
    assert "Open-Meteo" in events.text_of("error")
    assert forecasts(await chat.say("/retry")) == [("東京", "2027-01-16", "15:00")]


async def test_a_model_without_tools_still_chats_and_says_so_once(model, open_chat):
    refusal = Reply(status=400, message="smollm2 does not support tools")
    model.responder = lambda _, body: refusal if body.get("tools") else "Hello."
    chat = open_chat(CHATBOT_LOCATION="東京")
    first = await chat.say("Hi there")
    assert (first.text, len(first.of("notice"))) == ("Hello.", 1)
    await chat.say("明日の天気は？")
    assert forecasts(await chat.say("15時")) == [("東京", "2027-01-16", "15:00")]
    last = await chat.say("Thanks")
    assert (last.text, last.of("notice")) == ("Hello.", [])


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "  '{}' ",
        "Thread ID: {}",
        "「{}」",
        "ｔｈｒｅａｄ　ＩＤ：{}",
        "Thread ID: {} · openai:gpt · 4% · 天気",
    ],
)
async def test_a_pasted_id_switches_and_asks_the_waiting_question_again(chat, open_chat, form):
    await chat.say("明日の天気は？")
    wide = chat.id.upper().translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)})
    for spelling in (chat.id, wide):
        events = await open_chat().say(form.format(spelling))
        assert (events.thread, events.status, len(events.of("question"))) == (chat.id, "ok", 1)


async def test_an_unknown_id_opens_an_empty_thread_and_one_in_a_sentence_is_a_message(chat):
    first, unknown = chat.id, str(uuid.uuid4())
    assert (await chat.say(f"What is {unknown}?")).thread == first
    events = await chat.say(unknown)
    assert events.thread == unknown
    assert f"empty one. To go back, paste {first}" in events.text_of("notice")


async def test_there_may_be_a_place_that_the_model_named(model, open_chat):
    chat = open_chat(CHATBOT_LOCATION="Tokyo")
    model.script("Paris.", calls(place="Paris", time="now"))
    await chat.say("What is the capital of France?")
    assert forecasts(await chat.say("What's the weather there now?"))[0][0] == "Pa"


async def test_a_span_that_only_the_model_saw_does_not_skip_the_time_question(model, open_chat):
    model.script(calls(date="2027-01-15", end_date="2027-01-18"))
    assert (await open_chat().say("What's the weather in Tokyo?")).status == "waiting"


async def test_a_model_that_takes_one_place_at_a_time_asks_for_the_time_once(model, open_chat):
    chat = open_chat()
    model.script(calls(place="Tokyo"), calls(place="Osaka"))
    await chat.say("Weather in Tokyo and Osaka tomorrow?")
    assert [time for *_, time in forecasts(await chat.say("3pm"))] == ["15:00", "15:00"]


async def test_a_whole_new_weather_question_is_not_merged_into_the_one_that_waits(chat):
    await chat.say("Will it snow in Tokyo on Tuesday?")
    events = await chat.say("What's the temperature in Osaka at 3pm?")
    assert forecasts(events) == [("Os", "2027-01-15", "15:00")]
    assert "snow" not in events.text
