"""All that a front end learns of a turn: the parts of messages as they come, and news about the turn itself."""

import json
import re
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from chatbot.parts import Json, Question, Reasoning, Text, ToolCall, ToolResult, Usage

__all__ = [
    "Done",
    "Error",
    "Event",
    "Notice",
    "Question",
    "Reasoning",
    "Refused",
    "Retraction",
    "Text",
    "ToolCall",
    "ToolResult",
]

Outcome = Literal["answered", "waiting", "refused", "failed", "ok"]


@dataclass(frozen=True)
class Retraction(Reasoning):
    """The text of the answer so far has turned out to be reasoning."""

    text: str = ""


@dataclass(frozen=True)
class Refused:
    type: ClassVar[str] = "refused"
    text: str


@dataclass(frozen=True)
class Notice:
    type: ClassVar[str] = "notice"
    text: str


@dataclass(frozen=True)
class Error:
    type: ClassVar[str] = "error"
    text: str


@dataclass(frozen=True)
class Done:
    type: ClassVar[str] = "done"
    thread: str
    status: Outcome
    model: str | None = None  # These two follow a model's turn.
    usage: Usage | None = None


Event = Text | Reasoning | ToolCall | ToolResult | Question | Refused | Notice | Error | Done


def as_data(event: Event) -> Json:
    """The fields that scripts are promised. A provider's opaque data and a tool's notes stay inside."""
    fields: Json
    match event:
        case ToolCall():
            fields = {"name": event.name, "args": event.args, "label": event.label}
            fields |= {"quiet": True} if event.quiet else {}
        case ToolResult():
            fields = {"name": event.name, "data": event.data}
        case Question():
            fields = {"missing": event.missing, "text": event.text, "choices": event.choices}
        case Retraction():
            fields = {"text": "", "retracts": True}
        case Done():
            fields = {"thread": event.thread, "status": event.status}
            if event.model:
                fields |= {"model": event.model, "usage": event.usage and vars(event.usage)}
        case _:
            fields = {"text": event.text}
    return {"type": event.type, **fields}


def to_json(event: Event) -> str:
    return dump_json(as_data(event))


def dump_json(value: Any) -> str:
    """Readable JSON that is safe on a terminal: `json` escapes C0 controls, but not DEL or C1."""
    return _UNESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


_UNESCAPED = re.compile("[\x7f-\x9f\u2028\u2029]")
