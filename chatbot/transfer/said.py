"""One message of another program, in OpenAI's form, Anthropic's or LangChain's."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal

from pydantic import AliasChoices, AliasPath, BaseModel, Field, field_validator, model_validator

from chatbot.parts import Json
from chatbot.plaintext import fold, one_line

Block = str | Json
LeftOut = Counter[str]  # How many things of each kind could not be kept.

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
_CALLS = ("tool_use", "tool_call", "function_call")
_REASONING = ("thinking", "redacted_thinking", "reasoning", "thoughts")
_BOOKKEEPING = ("token_budget", "flag", "reasoning_recap")
_DATA_URL = re.compile(r"data:(image/(png|jpeg|gif|webp));base64,([A-Za-z0-9+/]+)={0,2}")


class ToolCall(BaseModel):
    id: str | None = None
    name: str = Field(validation_alias=AliasChoices("name", AliasPath("function", "name")))
    args: dict[str, Any] = Field(
        default_factory=dict,
        validation_alias=AliasChoices("args", "arguments", "input", AliasPath("function", "arguments")),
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
    content: str | list[Block] | None = None
    refusal: str | None = None
    reasoning: Any = Field(
        default=None, validation_alias=AliasChoices("reasoning_content", "reasoning", "thinking")
    )
    audio: Json | None = None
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
    def _says_something(self) -> Said:
        if self.content is None and not (self.tool_calls or self.function_call or self.refusal or self.audio):
            raise ValueError("content is missing")
        return self

    def unfolded(self) -> Iterator[Said]:
        """Anthropic puts calls and their results among a message's blocks. Here each result stands alone."""
        if not isinstance(self.content, list) or not any(map(_concerns_tools, self.content)):
            yield self
            return
        repeated = bool(self.tool_calls or self.function_call)  # LangChain holds each call in both places.
        for are_results, run in groupby(self.content, lambda block: _type(block) == "tool_result"):
            blocks: list[Any] = [*run]
            if are_results and self.role != "tool":
                yield from map(_result, blocks)
                continue
            calls = [ToolCall.model_validate(b) for b in blocks if _type(b) in _CALLS and not repeated]
            rest = [block for block in blocks if _type(block) not in _CALLS]
            yield self.model_copy(update={"content": rest, "tool_calls": calls or self.tool_calls})

    def read(self, left_out: LeftOut) -> tuple[str, list[Json]]:
        """The text, and the files that came with it. Any other block leaves a mark, such as `[audio]`."""
        texts, files = [], []
        beside: list[Block] = [{"type": "reasoning"}] if self.reasoning else []
        if self.audio:
            beside += [{"type": "audio"}, *_blocks(str(self.audio.get("transcript") or ""))]
        for block in (*_blocks(self.content), *_blocks(self.refusal), *beside):
            match block:
                case _ if _type(block) in _REASONING:
                    left_out["reasoning"] += 1
                case str(text) | {"text": str(text)} | {"refusal": str(text)} | {"content": str(text)}:
                    texts.append(text)
                case dict() if file := _file(block):
                    files.append(file)
                case {"content": list(inner)} if _type(block) == "tool_result":
                    text, more = Said(role="tool", content=inner).read(left_out)
                    texts, files = [*texts, text], files + more
                case dict() if block and _type(block) not in _BOOKKEEPING:
                    kind = "image" if "image" in _type(block) else one_line(_type(block), 40) or "data"
                    left_out[kind] += 1
                    texts.append(_mark(kind, block))
        return "\n".join(texts), files


def text_file(name: str, text: str) -> Json:
    """A block that attaches a text, in Anthropic's form."""
    return {"type": "document", "title": name, "source": {"type": "text", "data": text}}


def _blocks(content: str | list[Block] | None) -> list[Block]:
    return content if isinstance(content, list) else [content] if content else []


def _type(block: Block) -> str:
    return str(block.get("type") or block.get("content_type") or "") if isinstance(block, dict) else ""


def _concerns_tools(block: Block) -> bool:
    return _type(block) in (*_CALLS, "tool_result")


def _result(block: Json) -> Said:
    content = block.get("content")
    return Said(
        role="tool",
        content=[content] if isinstance(content, dict) else content or "",
        tool_call_id=block.get("tool_use_id"),
        name=block.get("name"),
        status="error" if block.get("is_error") else None,
    )


def _file(block: Json) -> Json | None:
    match block:
        case {"source": {"type": "text", "data": str(text)}}:
            name = one_line(str(block.get("title") or "document"), 200)
            return {"type": "file", "name": name, "media_type": "text/plain", "text": text}
        case {"source": {"media_type": str(kind), "data": str(data)}} | {
            "mime_type": str(kind),
            "base64": str(data),
        }:
            url = f"data:{kind};base64,{data}"
        case {"image_url": {"url": str(url)} | str(url)}:
            pass
        case _:
            return None
    if (image := _DATA_URL.fullmatch(url)) and len(image[3]) % 4 != 1:  # Otherwise it was cut short.
        padded = image[3] + "=" * (-len(image[3]) % 4)
        return {"type": "file", "name": f"image.{image[2]}", "media_type": image[1], "base64": padded}
    return None


def _mark(kind: str, block: Json) -> str:
    """With whatever would let the user find the thing again."""
    match block:
        case {"image_url": {"url": str(url)} | str(url)} | {"source": {"url": str(url)}} | {"url": str(url)}:
            name = "" if url.startswith("data:") else url
        case {"title": str(name)} | {"filename": str(name)} | {"file": {"filename": str(name)}}:
            pass
        case _:
            name = ""
    return f"[{kind}: {one_line(name, 2000)}]" if name else f"[{kind}]"
