import pytest

from chatbot.weather.asking.lookup import DATES

YEAR_2019 = {"date": "2019-01-01", "end_date": "2019-12-31"}


@pytest.mark.parametrize(
    ("args", "en", "ja"),
    [
        ({}, "It is 10:00 on Friday, January 15, 2027", "2027年1月15日（金曜日）の10:00"),
        ({"topic": "weekday"}, "Today is Friday, January 15, 2027.", "今日は2027年1月15日（金曜日）です。"),
        ({"date": "2027-01-17"}, "The day after tomorrow is Sunday", "明後日は2027年1月17日（日曜日）です。"),
        ({"date": "2000-02-29"}, "February 29, 2000 was a Tuesday.", "2000年2月29日は火曜日でした。"),
        ({"place": "ハワイ", "topic": "time"}, "15:00 on Thursday, January 14", "1月14日（木曜日）の15:00"),
        ({"place": "インド", "topic": "time"}, "06:30", "UTC+05:30"),
        ({"place": "PST", "topic": "date"}, "Today is Thursday, January 14", "今日は2027年1月14日"),
        ({"topic": "days", "date": "2027-03-01"}, "45 days from today", "あと45日"),
        ({"topic": "days", "date": "2027-01-14"}, "1 day ago", "1日前"),
        ({"topic": "days", "date": "2028-03-01", "end_date": "2028-02-01"}, "is 29 days", "までは29日"),
        ({"topic": "days", "holiday": "クリスマス"}, "December 25, 2027, 344 days from today", "あと344日"),
        ({"topic": "days", "holiday": "Christmas"}, "The last one was 21 days ago.", "前回は21日前"),
        ({"topic": "days", "holiday": "成人の日"}, "The last one was 4 days ago.", "前回は4日前"),
        ({"date": "2027-01-01", "end_date": "2027-12-31"}, "That is 2027.", "2027年です。"),
        ({"date": "2027-02-01", "end_date": "2027-02-28"}, "That is February 2027.", "2027年2月です。"),
        ({"topic": "era"}, "Reiwa 9", "令和9年"),
        ({"topic": "era", "date": "1989-01-07"}, "Showa 64", "昭和64年"),
        ({"topic": "era", "date": "1989-01-08"}, "Heisei 1 ", "平成元年"),
        (
            {"topic": "era", **YEAR_2019},
            "Heisei 31, and Reiwa 1 from May 1",
            "平成31年で、2019年5月1日からは令和元年",
        ),
        ({"topic": "era", "date": "1600-10-21"}, "before Meiji", "明治より前"),
        ({"topic": "holiday"}, "in the United States is Martin Luther King", "日本の次の祝日は2027年2月11日"),
        ({"topic": "holiday", "date": "2027-03-22"}, "is not a public holiday", "日本の祝日「振替休日」"),
        (
            {"topic": "holiday", "date": "2027-07-14", "place": "パリ"},
            "in France: National Day",
            "フランスの祝日",
        ),
        (
            {"topic": "holiday", "date": "2027-08-30", "place": "ロンドン"},
            "Late Summer",
            "イギリス・イングランド",
        ),
        (
            {"topic": "holiday", "date": "2027-04-16", "place": "USA"},
            "not a public holiday",
            "アメリカの祝日では",
        ),
        ({"topic": "holiday", "date": "2500-01-01"}, "no record", "データがありません"),
        ({"topic": "holiday", "date": "0001-01-01", "end_date": "9999-12-31"}, "at most a year", "1年分まで"),
        ({"holiday": "成人の日"}, "in Japan is on Monday, January 10, 2028", "2028年1月10日"),
        (
            {"holiday": "体育の日", "date": "2027-01-01", "end_date": "2027-12-31"},
            "October 11",
            "スポーツの日",
        ),
        ({"holiday": "THANKSGIVING"}, "in the United States is on Thursday, November 25", "11月25日"),
        ({"holiday": "Thanksgiving", "place": "トロント"}, "Canada is on Monday, October 11", "10月11日"),
        ({"holiday": "Thanksgiving", "place": "Canada"}, "Canada is on Monday, October 11", "10月11日"),
        ({"holiday": "christmas", **YEAR_2019}, "was on Wednesday, December 25, 2019", "（水曜日）でした"),
        ({"holiday": "new years eve"}, "December 31, 2027", "大晦日"),
        ({"holiday": "Easter"}, "March 28, 2027", "3月28日"),
        ({"holiday": "Mother’s Day"}, "May 9, 2027", "母の日は2027年5月9日"),
        ({"holiday": "父の日", "date": "2025-01-01"}, "June 15, 2025", "6月15日"),
        ({"holiday": "Halloween", "date": "9999-12-31"}, "no such holiday", "見つかりません"),
    ],
)
async def test_the_calendar_answers_without_a_request(tools, weather, args, en, ja):
    assert en in (await tools.run(DATES, "en", **args)).answer
    assert ja in (await tools.run(DATES, "ja", **args)).answer
    assert not weather.requests


async def test_the_time_elsewhere_follows_daylight_saving(open_tools):
    result = await open_tools("2027-07-01T12:00Z").run(DATES, place="Paris, Texas", topic="time")
    assert "07:00" in result.answer and "Paris, Texas, United States" in result.answer


async def test_a_span_lists_its_holidays(tools):
    result = await tools.run(DATES, "ja", topic="holiday", date="2027-05-01", end_date="2027-05-31")
    names = [holiday["name"] for holiday in result.data["holidays"]]
    assert names == ["憲法記念日", "みどりの日", "こどもの日"] and all(
        name in result.answer for name in names
    )


@pytest.mark.parametrize(
    ("settings", "lang", "place", "country"),
    [
        ({"CHATBOT_LOCATION": "Berlin"}, "ja", "ソウル", "KR"),
        ({"CHATBOT_LOCATION": "Berlin", "LANG": "en_GB.UTF-8"}, "ja", None, "DE"),
        ({"LANG": "en_GB.UTF-8"}, "ja", None, "JP"),
        ({"LANG": "en_CA.UTF-8"}, "en", None, "CA"),
        ({"LANG": "English_United Kingdom.1252"}, "en", None, "GB"),
        ({"LANG": "C.UTF-8"}, "en", None, "US"),
    ],
)
async def test_holidays_are_the_places_then_the_home_towns_then_the_languages(
    open_tools, settings, lang, place, country
):
    result = await open_tools(**settings).run(DATES, lang, topic="holiday", place=place)
    assert result.data["country"] == country


@pytest.mark.parametrize("holiday", ["Roses are red", "Christmas: roses are red"])
async def test_no_answer_repeats_a_holidays_name_as_given(tools, holiday):
    result = await tools.run(DATES, holiday=holiday)
    assert "no such holiday" in result.answer and "oses" not in repr(result)


@pytest.mark.parametrize(
    ("place", "date", "words"),
    [
        (
            None,
            "2027-08-30",
            "public holiday in most of the United Kingdom: Late Summer Bank Holiday (only in England",
        ),
        ("Edinburgh", "2027-08-30", "not a public holiday in Scotland"),
        ("Zurich", "2027-03-29", "Easter Monday"),
        ("Germany", "2027-03-08", "not a public holiday in most of Germany"),
    ],
)
async def test_a_regional_holiday_follows_the_place_or_names_its_regions(open_tools, place, date, words):
    tools = open_tools(LANG="en_GB.UTF-8")
    assert words in (await tools.run(DATES, topic="holiday", date=date, place=place)).answer
