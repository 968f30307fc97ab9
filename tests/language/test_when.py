import datetime as dt
from zoneinfo import ZoneInfo

import pytest

from chatbot.language.meaning import When
from chatbot.language.reading import read_when

NOW = dt.datetime(2025, 6, 11, 10, 0)  # A Wednesday.


def day(text):
    return dt.date.fromisoformat(text if len(text) == 10 else f"2025-{text}")


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("06-12", ["あす", "Tomorrow's", "木曜", "on Thu", "12日", "the twelfth", "６／１２", "in a day"]),
        ("06-13", ["あさって", "the day after tomorrow", "this Friday", "次の金曜日", "Friday the 13th"]),
        ("06-20", ["next Friday", "来週の金曜", "Friday next week", "a week from Friday", "九日後"]),
        (
            "06-06",
            ["last Friday", "先週の金曜日", "five days ago", "what was it on Friday", "金曜日は雨だった"],
        ),
        ("06-13", ["I was wondering about Friday", "金曜日が雨だったら"]),
        ("07-04", ["7月の第1金曜日", "the first Friday of July", "来月四日", "Fri 7/4"]),
        ("06-30", ["今月末", "the last day of the month", "30.6.2025"]),
        ("2026-03-03", ["March 3rd", "三月三日"]),
        ("06-13", ["明日の翌日", "after tomorrow", "in 2 more days", "二日経ったら"]),
        ("06-26", ["2 weeks after tomorrow"]),
        ("06-24", ["Tuesday in two weeks"]),
        ("07-01", ["来月の初日", "the start of next month", "July, 1st"]),
        ("2028-02-29", ["Feb 29"]),
        (
            "2019-05-01",
            ["令和元年五月一日", "R1.5.1", "二〇一九年5月1日", "May first, twenty nineteen", "1-May-19"],
        ),
        ("2024-06-11", ["去年の今日", "a year ago"]),
    ],
)
def test_a_day_is_read_however_it_is_written(expected, texts):
    assert {text: read_when(text, NOW) for text in texts} == dict.fromkeys(texts, When(day(expected)))


@pytest.mark.parametrize(
    ("first", "last", "texts"),
    [
        (
            "06-14",
            "06-15",
            ["週末", "this weekend", "土日", "from Saturday to Sunday", "June 14-15", "14日から15日まで"],
        ),
        ("06-11", "06-15", ["今週", "the rest of the week", "weather until Sunday"]),
        ("06-16", "06-22", ["来週", "next week"]),
        ("06-11", "06-13", ["next three days", "今後3日間", "3-day forecast"]),
        ("06-12", "06-14", ["明日から三日間"]),
        ("03-01", "06-11", ["from March 1 to today", "3月1日から今日まで"]),
        ("2020-03-01", "2020-05-05", ["from 1 March to 5 May 2020"]),
        ("01-01", "12-31", ["令和7年", "Reiwa 7", "2025年"]),
    ],
)
def test_a_span_has_both_ends(first, last, texts):
    assert {text: read_when(text, NOW) for text in texts} == dict.fromkeys(texts, When(day(first), day(last)))


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (["20:00"], ["夜8時", "午後八時", "２０：００", "8 p.m.", "eight in the evening", "二十時"]),
        (["15:30"], ["3時半", "half past three", "at 3:30", "three thirty pm", "15h30"]),
        (["06:45"], ["朝7時15分前", "a quarter to seven in the morning"]),
        (["11:45"], ["正午の15分前", "quarter of twelve", "1145 hours"]),
        (["03:00"], ["03:00", "午前3時", "3am"]),
        (["12:00"], ["正午", "お昼ごろ", "noon", "12pm"]),
        (["00:00"], ["午前0時", "12 am"]),
        (["19:00", "21:00"], ["at 7 and 9pm", "午後7時と9時"]),
        (["evening"], ["朝じゃなくて夕方", "not the morning, the evening", "evening, not morning"]),
        (["morning", "night"], ["朝と夜", "in the morning and at night"]),
        (["now"], ["今", "right now", "現在の"]),
        (["all_day"], ["一日中", "all day"]),
    ],
)
def test_a_time_is_read_however_it_is_written(expected, texts):
    assert {text: read_when(text, NOW) for text in texts} == dict.fromkeys(texts, When(times=tuple(expected)))


@pytest.mark.parametrize(
    ("text", "date", "time"),
    [
        ("今夜", "06-11", "night"),
        ("tonight at 9", "06-11", "21:00"),
        ("tonight at 1", "06-12", "01:00"),
        ("明日の25時", "06-13", "01:00"),
        ("明日一日の天気", "06-12", "all_day"),
        ("in an hour and a half", "06-11", "11:30"),
        ("15時間後", "06-12", "01:00"),
        ("2025-07-01T08:05", "07-01", "08:05"),
    ],
)
def test_some_words_give_both_day_and_time(text, date, time):
    when = read_when(text, NOW)
    assert (when.date, when.times, when.relative) == (day(date), (time,), False)


@pytest.mark.parametrize(
    ("start", "end", "texts"),
    [
        ("19:00", "21:00", ["from 7 to 9pm", "午後7時から9時", "19:00〜21:00", "between 7 and 9 pm"]),
        ("09:00", "17:00", ["9時から17時まで", "朝9時ごろから5時まで", "from 9am until 5", "from 9 to 5"]),
        ("22:00", "02:00", ["22時から2時", "夜10時から2時", "10pm to 2am", "22時から26時"]),
        ("15:00", "24:00", ["after 3pm", "15時以降", "from 3 in the afternoon", "3pm until midnight"]),
        ("00:00", "12:00", ["before noon", "正午まで"]),
    ],
)
def test_a_range_of_hours_has_both_ends(start, end, texts):
    expected = When(times=(start,), until=end)
    assert {text: read_when(text, NOW) for text in texts} == dict.fromkeys(texts, expected)


def test_an_hour_past_midnight_says_that_its_day_was_assumed():
    assert read_when("25時", NOW) == When(day("06-12"), times=("01:00",), relative=True)


@pytest.mark.parametrize(
    ("relative", "texts"),
    [
        (True, ["翌日", "その3日後", "the day before", "2 days later", "an hour earlier"]),
        (
            False,
            [
                "3日後",
                "3日後の前日",
                "tomorrow and the next day",
                "later on Friday",
                "the day after tomorrow",
            ],
        ),
    ],
)
def test_only_words_that_name_no_day_to_count_from_are_relative(relative, texts):
    assert {text: read_when(text, NOW).relative for text in texts} == dict.fromkeys(texts, relative)


def test_an_offset_is_elapsed_time_across_a_clock_change():
    before_change = dt.datetime(2025, 3, 9, 1, 30, tzinfo=ZoneInfo("America/New_York"))
    assert read_when("in 2 hours", before_change).time == "04:30"


@pytest.mark.parametrize(
    "text",
    [
        "2月30日",
        "二月三十日",
        "13月1日",
        "2025年2月29日",
        "April 31st",
        "2025-13-01",
        "30時",
        "15時70分",
        "26:00",
    ],
)
def test_an_impossible_day_or_time_is_quoted_and_not_misread(text):
    assert read_when(text, NOW) == When(impossible=text)


@pytest.mark.parametrize(
    "text",
    [
        "四日市",
        "今治",
        "will there be sun",
        "may I ask",
        "it may rain",
        "this may help",
        "good morning",
        "24/7",
        "明日香",
    ],
)
def test_look_alikes_are_not_days_or_times(text):
    assert read_when(text, NOW) == When()
