"""One turn as `chatbot ask` orders it, and the JSON in which it and its events travel with `--server`."""

import base64
from dataclasses import dataclass
from typing import Literal

from chatbot import events
from chatbot.events import Event
from chatbot.parts import File, Json, Usage

Action = Literal["send", "retry", "cancel", "keep"]  # The last stores a message that cannot be sent.
EXIT_STATUS = {"ok": 0, "answered": 0, "failed": 1, "waiting": 3, "refused": 4}

_PLAIN = {
    kind.type: kind for kind in (events.Text, events.Reasoning, events.Refused, events.Notice, events.Error)
}


@dataclass(frozen=True)
class Errand:
    action: Action
    text: str = ""
    files: tuple[File, ...] = ()
    schema: Json | None = None


def pack_errand(errand: Errand) -> Json:
    files = [
        {"name": file.name, "media_type": file.media_type, "data": base64.b64encode(file.data).decode()}
        for file in errand.files
    ]
    return {"action": errand.action, "text": errand.text, "files": files, "schema": errand.schema}


def pack_event(event: Event) -> Json:
    """What `--json` prints, and the little more that plain output depends on."""
    more = {"barred": event.call.barred} if isinstance(event, events.ToolResult) else {}
    return events.as_data(event) | more


def unpack_event(data: Json) -> Event | None:
    """None for a kind of event that only a newer server knows."""
    match data["type"]:
        case "tool_call":
            return events.ToolCall("", data["name"], data["args"], data["label"], quiet="quiet" in data)
        case "tool_result":
            call = events.ToolCall("", data["name"], {}, barred=data["barred"])
            return events.ToolResult(call, "", data=data["data"])
        case "question":
            return events.Question(data["missing"], data["text"], tuple(data["choices"]))
        case "reasoning" if data.get("retracts"):
            return events.Retraction()
        case "done":
            usage = Usage(**data["usage"]) if data.get("usage") else None
            return events.Done(data["thread"], data["status"], data.get("model"), usage)
    return _PLAIN[data["type"]](data["text"]) if data["type"] in _PLAIN else None
