"""A thread as the JSON export holds it. Every import passes these checks, so the store can trust it."""

import json
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from chatbot.events import Missing
from chatbot.phrases import Problem
from chatbot.plaintext import storable
from chatbot.store.records import Kind, Status
from chatbot.transfer.tree import Parents, climb, holders

MOST_NESTING = 64

Text = Annotated[str, AfterValidator(storable)]
Time = Annotated[float, Field(ge=0, le=3e10)]  # Seconds since 1970, as far as every platform counts.
Count = Annotated[int, Field(ge=0, lt=2**53)]
ThreadId = Annotated[str, Field(pattern="^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)


# What the program reads from a message's `data`. These only check: the data is stored as it came.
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

    @model_validator(mode="after")
    def _grounded_arguments_are_text(self) -> Self:
        grounded = self.name in ("get_weather", "get_date") or self.model_fields_set - {"name", "args"}
        if grounded and not all(isinstance(value, str) for value in self.args.values()):
            raise ValueError("Arguments should be strings")
        return self


class _Question(_Data):
    missing: Missing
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


class _Shown(_Strict):
    card: _Card = _ABSENT
    sources: list[_Source] = _ABSENT
    error: str = _ABSENT


class _Result(_Data):
    name: Annotated[str, Field(pattern="^[A-Za-z0-9_-]{1,64}$")]
    args: dict[str, Any] = _ABSENT
    call: _Call = _ABSENT
    data: _Shown = _ABSENT
    answer: str = _ABSENT


class _Summary(_Data):
    through: Count


_DATA: dict[Kind, type[_Data]] = {"question": _Question, "result": _Result, "summary": _Summary}


class MessageRecord(_Strict):
    parent: Count | None  # Like every reference to a message, a position in the thread's list.
    kind: Kind
    status: Status = "complete"
    created: Time
    origin: ThreadId | None = None  # The thread that a fork shares it with.
    place: Text | None = None
    content: Text
    data: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _data_suits_kind(self) -> Self:
        if self.data or self.kind in _DATA:
            _check_nesting(self.data)
            # Read back as the store will: this refuses NaN and mends what UTF-8 cannot hold.
            self.data = json.loads(storable(json.dumps(self.data, ensure_ascii=False, allow_nan=False)))
            _DATA.get(self.kind, _Data).model_validate(self.data)
        return self


class BranchRecord(_Strict):
    parent: Count | None  # Branches are numbered from 1, in the order of the list.
    base: Count | None
    head: Count | None


class ThreadRecord(_Strict):
    id: ThreadId
    title: Text | None = None
    model: Text | None = None
    system: Text | None = None
    public: bool = False
    updated: Time
    branch: Count
    branches: list[BranchRecord]
    messages: list[MessageRecord]

    @property
    def parents(self) -> Parents:
        return {index: message.parent for index, message in enumerate(self.messages)}

    @model_validator(mode="after")
    def _is_one_tree(self) -> Self:
        turns: list[int] = []
        for index, message in enumerate(self.messages):
            parent = message.parent
            _require(parent is None or parent < index, f"messages.{index}.parent")
            turns.append(max(1, (0 if parent is None else turns[parent]) + (message.kind == "prompt")))
            if message.kind == "reply":
                _require(
                    parent is not None and self.messages[parent].kind == "question", f"messages.{index}.kind"
                )
            if message.kind == "summary":
                _require(message.data["through"] < turns[-1], f"messages.{index}.data.through")

        _require(1 <= self.branch <= len(self.branches), "branch")
        for index, branch in enumerate(self.branches):
            _require(
                0 < (branch.parent or 0) <= index if index else branch.parent is None, f"branches.{index}"
            )
            base, head = (-1 if end is None else end for end in (branch.base, branch.head))
            _require(base <= head < len(self.messages), f"branches.{index}")
        parents = self.parents
        _require(len(holders(parents, (b.head for b in self.branches))) == len(self.messages), "branches")

        # Deleting a thread spares only what leads up to a fork's base.
        first = self.branches[0]
        shared = {index for index, message in enumerate(self.messages) if message.origin}
        _require(shared <= {*climb(parents, first.base)[0]}, "branches.0.base")
        _require(climb(parents, first.head, {first.base})[1] == first.base, "branches.0.base")
        return self


def _require(holds: bool, where: str) -> None:
    if not holds:
        raise Problem(
            f"{where} does not fit the rest of the thread.",
            f"{where} がスレッドのほかの部分と矛盾しています。",
        )


def _check_nesting(data: dict[str, Any]) -> None:
    level: list[Any] = [data]
    for _ in range(MOST_NESTING):
        inside = (each for value in level for each in (value.values() if isinstance(value, dict) else value))
        if not (level := [value for value in inside if isinstance(value, dict | list)]):
            return
    raise too_deep()


def too_deep() -> Problem:
    return Problem(
        f"It is nested more than {MOST_NESTING} levels deep.",
        f"入れ子が上限の {MOST_NESTING} 段を超えています。",
    )
