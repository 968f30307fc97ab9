"""An outlook as a card that any front end can draw, and as plain figures."""

import datetime as dt
from typing import Any

from chatbot.phrases import Phrase
from chatbot.weather.dates.words import date_span, short_date
from chatbot.weather.forecast.terms import INDEX, PERCENT, Terms, icon
from chatbot.weather.services.codes import FIRST_WET_CODE
from chatbot.weather.services.outlook import Figures, Hour, Outlook, Period, hour_range

CREDIT_URL = "https://open-meteo.com/"
_MOST_HOURS_SHOWN = 8
PART_NAMES = {
    "morning": Phrase("morning", "午前"),
    "afternoon": Phrase("afternoon", "午後"),
    "evening": Phrase("evening", "夕方"),
    "night": Phrase("night", "夜"),
}


def when(outlook: Outlook, terms: Terms) -> str:
    first = outlook.periods[0]
    dates = date_span(first.date, outlook.periods[-1].date).say(terms.lang)
    start, end = outlook.clock(first.start), outlook.clock(first.end)
    if outlook.time == "all_day":
        return dates
    if bounds := hour_range(outlook.time):
        end = "24:00" if bounds[1] == 24 else end
        en, ja = f"{start}–{end}", f"{start}〜{'翌' * (bounds[1] > 24)}{end}"
        if part := PART_NAMES.get(outlook.time):
            en, ja = f"{part.en} ({en})", f"{part.ja}（{ja}）"
        return terms.say(f"{dates}, {en}", dates + ja)
    clock = outlook.time if outlook.time == "24:00" else start
    return terms.say(f"{dates} at {clock}", f"{dates}{clock}")


def card(outlook: Outlook, terms: Terms) -> dict[str, Any]:
    return {
        "title": f"{outlook.place.label(terms.lang)} · {when(outlook, terms)}",
        "lines": _lines(outlook, terms),
        "columns": _columns(outlook, terms),
        "credit": terms.say(
            "Weather data by Open-Meteo.com (CC BY 4.0)", "気象データ: Open-Meteo.com (CC BY 4.0)"
        ),
        "credit_url": CREDIT_URL,
    }


def card_text(drawn: dict[str, Any]) -> str:
    strip = " | ".join(" ".join(column) for column in drawn["columns"])
    return "\n".join(filter(None, (drawn["title"], *drawn["lines"], strip, drawn["credit"])))


def plain_figures(outlook: Outlook, terms: Terms) -> dict[str, Any]:
    """In the units that it names. Unknown figures are null."""
    units = {"temperature": terms.degrees, "wind": terms.speed, "precipitation": terms.depth}
    days = [
        {
            "date": period.date.isoformat(),
            **_plain(period.figures, terms),
            "day_high": terms.degrees.value(period.day.high),
            "day_low": terms.degrees.value(period.day.low),
            "uv_index": INDEX.value(period.day.uv),
            "sunrise": period.day.sunrise and outlook.clock(period.day.sunrise),
            "sunset": period.day.sunset and outlook.clock(period.day.sunset),
        }
        for period in outlook.periods
    ]
    return {
        **_plain(outlook.figures, terms),
        "units": {name: unit.symbol.strip() for name, unit in units.items()},
        "days": days,
    }


def _plain(figures: Figures, terms: Terms) -> dict[str, Any]:
    def spread(name: str, low: float | None, high: float | None) -> dict[str, float | None]:
        ends = {name: low} if figures.hours == 1 else {f"{name}_min": low, f"{name}_max": high}
        return {key: terms.degrees.value(end) for key, end in ends.items()}

    return {
        "condition": None if figures.code is None else terms.condition(figures),
        "weather_code": figures.code,
        **spread("temperature", figures.low, figures.high),
        **spread("feels_like", figures.feels_low, figures.feels_high),
        "precipitation_probability": PERCENT.value(figures.rain_chance),
        "precipitation": terms.depth.value(figures.rain),
        "wind": terms.speed.value(figures.wind),
        "humidity": PERCENT.value(figures.humidity),
        "complete": figures.complete,
    }


def _lines(outlook: Outlook, terms: Terms) -> list[str]:
    figures, first = outlook.figures, outlook.periods[0]
    say, amount = terms.say, terms.amount
    dark = figures.hours == 1 and _is_dark(first.start, first)
    sky = f"{icon(figures.code, dark or outlook.time == 'night')} {terms.condition(figures).capitalize()}"
    feels = terms.temperatures(figures.feels_low, figures.feels_high)
    rain = [say("Precipitation ", "降水量 ") + amount(figures.rain, terms.depth)]
    if figures.rain_chance is not None or not outlook.past:
        rain.insert(0, say("Chance of rain ", "降水確率 ") + amount(figures.rain_chance, PERCENT))
    wind = say("Wind ", "風速 ") if figures.hours == 1 else say("Wind up to ", "最大風速 ")
    lines = [
        [sky, terms.temperatures(figures.low, figures.high), say("Feels like ", "体感 ") + feels],
        rain,
        [
            wind + amount(figures.wind, terms.speed),
            say("Humidity ", "湿度 ") + amount(figures.humidity, PERCENT),
        ],
    ]
    if outlook.time == "all_day" and len(outlook.periods) == 1:
        sun = {say("Sunrise", "日の出"): first.day.sunrise, say("Sunset", "日の入り"): first.day.sunset}
        lines.append([f"{name} {outlook.clock(moment)}" for name, moment in sun.items() if moment])
        if first.day.uv is not None:
            lines[-1].append(say("UV index ", "UV指数 ") + amount(first.day.uv, INDEX))
    if not figures.complete and figures.hours > 1:
        lines.append([say("Some hours have no data.", "データのない時間帯があります。")])
    return [" · ".join(line) for line in lines if line]


def _columns(outlook: Outlook, terms: Terms) -> list[list[str]]:
    def degrees(metric: float | None) -> str:
        return "?" if metric is None else f"{terms.degrees.value(metric, digits=0)}°"

    def rain(chances: list[float | None], depths: list[float | None]) -> str:
        """The archive has no chances, so what fell stands in their place."""
        if known := [chance for chance in chances if chance is not None]:
            return terms.amount(max(known), PERCENT)
        fell = [depth for depth in depths if depth is not None]
        return terms.amount(sum(fell), terms.depth).replace(" ", "") if fell else "?"

    def day_column(period: Period) -> list[str]:
        figures = period.figures
        ends = (figures.high,) if figures.hours == 1 else (figures.high, figures.low)
        cells = icon(figures.code), "/".join(map(degrees, ends)), rain([figures.rain_chance], [figures.rain])
        return [short_date(period.date).say(terms.lang), *cells]

    def hour_column(hours: tuple[Hour, ...]) -> list[str]:
        """The rain is that of all the hours until the next column, so that none goes unseen."""
        start, reading = hours[0].start, hours[0].at_start
        ends = [hour.at_end for hour in hours]
        wet = [hour.code for hour in hours if hour.code and hour.code >= FIRST_WET_CODE]
        return [
            outlook.clock(start),
            icon(max(wet, default=hours[0].code), _is_dark(start, outlook.periods[0])),
            degrees(reading.temperature),
            rain([end.past_hour_rain_chance for end in ends], [end.past_hour_rain for end in ends]),
        ]

    if len(outlook.periods) > 1:
        return [day_column(period) for period in outlook.periods]
    hours = outlook.periods[0].hours
    if len(hours) == 1:
        return []
    step = min(-(-len(hours) // _MOST_HOURS_SHOWN), 3)
    return [hour_column(hours[i : i + step]) for i in range(0, len(hours), step)]


def _is_dark(moment: dt.datetime, period: Period) -> bool:
    sunrise, sunset = period.day.sunrise, period.day.sunset
    return bool(sunrise and sunset and (moment - sunrise) % dt.timedelta(days=1) >= sunset - sunrise)
