"""Answers about holidays. A holiday is always named from the calendar, never in the asker's words."""

import datetime as dt
import locale
import re
from typing import Any

from chatbot.phrases import Phrase
from chatbot.weather.arguments import require_place
from chatbot.weather.dates.holiday_calendar import Calendar, Holiday
from chatbot.weather.dates.holiday_names import ELSEWHERE, find_holiday
from chatbot.weather.dates.words import date_span, distance, full_date
from chatbot.weather.scene import Scene
from chatbot.weather.services.gazetteer import areas_named
from chatbot.weather.services.places import Place

LONGEST_SPAN = 366  # Days.

Answer = tuple[Phrase, dict[str, Any]]


async def named_day(
    name: str, first: dt.date, last: dt.date | None, today: dt.date, place: Place | None, ctx: Scene
) -> Answer:
    """Its first date from `first` on, and no later than `last`."""
    holiday, calendar = find_holiday(name, first, await calendars_for(place, ctx))
    if holiday is None or (last and holiday.date > last):
        unknown = Phrase(
            "I know of no such holiday there in that period. Try its official name, with the country.",
            "該当する祝日や行事が見つかりません。正式な名前と国名でお試しください。",
        )
        return unknown, {"holidays": []}
    where = Phrase(f" in {calendar.name.en}", f"{calendar.name.ja}の") if calendar else Phrase("", "")
    date, gap = full_date(holiday.date), distance(holiday.date, today)
    verb = Phrase("was", "でした") if holiday.date < today else Phrase("is", "です")
    words = Phrase(
        f"{holiday.title.en}{where.en} {verb.en} on {date.en}, {gap.en}.",
        f"{where.ja}{holiday.title.ja}は{date.ja}{verb.ja}。{gap.ja}です。",
    )
    facts = {"country": calendar and calendar.country_code, "days": (holiday.date - today).days}
    return words, facts | _listed([holiday], ctx)


async def days_around(name: str, today: dt.date, place: Place | None, ctx: Scene) -> Answer:
    """Days until it and days since it, as the arguments do not say which was asked."""
    words, facts = await named_day(name, today, None, today, place, ctx)
    for year in (today.year, max(today.year - 1, dt.MINYEAR)):
        previous, _ = find_holiday(name, dt.date(year, 1, 1), await calendars_for(place, ctx))
        if previous and previous.date < today and facts.get("days"):
            gap = distance(previous.date, today)
            words = Phrase(f"{words.en} The last one was {gap.en}.", f"{words.ja}前回は{gap.ja}でした。")
            return words, facts | {"days_since": (today - previous.date).days}
    return words, facts


async def calendars_for(place: Place | None, ctx: Scene) -> tuple[Calendar, ...]:
    """Where to look for a holiday by name, in order."""
    return (await _calendar(place, ctx), *(() if place else ELSEWHERE))


async def public_holidays(
    first: dt.date | None, last: dt.date | None, today: dt.date, place: Place | None, ctx: Scene
) -> Answer:
    """Those of a span; else whether the day is one, and if not, the next."""
    calendar = await _calendar(place, ctx)
    country = calendar.name
    start = first or today
    end = last or start
    dates, facts = date_span(start, end), {"country": calendar.country_code}
    if (end - start).days >= LONGEST_SPAN:
        return Phrase(
            "Ask for at most a year of holidays at a time.", "祝日は一度に1年分まで調べられます。"
        ), facts
    if (found := calendar.between(start, end)) is None:
        return Phrase(
            f"I have no record of public holidays in {country.en} for {dates.en}.",
            f"{dates.ja}の{country.ja}の祝日はデータがありません。",
        ), facts
    if start != end:
        main = found if (end - start).days <= 7 else [holiday for holiday in found if not holiday.minor]
        words = _in_span(main, dates, country)
        if main != found:
            words = Phrase(
                f"{words.en}\n\nSome regions have others.",
                f"{words.ja}\n\nほかに一部の地域だけの祝日があります。",
            )
        return words, facts | _listed(main, ctx)

    sentences, listed = [], found
    if found or first:
        sentences.append(_of_day(found, dates, country))
    if not (found and first):
        following = [
            holiday for holiday in calendar.upcoming(start) if holiday.date > start and not holiday.minor
        ][:1]
        sentences.append(_next(following, today, country))
        listed = found + following
    words = Phrase(" ".join(en for en, _ in sentences), "".join(ja for _, ja in sentences))
    return words, facts | _listed(listed, ctx) | {"is_holiday": bool(found)}


def _of_day(found: list[Holiday], date: Phrase, country: Phrase) -> Phrase:
    if not found:
        return Phrase(
            f"{date.en} is not a public holiday in {country.en}.",
            f"{date.ja}は{country.ja}の祝日ではありません。",
        )
    name = found[0].name
    if found[0].regions:
        en, ja = zip(*(holiday.title for holiday in found), strict=True)
        if all(holiday.minor for holiday in found):
            return Phrase(
                f"{date.en} is not a public holiday in most of {country.en}, but is {'; '.join(en)}.",
                f"{date.ja}は{country.ja}の祝日ではありませんが、一部の地域では祝日です: {'、'.join(ja)}。",
            )
        return Phrase(
            f"{date.en} is a public holiday in most of {country.en}: {'; '.join(en)}.",
            f"{date.ja}は{country.ja}の多くの地域で祝日です: {'、'.join(ja)}。",
        )
    return Phrase(
        f"{date.en} is a public holiday in {country.en}: {name.en}.",
        f"{date.ja}は{country.ja}の祝日「{name.ja}」です。",
    )


def _next(found: list[Holiday], today: dt.date, country: Phrase) -> Phrase:
    if not found:
        return Phrase(
            f"I have no record of later public holidays in {country.en}.",
            f"この先の{country.ja}の祝日はデータがありません。",
        )
    date, gap, name = full_date(found[0].date), distance(found[0].date, today), found[0].title
    return Phrase(
        f"The next public holiday in {country.en} is {name.en} on {date.en}, {gap.en}.",
        f"{country.ja}の次の祝日は{date.ja}の「{name.ja}」で、{gap.ja}です。",
    )


def _in_span(found: list[Holiday], dates: Phrase, country: Phrase) -> Phrase:
    if not found:
        return Phrase(
            f"There is no public holiday in {country.en} from {dates.en}.",
            f"{dates.ja}に{country.ja}の祝日はありません。",
        )
    return Phrase(
        f"Public holidays in {country.en} from {dates.en}:\n"
        + "".join(f"\n- {full_date(each.date).en}: {each.title.en}" for each in found),
        f"{dates.ja}の{country.ja}の祝日は{len(found)}日あります。\n"
        + "".join(f"\n- {full_date(each.date).ja}{each.title.ja}" for each in found),
    )


def _listed(holidays: list[Holiday], ctx: Scene) -> dict[str, Any]:
    return {
        "holidays": [{"date": each.date.isoformat(), "name": each.title.say(ctx.lang)} for each in holidays]
    }


async def _calendar(place: Place | None, ctx: Scene) -> Calendar:
    if place is None and ctx.settings.location:
        place = await require_place(ctx.settings.location, ctx)
    if place and place.country_code:
        # A country's name finds its capital, whose own holidays are not the country's.
        return Calendar(place.country_code, () if place.stands_for_country else (place.region, place.name))
    if ctx.lang == "ja":
        return Calendar("JP")
    chosen = next(filter(None, map(ctx.settings.get, ("LC_ALL", "LC_TIME", "LANG"))), None)
    # en_GB.UTF-8, or English_United Kingdom on Windows.
    territory = re.search(r"[_-]([^.@_]+)", (chosen or locale.getlocale()[0] or "").partition(".")[0])
    countries = [area.code for area in areas_named(territory[1]) if "-" not in area.code] if territory else []
    return Calendar(countries[0] if countries else "US")
