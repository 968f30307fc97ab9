"""OpenAI's Chat Completions, with the ways in which servers stray from it."""

from contextlib import aclosing, suppress

import httpx2

from chatbot.engine.models.chat_chunks import Chunks
from chatbot.engine.models.chat_history import chat_messages
from chatbot.engine.models.connection import Connection, ServerError, watching_the_end
from chatbot.engine.models.openai_client import connect
from chatbot.engine.models.reply import Reply
from chatbot.engine.models.wire import SCHEMA_REFUSED, Wire, images_of
from chatbot.engine.request import Request
from chatbot.network import CONNECT_SECONDS
from chatbot.parts import Json
from chatbot.providers import ModelChoice
from chatbot.providers.choice import NEEDS_RESPONSES


class Chat(Wire):
    optional = (
        ("usage", "stream_options|include_usage"),
        (
            "effort",
            "reasoning.effort|not support (thinking|reasoning)|chat_template_kwargs|thinking.(level|budget)",
        ),
        ("schema", SCHEMA_REFUSED),
    )

    def __init__(self, choice: ModelChoice, connection: Connection) -> None:
        super().__init__(choice, connection)
        self._client = connect(choice, connection.http)

    async def stream(self, request: Request, reply: Reply) -> None:
        choice, quirks = self.choice, self.choice.quirks
        if quirks.local == "ollama" and any(map(images_of, request.messages)):
            await self._require_vision()
        # The tools stay in the prompt when none may be called, or the server's cache of it would be lost.
        functions = request.functions if request.may_call or quirks.takes_tool_choice else ()
        effort = self.effort(request)
        if not effort and functions and NEEDS_RESPONSES.match(choice.name):  # Or it refuses tools here.
            effort = "none" if self.effort(Request("", (), effort="none")) == "none" else None
        chunks = self._client.chunks(
            {
                "messages": chat_messages(self.system(request), request.messages, choice),
                "tools": [{"type": "function", "function": each._asdict()} for each in functions] or None,
                "response_format": self.response_format(request),
                quirks.max_tokens_field: choice.max_tokens,  # LangChain would always use the newer name.
                **(self._effort_fields(effort) if effort else {}),
            },
            stream_usage=quirks.ask_usage and "usage" not in self.refused,
            tool_choice="none" if functions and not request.may_call else None,
            temperature=self.temperature(effort),
        )
        reader = Chunks(reply, choice.name)
        with watching_the_end() as end:
            async with aclosing(chunks):
                async for chunk in chunks:
                    reader.read((chunk.generation_info or {})["raw"])
        if end.error:
            raise ServerError(end.error.decode(errors="replace"))
        if end.marked and not reply.finish_reason and not reply.is_empty:
            reply.finish_reason = "stop"

    def _effort_fields(self, effort: str) -> Json:
        on = effort != "none"
        match self.choice.quirks.effort_form:
            case "nested":
                return {"reasoning": {"effort": effort}}
            case "switch":
                return {
                    "thinking": {"type": "enabled" if on else "disabled"},
                    "reasoning_effort": effort if on else None,
                }
            case "template":
                return {
                    "chat_template_kwargs": {"enable_thinking": on}
                    | ({"reasoning_effort": effort} if on else {})
                }
            case _:
                return {"reasoning_effort": effort}

    async def _require_vision(self) -> None:
        """Ollama drops an image that the model cannot see, and the model then invents a description."""
        url = f"{self.choice.url.removesuffix('/v1')}/api/show"
        with suppress(httpx2.HTTPError, ValueError, KeyError):  # The request itself will name any fault.
            details = await self.connection.http.post(
                url, json={"model": self.choice.name}, timeout=CONNECT_SECONDS
            )
            if "vision" not in details.json()["capabilities"]:
                raise ServerError("This model does not support image input.", 400)
