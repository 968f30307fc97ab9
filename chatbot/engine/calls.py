"""What several nodes need to know about a pending call."""

from contextlib import suppress
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from chatbot.engine.run import Run
from chatbot.engine.state import Call
from chatbot.engine.tools.weather import WEATHER
from chatbot.events import ToolCall
from chatbot.language.meaning import DAILY_TOPICS
from chatbot.language.when import read_when
from chatbot.phrases import Problem
from chatbot.plaintext import one_line


def lacks_time(call: Call) -> bool:
    args = call["args"]
    return call["name"] == WEATHER.name and not (
        "time" in args or "end_date" in args or args.get("topic") in DAILY_TOPICS
    )


def day_after(call: Call) -> str | None:
    """The date of a "25時" that comes with no day of its own, when `call` has one."""
    day = call["args"].get("date")
    return str(date.fromisoformat(day) + timedelta(days=1)) if day and day < str(date.max) else None


async def on_local_clock(run: Run, call: Call) -> Call:
    """The call with "tomorrow" or "in two hours" read again at its place, where the day may differ."""
    args, place = call["args"], None
    name = args.get("place") or (run.settings.location if call["name"] == WEATHER.name else None)
    if name and "said" in call:
        with suppress(Problem):
            place = await run.services.find_place(name, run.lang)
    if place is None:
        return call
    now = run.settings.now()
    here, there = (read_when(call["said"], at) for at in (now, now.astimezone(ZoneInfo(place.timezone))))
    if args.get("date") != str(here.date):
        return call
    moved = {
        key: str(getattr(there, key))
        for key in ("date", "end_date", "time")
        if args.get(key) == str(getattr(here, key)) and getattr(there, key)
    }
    return {**call, "args": args | moved}


def announce(run: Run, call: Call) -> None:
    label = call["name"]
    if tool := run.tools.get(call["name"]):
        with suppress(ValidationError):
            label = tool.label(tool.args.model_validate(call["args"])).say(run.settings.lang)
    run.emit(ToolCall(call["name"], call["args"], one_line(label, 200)))
