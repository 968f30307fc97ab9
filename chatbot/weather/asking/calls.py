"""A weather or date call while it is being settled."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NotRequired, TypedDict, cast

from pydantic import BaseModel, ValidationError

from chatbot.engine.tool import Context
from chatbot.language.meaning import DAILY_TOPICS, When
from chatbot.language.replies import read_time_reply
from chatbot.language.when import read_when
from chatbot.parts import ToolCall
from chatbot.phrases import Problem
from chatbot.plaintext import fold
from chatbot.weather.dates import DateArgs
from chatbot.weather.forecast import WeatherArgs
from chatbot.weather.scene import Scene

_CLOCK_WORDS = re.compile(r"[:時]|\d ?[ap]\.?m|o'clock")
_AFTER_NOON = ("afternoon", "evening", "night")
WEATHER, DATES = "get_weather", "get_date"
_ARGS: dict[str, type[BaseModel]] = {WEATHER: WeatherArgs, DATES: DateArgs}


class Call(TypedDict):
    id: str
    name: str
    args: dict[str, Any]
    said: NotRequired[str]  # The words that its date came from, to read again on the place's clock.
    impossible: NotRequired[str]  # The words of a date or time that cannot exist.
    named_day: NotRequired[list[str]]  # A day's name, and the date to look for it from.
    unsaid_span: NotRequired[bool]  # The span is the model's idea, so it does not spare the time question.


def as_call(call: ToolCall) -> Call:
    """As it was asked, before any move to the place's clock."""
    notes = dict(call.notes)
    return cast(Call, {"id": call.id, "name": call.name, "args": notes.pop("asked", call.args), **notes})


def as_tool_call(call: Call, local: Call | None = None) -> ToolCall:
    notes: dict[str, Any] = {key: value for key, value in call.items() if key not in ("id", "name", "args")}
    if local and local["args"] != call["args"]:
        notes["asked"] = call["args"]
    return ToolCall(call["id"], call["name"], (local or call)["args"], notes=notes)


def valid_args(call: Call) -> dict[str, Any]:
    """The arguments that the tool's schema takes, in their standard form. The rest are dropped."""
    schema, args = _ARGS[call["name"]], call["args"]
    try:
        parsed = schema.model_validate(args)
    except ValidationError as error:
        wrong = {problem["loc"][0] for problem in error.errors() if problem["loc"]} or set(args)
        return valid_args({**call, "args": {key: args[key] for key in args.keys() - wrong}})
    return dict(parsed.model_dump(mode="json", exclude_none=True))


def lacks_time(call: Call) -> bool:
    args = call["args"]
    span = "end_date" in args and "unsaid_span" not in call
    return call["name"] == WEATHER and not ("time" in args or span or args.get("topic") in DAILY_TOPICS)


def with_remembered_place(run: Context, call: Call) -> Call:
    if call["name"] == WEATHER and "place" in run.head.memory:
        return {**call, "args": {"place": run.head.memory["place"]} | call["args"]}
    return call


def amended(
    call: Call, text: str, when: When, places: Sequence[str], times: Sequence[str], topic: str | None
) -> list[Call]:
    """The call with what `text` adds or changes: one for each of its places and times."""
    call = {**call, "args": dict(call["args"])}
    args, weather = call["args"], call["name"] == WEATHER
    moment = _moment(args, when)
    if moment:
        when = read_time_reply(text, moment)
        times = times and when.times
    if when.or_later and args.get("time") in _AFTER_NOON:
        times = times and [when.or_later]
    day = when.date

    if day or (times and _CLOCK_WORDS.search(fold(call.get("impossible", "")))):
        call.pop("impossible", None)
    if when.impossible:
        call["impossible"] = when.impossible
    named_day = when.named_day if weather else None
    if day or named_day or "now" in times:
        call.pop("named_day", None)
        was_a_span = "end_date" in args
        for key in ("date", "end_date", "holiday"):
            args.pop(key, None)
        call.pop("unsaid_span", None)
        if args.get("time") == "now" or when.end_date:
            args.pop("time", None)
        elif was_a_span and weather:
            args.setdefault("time", "all_day")
    if day:
        args |= {"date": str(day)} | ({"end_date": str(when.end_date)} if when.end_date else {})
        call["said"] = text  # Short, or the grammar would not have read it.
    elif named_day:
        call["named_day"] = [named_day.words, str(named_day.since)]
    if moment:
        call.pop("said", None)  # The day in hand was on the place's clock already.
    if times or "time" not in args:
        args.pop("end_time", None)
    if weather and when.until and tuple(times) == when.times:
        args["end_time"] = when.until
    if times and args.get("topic") in DAILY_TOPICS:
        del args["topic"]
    if topic:
        args["topic"] = topic
    return [
        {**call, "args": args | place | time}
        for place in [{"place": name} for name in places] or [{}]
        for time in [{"time": each} for each in times if weather] or [{}]
    ]


def _moment(args: dict[str, Any], when: When) -> datetime | None:
    """What "the next day" or "an hour later" counts from, if the call has it."""
    clock = args["time"] if ":" in args.get("time", "") else None
    if not (when.relative and "date" in args and (clock or not when.offset)):
        return None
    return datetime.fromisoformat(f"{args['date']}T{min(clock or '12:00', '23:59')}")


async def on_local_clock(run: Scene, call: Call) -> Call:
    """The call with "tomorrow" or "in two hours" read again at its place, where the day may differ."""
    args, place = call["args"], None
    name = args.get("place") or (run.settings.location if call["name"] == WEATHER else None)
    if name and "said" in call:
        with suppress(Problem):
            place = await run.services.find_place(name, run.lang)
    if place is None:
        return call
    now = run.settings.now()
    here, there = (read_when(call["said"], at) for at in (now, now.astimezone(place.zone)))
    pairs = ((here.date, there.date), (here.end_date, there.end_date), (here.time, there.time))
    moved = {str(mine): str(theirs) for mine, theirs in pairs if mine and theirs}
    if args.get("date") not in moved:  # As when a question has waited overnight.
        return call
    changes = {key: moved[args[key]] for key in ("date", "end_date", "time") if args.get(key) in moved}
    return {**call, "args": args | changes}
