"""Tool arguments as models really write them."""

import datetime as dt
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from chatbot.language.meaning import NAMED_TIMES, Units
from chatbot.phrases import Problem
from chatbot.plaintext import fold, one_line
from chatbot.weather.scene import Scene
from chatbot.weather.services.places import Place

_CLOCK = re.compile(r"(\d{1,2})(?::([0-5]\d)(?::\d\d)?)?_?(am|pm)?")
_DATE = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[t ]\d\d:.*)?")
_TIME_SYNONYMS = {"noon": "12:00", "midnight": "24:00", "tonight": "night", "allday": "all_day"}
_UNIT_SYNONYMS = {"fahrenheit": "imperial", "mph": "imperial", "celsius": "metric"}
_NAME_SYNONYMS = {"city": "place", "location": "place", "day": "date", "start_date": "date", "unit": "units"}


class Arguments(BaseModel):
    model_config = ConfigDict(extra="ignore", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return as_meant(given)


def as_meant(given: dict[str, Any]) -> dict[str, Any]:
    """Without blanks, and under the schema's names: a "city" that was passed over would become home."""
    filled = {name: value for name, value in given.items() if str(value).strip() not in ("", "null", "None")}
    return {_NAME_SYNONYMS[name]: filled[name] for name in _NAME_SYNONYMS if name in filled} | filled


def _word(value: Any) -> Any:
    return re.sub(r"[\s-]+", "_", fold(value).strip()) if isinstance(value, str) else value


def _date(value: Any) -> dt.date | None:
    if value is None or isinstance(value, dt.date):
        return value
    if found := _DATE.fullmatch(fold(str(value)).strip()):
        return dt.date(*map(int, found.groups()))
    raise ValueError("expected YYYY-MM-DD")


def _time(value: Any) -> str | None:
    if value is None:
        return None
    word: str = _word(str(value))
    if (word := _TIME_SYNONYMS.get(word, word)) in NAMED_TIMES:
        return word
    if found := _CLOCK.fullmatch(word):
        hour, minute = int(found[1]), int(found[2] or 0)
        if found[3] and hour <= 12:
            hour = hour % 12 + (12 if found[3] == "pm" else 0)
        if (hour, minute) <= (24, 0):
            return f"{hour:02}:{minute:02}"
    raise ValueError(f"expected HH:MM or one of {', '.join(NAMED_TIMES)}")


def _units(value: Any) -> Any:
    return _UNIT_SYNONYMS.get(word := _word(value), word) if isinstance(value, str) else value


Date = Annotated[dt.date | None, BeforeValidator(_date)]
Time = Annotated[str | None, BeforeValidator(_time)]
Unit = Annotated[Units | None, BeforeValidator(_units)]
ANY_CASE = BeforeValidator(_word)


async def require_place(name: str, ctx: Scene) -> Place:
    if place := await ctx.services.find_place(name, ctx.lang):
        return place
    shown = one_line(name, 60)
    raise Problem(
        f'No place called "{shown}" was found. Check the spelling, or name a city nearby.',
        f"「{shown}」という場所が見つかりません。表記を確かめるか、近くの都市名でお試しください。",
    )
