import datetime as dt
import json
import re

import pytest
from pydantic import ValidationError
from wcwidth import wcswidth

from chatbot.phrases import Problem
from chatbot.weather.asking.lookup import WEATHER
from chatbot.weather.forecast import WeatherArgs
from chatbot.weather.forecast.terms import icon
from tests.servers.open_meteo import HOUR, true_sun, true_weather

DRY = {"weather_code": 1, "precipitation": 0, "precipitation_probability": 5}
WET = {"weather_code": 63, "precipitation": 4.5, "precipitation_probability": 95}


def at(text):
    return dt.datetime.fromisoformat(text).astimezone(dt.UTC)


async def truth(tools, name, start, hours=1, variable="temperature_2m"):
    place = await tools.services.find_place(name, "en")
    return [true_weather(place, at(start) + HOUR * n)[variable] for n in range(hours)]


def paths(weather):
    return sorted(request.path for request in weather.requests)


@pytest.mark.parametrize(
    ("now", "place", "date", "time", "reading", "rain_until"),
    [
        (None, "東京", "2027-01-16", "15:00", "15:00+09:00", "16:00+09:00"),
        (None, "東京", "2027-01-16", "15:40", "16:00+09:00", "16:00+09:00"),
        (None, "Honolulu", "2027-01-15", "00:00", "00:00-10:00", "01:00-10:00"),
        (None, "Mumbai", "2027-01-16", "15:30", "15:30+05:30", "16:30+05:30"),
        (None, "Mumbai", "2027-01-16", "15:00", "15:30+05:30", "15:30+05:30"),
        (None, "Kathmandu", "2027-01-16", "15:00", "14:45+05:45", "15:45+05:45"),
        (None, "Gander", "2027-01-16", "15:30", "15:30-03:30", "16:30-03:30"),
        (None, "Berlin", "2026-07-01", "00:00", "00:00+02:00", "01:00+02:00"),
        ("2027-03-12T12:00Z", "New York", "2027-03-15", "15:00", "15:00-04:00", "16:00-04:00"),
        ("2027-10-29T12:00Z", "Berlin", "2027-11-01", "22:00", "22:00+01:00", "23:00+01:00"),
    ],
)
async def test_a_clock_time_is_the_places_own_with_the_rain_of_that_hour(
    open_tools, now, place, date, time, reading, rain_until
):
    tools = open_tools(now)
    result = await tools.run(WEATHER, place=place, date=date, time=time)
    assert [result.data["temperature"]] == await truth(tools, place, f"{date}T{reading}")
    assert [result.data["precipitation"]] == await truth(
        tools, place, f"{date}T{rain_until}", 1, "precipitation"
    )
    if date > "2027":
        chance = await truth(tools, place, f"{date}T{rain_until}", 1, "precipitation_probability")
        assert [result.data["precipitation_probability"]] == chance
    assert f"at {time}" in result.answer and f"{result.data['temperature']:g}°C" in result.answer


@pytest.mark.parametrize(
    ("now", "date", "start", "hours"),
    [
        ("2027-01-15T12:00Z", "2027-01-16", "2027-01-16T00:00+01:00", 24),
        ("2027-03-26T12:00Z", "2027-03-28", "2027-03-28T00:00+01:00", 23),
        ("2027-10-29T12:00Z", "2027-10-31", "2027-10-31T00:00+02:00", 25),
        ("2027-10-29T12:00Z", "2027-11-02", "2027-11-02T00:00+01:00", 24),
    ],
)
async def test_a_day_runs_from_the_places_midnight_to_its_next(open_tools, weather, now, date, start, hours):
    inside = [at(start) + HOUR * n for n in range(hours)]
    warmth = {inside[0]: -5, inside[-1]: 25} | dict.fromkeys(inside[1:-1], 10)
    weather.override = lambda instant: {"temperature_2m": warmth.get(instant, 99), "precipitation": 1}
    tools = open_tools(now)
    data = (await tools.run(WEATHER, place="Berlin", date=date)).data
    assert (data["temperature_min"], data["temperature_max"], data["precipitation"]) == (-5, 25, hours)
    place = await tools.services.find_place("Berlin", "en")
    sunset = true_sun(place, dt.date.fromisoformat(date))[1].astimezone(place.zone)
    assert data["days"][0]["sunset"] == f"{sunset:%H:%M}"


@pytest.mark.parametrize("date", [None, "2027-01-15"])
async def test_now_is_one_instant_even_where_it_is_still_yesterday(tools, date):
    result = await tools.run(WEATHER, place="Honolulu", date=date, time="now")
    assert result.data["date"] == "2027-01-14"
    assert [result.data["temperature"]] == await truth(tools, "Honolulu", "2027-01-15T10:00+09:00")
    assert "forecast" in result.answer and "15:00" in result.answer


async def test_the_night_runs_past_midnight(tools):
    data = (await tools.run(WEATHER, place="東京", time="night")).data
    hours = await truth(tools, "東京", "2027-01-15T19:00+09:00", 11)
    assert (data["temperature_min"], data["temperature_max"]) == (min(hours), max(hours))
    assert [column[0] for column in data["card"]["columns"]] == [f"{h:02}:00" for h in (19, 21, 23, 1, 3, 5)]


async def test_a_shower_between_two_columns_of_the_strip_is_shown(tools, weather):
    weather.override = lambda instant: WET if instant == at("2027-01-16T14:00+09:00") else DRY
    card = (await tools.run(WEATHER, place="東京", date="2027-01-16")).data["card"]
    assert [column[3] for column in card["columns"]] == ["5%"] * 4 + ["95%"] + ["5%"] * 3
    assert "Mostly clear with rain at times" in card["lines"][0]


async def test_a_past_day_comes_from_the_archive_with_no_chance_of_rain(tools, weather):
    result = await tools.run(WEATHER, place="大阪", date="1940-01-01", time="morning")
    assert paths(weather) == ["/v1/archive"]
    assert " was " in result.answer and "hance" not in result.text + result.answer


async def test_yesterday_is_whole_while_utc_is_still_in_it(open_tools):
    data = (await open_tools("2027-01-15T07:00+09:00").run(WEATHER, place="東京", date="2027-01-14")).data
    assert data["complete"]


async def test_a_span_may_straddle_archive_and_forecast(tools, weather):
    data = (await tools.run(WEATHER, place="東京", date="2027-01-17", end_date="2027-01-11")).data
    assert paths(weather) == ["/v1/archive", "/v1/forecast"]
    assert data["complete"] and len(data["card"]["columns"]) == 7
    highs = [max(await truth(tools, "東京", f"2027-01-{day}T00:00+09:00", 24)) for day in range(11, 18)]
    assert [day["day_high"] for day in data["days"]] == highs


async def test_a_span_at_one_time_gives_that_time_on_each_day(tools):
    data = (
        await tools.run(WEATHER, place="東京", date="2027-01-16", end_date="2027-01-17", time="9:00")
    ).data
    hours = await truth(tools, "東京", "2027-01-16T09:00+09:00", 25)
    assert [day["temperature"] for day in data["days"]] == hours[::24]


@pytest.mark.parametrize(
    ("first", "last", "said"),
    [
        ("2027-01-31", None, "ends on January 30, 2027"),
        ("9999-12-31", None, "ends on January 30, 2027"),
        ("1939-12-31", None, "begin on January 1, 1940"),
        ("0001-01-01", "9999-12-31", "at most 31 days"),
        ("2026-12-01", "2027-01-01", "at most 31 days"),
    ],
)
async def test_beyond_the_range_it_says_so_and_does_not_guess(tools, weather, first, last, said):
    result = await tools.run(WEATHER, place="東京", date=first, end_date=last)
    assert said in result.answer and "°" not in result.answer
    assert result.data["out_of_range"] and "card" not in result.data and not weather.requests


async def test_a_span_partly_out_of_range_gives_the_rest_and_says_so(tools):
    result = await tools.run(WEATHER, place="東京", date="2027-01-29", end_date="2027-02-04")
    assert [day["date"] for day in result.data["days"]] == ["2027-01-29", "2027-01-30"]
    assert "ends on January 30" in result.answer and "ends on January 30" in result.text


@pytest.mark.parametrize("time", ["15:00", "afternoon", "all_day"])
@pytest.mark.parametrize("topic", [None, "umbrella", "snow", "sun", "clothing", "high", "wind"])
async def test_nulls_are_unknown_and_never_zero(tools, weather, time, topic):
    variables = true_weather(await tools.services.find_place("東京", "en"), weather.now)
    weather.override = lambda _: dict.fromkeys(variables)
    result = await tools.run(WEATHER, place="東京", date="2027-01-16", time=time, topic=topic)
    assert "unknown" in result.answer and not re.search(r"\d ?(°|%|mm|km/h)", result.text + result.answer)
    assert result.data["precipitation"] is result.data["precipitation_probability"] is None
    assert not topic or re.match(r"There is not enough data|The [\w ]+ is unknown", result.answer)


async def test_missing_hours_are_no_reason_to_leave_the_umbrella(tools, weather):
    gap = at("2027-01-16T12:00+09:00")
    weather.override = lambda instant: dict.fromkeys(DRY) if instant > gap else DRY
    result = await tools.run(WEATHER, place="東京", date="2027-01-16", topic="umbrella")
    assert result.answer.startswith("There is not enough data") and "Some hours have no data" in result.text


@pytest.mark.parametrize(
    ("topic", "sky", "en", "ja"),
    [
        ("umbrella", WET, "Take an umbrella.", "傘が必要です。"),
        ("umbrella", DRY | {"precipitation_probability": 35}, "Take a folding", "折りたたみ傘"),
        ("umbrella", DRY, "You should not need an umbrella.", "傘はいらないでしょう。"),
        ("rain", WET, "Rain is likely.", "雨が降りそうです。"),
        ("rain", WET | {"weather_code": 73}, "Snow is likely.", "雪が降りそうです。"),
        ("snow", WET, "No snow", "雪は降らないでしょう。"),
        ("snow", {"weather_code": 85}, "Snow is expected.", "雪が降りそうです。"),
        ("sun", DRY, "It should be fair.", "晴れそうです。"),
        ("sun", WET, "Sunshine is unlikely.", "晴れそうにありません。"),
        ("clothing", {"apparent_temperature": 8}, "Wear a coat.", "コートが"),
        ("clothing", {"apparent_temperature": 30}, "Short sleeves", "半袖"),
        ("high", {"temperature_2m": 12.5}, "The high is 12.5°C.", "最高気温は12.5°Cです。"),
        ("low", {"temperature_2m": -0.04}, "The low is 0°C.", "最低気温は0°Cです。"),
        ("wind", {"wind_speed_10m": 36}, "The wind is 36 km/h.", "風速は10 m/sです。"),
        ("humidity", {"relative_humidity_2m": 64}, "The humidity is 64%.", "湿度は64%です。"),
        ("sunset", {}, "Sunset is at 16:", "日の入りは16:"),
    ],
)
async def test_the_answer_opens_with_what_was_asked(tools, weather, topic, sky, en, ja):
    weather.override = lambda _: sky
    for lang, opening, place in (("en", en, "Tokyo, Japan"), ("ja", ja, "東京")):
        result = await tools.run(WEATHER, lang, place="東京", date="2027-01-16", time="15:00", topic=topic)
        assert result.answer.startswith(opening)
        assert all(part in result.answer for part in (place, "16", "15:00", "°C", "%", "Open-Meteo"))


async def test_rain_that_is_over_needs_no_umbrella(tools, weather):
    weather.override = lambda instant: WET if instant < at("2027-01-15T08:00+09:00") else DRY
    result = await tools.run(WEATHER, place="東京", time="all_day", topic="umbrella")
    assert result.answer.startswith("From now on, you should not need")
    result = await tools.run(WEATHER, place="東京", time="all_day", topic="rain")
    assert result.answer.startswith("Until now, there was rain. From now on, rain is unlikely.")


async def test_a_wet_sky_with_nothing_measured_is_not_called_dry(tools, weather):
    weather.override = lambda _: WET | {"precipitation": 0}
    result = await tools.run(WEATHER, place="東京", date="2027-01-10", time="all_day", topic="rain")
    assert result.answer.startswith("There was at most a trace of rain.")


async def test_imperial_units(open_tools, weather):
    weather.override = lambda _: {"temperature_2m": 20, "wind_speed_10m": 16.1, "precipitation": 25.4}
    result = await open_tools(CHATBOT_UNITS="imperial").run(WEATHER, place="Chicago", time="now")
    assert all(figure in result.text for figure in ("68°F", "10 mph", "1 in")) and "°C" not in result.text
    assert (result.data["temperature"], result.data["units"]["temperature"]) == (68, "°F")


async def test_the_card_is_json_and_names_region_country_and_credit(tools):
    data = (await tools.run(WEATHER, "ja", place="博多", time="afternoon")).data
    assert json.loads(json.dumps(data)) == data
    assert data["card"]["title"] == "博多区（福岡県、日本） · 2027年1月15日（金曜日）午後（12:00〜18:00）"
    assert "CC BY 4.0" in data["card"]["credit"] and data["card"]["credit_url"] == "https://open-meteo.com/"


def test_every_icon_is_one_character_of_known_width():
    icons = {icon(code, dark) for code in range(100) for dark in (False, True)}
    assert all(len(one) == 1 and wcswidth(one) == wcswidth(one, ambiguous_width=2) for one in icons)


async def test_an_unknown_place_is_an_error(tools):
    with pytest.raises(Problem, match="Atlantis"):
        await tools.run(WEATHER, place="Atlantis")


@pytest.mark.parametrize(
    ("given", "time"),
    [("15:00:00", "15:00"), ("3:00", "03:00"), ("3 PM", "15:00"), ("12am", "00:00"), (15, "15:00"),
     ("１５：３０", "15:30"), (" All Day ", "all_day"), ("NOW", "now"), ("", None), ("null", None)],
)  # fmt: skip
def test_arguments_are_read_as_models_write_them(given, time):
    args = WeatherArgs.model_validate(
        {"time": given, "date": "2027/1/3", "topic": "Rain", "place": " ", "x": 1}
    )
    assert args == WeatherArgs(time=time, date=dt.date(2027, 1, 3), topic="rain")


@pytest.mark.parametrize("wrong", [{"time": "25:00"}, {"time": "15:75"}, {"date": "2027-02-30"}, {"date": 0}])
def test_an_impossible_argument_is_refused(wrong):
    with pytest.raises(ValidationError):
        WeatherArgs.model_validate(wrong)


@pytest.mark.parametrize(("time", "depth", "opening"), [("14:00", 0.1, "Snow is"), ("15:00", 0, "No snow")])
async def test_a_wet_code_belongs_to_the_hour_before_like_its_precipitation(
    tools, weather, time, depth, opening
):
    snow = DRY | {"weather_code": 71, "precipitation": 0.1}
    weather.override = lambda instant: snow if instant == at("2027-01-16T15:00+09:00") else DRY
    result = await tools.run(WEATHER, place="東京", date="2027-01-16", time=time, topic="snow")
    assert result.data["precipitation"] == depth
    assert result.answer.startswith(opening)


@pytest.mark.parametrize(("code", "sky"), [(97, "heavy thunderstorms"), (98, "rain")])
async def test_an_unknown_code_never_hides_the_known_ones(tools, weather, code, sky):
    noon = at("2027-01-16T12:00+09:00")
    weather.override = lambda instant: WET | ({"weather_code": code} if instant == noon else {})
    assert (await tools.run(WEATHER, place="東京", date="2027-01-16")).data["condition"] == sky
