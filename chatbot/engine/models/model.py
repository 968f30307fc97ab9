"""One request to a chat model: streamed, retried while that is safe, and never passed off as whole."""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from typing import Any, cast

from langchain_core.messages import AIMessageChunk, BaseMessage, ToolCallChunk
from langchain_core.messages.ai import add_ai_message_chunks

from chatbot.engine.models.clients import accepts_images, build_client, context_window
from chatbot.engine.models.faults import diagnose, ending
from chatbot.engine.models.messages import as_langchain, as_schema
from chatbot.engine.outcome import Unanswered
from chatbot.engine.request import Completion, Request
from chatbot.parts import Reasoning, Text, ToolCall, Usage
from chatbot.phrases import Phrase, Problem
from chatbot.providers import ModelChoice
from chatbot.settings import Settings
from chatbot.store.records import Status

Schema = dict[str, Any]

_BACK_OFF = (1, 2, 4)
_LONGEST_WAIT = 120
_ANSWER_TOKENS = 8_000
_STATUS: dict[str, Status] = {"cut": "cut", "filtered": "rejected", "rejected": "rejected"}
_ENDINGS: dict[Status, Phrase] = {
    "length": Phrase(
        "The answer stopped at the length limit. Ask it to go on, or raise CHATBOT_MAX_TOKENS.",
        "回答が長さの上限で止まりました。続きを頼むか、CHATBOT_MAX_TOKENS を上げてください。",
    ),
    "filtered": Phrase(
        "The provider's content filter stopped the answer. Try other words.",
        "プロバイダーのコンテンツフィルターが回答を止めました。別の言い方を試してください。",
    ),
    "cut": Phrase(
        "The answer was cut short. /retry asks again.", "回答が途中で切れました。/retry でやり直せます。"
    ),
}


class ModelFault(Unanswered):
    def __init__(self, phrase: Phrase, status: Status, kind: str, usage: Usage | None = None) -> None:
        super().__init__(phrase, status, usage)
        self.kind = kind


class Model:
    """A chat model, with its window."""

    def __init__(self, choice: ModelChoice, settings: Settings) -> None:
        self.choice = choice
        self.client = build_client(choice)
        self.takes_images = accepts_images(self.client) is not False
        window = context_window(choice, self.client)
        self.budget = settings.context_tokens or window - min(window // 4, _ANSWER_TOKENS)

    async def aclose(self) -> None:
        if http := getattr(self.client, "http_async_client", None):
            await http.aclose()

    async def complete(
        self,
        request: Request,
        notify: Callable[[Phrase], None],
        on_piece: Callable[[Text | Reasoning], None] = lambda _: None,
    ) -> Completion:
        """Raises ModelFault unless the reply is whole, so a cut tool call never runs."""
        pieces: list[str] = []
        messages = as_langchain(request)
        tools = [as_schema(function) for function in request.functions if request.may_call]
        for pause in (*_BACK_OFF, None):
            try:
                merged = await self._stream(messages, tools, pieces, lambda text: on_piece(Text(text)))
                break
            except Problem:
                raise
            except Exception as error:
                fault = diagnose(error, self.choice)
            seconds = max(fault.retry_after or 0, pause or 0)
            # Asking again after the first word would repeat it.
            if fault.kind != "busy" or pieces or pause is None or seconds > _LONGEST_WAIT:
                status: Status = "cut" if pieces else _STATUS.get(fault.kind, "failed")
                raise ModelFault(fault.phrase, status, fault.kind)
            notify(
                Phrase(
                    f"The model is busy. Retrying in {seconds:g} s…",
                    f"モデルが混み合っています。{seconds:g} 秒後に再試行します…",
                )
            )
            await asyncio.sleep(seconds)
        used = merged.usage_metadata
        usage = Usage(used["input_tokens"], used["output_tokens"]) if used else None
        if (end := ending(merged.response_metadata)) != "complete":
            raise ModelFault(_ENDINGS[end], end, "cut", usage)
        calls = (_call(chunk, index) for index, chunk in enumerate(merged.tool_call_chunks))
        return Completion((*([Text("".join(pieces))] if pieces else []), *calls), usage)

    async def _stream(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[Schema],
        pieces: list[str],
        on_text: Callable[[str], None],
    ) -> AIMessageChunk:
        client = self.client.bind_tools(tools) if tools else self.client
        chunks = cast(AsyncGenerator[AIMessageChunk], client.astream(messages))
        # Merging chunk by chunk is quadratic, so text is kept apart and the rest is merged once.
        rest = []
        async with aclosing(chunks):
            async for chunk in chunks:
                if text := str(chunk.text):
                    pieces.append(text)
                    on_text(text)
                ordinary = text and chunk.response_metadata.keys() <= {"model_provider"}
                if not ordinary or chunk.tool_call_chunks or chunk.usage_metadata:
                    rest.append(chunk)
        return add_ai_message_chunks(AIMessageChunk(content=""), *rest)


def _small_int(digits: str) -> int | str:
    return int(digits) if len(digits) < 19 else digits  # A checkpoint holds 64 bits.


def _call(chunk: ToolCallChunk, index: int) -> ToolCall:
    # LangChain's own parser would repair broken JSON into a call that was never made.
    try:
        args = json.loads(chunk["args"] or "{}", parse_int=_small_int, parse_constant=str)
    except (ValueError, RecursionError):
        args = None
    call_id, name = chunk["id"] or f"call_{index}", chunk["name"] or ""
    if isinstance(args, dict):
        return ToolCall(call_id, name, args)
    return ToolCall(call_id, name, {}, barred="Not run: the arguments were not a JSON object.")
