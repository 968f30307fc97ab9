import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot.language.detect import language_of
from chatbot.language.meaning import Reading, When
from chatbot.language.places import home_place
from chatbot.language.reading import read

NOW = dt.datetime(2025, 6, 11, 10, 0)


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("明日の天気は？", None),
        ("傘いる？", "umbrella"),
        ("あした寒い？", "temperature"),
        ("あさっての最高気温", "high"),
        ("何を着ればいい？", "clothing"),
        ("I'm going to play golf, will it rain?", "rain"),
        ("should I bring a jacket to the game", "clothing"),
        ("what time does the sun set", "sunset"),
        ("weather in Hot Springs", None),
        ("What will the weather be in Story City?", None),
        ("is it supposed to be nice this weekend", None),
        ("should I bring the plants in tonight", None),
        ("明日ゴルフに行けるかな", None),
        ("スタッドレスタイヤは必要？", None),
        ("would a hoodie be ok today", "clothing"),
        ("手袋をつけていくべきですか", "clothing"),
        ("フロリダは暑い", "temperature"),
    ],
)
def test_weather_questions_and_what_they_are_about(text, topic):
    reading = read(text, NOW)
    assert (reading.intent, reading.weather_topic) == ("weather", topic)


@pytest.mark.parametrize(
    ("text", "topic", "holiday"),
    [
        ("今日から100日後は何日？", "date", None),
        ("あさっては何曜日", "weekday", None),
        ("what is 10 days from today", "date", None),
        ("how far behind is Los Angeles", "difference", None),
        ("is it Friday?", "weekday", None),
        ("沼津は今何時？", "time", None),
        ("do you have the time", "time", None),
        ("元日まであと何日", "days", "元日"),
        ("How long until Christmas?", "days", "Christmas"),
        ("1989年は和暦で？", "era", None),
        ("what year is Reiwa 7", "era", None),
        ("次の祝日は？", "holiday", None),
        ("is Monday a holiday?", "holiday", None),
    ],
)
def test_date_questions_and_what_they_ask_for(text, topic, holiday):
    reading = read(text, NOW)
    assert (reading.intent, reading.date_topic, reading.holiday) == ("date", topic, holiday)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "明日の天気で詩を書いて",
            "雨はなぜ降るの",
            "会議は何時",
            "映画の時間は",
            "いい天気ですね",
            "東京の人口は？",
        ),
        *(
            "ありがとう",
            "元気？",
            "あなたは？",
            "what about you?",
            "What is the capital of France?",
            "is it safe in Mexico",
        ),
        *(
            "set an alarm for tomorrow",
            "why does it rain",
            "what time does the shop close",
            "what's the sales forecast",
        ),
        *(
            "can I book a golf lesson tomorrow",
            "open the window",
            "what is Halloween",
            "エアコンの掃除が必要",
            "見積もりを教えて",
        ),
        *("thanks for today", "in short", "夕飯は？", "なるほど", "すごい", "OK", "cool", "Python"),
        *(
            "what time is 3pm EST in Tokyo",
            "when it's 3pm in London what time is it in Tokyo",
            "東京が15時のときロンドンは何時",
            "what time will it be in 3 hours",
            "旧暦で今日は何日",
        ),
    ],
)
def test_other_messages_are_neither_questions_nor_follow_ups(text):
    reading = read(text, NOW)
    assert (reading.intent, reading.fragment) == ("other", False)


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("東京と大阪の明日の天気", ["東京", "大阪"]),
        ("明日四日市雨？", ["四日市"]),
        ("北海道の札幌の天気", ["札幌"]),
        ("かすみがうら市の天気", ["かすみがうら市"]),
        ("ほげほげの天気", ["ほげほげ"]),
        ("weather in Paris, Texas tomorrow", ["Paris, Texas"]),
        ("weather in london, paris and rome", ["london", "paris", "rome"]),
        ("Will it rain in Portland, OR?", ["Portland, OR"]),
        ("is it windy in little snoring at 3pm", ["little snoring"]),
        ("What's the weather in Nice?", ["Nice"]),
        ("forecast for Three Rivers", ["Three Rivers"]),
        ("この辺の天気", []),
        ("私の地域の今夜の天気", []),
        ("外の気温は？", []),
        ("is it cold outside in the morning", []),
        ("temperature here in celsius", []),
    ],
)
def test_places_are_given_as_written(text, places):
    reading = read(text, NOW)
    assert (reading.intent, list(reading.places)) == ("weather", places)


@pytest.mark.parametrize(
    ("text", "when", "places"),
    [
        ("明後日は？", When(dt.date(2025, 6, 13)), ()),
        ("大阪は？", When(), ("大阪",)),
        ("what about Osaka?", When(), ("Osaka",)),
        ("and in the evening?", When(times=("evening",)), ()),
        ("15時でお願いします", When(times=("15:00",)), ()),
        ("午後かな", When(times=("afternoon",)), ()),
        ("2時間後は？", When(NOW.date(), times=("12:00",), offset=dt.timedelta(hours=2)), ()),
    ],
)
def test_a_lone_day_time_or_place_is_a_fragment(text, when, places):
    assert read(text, NOW) == Reading("other", when, places, fragment=True)


@pytest.mark.parametrize("text", ["when will it rain tomorrow?", "明日は何時から雨？"])
def test_asking_when_it_will_rain_means_the_whole_day(text):
    assert read(text, NOW).when.times == ("all_day",)


@pytest.mark.parametrize(
    ("text", "city"),
    [
        ("what time is it in EST", "New York"),
        ("太平洋標準時は今何時", "Los Angeles"),
        ("time in Paris CET", "Paris"),
    ],
)
def test_a_time_zone_stands_for_a_city_unless_one_is_named(text, city):
    assert read(text, NOW).places == (city,)


@pytest.mark.parametrize("text", ["weather tomorrow at 3pm EST", "明日の日本時間15時のパリの天気"])
def test_a_time_in_another_zone_is_left_to_be_asked(text):
    assert read(text, NOW).when == When(dt.date(2025, 6, 12))


def test_a_weekday_that_is_being_counted_is_not_the_next_one():
    assert read("how many Fridays are there in July", NOW).when.date == dt.date(2025, 7, 1)


def test_the_weather_on_a_named_day_has_its_date():
    assert read("クリスマスの天気", NOW).when.date == dt.date(2025, 12, 25)


@pytest.mark.parametrize(
    ("text", "date"), [("今年はあと何日？", (12, 31)), ("how many days until the weekend", (6, 14))]
)
def test_counting_days_to_a_span_has_one_end(text, date):
    assert read(text, NOW).when == When(dt.date(2025, *date))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Search Wikipedia for Tokyo", "Tokyo"),
        ("東京をウィキペディアで調べて", "東京"),
        ("Wikipediaで雨について調べて", "雨"),
    ],
)
def test_an_explicit_wikipedia_request_is_a_search(text, query):
    assert read(text, NOW) == Reading("search", When(), query=query)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("大阪に住んでいます", "大阪"),
        ("I live in Leeds now", "Leeds"),
        ("I'm in Kyoto", "Kyoto"),
        ("I'm in trouble", None),
        ("I live in the countryside", None),
        ("母は大阪に住んでいます", None),
        ("大阪に住んでいますか？", None),
    ],
)
def test_only_a_statement_about_oneself_gives_a_home(text, place):
    assert home_place(text) == place


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("What's the weather in 東京?", ("en", "en")),
        ("weather in さいたま", ("en", "en")),
        ("New Yorkの天気は？", ("ja", "ja")),
        ("The Beatlesについて教えて", ("ja", "ja")),
        ("15:00", ("en", "ja")),
        ("ABCDEFAB-1234-4abc-abcd-abcdefabcdef", ("en", "ja")),
    ],
)
def test_the_language_is_the_default_only_where_the_text_does_not_tell(text, languages):
    assert (language_of(text, "en"), language_of(text, "ja")) == languages


def test_a_long_text_is_not_a_question_but_padding_does_not_count():
    assert read("明日の天気は？" * 300_000, NOW) == Reading("other", When())
    assert read("\ufeff明日の天気は？" + " " * 5000, NOW).intent == "weather"


PIECES = "0|1|13|31|9999|年|月|日|時|後|前|から|令和|第|月曜|百|-|/|:| |th|in |march|days|ago|pm|天気|何日|İ|²|@|#|alexa"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=8).map("".join))
def test_any_jumble_gives_a_well_formed_reading(text):
    when = read(text, NOW).when
    assert when.end_date is None or when.date is not None
    assert all(dt.time.fromisoformat(time) is not None for time in when.times if ":" in time)
