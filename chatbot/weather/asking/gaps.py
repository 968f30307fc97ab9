"""Finds what a call still lacks, and words the question for it."""

from contextlib import suppress
from datetime import date
from typing import NamedTuple

from chatbot.engine.tool import Calls, Context
from chatbot.parts import Missing, Question
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.weather.asking.calls import (
    WEATHER,
    Call,
    as_tool_call,
    lacks_time,
    on_local_clock,
    with_remembered_place,
)
from chatbot.weather.dates.holiday_answer import find_holiday
from chatbot.weather.scene import Scene

_TIME = Phrase(
    'For what time? (for example "morning", "8 pm" or "all day")',
    "何時ごろの天気ですか？（例:「午前中」「20時」「一日中」）",
)
_PLACE = Phrase(
    'For what place? (for example "Tokyo" or "Paris, Texas")', "どこの天気ですか？（例:「東京」「札幌」）"
)
_TIME_CHOICES = Phrase("now|morning|afternoon|evening|night|all day", "今|午前中|午後|夕方|夜|一日中")


class _Gap(NamedTuple):
    missing: Missing
    question: Phrase
    choices: Phrase | None = None


async def check(run: Context, scene: Scene, given: list[Call]) -> Calls | Question:
    calls = [await _with_holidays_date(scene, with_remembered_place(run, call)) for call in given]
    unknown = await _unknown_places(scene, calls)
    local = [as_tool_call(call, await on_local_clock(scene, call)) for call in calls]
    gap = _first_gap(scene, calls, unknown)
    if gap is None:
        return local
    for call in local:
        if call.name == WEATHER or "impossible" in call.notes:
            run.announce(call)
    places = [call["args"].get("place") for call in calls if call["name"] == WEATHER]
    if known := next((place for place in reversed(places) if place not in unknown), None):
        run.remember(place=known)
    choices = tuple(gap.choices.say(scene.lang).split("|")) if gap.choices else ()
    waiting = tuple(map(as_tool_call, calls))
    return Question(gap.missing, gap.question.say(scene.lang), choices, waiting, {"unknown": unknown})


async def _with_holidays_date(run: Scene, call: Call) -> Call:
    """The calendar outranks a model's date, which stands only for a day that the calendar lacks."""
    if "named_day" not in call:
        return call
    (name, since), args = call["named_day"], call["args"]
    with suppress(Problem):
        place = await run.services.find_place(args["place"], run.lang) if "place" in args else None
        holiday, _ = await find_holiday(name, date.fromisoformat(since), place, run)
        if holiday:
            args = {key: args[key] for key in args if key != "end_date"} | {"date": str(holiday.date)}
    if "date" in args:
        call = {**call, "args": args}
        del call["named_day"]
    return call


async def _unknown_places(run: Scene, calls: list[Call]) -> list[str]:
    unknown = []
    for call in calls:
        if call["name"] == WEATHER and (name := call["args"].get("place") or run.settings.location):
            with suppress(Problem):  # The tool meets the same fault, and reports it.
                if await run.services.find_place(name, run.lang) is None:
                    unknown.append(name)
    return unknown


def _first_gap(run: Scene, calls: list[Call], unknown: list[str]) -> _Gap | None:
    if words := next((call["impossible"] for call in calls if "impossible" in call), None):
        question = Phrase(
            f'There is no "{words}". What date or time do you mean?',
            f"「{words}」は存在しません。正しい日付や時刻を教えてください。",
        )
        return _Gap("time", question)
    if name := next((call["named_day"][0] for call in calls if "named_day" in call), None):
        return _Gap("time", Phrase(f'What date is "{name}"?', f"「{name}」は何月何日ですか？"))
    if any(map(lacks_time, calls)):
        return _Gap("time", _TIME, _TIME_CHOICES)
    if unknown:
        name = one_line(unknown[0], 60)
        question = Phrase(
            f'I cannot find "{name}". What place do you mean? A nearby city, or "town, country", will do.',
            f"「{name}」が見つかりません。どこの天気ですか？近くの市の名前やローマ字でもかまいません。",
        )
        return _Gap("place", question)
    if not run.settings.location and any(c["name"] == WEATHER and "place" not in c["args"] for c in calls):
        return _Gap("place", _PLACE)
    return None
