"""Answers about holidays. A holiday is always named from the calendar, never in the asker's words."""

import datetime as dt
import locale
import re
from typing import Any

from chatbot.engine.tools.arguments import require_place
from chatbot.engine.tools.date_words import date_span, distance, full_date
from chatbot.engine.tools.holiday_calendar import ELSEWHERE, Calendar, Holiday, observed_day, public_holiday
from chatbot.engine.tools.tool import ToolContext
from chatbot.phrases import Phrase
from chatbot.services.gazetteer import areas_named
from chatbot.services.places import Place

LONGEST_SPAN = 366  # Days.

Answer = tuple[Phrase, dict[str, Any]]


async def named_day(
    name: str, first: dt.date, last: dt.date | None, today: dt.date, place: Place | None, ctx: ToolContext
) -> Answer:
    """Its first date from `first` on, and no later than `last`."""
    where, facts = Phrase("", ""), {}
    if (holiday := observed_day(name, first)) is None:
        for calendar in (await _calendar(place, ctx), *(() if place else ELSEWHERE)):
            if holiday := public_holiday(name, first, calendar):
                where = Phrase(f" ({calendar.name('en')})", f"{calendar.name('ja')}の")
                facts = {"country": calendar.country_code}
                break
    if holiday is None or (last and holiday.date > last):
        unknown = Phrase(
            "I know of no such holiday there in that period. Try its official name, with the country.",
            "該当する祝日や行事が見つかりません。正式な名前と国名でお試しください。",
        )
        return unknown, {"holidays": []}
    date, gap = full_date(holiday.date), distance(holiday.date, today)
    verb = Phrase("was", "でした") if holiday.date < today else Phrase("is", "です")
    words = Phrase(
        f"{holiday.name.en}{where.en} {verb.en} on {date.en}, {gap.en}.",
        f"{where.ja}{holiday.name.ja}は{date.ja}{verb.ja}。{gap.ja}です。",
    )
    return words, facts | _listed([holiday], ctx) | {"days": (holiday.date - today).days}


async def public_holidays(
    first: dt.date | None, last: dt.date | None, today: dt.date, place: Place | None, ctx: ToolContext
) -> Answer:
    """Those of a span; else whether the day is one, and if not, the next."""
    calendar = await _calendar(place, ctx)
    country = Phrase(calendar.name("en"), calendar.name("ja"))
    start = first or today
    end = last or start
    dates, facts = date_span(start, end), {"country": calendar.country_code}
    if (end - start).days >= LONGEST_SPAN:
        return Phrase(
            "Ask for at most a year of holidays at a time.", "祝日は一度に1年分まで調べられます。"
        ), facts
    if (found := calendar.between(start, end)) is None:
        return Phrase(
            f"I have no record of public holidays ({country.en}) for {dates.en}.",
            f"{dates.ja}の{country.ja}の祝日はデータがありません。",
        ), facts
    if start != end:
        return _in_span(found, dates, country), facts | _listed(found, ctx)

    en, ja, facts_of_day = [], [], {"is_holiday": bool(found)}
    if found:
        en.append(f"{dates.en} is a public holiday ({country.en}): {found[0].name.en}.")
        ja.append(f"{dates.ja}は{country.ja}の祝日「{found[0].name.ja}」です。")
    elif first:
        en.append(f"{dates.en} is not a public holiday ({country.en}).")
        ja.append(f"{dates.ja}は{country.ja}の祝日ではありません。")
    if not (found and first):
        for holiday in [holiday for holiday in calendar.upcoming(start) if holiday.date > start][:1]:
            date, gap = full_date(holiday.date), distance(holiday.date, today)
            en.append(f"The next public holiday ({country.en}) is {holiday.name.en} on {date.en}, {gap.en}.")
            ja.append(f"{country.ja}の次の祝日は{date.ja}の「{holiday.name.ja}」で、{gap.ja}です。")
            found = [*found, holiday]
    if not en:
        en, ja = (
            [f"I have no record of later holidays ({country.en})."],
            ["この先の祝日はデータがありません。"],
        )
    return Phrase(" ".join(en), "".join(ja)), {**facts, **facts_of_day, **_listed(found, ctx)}


def _in_span(found: list[Holiday], dates: Phrase, country: Phrase) -> Phrase:
    if not found:
        return Phrase(
            f"There is no public holiday ({country.en}) from {dates.en}.",
            f"{dates.ja}に{country.ja}の祝日はありません。",
        )
    return Phrase(
        f"Public holidays ({country.en}) from {dates.en}:\n"
        + "".join(f"\n- {full_date(date).en}: {name.en}" for date, name in found),
        f"{dates.ja}の{country.ja}の祝日は{len(found)}日あります。\n"
        + "".join(f"\n- {full_date(date).ja}{name.ja}" for date, name in found),
    )


def _listed(holidays: list[Holiday], ctx: ToolContext) -> dict[str, Any]:
    return {"holidays": [{"date": date.isoformat(), "name": name.say(ctx.lang)} for date, name in holidays]}


async def _calendar(place: Place | None, ctx: ToolContext) -> Calendar:
    if place is None and ctx.settings.location:
        place = await require_place(ctx.settings.location, ctx)
    if place:
        return Calendar(place.country_code or place.name, place.region)
    if ctx.lang == "ja":
        return Calendar("JP")
    chosen = next(filter(None, map(ctx.settings.get, ("LC_ALL", "LC_TIME", "LANG"))), None)
    # en_GB.UTF-8, or English_United Kingdom on Windows.
    territory = re.search(r"[_-]([^.@_]+)", (chosen or locale.getlocale()[0] or "").partition(".")[0])
    countries = [area.code for area in areas_named(territory[1]) if "-" not in area.code] if territory else []
    return Calendar(countries[0] if countries else "US")
