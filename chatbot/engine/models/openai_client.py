"""Every provider that speaks OpenAI's protocol, with the ways in which servers stray from it."""

import ssl
import warnings
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import groupby
from typing import Any, cast

import httpx2
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from pydantic import ConfigDict

from chatbot.providers import CONNECT_SECONDS, KEEP_ALIVE_SECONDS, ModelChoice

# Gemini refuses a past tool call that lacks its signature. This is Google's value for a call that has none.
_UNSIGNED_FOR_GEMINI = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_ROLES = {"human": "user", "ai": "assistant"}


class _Tolerant(BaseChatOpenAI):
    model_config = ConfigDict(defer_build=True)  # A process uses one of these classes, if any.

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


class _Lean(BaseChatOpenAI):
    """Builds the request in time that hardly grows with the history."""

    model_config = ConfigDict(defer_build=True)

    def _get_request_payload(self, input_: LanguageModelInput, **kwargs: Any) -> dict[str, Any]:
        convert = super()._get_request_payload
        payload = convert([], **kwargs)
        field = "input" if self.use_responses_api else "messages"
        history: list[dict[str, Any]] = []
        for plain, group in groupby(cast(list[BaseMessage], input_), key=_is_plain):
            run = list(group)
            # LangChain's own conversion looks at every character of every answer.
            history += map(self._plain, run) if plain else convert(run)[field]
        if self.model_name.removeprefix("models/").startswith("gemini-"):
            for message in history:
                for call in message.get("tool_calls", ()):
                    call["extra_content"] = _UNSIGNED_FOR_GEMINI
        # The SDK sends `extra_body` as it is, but walks everything else against its type hints.
        bulk = {field: history} | ({"tools": payload.pop("tools")} if "tools" in payload else {})
        return payload | {"extra_body": (payload.get("extra_body") or {}) | bulk}

    def _plain(self, message: BaseMessage) -> dict[str, Any]:
        sent = {"role": _ROLES[message.type], "content": message.content}
        if not self.use_responses_api:
            return sent
        if message.type == "ai":
            sent["content"] = [{"type": "output_text", "text": message.content, "annotations": []}]
        return sent | {"type": "message"}


class OpenAIClient(_Lean, _Tolerant, ChatOpenAI):
    pass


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


class DatedAzureClient(_Lean, _Tolerant, AzureChatOpenAI):
    pass


def connect(choice: ModelChoice) -> BaseChatModel:
    # Databricks may stream `content` as a list of blocks. LangChain reads that; the SDK's types complain.
    warnings.filterwarnings("ignore", "Pydantic serializer warnings", UserWarning)
    options = dict(choice.options)
    # Loading the certificates takes 30 ms: once for both clients, and not at all for plain HTTP.
    tls = (
        httpx2.create_ssl_context()
        if choice.url.startswith("https")
        else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    )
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
        "http_client": httpx2.Client(verify=tls),  # Never used, but LangChain would build its own.
        "http_async_client": httpx2.AsyncClient(
            verify=tls,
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


def _is_plain(message: BaseMessage) -> bool:
    has_calls = message.type == "ai" and cast(AIMessage, message).tool_calls
    return message.type in _ROLES and isinstance(message.content, str) and not has_calls


def _without_blank_answers(messages: list[BaseMessage]) -> list[BaseMessage]:
    """Claude refuses blank assistant text, alone or beside tool calls."""
    kept = []
    for message in messages:
        if message.type != "ai" or str(message.content).strip():
            kept.append(message)
        elif cast(AIMessage, message).tool_calls:
            kept.append(message.model_copy(update={"content": ""}))  # Goes out as null.
    return kept
