"""The parts of a message that the store keeps as free JSON, but that tools and front ends rely on."""

import datetime as dt
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=0, lt=2**53)]
ABSENT: Any = None  # The default of a key that may be left out, but may not be null.


class Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class Waiting(Strict):
    """The arguments of a weather or date call that waits for a time or a place."""

    place: str = ABSENT
    date: str = ABSENT
    end_date: str = ABSENT
    time: str = ABSENT


class Notes(Strict):
    """What the weather and date tools keep with a call or a question."""

    said: str = ABSENT
    impossible: str = ABSENT
    named_day: Annotated[tuple[str, Annotated[dt.date, Field(strict=False)]], Field(strict=False)] = ABSENT
    unsaid_span: bool = ABSENT
    asked: Waiting = ABSENT
    unknown: list[str] = ABSENT


class _Card(Strict):
    title: str
    lines: list[str]
    columns: list[list[str]]
    credit: str


class _Source(Strict):
    title: str
    url: str


class Shown(Strict):
    """What front ends draw from a result's data."""

    card: _Card = ABSENT
    sources: list[_Source] = ABSENT
    error: str = ABSENT
