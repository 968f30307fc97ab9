"""Settles what needs no question: which place a call means, and which day and hour that makes it there."""

import datetime as dt
from contextlib import suppress
from dataclasses import replace
from functools import partial

from chatbot.engine.tool import Context
from chatbot.language.meaning import HERE, HOME, PART_HOURS, Unread
from chatbot.language.patterns import has
from chatbot.language.reading import read, read_when
from chatbot.language.sentence import Sentence
from chatbot.phrases import Problem
from chatbot.weather.asking.lookup import WEATHER, Lookup
from chatbot.weather.dates.holiday_answer import calendars_for
from chatbot.weather.dates.holiday_names import days_named
from chatbot.weather.scene import Scene
from chatbot.weather.services.outlook import DAY, hour_range
from chatbot.weather.services.places import Place

_EITHER_HALF = range(6, 10)  # Hours that people plan for in the morning and the evening alike.
_SMALL_HOURS = 4
_FUTURE = r"\b(?:will|won't|going to|gonna|should|need)\b|'ll\b|[降ふないれ要]る|ります|そう|でしょう|必要"
_JUST_PASSED = 3  # Hours within which a time that has passed may well be the one meant.


async def settle(lookup: Lookup, context: Context, scene: Scene) -> Lookup:
    lookup = await _named_by_the_geocoder(lookup, context, scene) if lookup.withheld else lookup
    lookup = await _without_mere_nouns(_with_place(lookup, context), scene)
    if lookup.date or lookup.time:
        lookup = replace(
            lookup, doubts=tuple(d for d in lookup.doubts if (d.slot, d.why) != ("day", "faint"))
        )
    name = lookup.place or (scene.settings.location if lookup.tool == WEATHER else None)
    place, now = await locate(name, scene), scene.settings.now()
    if lookup.said:
        lookup = await _on_local_calendar(lookup, place, scene)
    if lookup.unsettled and not lookup.doubts and (place or name):
        lookup = _with_hour(replace(lookup, unsettled=False), now.astimezone(place.zone) if place else now)
    return lookup


async def locate(name: str | None, scene: Scene) -> Place | None:
    with suppress(Problem):  # The tool meets the same fault, and reports it.
        return await scene.services.find_place(name, scene.lang) if name else None
    return None


async def is_unknown(name: str, scene: Scene) -> bool:
    """False also if the geocoder cannot say."""
    with suppress(Problem):
        return await scene.services.find_place(name, scene.lang) is None
    return False


async def _named_by_the_geocoder(lookup: Lookup, context: Context, scene: Scene) -> Lookup:
    wanted, said = context.scratch.get((Lookup, lookup.id), (None, ()))
    place, lookup = await locate(wanted, scene), replace(lookup, withheld=False)
    if place:
        return replace(
            lookup, place=", ".join(dict.fromkeys(filter(None, (place.name, place.region, place.country))))
        )
    return replace(lookup, place=said[0]) if len(said) == 1 else lookup.doubting(Unread("place", ""))


def _with_place(lookup: Lookup, context: Context) -> Lookup:
    memory, word = context.head.memory, (lookup.place or "").lower()
    if word not in (HOME, HERE):
        return replace(lookup, place=memory.get("place")) if lookup.tool == WEATHER and not word else lookup
    place = (memory.get(HERE) if word == HERE else None) or memory.get(HOME) or context.settings.location
    if place or lookup.tool != WEATHER:
        return replace(lookup, place=place)
    # With no home on record, the place in hand is the best guess at "here", but a guess all the same.
    guesses = (memory["place"],) if "place" in memory else ()
    return replace(lookup, place=None).doubting(Unread("place", "", guesses))


async def _without_mere_nouns(lookup: Lookup, scene: Scene) -> Lookup:
    """A word is offered back as a place only if the map has it."""
    doubts = []
    for doubt in lookup.doubts:
        if (
            doubt.slot != "place"
            or doubt.guesses != (doubt.words,)
            or not await is_unknown(doubt.words, scene)
        ):
            doubts.append(doubt)
        elif doubt.why != "faint":
            doubts.append(doubt._replace(guesses=()))
    return replace(lookup, doubts=tuple(doubts))


async def _on_local_calendar(lookup: Lookup, place: Place | None, scene: Scene) -> Lookup:
    """ "Tomorrow" and "in two hours" are the place's own, and so are its holidays."""
    asked_at = lookup.said_at or scene.settings.now()
    first = read(lookup.said, asked_at)
    if lookup.part not in range(len(first.parts)) or not (lookup.said_at or first.when.date == lookup.date):
        return lookup
    holidays = None
    if any(part.when.named_day for part in first.parts):
        with suppress(Problem):
            holidays = partial(days_named, await calendars_for(place, scene))
    parts = read(lookup.said, asked_at.astimezone(place.zone) if place else asked_at, holidays).parts
    # Days that prove to be neighbours become one span.
    same_place = [part for part in parts if part.place == first.parts[lookup.part].place]
    if not same_place:
        return lookup
    when = (parts[lookup.part] if len(parts) == len(first.parts) else same_place[0]).when
    if when.date is None:
        return lookup
    doubts = tuple(doubt for doubt in lookup.doubts if doubt.why != "named")
    if when.offset:
        lookup = replace(lookup, time=when.time, end_time=when.until)
    return replace(lookup, date=when.date, end_date=when.end_date, doubts=doubts)


def _with_hour(lookup: Lookup, now: dt.datetime) -> Lookup:
    """A question about the future never gets an hour that has passed."""
    if lookup.time in (None, "now", "all_day"):
        return lookup
    early, late = "-".join(filter(None, (lookup.time, lookup.end_time))), lookup.or_later
    today, clock = now.date(), now.hour + now.minute / 60
    start, end = _bounds(early)
    if (
        clock < _SMALL_HOURS
        and clock <= start < 12
        and lookup.date == today + DAY
        and _says_tomorrow(lookup, now)
    ):
        return replace(lookup, unsettled=True).doubting(_which_day(today, today + DAY))
    if lookup.date in (None, today) and not lookup.end_date:
        if lookup.past:
            if start > clock and not lookup.date:
                return replace(lookup, unsettled=True).doubting(_which_day(today - DAY, today))
            late = late if late and _bounds(late)[0] <= clock else None
        elif lookup.date and _bounds(late or early)[1] + 1 <= clock and _looks_ahead(lookup, now):
            return replace(lookup, unsettled=True).doubting(_which_day(today, today + DAY))
        elif end < clock and late and (_bounds(late)[1] >= clock or lookup.date):
            return _from_now(lookup.at(late), now)
        elif lookup.time == "night" and clock < _SMALL_HOURS:  # Tonight is the night under way.
            return lookup.at(f"{now:%H}:00-06:00")
        elif end >= clock:
            lookup = _from_now(lookup, now)
        elif lookup.date and read_when(lookup.said, now).any_week:  # "Wednesday at noon", on Wednesday night.
            return replace(lookup, unsettled=True).doubting(_which_day(today, today + 7 * DAY))
        elif not lookup.date:
            if clock - end < _JUST_PASSED and not late:
                return replace(lookup, unsettled=True).doubting(_which_day(today, today + DAY))
            lookup = replace(lookup, date=today + DAY)
            if (
                lookup.either_half and not late and clock >= PART_HOURS["night"][0]
            ):  # At night, "at 1" is soon.
                return lookup.at(f"{int(start) % 12:02}{early[2:]}")
    if late and lookup.either_half and int(start or end) in _EITHER_HALF:
        return lookup.doubting(Unread("time", "", (early, late)))
    return replace(lookup, or_later=None, either_half=False)


def _says_tomorrow(lookup: Lookup, now: dt.datetime) -> bool:
    """Before bed, "tomorrow morning" is often the one about to come. A reply has no time in it, and so stands."""
    return has("tomorrow|明日|あした", Sentence(lookup.said).text) and bool(read_when(lookup.said, now).times)


def _looks_ahead(lookup: Lookup, now: dt.datetime) -> bool:
    """Of "will it rain at 3 today?", but not of "the weather at 3 today", which may look back."""
    when = read_when(lookup.said, now)
    return bool(when.times) and not when.any_week and has(_FUTURE, Sentence(lookup.said).text)


def _bounds(hours: str) -> tuple[float, float]:
    return hour_range(hours) or (int(hours[:2]) + int(hours[3:]) / 60,) * 2


def _from_now(lookup: Lookup, now: dt.datetime) -> Lookup:
    """Today's "before 7" starts now, and not at the midnight that has passed."""
    return replace(lookup, time=f"{now:%H}:00") if lookup.time == "00:00" and lookup.end_time else lookup


def _which_day(*days: dt.date) -> Unread:
    return Unread("day", "", tuple(map(str, days)))
