"""Version 1's untyped messages as typed parts, for its databases, its exports and its checkpoints."""

import base64
from typing import Any, NamedTuple

from chatbot.parts import File, Footer, Json, Part, Question, Text, ToolCall, ToolResult, Usage
from chatbot.store.records import Details


class Upgraded(NamedTuple):
    memory: dict[str, str]
    details: Details
    parts: tuple[Part, ...]


def upgrade(kind: str, place: str | None, data: Json, content: str) -> Upgraded:
    details = Details(
        model=str(data.get("model") or ""),
        usage=Usage(data["usage"]["input"], data["usage"]["output"]) if "usage" in data else None,
        context=tuple(data["context"]) if "context" in data else None,
        through=data["through"] if kind == "summary" else 0,
    )
    parts = (*_parts(kind, data, content), *map(_file, data.get("attachments", ())))
    return Upgraded({"place": place} if place else {}, details, parts)


def upgrade_call(call: Json) -> ToolCall:
    """Version 1 kept no IDs, so the prompt makes them up."""
    notes = {name: value for name, value in call.items() if name not in ("name", "args", "malformed")}
    barred = "The arguments were not a JSON object." if call.get("malformed") else ""
    return ToolCall("", call["name"], call["args"], notes=notes, barred=barred)


def _parts(kind: str, data: Json, content: str) -> list[Part]:
    if kind == "question":
        calls, notes = tuple(map(upgrade_call, data["calls"])), {"unknown": data["unknown"]}
        # Only these two tools could ask.
        tool = next((call.name for call in calls if call.name in ("get_weather", "get_date")), "")
        return [Question(data["missing"], content, tuple(data["choices"]), calls, notes, tool)]
    if kind == "result":
        asked = upgrade_call(data["call"]) if "call" in data else None
        notes = asked.notes | {"asked": asked.args} if asked else {}
        call = ToolCall("", data["name"], data.get("args", {}), notes=notes)
        return [ToolResult(call, content, data.get("answer", ""), data.get("data", {}))]
    footer = data["footer"] if content.endswith(data.get("footer", "\0")) else ""
    words = content.removesuffix(footer)
    names: Any = data.get("calls") if kind == "answer" else None
    return [
        *([Text(words)] if words else []),
        *([Footer(footer)] if footer else []),
        *(ToolCall("", str(name), {}) for name in (names if isinstance(names, list) else ())),
    ]


def _file(file: Json) -> File:
    if "text" in file:
        return File.of_text(file["name"], file["text"])
    letters = file["base64"].rstrip(
        "="
    )  # An import could store them cut short, and a lone last one is no byte.
    data = base64.b64decode((letters[:-1] if len(letters) % 4 == 1 else letters) + "==")
    return File.of(file["name"], file["media_type"], data)
