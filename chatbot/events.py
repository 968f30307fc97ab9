"""All that a front end learns of a turn."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

Missing = Literal["time", "place"]
Outcome = Literal["answered", "waiting", "refused", "failed", "ok"]


@dataclass(frozen=True)
class Text:
    type: ClassVar[str] = "text"
    text: str


@dataclass(frozen=True)
class ToolCall:
    type: ClassVar[str] = "tool_call"
    name: str
    args: dict[str, Any]
    label: str  # One line for people, such as "Searching Wikipedia: Tokyo".


@dataclass(frozen=True)
class ToolResult:
    type: ClassVar[str] = "tool_result"
    name: str
    data: dict[str, Any]  # May hold "card" to draw, "sources", or "error".


@dataclass(frozen=True)
class Question:
    type: ClassVar[str] = "question"
    missing: Missing
    text: str
    choices: tuple[str, ...] = ()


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


Event = Text | ToolCall | ToolResult | Question | Refused | Notice | Error | Done


def to_json(event: Event) -> str:
    return dump_json({"type": event.type, **vars(event)})


def dump_json(value: Any) -> str:
    """Readable JSON that is safe on a terminal: `json` escapes C0 controls, but not DEL or C1."""
    return json.dumps(value, ensure_ascii=False).translate(_C1_ESCAPES)


_C1_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}
