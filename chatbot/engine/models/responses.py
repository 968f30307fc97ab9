"""OpenAI's Responses API. The server stores nothing, so reasoning goes back in its encrypted form."""

import json
import re
from collections.abc import Iterator
from contextlib import aclosing
from typing import cast

from langchain_core.messages import AIMessageChunk

from chatbot.engine.models.connection import Connection
from chatbot.engine.models.openai_client import connect
from chatbot.engine.models.reply import Reply
from chatbot.engine.models.wire import (
    SCHEMA_REFUSED,
    Wire,
    data_url,
    images_of,
    schema_format,
    text_of,
    usage_of,
    with_images_after_results,
)
from chatbot.engine.request import Request, Utterance
from chatbot.parts import Json, Reasoning, Text, ToolCall, ToolResult
from chatbot.providers import ModelChoice


class Responses(Wire):
    optional = (
        ("summary", r"reasoning\.summary|reasoning summaries"),  # Only a verified organisation gets them.
        ("encrypted", "encrypted.content"),
        ("effort", "reasoning.effort"),
        ("schema", SCHEMA_REFUSED),
    )

    def __init__(self, choice: ModelChoice, connection: Connection) -> None:
        super().__init__(choice, connection)
        self._client = connect(choice, connection.http)

    async def stream(self, request: Request, reply: Reply) -> None:
        effort, system, schema = self.effort(request), self.system(request), self.schema(request)
        reasons = effort != "none" and not re.match("gpt-[34]|chatgpt", self.choice.name)
        reasoning = {"effort": effort} if effort else {}
        if reasons and "summary" not in self.refused:
            reasoning["summary"] = "auto"
        opening = [{"type": "message", "role": "system", "content": system}] if system else []
        history = [item for each in with_images_after_results(request.messages) for item in self._items(each)]
        chunks = self._client.chunks(
            {
                "input": opening + history,
                # Left to itself, the server makes every optional argument a required one.
                "tools": [
                    {"type": "function", **each._asdict(), "strict": False} for each in request.functions
                ]
                or None,
                "text": None
                if schema is None
                else {"format": {"type": "json_schema", **schema_format(schema)}},
            },
            store=False,
            tool_choice="none" if request.functions and not request.may_call else None,
            reasoning=reasoning or None,
            include=["reasoning.encrypted_content"] if reasons and "encrypted" not in self.refused else None,
            temperature=self.temperature(effort),
            max_tokens=self.choice.max_tokens,
        )
        async with aclosing(chunks):
            async for chunk in chunks:
                self._read(cast(AIMessageChunk, chunk.message), reply)

    def _read(self, chunk: AIMessageChunk, reply: Reply) -> None:
        for block in cast(list[Json], chunk.content):
            if block["type"] in ("text", "refusal"):
                reply.add_text(block.get(block["type"]) or "")
            elif block["type"] == "reasoning":
                for piece in block.get("summary") or ():  # A blank piece opens each section.
                    reply.add_reasoning(piece["text"] or ("\n\n" if piece.get("index") else ""))
                if block.get("encrypted_content"):
                    item = {name: block[name] for name in ("type", "id", "summary", "encrypted_content")}
                    reply.seal_reasoning({"model": self.choice.name, "item": item})
        for call in chunk.tool_call_chunks:
            reply.add_call(call["index"], call["id"] or "", call["name"] or "", call["args"] or "")
        if chunk.usage_metadata:
            reply.usage = usage_of(chunk.usage_metadata)
        if chunk.chunk_position == "last":
            facts = chunk.response_metadata
            reply.finish_reason = (facts.get("incomplete_details") or {}).get("reason") or facts.get(
                "status", "completed"
            )

    def _items(self, utterance: Utterance) -> Iterator[Json]:
        if utterance.role == "user":
            text = text_of(utterance)
            images = [{"type": "input_image", "image_url": data_url(image)} for image in images_of(utterance)]
            content = [{"type": "input_text", "text": text}, *images] if images else text
            yield {"type": "message", "role": "user", "content": content}
            return
        has_calls = any(isinstance(part, ToolCall) for part in utterance.parts)
        for part in utterance.parts:
            match part:
                case ToolResult(call):
                    yield {"type": "function_call_output", "call_id": call.id, "output": text_of(utterance)}
                case ToolCall(call_id, name, args):
                    arguments = json.dumps(args, ensure_ascii=False)
                    yield {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}
                case Text(text) if text.strip() and utterance.role == "assistant":
                    block = {"type": "output_text", "text": text, "annotations": []}
                    yield {"type": "message", "role": "assistant", "content": [block]}
                case Reasoning(opaque={"model": self.choice.name, "item": item}) if has_calls:
                    if "encrypted" not in self.refused:
                        yield item
