"""Other programs' messages, in OpenAI's form or LangChain's, translated into a thread of ours."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from pydantic import AliasChoices, AliasPath, BaseModel, Field, field_validator, model_validator

from chatbot.phrases import Problem
from chatbot.plaintext import fold, one_line
from chatbot.store.threads import TITLE_LENGTH
from chatbot.transfer.record import ThreadRecord
from chatbot.transfer.tree import climb

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
# A model's working, and the calls that `tool_calls` repeats.
_UNSPOKEN = ("thinking", "redacted_thinking", "reasoning", "tool_use", "tool_call", "function_call")
_DATA_URL = re.compile(r"data:(image/(png|jpeg|gif|webp));base64,([A-Za-z0-9+/]+={0,2})")


class ToolCall(BaseModel):
    id: str | None = None
    name: str = Field(validation_alias=AliasChoices("name", AliasPath("function", "name")))
    args: dict[str, Any] = Field(
        default_factory=dict,
        validation_alias=AliasChoices("args", "arguments", AliasPath("function", "arguments")),
    )

    @field_validator("args", mode="before")
    @classmethod
    def _as_object(cls, given: Any) -> Any:
        try:
            args = json.loads(given or "{}") if isinstance(given, str) else given
        except ValueError:
            args = given
        return args if isinstance(args, dict) else {"input": given}

    def part(self) -> dict[str, Any]:
        return {"type": "tool_call", "id": self.id or "", "name": self.name, "args": self.args}


class Said(BaseModel):
    role: Literal["system", "user", "assistant", "tool"] = Field(
        validation_alias=AliasChoices("role", "type")
    )
    content: str | list[str | dict[str, Any]] | None = None
    tool_calls: list[ToolCall] | None = None
    function_call: ToolCall | None = None
    tool_call_id: str | None = None
    name: str | None = None
    status: Any = None

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, given: Any) -> Any:
        """LangGraph also takes a bare string, or a pair of role and text."""
        match given:
            case str():
                return {"role": "user", "content": given}
            case [role, content]:
                return {"role": role, "content": content}
        return given

    @field_validator("role", mode="before")
    @classmethod
    def _usual_name(cls, given: Any) -> Any:
        role = fold(given).strip().removesuffix("messagechunk") if isinstance(given, str) else ""
        return _ROLES.get(role, role)

    @model_validator(mode="after")
    def _says_something(self) -> "Said":
        if self.content is None and not (self.tool_calls or self.function_call):
            raise ValueError("content is missing")
        return self


class Translation:
    """A thread, built up message by message."""

    def __init__(self) -> None:
        self._messages: list[dict[str, Any]] = []
        self._instructions: list[str] = []
        self._calls: dict[str | None, ToolCall] = {}

    def add(self, parent: int | None, said: Said, created: float) -> int | None:
        """The position of the new message, or `parent` if it adds none."""
        text, images = _read_content(said.content)
        message: dict[str, Any] = {"parent": parent, "created": created}
        words = [{"type": "text", "text": text}] if text else []
        calls = said.tool_calls or ([said.function_call] if said.function_call else [])
        if said.role == "system":
            self._instructions.append(text.strip())
            return parent
        if said.role == "tool":
            call = self._calls.get(said.tool_call_id) or ToolCall(name=said.name or "")
            # Providers refuse a history that holds a call with any other kind of name.
            name = re.sub("[^A-Za-z0-9_-]", "_", call.name)[:64] or "tool"
            result = {"type": "tool_result", "call": call.part() | {"name": name}, "text": text}
            message |= {"kind": "result", "parts": [result, *images]}
            message["status"] = "failed" if said.status == "error" else "complete"
        elif not (text or images or calls):
            return parent
        elif said.role == "user":
            message |= {"kind": "prompt", "parts": [*words, *images]}
        else:
            self._calls |= {call.id: call for call in calls}
            message |= {"kind": "answer", "parts": [*words, *(call.part() for call in calls)]}
        self._messages.append(message)
        return len(self._messages) - 1

    def finish(self, thread: str, title: str | None, updated: float, current: int | None) -> ThreadRecord:
        """Each end of the tree becomes a branch."""
        if not self._messages:
            raise Problem("It holds no messages.", "メッセージがありません。")
        parents = {index: message["parent"] for index, message in enumerate(self._messages)}
        ends = sorted(parents.keys() - parents.values())
        current = ends[-1] if current is None else current
        heads = ends if current in ends else [*ends, current]
        holder: dict[int, int] = {}
        branches = []
        for number, head in enumerate(heads, 1):
            own, base = climb(parents, head, holder)
            left = None if number == 1 else 1 if base is None else holder[base]
            branches.append({"parent": left, "base": base, "head": head})
            holder |= dict.fromkeys(own, number)
        opening = next((m for m in self._messages if m["kind"] == "prompt"), self._messages[0])
        return ThreadRecord.model_validate(
            {
                "id": thread,
                "title": one_line(title or "", 200)
                or one_line(opening["parts"][0].get("text", ""), TITLE_LENGTH),
                "system": "\n\n".join(filter(None, dict.fromkeys(self._instructions))) or None,
                "updated": updated,
                "branch": heads.index(current) + 1,
                "branches": branches,
                "messages": self._messages,
            }
        )


class Chat(BaseModel):
    """A conversation without branches."""

    id: str | int | None = Field(None, validation_alias=AliasChoices("id", "thread_id"))
    title: str | None = None
    messages: list[Said]

    def translate(self, thread: str, time: float) -> ThreadRecord:
        translation, head = Translation(), None
        for said in self.messages:
            head = translation.add(head, said, time)
        return translation.finish(thread, self.title, time, head)

    def content_ids(self) -> list[str]:
        """An ID made of the words so far, after each message: a grown chat is known by an earlier one."""
        return [*_running_ids([self.id, said.role, said.content] for said in self.messages)]


def stable_id(*parts: object) -> str:
    """The same UUID for the same parts, in any database."""
    return next(_running_ids([parts]))


def _running_ids(parts: Iterable[object]) -> Iterator[str]:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(json.dumps(part, sort_keys=True).encode())
        yield str(uuid.UUID(bytes=digest.digest()[:16], version=5))


def _read_content(content: str | list[str | dict[str, Any]] | None) -> tuple[str, list[dict[str, str]]]:
    """The text, and the images that came with it. Any other part leaves a mark, such as `[audio]`."""
    texts, images = [], []
    for part in content if isinstance(content, list) else [content or ""]:
        match part:
            case str(text) | {"text": str(text)} | {"content": str(text)}:
                texts.append(text)
            case {"image_url": {"url": str(url)} | str(url)} if image := _DATA_URL.fullmatch(url):
                images.append(
                    {"type": "file", "name": f"image.{image[2]}", "media_type": image[1], "base64": image[3]}
                )
            case {"type": str(kind)} | {"content_type": str(kind)} if kind not in _UNSPOKEN:
                texts.append("[image]" if "image" in kind else f"[{one_line(kind, 40)}]")
    return "\n".join(texts), images
