"""get_weather: the forecast, or the record of a past day."""

import datetime as dt
from typing import Annotated, Any

from pydantic import Field

from chatbot.engine.tool import Result
from chatbot.language.meaning import WeatherTopic
from chatbot.phrases import Phrase
from chatbot.weather.arguments import ANY_CASE, Arguments, Date, Time, require_place
from chatbot.weather.dates.words import date_span, plain_date
from chatbot.weather.forecast.answer import answer
from chatbot.weather.forecast.card import card, card_text, plain_figures
from chatbot.weather.forecast.terms import Terms
from chatbot.weather.scene import Scene
from chatbot.weather.services.outlook import FIRST_ARCHIVED, fetch_outlook, last_forecast_day

LONGEST_SPAN = 31  # Days.
_SPAN_LIMIT = Phrase(
    f"Ask for at most {LONGEST_SPAN} days at a time.", f"一度に調べられるのは{LONGEST_SPAN}日間までです。"
)


class WeatherArgs(Arguments):
    place: str | None = Field(
        None, description="City or area, with its region or country if the user gave one"
    )
    date: Date = Field(None, description="YYYY-MM-DD; the first day of a span")
    end_date: Date = Field(None, description="YYYY-MM-DD; the last day of a span")
    time: Time = Field(None, description="HH:MM, now, morning, afternoon, evening, night or all_day")
    end_time: Time = Field(None, description="HH:MM; the end of a range that starts at time")
    topic: Annotated[WeatherTopic | None, ANY_CASE] = Field(None, description="What exactly was asked")
    time_quote: str | None = Field(None, description="The user's own words for the time of day")
    place_quote: str | None = Field(None, description="The user's own words for the place")


async def get_weather(args: WeatherArgs, ctx: Scene) -> Result:
    place = await require_place(args.place or "", ctx)
    terms = Terms(ctx.lang, ctx.settings.imperial)
    now = ctx.settings.now()
    asked = _dates(args, now, now.astimezone(place.zone).date())
    time = args.time or "all_day"
    if ":" in time and ":" in (args.end_time or "") and args.end_time != time:
        time += f"-{args.end_time}"
    horizon = last_forecast_day(now)
    first, last = max(asked[0], FIRST_ARCHIVED), min(asked[1], horizon)
    data: dict[str, Any] = {"place": place.label(ctx.lang), "timezone": place.timezone, "time": time}

    if first > last or (last - first).days >= LONGEST_SPAN:
        dates = date_span(*asked)
        limit = _reach(asked, horizon) if first > last else _SPAN_LIMIT
        words = terms.say(
            f"I cannot give the weather in {data['place']} for {dates.en}. {limit.en}",
            f"{data['place']}の{dates.ja}の天気はお答えできません。{limit.ja}",
        )
        return Result(words, words, data | _span(*asked) | {"out_of_range": True})

    outlook = await fetch_outlook(ctx.services.open_meteo, place, now, first, last, time)
    drawn, words = card(outlook, terms), answer(outlook, args.topic, terms)
    if (first, last) != asked:
        limit = _reach(asked, horizon)
        drawn["lines"].append(limit.say(ctx.lang))
        words += terms.say(f" {limit.en}", limit.ja)
    data |= _span(first, last) | plain_figures(outlook, terms) | {"card": drawn}
    # The card leaves out some of what a topic may ask for, such as the sunset of a given hour's day.
    text = f"{card_text(drawn)}\n{words}" if args.topic else card_text(drawn)
    return Result(text, words, data)


def _dates(args: WeatherArgs, now: dt.datetime, today: dt.date) -> tuple[dt.date, dt.date]:
    first = args.date or today
    if args.time == "now" and first == now.date():
        first = today  # "Now" is one instant, even where it is already another day.
    last = args.end_date if args.end_date and args.end_date != args.date else first
    return min(first, last), max(first, last)


def _span(first: dt.date, last: dt.date) -> dict[str, Any]:
    return {"date": first.isoformat(), "end_date": last.isoformat() if last != first else None}


def _reach(asked: tuple[dt.date, dt.date], horizon: dt.date) -> Phrase:
    if asked[0] < FIRST_ARCHIVED:
        start = plain_date(FIRST_ARCHIVED)
        return Phrase(
            f"Open-Meteo's records begin on {start.en}.", f"Open-Meteo の記録は{start.ja}からです。"
        )
    end = plain_date(horizon)
    return Phrase(
        f"Open-Meteo's forecast range ends on {end.en}.", f"Open-Meteo の予報の範囲は{end.ja}までです。"
    )
