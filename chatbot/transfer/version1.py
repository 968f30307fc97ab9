"""The checks on a message of a version 1 export, before it is upgraded."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from chatbot.store.version1 import Upgraded, upgrade

Count = Annotated[int, Field(ge=0, lt=2**53)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)


_ABSENT: Any = None  # The default of a key that may be left out, but may not be null.


class _File(_Strict):
    name: str
    text: str


class _Image(_Strict):
    name: str
    text: str = _ABSENT
    media_type: Annotated[str, Field(pattern="^image/(png|jpeg|gif|webp)$")]
    base64: Annotated[str, Field(pattern="^[A-Za-z0-9+/]+={0,2}$")]


class _Usage(_Strict):
    input: Count
    output: Count


class _Data(_Strict):
    attachments: list[_File | _Image] = _ABSENT
    usage: _Usage = _ABSENT
    context: Annotated[tuple[Count, Annotated[Count, Field(gt=0)]], Field(strict=False)] = _ABSENT
    footer: str = _ABSENT


class _Call(_Strict):
    name: str
    args: dict[str, Any]
    said: str = _ABSENT
    impossible: str = _ABSENT
    named_day: Annotated[tuple[str, Annotated[date, Field(strict=False)]], Field(strict=False)] = _ABSENT
    unsaid_span: bool = _ABSENT

    @model_validator(mode="after")
    def _grounded_arguments_are_text(self) -> Self:
        grounded = self.name in ("get_weather", "get_date") or self.model_fields_set - {"name", "args"}
        if grounded and not all(isinstance(value, str) for value in self.args.values()):
            raise ValueError("Arguments should be strings")
        return self


class _Question(_Data):
    missing: Literal["time", "place"]
    choices: list[str]
    unknown: list[str]
    calls: list[_Call]


class _Card(_Strict):
    title: str
    lines: list[str]
    columns: list[list[str]]
    credit: str


class _Source(_Strict):
    title: str
    url: str


class Shown(_Strict):
    """What front ends draw from a result's data, in either version."""

    card: _Card = _ABSENT
    sources: list[_Source] = _ABSENT
    error: str = _ABSENT


class _Result(_Data):
    name: Annotated[str, Field(pattern="^[A-Za-z0-9_-]{1,64}$")]
    args: dict[str, Any] = _ABSENT
    call: _Call = _ABSENT
    data: Shown = _ABSENT
    answer: str = _ABSENT


class _Summary(_Data):
    through: Count


_DATA: dict[str, type[_Data]] = {"question": _Question, "result": _Result, "summary": _Summary}


class _Message(_Strict):
    kind: str
    place: str | None = None
    content: str
    data: dict[str, Any] = Field(default_factory=dict)


def upgraded(given: dict[str, Any]) -> Upgraded:
    message = _Message.model_validate(given)
    if message.data or message.kind in _DATA:
        _DATA.get(message.kind, _Data).model_validate(message.data)
    return upgrade(message.kind, message.place, message.data, message.content)
