"""Stored turns, as messages that every provider accepts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from chatbot.store.records import Message
from chatbot.tokens import IMAGE_TOKENS, MESSAGE_TOKENS, count_tokens

# Some chat templates refuse two user messages in a row.
_NO_ANSWER = "(No answer was given.)"


class Form(NamedTuple):
    """What this model may be sent."""

    tools: bool = True
    images: bool = True
    unanswered: bool = True  # Earlier turns that got no whole answer.
    replies: bool = True  # The inline questions, and what the user replied.


@dataclass(frozen=True)
class Turn:
    number: int
    parent: int | None  # The last message of the turn before.
    head: int
    messages: list[BaseMessage]
    tokens: int
    doubtful: bool  # It holds an image, or words that no provider is known to have accepted.


def render(stored: Sequence[Message], form: Form, *, running: bool = False) -> Turn:
    """A call is rebuilt from its result, so one that never ran can never be sent unanswered."""
    last = stored[-1]
    unanswered = not running and (last.status != "complete" or last.kind not in ("answer", "question"))
    left_out = last.status in ("rejected", "refused") or (unanswered and not form.unanswered)
    messages = [] if left_out else list(_messages(stored, form))
    doubtful = any(unanswered or isinstance(message.content, list) for message in messages)
    if messages and not running and not isinstance(messages[-1], AIMessage):
        messages.append(AIMessage(_NO_ANSWER))
    return Turn(stored[0].turn, stored[0].parent, last.id, messages, sum(map(measure, messages)), doubtful)


def measure(message: BaseMessage) -> int:
    images = 0 if isinstance(message.content, str) else len(message.content) - 1
    calls = json.dumps(message.tool_calls) if isinstance(message, AIMessage) and message.tool_calls else ""
    return MESSAGE_TOKENS + count_tokens(message.text + calls) + images * IMAGE_TOKENS


def _messages(stored: Sequence[Message], form: Form) -> Iterator[BaseMessage]:
    preamble = ""  # What the model said as it called a tool.
    for kind, group in groupby(stored, key=lambda message: message.kind):
        if kind == "result" and form.tools:
            yield from _exchange(preamble, list(group))
            continue
        for message in group:
            if kind == "prompt" or (kind == "reply" and form.replies):
                yield _from_user(message, form)
            elif kind == "question" and form.replies:
                yield AIMessage(message.content)
            elif kind == "answer" and message.data.get("calls"):
                preamble = message.content
            elif kind == "answer" and message.content.strip() and message.status != "filtered":
                yield AIMessage(message.content.removesuffix(message.data.get("footer", "")))


def _exchange(preamble: str, results: Sequence[Message]) -> Iterator[BaseMessage]:
    calls = [{"id": f"call_{r.id}", "name": r.data["name"], "args": r.data.get("args", {})} for r in results]
    yield AIMessage(preamble, tool_calls=calls)
    for call, result in zip(calls, results, strict=True):
        answer = result.data.get("answer", result.content)
        yield ToolMessage(result.content, tool_call_id=call["id"], name=call["name"], artifact=answer)


def _from_user(message: Message, form: Form) -> HumanMessage:
    parts = [message.content]
    images: list[str | dict[Any, Any]] = []
    for file in message.data.get("attachments", ()):
        if "text" in file:
            parts.append(
                f"<file name={json.dumps(file['name'], ensure_ascii=False)}>\n{file['text']}\n</file>"
            )
        elif form.images:
            images.append({"type": "image", "mime_type": file["media_type"], "base64": file["base64"]})
        else:
            parts.append(f"(The image {file['name']} was attached, but cannot be shown to you.)")
    text = "\n\n".join(filter(None, parts))
    return HumanMessage([{"type": "text", "text": text}, *images] if images else text)
