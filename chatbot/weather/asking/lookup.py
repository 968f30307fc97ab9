"""A weather or date call while it is being settled."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from chatbot.language.meaning import DAILY_TOPICS, Comparison, Slot, Unread
from chatbot.parts import Json, ToolCall
from chatbot.weather.arguments import as_meant
from chatbot.weather.dates import DateArgs
from chatbot.weather.forecast import WeatherArgs

WEATHER, DATES = "get_weather", "get_date"
_HOURS = r"^\d\d:\d\d(-\d\d:\d\d)?$"
_ARGUMENTS: dict[str, type[BaseModel]] = {WEATHER: WeatherArgs, DATES: DateArgs}


@dataclass(frozen=True)
class Lookup:
    """The fields up to `holiday` are the call's arguments, and the rest are stored as its notes."""

    id: str
    tool: str
    place: str | None = None
    date: dt.date | None = None
    end_date: dt.date | None = None
    time: str | None = None
    end_time: str | None = None
    topic: str | None = None
    units: str | None = None
    holiday: str | None = None

    # The words that the date came from, to read again with the place's clock and holidays.
    said: str = ""
    said_at: AwareDatetime | None = None
    part: int = 0  # Which of their parts this is.
    doubts: tuple[Unread, ...] = ()  # Each is asked about before the call runs.
    past: bool = False
    unsettled: bool = False  # The time is as the user gave it, and not yet checked against the clock.
    or_later: Annotated[str, Field(pattern=_HOURS)] | None = None  # The evening's reading of a plain "at 8".
    either_half: bool = False  # Nothing but the clock speaks for the morning's.
    withheld: bool = False  # The guard holds back the model's place until the geocoder has named it.
    comparison: Comparison | None = None
    beyond: str | None = None  # What was asked for, and cannot be given.

    @classmethod
    def of(cls, call: ToolCall) -> Lookup:
        """Arguments and notes may come from a model or an imported file, so whatever is invalid is left out."""
        arguments = _ARGUMENTS[call.name]
        args = _valid(_ADAPTERS[call.name], as_meant(call.args)).model_dump()
        notes = {name: value for name, value in call.notes.items() if name not in _NOT_NOTES}
        notes.setdefault("doubts", _version_1_doubts(notes))
        lookup: Lookup = _valid(_LOOKUP, notes | {"id": call.id, "tool": call.name})
        return replace(lookup, **{name: args[name] for name in arguments.model_fields})

    def as_call(self) -> ToolCall:
        fields = _LOOKUP.dump_python(self, mode="json", exclude_defaults=True)
        args = {name: fields[name] for name in _ARGUMENTS[self.tool].model_fields if name in fields}
        notes = {name: value for name, value in fields.items() if name not in _NOT_NOTES}
        return ToolCall(self.id, self.tool, args, notes=notes)

    @property
    def lacks_time(self) -> bool:
        return self.tool == WEATHER and not (self.time or self.end_date or self.topic in DAILY_TOPICS)

    @property
    def is_beyond(self) -> bool:
        """Whether it asks for nothing that can be given."""
        return bool(self.beyond) and not (self.tool == WEATHER and self.topic)

    def doubting(self, *doubts: Unread) -> Self:
        return replace(self, doubts=tuple(dict.fromkeys((*self.doubts, *doubts))))

    def sure_of(self, *slots: Slot) -> Self:
        return replace(self, doubts=tuple(doubt for doubt in self.doubts if doubt.slot not in slots))

    def at(self, hours: str) -> Self:
        """With a time, or with a range such as "09:00-17:00"."""
        time, _, end_time = hours.partition("-")
        return replace(self, time=time, end_time=end_time or None, or_later=None, either_half=False)


_LOOKUP = TypeAdapter(Lookup)
_ADAPTERS: dict[str, TypeAdapter[Any]] = {name: TypeAdapter(args) for name, args in _ARGUMENTS.items()}
_NOT_NOTES = {"id", "tool", *WeatherArgs.model_fields, *DateArgs.model_fields}


def distinct(lookups: Iterable[Lookup]) -> list[Lookup]:
    """The first of those that have the same arguments."""
    first: dict[str, Lookup] = {}
    for lookup in lookups:
        first.setdefault(
            repr((lookup.tool, lookup.as_call().args, lookup.withheld and lookup.id, lookup.doubts)), lookup
        )
    return list(first.values())


def _valid(adapter: TypeAdapter[Any], fields: Json) -> Any:
    try:
        return adapter.validate_python(fields)
    except ValidationError as error:
        wrong = {problem["loc"][0] for problem in error.errors()}
        return adapter.validate_python({name: value for name, value in fields.items() if name not in wrong})


def _version_1_doubts(notes: Json) -> list[Unread]:
    match notes:
        case {"impossible": str(words)}:
            return [Unread.impossible(words)]
        case {"named_day": [str(words), _]}:
            return [Unread("day", words, why="named")]
    return []
