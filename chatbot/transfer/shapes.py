"""What the checks on both versions of the export share. A call's notes are checked by its tool, as it reads them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=0, lt=2**53)]
ABSENT: Any = None  # The default of a key that may be left out, but may not be null.


class Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class _Card(Strict):
    title: str
    lines: list[str]
    columns: list[list[str]]
    credit: str


class _Source(Strict):
    title: str
    url: str = ABSENT  # A passage of a document has none.


class Shown(Strict):
    """What front ends draw from a result's data."""

    card: _Card = ABSENT
    sources: list[_Source] = ABSENT
    error: str = ABSENT
