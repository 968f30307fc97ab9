"""A thread as the JSON export holds it. Every import passes these checks, so the store can trust it."""

import base64
import json
import re
from functools import cache
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, PlainValidator, TypeAdapter, model_validator

from chatbot.parts import Citation, File, Footer, Part, Question, Reasoning, ToolCall, ToolResult
from chatbot.parts import Text as Words
from chatbot.phrases import Problem
from chatbot.plaintext import storable
from chatbot.store.codec import PARTS
from chatbot.store.records import NO_DETAILS, Details, Options, Status
from chatbot.transfer.shapes import Count, Shown, Strict
from chatbot.transfer.tree import Parents, climb, holders
from chatbot.transfer.version1 import upgraded

MOST_NESTING = 64

Text = Annotated[str, AfterValidator(storable)]
Time = Annotated[float, Field(ge=0, le=3e10)]  # Seconds since 1970, as far as every platform counts.
ThreadId = Annotated[str, Field(pattern="^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")]

# The part that each kind of message must open with, and those that it may hold.
_SHAPES: dict[str, tuple[type[Part] | None, tuple[type[Part], ...]]] = {
    "prompt": (None, (Words, File)),
    "reply": (None, (Words,)),
    "answer": (None, (Words, Reasoning, ToolCall, Citation, Footer, File)),
    "question": (Question, ()),
    "result": (ToolResult, (File, Citation)),
    "summary": (None, (Words,)),
}


class _File(Strict):
    name: str
    media_type: Literal["text/plain", "image/png", "image/jpeg", "image/gif", "image/webp"]
    text: Text | None = None
    base64: str | None = None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _typed(kind: Any, given: Any) -> Any:
    """A value of one of the store's own types. Read as JSON, so that NaN and lone surrogates do not get in."""
    if isinstance(given, kind):
        return given
    _check_nesting(given)
    return _adapter(kind).validate_json(
        storable(json.dumps(given, ensure_ascii=False, allow_nan=False)), strict=True
    )


def _part(given: Any) -> Any:
    match given:
        case {"type": "text", "text": str(text)}:
            return Words(storable(text))
        case {"type": "file"}:
            file = _File.model_validate(given)
            if file.media_type == "text/plain" and file.text is not None:
                return File.of_text(file.name, file.text)
            if file.base64 is None:
                raise ValueError("its text or base64 is missing")
            return File.of(file.name, file.media_type, base64.b64decode(file.base64, validate=True))
        case {"type": str(name)} if name in PARTS:
            return _typed(PARTS[name], given)
    if not isinstance(given, get_args(Part)):
        raise ValueError(f"type should be one of {', '.join(PARTS)}")
    return given


def _details(given: Any) -> Details:
    details: Details = _typed(Details, given)
    counts = (details.through, *vars(details.usage).values()) if details.usage else (details.through,)
    used, room = details.context or (0, 1)
    if not all(0 <= count < 2**53 for count in (*counts, used, room - 1)):
        raise ValueError("a count is out of range")
    return details


_Parts = Annotated[tuple[Annotated[Part, PlainValidator(_part)], ...], Field(strict=False)]


class MessageRecord(Strict):
    parent: Count | None  # Like every reference to a message, a position in the thread's list.
    kind: Literal["prompt", "answer", "question", "reply", "result", "summary"]
    status: Status = "complete"
    created: Time
    origin: ThreadId | None = None  # The thread that a fork shares it with.
    memory: dict[Text, Text] = Field(default_factory=dict)
    details: Annotated[Details, PlainValidator(_details)] = NO_DETAILS
    parts: _Parts

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "parts" in given:
            return given
        if data := given.get("data"):
            _check_nesting(data)
            json.dumps(data, allow_nan=False)
        return given | upgraded(given)._asdict()

    @model_validator(mode="after")
    def _parts_suit_kind(self) -> Self:
        first, others = _SHAPES[self.kind]
        rest = self.parts[1:] if first else self.parts
        if (first and not (self.parts and isinstance(self.parts[0], first))) or not all(
            isinstance(part, others) for part in rest
        ):
            raise ValueError(f"these are not the parts of a {self.kind}")
        if self.parts and isinstance(result := self.parts[0], ToolResult):
            Shown.model_validate(result.data)
            if not re.fullmatch("[A-Za-z0-9_-]{1,64}", result.name):
                raise ValueError("no provider takes this name for a tool")
        if self.parts and isinstance(question := self.parts[0], Question) and not question.calls:
            raise ValueError("no call waits for this question")
        return self


class UnsentRecord(Strict):
    created: Time
    parts: _Parts

    @model_validator(mode="after")
    def _is_a_prompt(self) -> Self:
        if not all(isinstance(part, _SHAPES["prompt"][1]) for part in self.parts):
            raise ValueError("these are not the parts of a prompt")
        return self


class BranchRecord(Strict):
    parent: Count | None  # Branches are numbered from 1, in the order of the list.
    base: Count | None
    head: Count | None


class ThreadRecord(Strict):
    id: ThreadId
    title: Text | None = None
    model: Text | None = None
    server: Text | None = None
    system: Text | None = None
    options: Annotated[Options, PlainValidator(lambda given: _typed(Options, given))] = Options()
    public: bool = False
    updated: Time
    branch: Count
    branches: list[BranchRecord]
    messages: list[MessageRecord]
    unsent: list[UnsentRecord] = Field(default_factory=list)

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
                _require(message.details.through < turns[-1], f"messages.{index}.details.through")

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


def _check_nesting(data: Any) -> None:
    level: list[Any] = [[data]]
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
