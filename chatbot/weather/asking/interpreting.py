"""From what the grammar has read to calls: a question's own, or earlier ones with its changes."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, islice

from chatbot.engine.tool import Context
from chatbot.language.meaning import DAILY_TOPICS, HERE, Reading, Unread, When
from chatbot.language.places import places_named, says_here, says_then, says_there, says_too
from chatbot.language.reading import read, read_when
from chatbot.language.replies import is_aside
from chatbot.language.when import open_offset
from chatbot.parts import ToolResult
from chatbot.store.records import Message
from chatbot.weather.asking.lookup import DATES, WEATHER, Lookup, distinct
from chatbot.weather.asking.subjects import borrowed, in_its_setting
from chatbot.weather.forecast.spells import SPELLS

_MESSAGES_SEARCHED = 40
_LATE_PARTS = ("afternoon", "evening", "night")


def interpret(context: Context, clauses: str | None = None) -> tuple[Reading, list[Lookup]]:
    """The turn's opening message, or these clauses of it, as the grammar reads it, and the lookups for it."""
    prompt, now = context.turn()[0], context.settings.now()
    text = prompt.content if clauses is None else clauses
    reading = read(text, now)
    tool = {"weather": WEATHER, "date": DATES}.get(reading.intent)
    if not (tool or reading.fragment):
        return reading, []
    turn, older = _turns_before(context, prompt)
    earlier = [each for each in lookups_run(turn) if tool in (None, each.tool)]
    searched = any(each.topic in SPELLS for each in earlier) and not reading.fragment
    if searched or not (earlier and _leans_on_them(reading, text)):
        if reading.fragment and not (reading.places and reading.when != When()):
            return reading, []
        earlier = [_pointed_back(Lookup("", tool or WEATHER), reading, text, turn, context)]
    elif not reading.fragment:
        earlier = [replace(each, topic=None, comparison=None) for each in earlier]
    elif (length := open_offset(text)) and any(":" in (each.time or "") or each.date for each in earlier):
        doubt = Unread("day", "", (f"その{length}", f"今から{length}"))
        return reading, [each.doubting(doubt) for each in earlier]
    doubts = borrowed(reading, text, now) if tool else []
    lookups = [each.doubting(*doubts) for each in amended(earlier, reading, text, now)]
    if not reading.places and says_here(text):
        lookups = [replace(each, place=HERE if each.tool == WEATHER else None) for each in lookups]
    if turn and not any(message.result for message in turn):
        lookups = [in_its_setting(each, turn[0].content, now) for each in lookups]
    if reading.comparison:  # Nobody is asked at what hour one day is warmer than another.
        if len(lookups) == 1 and not (reading.places or lookups[0].end_date):  # "Which is warmer?"
            rivals = [each for each in lookups_run(older) if each.tool == WEATHER]
            lookups = amended(rivals, reading, text, now) + lookups
        lookups = [replace(each, time="all_day") if each.lacks_time else each for each in lookups]
    return reading, distinct(lookups)


def _pointed_back(
    lookup: Lookup, reading: Reading, text: str, turn: list[Message], context: Context
) -> Lookup:
    """With the place and the day that "there" and "then" stand for, if the turn before has them."""
    results = [message.result for message in turn if message.result and "date" in message.result.data]
    said = "" if results or not turn else turn[0].content
    if not reading.places and says_there(text):
        named = [result.call.args.get("place") for result in results] or places_named(said)
        place = next(filter(None, [*named[::-1], context.head.memory.get("place")]), None)
        lookup = replace(lookup, place=str(place)) if place else lookup.doubting(Unread("place", ""))
    points_back = says_then(text) or (said and says_there(text))
    if reading.when.relative or (points_back and not reading.when.date and reading.when.time != "now"):
        date = _day_answered(results[-1]) if results else read_when(said, context.settings.now()).date
        lookup = replace(lookup, date=date)
        if not (date or reading.when.relative) and says_then(text.replace("then", "")):  # That may mean "so".
            lookup = lookup.doubting(Unread("day", ""))
    return lookup


def _day_answered(result: ToolResult) -> dt.date | None:
    match result.data:
        case {"holidays": [{"date": date}]} | {"date": date}:
            return Lookup.of(replace(result.call, name=DATES, args={"date": date})).date
    return None


def _leans_on_them(reading: Reading, text: str) -> bool:
    """True of "大阪は？" and "夜は雨？". A question with a day of its own, or "the weather in Osaka?", starts afresh."""
    when = reading.when
    if reading.fragment or when.relative:
        return True
    if reading.intent != "weather" or when.date or when.named_day or when.time == "now":
        return False
    if reading.weather_topic in SPELLS:
        return False
    partial = when.times or reading.weather_topic or reading.units or reading.comparison
    return bool(partial) or says_then(text) or says_too(text)


def _turns_before(context: Context, prompt: Message) -> list[list[Message]]:
    """The last two, newest first. A word of thanks does not count."""
    before = islice(context.store.messages.back_from(prompt.parent), _MESSAGES_SEARCHED)
    turns = (list(group)[::-1] for _, group in groupby(before, lambda message: message.turn))
    return [*islice((turn for turn in turns if not is_aside(turn[0].content)), 2), [], []][:2]


def lookups_run(turn: Sequence[Message]) -> list[Lookup]:
    lookups = []
    for result in (m.result for m in turn if m.result and m.result.name in (WEATHER, DATES)):
        lookup = replace(Lookup.of(result.call), id=result.call.id or "stored", doubts=(), beyond=None)
        lookups += [] if result.call.barred else [lookup]
    return lookups


def amended(lookups: Sequence[Lookup], reading: Reading, text: str, now: dt.datetime) -> list[Lookup]:
    """The lookups with whatever `text` adds or changes: one for each of its places, days and times."""
    result = []
    for lookup in lookups:
        for index, (place, when) in enumerate(reading.parts):
            new = replace(lookup, place=place).sure_of("place") if place else lookup
            new = _with_subject(new, reading)
            if when.relative and (moment := _moment(lookup, when, text, now)):
                when = read_when(text, moment)
                new = replace(_with_day(new, when), said="", said_at=None)
            elif when.date or (when.named_day and not new.holiday):
                new = replace(_with_day(new, when), said=text, said_at=now, part=index)
            doubts = [*reading.unread, *([Unread.impossible(when.impossible)] if when.impossible else [])]
            doubts += _week_in_doubt(lookup, when)
            if reading.fragment and lookup.tool == DATES and when.times and not when.date:
                doubts.append(Unread("day", text))
            # English has no 24-hour habit, and words that were left unread may have told of the evening.
            either_half = text.isascii() or not reading.whole
            result += [each.doubting(*doubts) for each in _with_times(new, when, either_half, now)]
    return result


def _week_in_doubt(lookup: Lookup, when: When) -> list[Unread]:
    """After a day of next week, "and Friday?" may be either week's."""
    if not (when.any_week and when.date and lookup.date) or lookup.doubts:
        return []
    that_week = lookup.date + dt.timedelta(days=when.date.weekday() - lookup.date.weekday())
    return [Unread("day", "", (str(when.date), str(that_week)))] if that_week > when.date else []


def _with_subject(lookup: Lookup, reading: Reading) -> Lookup:
    lookup = replace(lookup, beyond=reading.beyond, past=reading.past or (lookup.past and reading.fragment))
    if lookup.tool == DATES:
        holiday = reading.holiday or (None if reading.when.date else lookup.holiday)
        if lookup.holiday and reading.fragment and reading.when.named_day:
            holiday = reading.when.named_day
        topic = reading.date_topic or (
            "date" if lookup.topic == "time" and reading.when.date else lookup.topic
        )
        return replace(lookup, topic=topic, holiday=holiday)
    return replace(
        lookup.sure_of("unit") if reading.units else lookup,
        topic=reading.weather_topic or lookup.topic,
        units=reading.units or lookup.units,
        comparison=reading.comparison or lookup.comparison,
    )


def _moment(lookup: Lookup, when: When, text: str, now: dt.datetime) -> dt.datetime | None:
    """What "the next day" or "an hour later" counts from, if a day or an hour is in hand."""
    clock = lookup.time if ":" in (lookup.time or "") else None
    if not (clock if when.offset else lookup.date):
        return None
    onwards = bool(when.date and when.date > now.date())
    day = (onwards and lookup.end_date) or lookup.date or now.date()
    return dt.datetime.combine(day, dt.time.fromisoformat(min(clock or "12:00", "23:59")))


def _with_day(lookup: Lookup, when: When) -> Lookup:
    time = lookup.time
    if lookup.tool == WEATHER and lookup.end_date and not when.end_date:
        time = time or "all_day"
    elif time == "now" or (when.end_date and not lookup.doubts):
        time = None
    if (
        lookup.id and lookup.topic in SPELLS
    ):  # "And on Friday?" asks about that day, and starts no new search.
        lookup, time = replace(lookup, topic=lookup.topic.removeprefix("next_")), time or "all_day"
    lookup = replace(lookup.sure_of("day"), date=when.date, end_date=when.end_date, time=time)
    lookup = lookup if time else replace(lookup, end_time=None)
    return lookup.doubting(Unread("day", when.named_day, why="named")) if when.named_day else lookup


def _with_times(lookup: Lookup, when: When, either_half: bool, now: dt.datetime) -> list[Lookup]:
    if lookup.tool != WEATHER or not when.times:
        return [lookup]
    in_hand = f"{now:%H:%M}" if lookup.time == "now" and lookup.date else lookup.time
    if lookup.id and lookup.topic in DAILY_TOPICS:  # A day's high says nothing of "and at 3?"
        lookup = replace(lookup, topic=None)
    lookup = replace(lookup.sure_of("time"), unsettled=True)
    if not (when.offset or when.date) and lookup.said and read_when(lookup.said, now).offset:
        lookup = replace(lookup, said="", said_at=None)
    if when.or_later and in_hand not in (None, "now", "all_day"):  # The thread settles it.
        if in_hand in _LATE_PARTS or "12:00" <= str(in_hand) <= "24:00":
            return [lookup.at(when.or_later)]
        either_half = False
    if when.plain_hour and not when.date and (early := _small_hour(lookup, str(when.time), now)):
        return [early]
    today = replace(lookup.sure_of("day"), date=None, end_date=None, said="", said_at=None)
    return [
        replace(
            today if time == "now" and not when.date else lookup,
            time=time,
            end_time=when.until,
            or_later=when.or_later,
            either_half=either_half if when.or_later else when.plain_hour,
        )
        for time in when.times
    ]


def _small_hour(lookup: Lookup, time: str, now: dt.datetime) -> Lookup | None:
    """A plain 1 to 5 o'clock is the afternoon, but not after a forecast for a night or a morning that it borders."""
    hours = {"night": range(13, 17), "morning": range(16, 18)}.get(lookup.time or "", ())
    if int(time[:2]) not in hours or lookup.end_date:
        return None
    if lookup.time == "night":
        day = (lookup.date or now.date()) + dt.timedelta(days=1)
        lookup = replace(lookup, date=day, said="", said_at=None)
    return lookup.at(f"{int(time[:2]) - 12:02}{time[2:]}")
