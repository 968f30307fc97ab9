"""Every provider that speaks OpenAI's protocol, with the ways in which servers stray from it."""

import warnings
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, cast

import httpx2
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI

from chatbot.providers import CONNECT_SECONDS, KEEP_ALIVE_SECONDS, ModelChoice

# Gemini refuses a past tool call that lacks its signature. This is Google's value for a call that has none.
_UNSIGNED_FOR_GEMINI = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class _Tolerant(BaseChatOpenAI):
    async def _astream(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        usage = None
        async for chunk in super()._astream(_without_blank_answers(messages), *args, **kwargs):
            # Some servers repeat a running total in every chunk, which LangChain would add up.
            if isinstance(chunk.message, AIMessageChunk) and chunk.message.usage_metadata:
                usage, chunk.message.usage_metadata = chunk.message.usage_metadata, None
            yield chunk
        if usage:
            yield ChatGenerationChunk(message=AIMessageChunk(content="", usage_metadata=usage))

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
    ) -> ChatGenerationChunk | None:
        # Azure's asynchronous filter reports a block in a chunk with no delta, which LangChain would drop.
        chunk["choices"] = [{**each, "delta": each.get("delta") or {}} for each in chunk.get("choices") or ()]
        return super()._convert_chunk_to_generation_chunk(chunk, default_chunk_class, base_generation_info)


class OpenAIClient(_Tolerant, ChatOpenAI):
    def _get_request_payload(self, input_: LanguageModelInput, **kwargs: Any) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, **kwargs)
        if self.model_name.removeprefix("models/").startswith("gemini-"):
            for message in payload.get("messages", ()):
                for call in message.get("tool_calls", ()):
                    call["extra_content"] = _UNSIGNED_FOR_GEMINI
        return payload


class OllamaClient(OpenAIClient):
    async def _astream(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        # Ollama drops an image that the model cannot see, and the model then invents a description.
        has_image = any(block["type"] == "image" for message in messages for block in message.content_blocks)
        if has_image and await self._lacks_vision():
            raise ValueError("This model does not support image input.")
        async for chunk in super()._astream(messages, *args, **kwargs):
            yield chunk

    async def _lacks_vision(self) -> bool:
        url = f"{str(self.openai_api_base).removesuffix('/v1')}/api/show"
        http = cast(httpx2.AsyncClient, self.http_async_client)
        with suppress(httpx2.HTTPError, ValueError, KeyError):  # The request itself will name any fault.
            details = await http.post(url, json={"model": self.model_name}, timeout=CONNECT_SECONDS)
            return "vision" not in details.json()["capabilities"]
        return False


class DatedAzureClient(_Tolerant, AzureChatOpenAI):
    pass


def connect(choice: ModelChoice) -> BaseChatModel:
    # Databricks may stream `content` as a list of blocks. LangChain reads that; the SDK's types complain.
    warnings.filterwarnings("ignore", "Pydantic serializer warnings", UserWarning)
    options = dict(choice.options)
    arguments: dict[str, Any] = {
        "model": choice.name,
        "api_key": choice.key or "no-key",  # The SDK insists on one, and would look in the environment.
        "use_responses_api": choice.responses_api,
        "temperature": choice.temperature,
        "stream_usage": choice.ask_usage,
        "require_finish_signal": True,
        "max_retries": 0,
        "timeout": httpx2.Timeout(choice.timeout, connect=CONNECT_SECONDS),
        "stream_chunk_timeout": None,  # The timeout above does this, and counts a ping as life.
        "http_socket_options": (),
        "http_async_client": httpx2.AsyncClient(
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS),
            mounts={"all://localhost": None, "all://127.0.0.1": None},  # Never through a proxy.
        ),
        **_dialect(choice),
    }
    if version := options.get("api_version"):
        return DatedAzureClient(
            azure_endpoint=choice.url, azure_deployment=choice.name, api_version=version, **arguments
        )
    kind = OllamaClient if choice.ollama_window else OpenAIClient
    return kind(base_url=choice.url, default_headers=options, **arguments)


def _dialect(choice: ModelChoice) -> dict[str, Any]:
    if choice.responses_api:
        return {"store": False, "max_tokens": choice.max_tokens}
    return {
        "reasoning_effort": "none" if choice.prefers_responses else None,  # Or it refuses tools here.
        # LangChain's own `max_tokens` always goes out under the new name, which many servers ignore.
        "extra_body": {choice.max_tokens_field: choice.max_tokens} if choice.max_tokens else None,
    }


def _without_blank_answers(messages: list[BaseMessage]) -> list[BaseMessage]:
    """Claude refuses blank assistant text, alone or beside tool calls."""
    kept = []
    for message in messages:
        if not isinstance(message, AIMessage) or message.text.strip():
            kept.append(message)
        elif message.tool_calls:
            kept.append(message.model_copy(update={"content": ""}))  # Goes out as null.
    return kept
