"""Claude on Anthropic's own protocol, through langchain-anthropic: thinking, and a cache of the prompt."""

import json
import re
from base64 import b64encode
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from itertools import groupby, takewhile
from typing import Any, cast

import anthropic
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import AIMessageChunk, HumanMessage
from langchain_core.outputs import ChatGenerationChunk

from chatbot.engine.models.connection import Connection
from chatbot.engine.models.reply import Reply
from chatbot.engine.models.wire import SCHEMA_REFUSED, Wire, images_of, text_of
from chatbot.engine.request import Request, Utterance
from chatbot.engine.tool import Function
from chatbot.parts import Json, Reasoning, Text, ToolCall, ToolResult, Usage
from chatbot.providers import ModelChoice
from chatbot.providers.catalogue import profile

_CACHE = {"cache_control": {"type": "ephemeral"}}
_BUDGETS = {"low": 2_000, "medium": 8_000, "high": 16_000, "xhigh": 23_000, "max": 23_000}
_ANSWER_TOKENS = 8_192  # For a model that has no profile. Anthropic insists on a cap.


class _Client(ChatAnthropic):
    """The program's only private hooks into langchain-anthropic, for the same reasons as in `OpenAIClient`."""

    def chunks(self, verbatim: Json, **options: Any) -> AsyncGenerator[ChatGenerationChunk]:
        chunks = self._astream(
            [HumanMessage("Replaced by the verbatim messages.")], extra_body=verbatim, **options
        )
        return cast(AsyncGenerator[ChatGenerationChunk], chunks)

    def _make_message_chunk_from_anthropic_event(self, event: Any, **_: Any) -> Any:
        """Passes the event on whole. LangChain loses the input's token counts unless the last event repeats them."""
        return AIMessageChunk(content="", additional_kwargs={"event": event}), None


class Claude(Wire):
    optional = (
        ("effort", r"effort|(not support|unsupported).{0,30}thinking|thinking.{0,40}not supported"),
        ("schema", SCHEMA_REFUSED),
    )

    def __init__(self, choice: ModelChoice, connection: Connection) -> None:
        super().__init__(choice, connection)
        server: Json = {"api_key": "unused", "base_url": choice.url}  # `Connection` adds the real key.
        http = connection.http
        sdk = anthropic.AsyncAnthropic(**server, http_client=http, max_retries=0, timeout=http.timeout)
        server["model"] = choice.name
        self._client = _Client(async_client=sdk, stream_chunk_timeout=None, **server)

    async def stream(self, request: Request, reply: Reply) -> None:
        verbatim: Json = {"messages": _messages(request.messages)}
        if system := self.system(request):
            verbatim["system"] = [{"type": "text", "text": system, **_CACHE}]
        if request.functions:
            verbatim["tools"] = [_tool(function) for function in request.functions]
        reader = _Events(reply)
        async with aclosing(self._client.chunks(verbatim, **self._options(request))) as chunks:
            async for chunk in chunks:
                reader.read(chunk.message.additional_kwargs["event"])

    def _options(self, request: Request) -> Json:
        most = profile(self.choice.name).get("max_output_tokens")
        options = self._thinking(request)
        budget = options.get("thinking", {}).get("budget_tokens", 0)  # Thinking counts against the cap.
        cap = (self.choice.max_tokens or min(most or _ANSWER_TOKENS, 32_000)) + budget
        options["max_tokens"] = min(cap, most or cap)
        if "thinking" not in options:
            options["temperature"] = self.temperature(None)
        if request.functions and not request.may_call:
            options["tool_choice"] = {"type": "none"}
        if (schema := self.schema(request)) is not None and (form := _format(schema)):
            options["output_config"] = options.get("output_config", {}) | {"format": form}
        return options

    def _thinking(self, request: Request) -> Json:
        name, effort = self.choice.name, self.effort(request)
        levels = profile(name).get("reasoning_effort_levels", ())
        # From Claude 4.7 on, the model decides when to think, and shows nothing of it unless asked.
        recent = "xhigh" in levels or bool(re.match(r"claude-[a-z]+-[5-9]", name))
        level = {"output_config": {"effort": "low" if effort == "none" else effort}} if effort else {}
        if request.effort == "none":
            return level if recent or levels else {}
        if recent:
            return level | {"thinking": {"type": "adaptive", "display": "summarized"}}
        if not effort:
            return {}
        if "max" in levels:
            return level | {"thinking": {"type": "adaptive"}}
        if _began_without_thinking(request.messages):
            return {}
        return {"thinking": {"type": "enabled", "budget_tokens": _BUDGETS[effort]}}


def _began_without_thinking(messages: Sequence[Utterance]) -> bool:
    """With a budget, Claude refuses to go on with a turn whose first tool call has no thinking before it."""
    turn = list(takewhile(lambda each: each.role != "user", reversed(messages)))
    return bool(turn) and not any(isinstance(part, Reasoning) and _block(part) for part in turn[-1].parts)


def _tool(function: Function) -> Json:
    """Anthropic refuses these keywords at a schema's root, so there they become part of the description."""
    schema, description = {"type": "object", **function.parameters}, function.description
    if rules := {key: schema.pop(key) for key in ("oneOf", "anyOf", "allOf") if key in schema}:
        description += f"\nThe arguments must also satisfy: {json.dumps(rules, ensure_ascii=False)}"
    return {"name": function.name, "description": description, "input_schema": schema}


def _has_free_keys(node: object) -> bool:
    """Whether an object in the schema is meant to hold keys that it does not list."""
    if isinstance(node, list):
        return any(map(_has_free_keys, node))
    if not isinstance(node, dict):
        return False
    kind, listed = node.get("type"), node.get("properties")
    if "object" in (kind if isinstance(kind, list) else [kind]) and (
        not listed
        or node.get("additionalProperties", False) is not False
        or node.get("patternProperties")
        or any(name not in listed for name in node.get("required") or ())
    ):
        return True
    return any(map(_has_free_keys, node.values()))


def _format(schema: Json) -> Json | None:
    if _has_free_keys(schema):  # Anthropic closes every object, so such a one could only come back empty.
        return None
    try:
        return {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
    except ValueError, TypeError, AssertionError:  # Anthropic takes only a part of JSON Schema.
        return None


def _messages(utterances: Sequence[Utterance]) -> list[Json]:
    """The newest cache mark stores this prompt, and the one before it is where the last request's mark was."""
    sides = [(each.role == "assistant", blocks) for each in utterances if (blocks := _blocks(each))]
    turns = [
        (is_answer, [block for _, blocks in group for block in blocks])
        for is_answer, group in groupby(sides, key=lambda side: side[0])
    ]
    for blocks in [blocks for is_answer, blocks in turns if not is_answer][-2:]:
        blocks[-1] |= _CACHE
    return [{"role": "assistant" if is_answer else "user", "content": blocks} for is_answer, blocks in turns]


def _blocks(utterance: Utterance) -> list[Json]:
    if utterance.role == "assistant":
        blocks = [block for part in utterance.parts if (block := _block(part))]
        return blocks if any(block["type"] in ("text", "tool_use") for block in blocks) else []
    content: list[Json] = [{"type": "text", "text": text}] if (text := text_of(utterance)).strip() else []
    for image in images_of(utterance):
        source = {"type": "base64", "media_type": image.media_type, "data": b64encode(image.data).decode()}
        content.append({"type": "image", "source": source})
    if isinstance(result := utterance.parts[0] if utterance.parts else None, ToolResult):
        return [{"type": "tool_result", "tool_use_id": result.call.id, "content": content}]
    return content


def _block(part: object) -> Json | None:
    match part:
        case Text(text) if text.strip():
            return {"type": "text", "text": text}
        case ToolCall(call_id, name, args):
            return {"type": "tool_use", "id": call_id, "name": name, "input": args}
        case Reasoning(text, {"thinking_signature": signature}):
            return {"type": "thinking", "thinking": text, "signature": signature}
        case Reasoning(_, {"redacted_thinking": data}):
            return {"type": "redacted_thinking", "data": data}
    return None


class _Events:
    """Reads one stream into a reply."""

    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._signature: str | None = None  # Not None while a thinking block is open.
        self._counts: dict[str, Any] = {}

    def read(self, event: Any) -> None:
        match event.type:
            case "message_start":
                self._count(event.message.usage)
                for index, block in enumerate(event.message.content or ()):  # If the server cannot stream.
                    self._start(index, block)
                    self._stop()
                self._reply.finish_reason = event.message.stop_reason or ""
            case "content_block_start":
                self._start(event.index, event.content_block)
            case "content_block_delta":
                self._delta(event.index, event.delta)
            case "content_block_stop":
                self._stop()
            case "message_delta":
                self._count(event.usage)
                self._reply.finish_reason = event.delta.stop_reason or ""

    def _start(self, index: int, block: Any) -> None:
        if block.type == "text":
            self._reply.add_text(block.text or "")
        elif block.type == "thinking":
            self._signature = block.signature or ""
            self._reply.add_reasoning(block.thinking or "")
        elif block.type == "redacted_thinking":
            self._reply.seal_reasoning({"redacted_thinking": block.data})
        elif block.type == "tool_use":
            self._reply.add_call(index, block.id, block.name, json.dumps(block.input) if block.input else "")

    def _stop(self) -> None:
        if self._signature is not None:
            self._reply.seal_reasoning({"thinking_signature": self._signature})
            self._signature = None

    def _delta(self, index: int, delta: Any) -> None:
        if delta.type == "text_delta":
            self._reply.add_text(delta.text)
        elif delta.type == "thinking_delta":
            self._reply.add_reasoning(delta.thinking)
        elif delta.type == "signature_delta":
            self._signature = (self._signature or "") + delta.signature
        elif delta.type == "input_json_delta":
            self._reply.add_call(index, arguments=delta.partial_json)

    def _count(self, usage: Any) -> None:
        self._counts |= {name: count for name, count in (usage.to_dict() if usage else {}).items() if count}
        cached, written = (self._counts.get(f"cache_{kind}_input_tokens", 0) for kind in ("read", "creation"))
        self._reply.usage = Usage(
            input=self._counts.get("input_tokens", 0) + cached + written,  # Anthropic counts the three apart.
            output=self._counts.get("output_tokens", 0),
            cached=cached,
            cache_written=written,
            reasoning=self._counts.get("output_tokens_details", {}).get("thinking_tokens") or 0,
        )
