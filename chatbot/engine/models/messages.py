"""A request in LangChain's form."""

from base64 import b64encode
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from chatbot.engine.request import Request, Utterance
from chatbot.engine.tool import Function
from chatbot.parts import File, Text, ToolCall, ToolResult


def as_langchain(request: Request) -> list[BaseMessage]:
    return [SystemMessage(request.system), *map(_message, request.messages)]


def as_schema(function: Function) -> dict[str, Any]:
    return {"type": "function", "function": function._asdict()}


def _message(said: Utterance) -> BaseMessage:
    if isinstance(result := said.parts[0], ToolResult):
        return ToolMessage(result.text, tool_call_id=result.call.id, name=result.name)
    text = "".join(part.text for part in said.parts if isinstance(part, Text))
    if said.role == "assistant":
        calls = [{"id": p.id, "name": p.name, "args": p.args} for p in said.parts if isinstance(p, ToolCall)]
        return AIMessage(text, tool_calls=calls)
    images: list[str | dict[Any, Any]] = [
        {"type": "image", "mime_type": part.media_type, "base64": b64encode(part.data).decode()}
        for part in said.parts
        if isinstance(part, File)
    ]
    return HumanMessage([{"type": "text", "text": text}, *images] if images else text)
