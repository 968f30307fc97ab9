"""get_weather: the forecast, or the record of a past day."""

import datetime as dt
from contextlib import suppress
from typing import Annotated, Any

from chatbot.engine.tool import Result
from chatbot.language.meaning import WeatherTopic
from chatbot.phrases import Phrase, Problem
from chatbot.weather.arguments import ANY_CASE, Arguments, Date, Time, Unit, require_place
from chatbot.weather.dates.words import date_span, plain_date
from chatbot.weather.forecast.answer import answer
from chatbot.weather.forecast.card import card, card_text, plain_figures
from chatbot.weather.forecast.spells import SPELLS, next_spell
from chatbot.weather.forecast.terms import Terms
from chatbot.weather.scene import Scene
from chatbot.weather.services.outlook import FIRST_ARCHIVED, fetch_outlook, last_forecast_day
from chatbot.weather.services.places import Place

LONGEST_SPAN = 31  # Days.
_SPAN_LIMIT = Phrase(
    f"Ask for at most {LONGEST_SPAN} days at a time.", f"一度に調べられるのは{LONGEST_SPAN}日間までです。"
)


class WeatherArgs(Arguments):
    place: str | None = None
    date: Date = None
    end_date: Date = None
    time: Time = None
    end_time: Time = None
    topic: Annotated[WeatherTopic | None, ANY_CASE] = None
    units: Unit = None


async def get_weather(args: WeatherArgs, ctx: Scene) -> Result:
    terms, now = Terms(ctx.lang, ctx.settings.imperial, args.units), ctx.settings.now()
    if args.date and not args.place:  # Nobody is asked for the place of a date that is out of range.
        asked = _dates(args, now, now.date())
        if not has_figures(*asked, now):
            words = _reach(asked, last_forecast_day(now)).say(ctx.lang)
            return Result(words, words, _span(*asked) | {"out_of_range": True})
    place = await require_place(args.place or "", ctx)
    asked = _dates(args, now, now.astimezone(place.zone).date())
    time = args.time or "all_day"
    if ":" in time and ":" in (args.end_time or "") and args.end_time != time:
        time += f"-{args.end_time}"
    horizon = last_forecast_day(now)
    searches = args.topic in SPELLS
    if searches and not args.end_date:
        asked = asked[0], max(asked[0], horizon)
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
    if searches:
        words, found = next_spell(outlook, str(args.topic), terms)
        data["next"] = found and found.isoformat(timespec="minutes")
        if found is None:
            return Result(words, words, data | _span(first, last))
        first = last = found.date()
        outlook, asked = (
            await fetch_outlook(ctx.services.open_meteo, place, now, first, last, time),
            (first, last),
        )
        words += terms.say(" ", "") + answer(outlook, None, terms)
    else:
        words = answer(outlook, args.topic, terms)
    drawn = card(outlook, terms)
    if (first, last) != asked:
        limit = _reach(asked, horizon)
        drawn["lines"].append(limit.say(ctx.lang))
        words += terms.say(f" {limit.en}", limit.ja)
    data |= _span(first, last) | plain_figures(outlook, terms) | {"card": drawn}
    # The card leaves out some of what a topic may ask for, such as the sunset of a given hour's day.
    text = f"{card_text(drawn)}\n{words}" if args.topic else card_text(drawn)
    return Result(text, words, data)


async def fetch_ahead(place: Place, date: dt.date | None, ctx: Scene) -> None:
    """Fill the cache for any time of that day. A fault is left for the call itself to meet."""
    now = ctx.settings.now()
    day = date or now.astimezone(place.zone).date()
    with suppress(Problem):
        if has_figures(day, day, now):
            await fetch_outlook(ctx.services.open_meteo, place, now, day, day, "now")


def has_figures(first: dt.date, last: dt.date, now: dt.datetime) -> bool:
    """Whether any of these days lies within the forecast or the archive."""
    return first <= last_forecast_day(now) and last >= FIRST_ARCHIVED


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
