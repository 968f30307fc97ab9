"""The checks on a message of a version 1 export, before it is upgraded."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from chatbot.store.version1 import Upgraded, upgrade
from chatbot.transfer.shapes import ABSENT, Count, Shown, Strict


class _File(Strict):
    name: str
    text: str


class _Image(Strict):
    name: str
    text: str = ABSENT
    media_type: Annotated[str, Field(pattern="^image/(png|jpeg|gif|webp)$")]
    base64: Annotated[str, Field(pattern="^[A-Za-z0-9+/]+={0,2}$")]


class _Usage(Strict):
    input: Count
    output: Count


class _Data(Strict):
    attachments: list[_File | _Image] = ABSENT
    usage: _Usage = ABSENT
    context: Annotated[tuple[Count, Annotated[Count, Field(gt=0)]], Field(strict=False)] = ABSENT
    footer: str = ABSENT


class _Call(Strict):
    name: str
    args: dict[str, Any]
    said: str = ABSENT
    impossible: str = ABSENT
    named_day: Annotated[tuple[str, Annotated[date, Field(strict=False)]], Field(strict=False)] = ABSENT
    unsaid_span: bool = ABSENT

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


class _Result(_Data):
    name: Annotated[str, Field(pattern="^[A-Za-z0-9_-]{1,64}$")]
    args: dict[str, Any] = ABSENT
    call: _Call = ABSENT
    data: Shown = ABSENT
    answer: str = ABSENT


class _Summary(_Data):
    through: Count


_DATA: dict[str, type[_Data]] = {"question": _Question, "result": _Result, "summary": _Summary}


class _Message(Strict):
    kind: str
    place: str | None = None
    content: str
    data: dict[str, Any] = Field(default_factory=dict)


def upgraded(given: dict[str, Any]) -> Upgraded:
    message = _Message.model_validate(given)
    if message.data or message.kind in _DATA:
        _DATA.get(message.kind, _Data).model_validate(message.data)
    return upgrade(message.kind, message.place, message.data, message.content)
