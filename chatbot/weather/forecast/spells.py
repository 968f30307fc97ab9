"""When it will next rain or snow, or be sunny."""

import datetime as dt
from itertools import groupby

from chatbot.phrases import Phrase
from chatbot.weather.dates.words import full_date
from chatbot.weather.forecast.terms import Terms
from chatbot.weather.services.codes import FIRST_WET_CODE, SNOW_CODES, SUNNY_CODES
from chatbot.weather.services.open_meteo import HOUR
from chatbot.weather.services.outlook import Hour, Outlook

SPELLS = {
    "next_rain": Phrase("rain", "雨"),
    "next_snow": Phrase("snow", "雪"),
    "next_sun": Phrase("sunshine", "晴れ"),
}


def next_spell(outlook: Outlook, topic: str, terms: Terms) -> tuple[str, dt.datetime | None]:
    """The answer, and the local time at which the first spell that is not over begins."""

    def falls(hour: Hour) -> bool:
        if topic == "next_sun":
            days = (period.day for period in outlook.periods)
            return hour.code in SUNNY_CODES and any(
                d.sunrise and d.sunset and d.sunrise <= hour.start < d.sunset for d in days
            )
        wet = (hour.code or 0) >= FIRST_WET_CODE or bool(hour.at_end.past_hour_rain)
        return wet and (hour.code in SNOW_CODES) == (topic == "next_snow")

    def at(moment: dt.datetime) -> Phrase:
        day, clock = full_date(moment.astimezone(zone).date()), outlook.clock(moment)
        return Phrase(f"{clock} on {day.en}", f"{day.ja}の{clock}")

    zone, place = outlook.place.zone, outlook.place.label(terms.lang)
    kind = SPELLS[topic]
    hours = [hour for period in outlook.periods for hour in period.hours if hour.start + HOUR > outlook.now]
    spells = [list(spell) for wet, spell in groupby(hours, falls) if wet]
    if not spells:
        known = [hour for hour in hours if hour.code is not None]
        if not known:
            return terms.say(
                f"Open-Meteo has no forecast for {place} then.", f"その期間の{place}の予報はありません。"
            ), None
        end = full_date(known[-1].start.astimezone(zone).date())
        return terms.say(
            f"No {kind.en} is forecast for {place} up to {end.en} (Open-Meteo).",
            f"{place}では{end.ja}まで{kind.ja}の予報はありません（出典: Open-Meteo）。",
        ), None

    first, words = spells[0][0].start, ""
    if first <= outlook.now:
        end = at(spells.pop(0)[-1].start + HOUR)
        words = terms.say(
            f"There is {kind.en} in {place} now, until about {end.en}. ",
            f"{place}では現在{kind.ja}で、{end.ja}ごろまで続く予報です。",
        )
    if spells:
        start = at(spells[0][0].start)
        words += terms.say(
            f"The next {kind.en} in {place} is forecast from {start.en}.",
            f"{place}の次の{kind.ja}は{start.ja}ごろからの予報です。",
        )
    return words.strip(), first.astimezone(zone)
