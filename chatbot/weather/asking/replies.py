"""Reads the reply to a question: by the grammar first, then by the model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from chatbot.engine.tool import Context, Function
from chatbot.language.meaning import HERE, PART_HOURS, Part, Reading, When
from chatbot.language.places import says_here
from chatbot.language.reading import read_when
from chatbot.language.replies import (
    is_cancel,
    is_new_request,
    may_tell_a_time,
    read_place_reply,
    read_reply,
    says_yes,
)
from chatbot.parts import Question
from chatbot.weather.asking.interpreting import amended
from chatbot.weather.asking.lookup import WEATHER, Lookup, distinct

Verdict = Sequence[Lookup] | Literal["new_turn", "cancel"]

_INSTRUCTIONS = (
    "The user was asked about their weather question. If their last message implies a day or a time, call "
    "get_weather with it. If it is about something else, call change_subject. Otherwise reply 'unclear'."
)
_CHANGE_SUBJECT = Function(
    "change_subject", "The user has moved on from the weather question.", {"type": "object", "properties": {}}
)


async def take_reply(question: Question, text: str, context: Context, forecast: Function) -> Verdict:
    lookups, now = [*map(Lookup.of, question.calls)], context.settings.now()
    if is_cancel(text):
        return "cancel"
    if isinstance(guess := question.notes.get("guess"), str) and (agrees := says_yes(text)) is not None:
        if not agrees:
            return [_without_guesses(each) for each in lookups]
        text = guess
    reading = read_reply(text, now)
    if question.missing == "place" and not (reading and reading.places):
        places = (text,) if text in question.choices else read_place_reply(text)
        if places := places or ((HERE,) if says_here(text) and not is_new_request(text) else ()):
            when = reading.when if reading else read_when(text, now)
            reading = Reading(
                "other", when, places, fragment=True, parts=tuple(Part(p, when) for p in places)
            )
    if reading is None:
        if is_new_request(text) or (context.interpreted and not may_tell_a_time(text)):
            return "new_turn"
        return lookups if question.missing == "place" else await _read_by_model(lookups, context, forecast)
    if question.missing == "place":
        return _with_places(lookups, question, reading, text, context)
    return distinct(new for each in lookups for new in _with_when(each, lookups, reading, text, context))


def _without_guesses(lookup: Lookup) -> Lookup:
    """A noun that proves to be no town leaves nothing to ask."""
    doubts = (each._replace(guesses=()) for each in lookup.doubts if each.why != "faint")
    return replace(lookup, doubts=tuple(doubts))


def _with_places(
    lookups: list[Lookup], question: Question, reading: Reading, text: str, context: Context
) -> Verdict:
    """The reply is for the one place that was asked about. Other calls keep theirs."""
    unknown, now = question.notes.get("unknown"), context.settings.now()
    unknown = unknown if isinstance(unknown, list) else []
    result = []
    for lookup in lookups:
        name, parts = lookup.place or context.settings.location, reading.parts
        if name in unknown and len(unknown) == len(parts):
            parts = (parts[unknown.index(name)],)
        elif (
            unknown[:1] != [name]
            if unknown
            else (lookup.place or lookup.tool != WEATHER) and not lookup.doubts
        ):
            parts = tuple(Part(None, part.when) for part in parts)
        result += amended([lookup], replace(reading, parts=parts), text, now)
    return distinct(result)


def _with_when(
    lookup: Lookup, all_: list[Lookup], reading: Reading, text: str, context: Context
) -> list[Lookup]:
    """Of two calls, one that already had what was asked for keeps it."""
    now = context.settings.now()
    if len(all_) > 1 and not (lookup.doubts or lookup.lacks_time):
        return [lookup]
    halves = next((doubt.guesses for doubt in lookup.doubts if lookup.or_later in doubt.guesses), ())
    if len(halves) == 2 and reading.when.time in PART_HOURS and not reading.when.date:  # "At 7", then "pm".
        return [lookup.sure_of("time").at(halves[reading.when.time != "morning"])]
    unread = " ".join(
        doubt.words for doubt in lookup.doubts if doubt.slot == "time" and doubt.why == "unread"
    )
    if unread and reading.when.or_later:  # "On my way home", then "6".
        meant = read_when(f"{unread} at {text}", now)
        parts = (Part(place, meant if meant.times else when) for place, when in reading.parts)
        reading = replace(reading, parts=tuple(parts), whole=False)
    return amended([lookup], reading, text, now)


async def _read_by_model(lookups: list[Lookup], context: Context, forecast: Function) -> Verdict:
    """With the day or time that the model finds in the reply. If it finds none, the question is asked again."""
    for call in await context.consult(_INSTRUCTIONS, [forecast, _CHANGE_SUBJECT]) or ():
        if call.name != WEATHER:
            return "new_turn"
        found = Lookup.of(call)
        when = When(found.date, found.end_date, (found.time,) if found.time else (), found.end_time)
        reading = Reading("other", when, fragment=True, parts=(Part(None, when),))
        waiting = [each for each in lookups if each.doubts or each.lacks_time]
        settled = [
            replace(each, unsettled=False) for each in amended(waiting, reading, "", context.settings.now())
        ]
        return distinct([*(each for each in lookups if each not in waiting), *settled])
    return lookups
