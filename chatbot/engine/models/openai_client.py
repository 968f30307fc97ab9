"""LangChain's client for OpenAI's protocols, and the program's only private hooks into it.

tests/models/test_libraries.py fails when the library no longer has them.
"""

import logging
from collections.abc import AsyncGenerator
from typing import Any, cast

import httpx2
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from pydantic import ConfigDict

from chatbot.parts import Json
from chatbot.providers import ModelChoice

# It logs what it also raises, and Python would print that in the middle of the chat.
logging.getLogger("langchain_openai").addHandler(logging.NullHandler())

_BLANK = AIMessageChunk(content="")


class OpenAIClient(BaseChatOpenAI):
    model_config = ConfigDict(defer_build=True)  # A process uses one of these classes, if any.

    def chunks(self, verbatim: Json, **options: Any) -> AsyncGenerator[ChatGenerationChunk]:
        """Streams without `astream`, which would keep every chunk, at 2.6 KB each, until the end.

        `verbatim` goes out as it is. LangChain and the SDK each walk all else, at a cost that grows with
        the history, and they drop the reasoning and signatures that servers need back.
        """
        chunks = self._astream([], extra_body=_given(verbatim), **_given(options))
        return cast(AsyncGenerator[ChatGenerationChunk], chunks)

    def _convert_chunk_to_generation_chunk(
        self, chunk: Json, default_chunk_class: type, base_generation_info: Json | None
    ) -> ChatGenerationChunk:
        """Passes a Chat Completions chunk on whole. LangChain drops its reasoning, signatures and late filter."""
        return ChatGenerationChunk.model_construct(message=_BLANK, generation_info={"raw": chunk})


class _Compatible(OpenAIClient, ChatOpenAI):
    pass


class _DatedAzure(OpenAIClient, AzureChatOpenAI):
    pass


def connect(choice: ModelChoice, http: httpx2.AsyncClient) -> OpenAIClient:
    """Whatever the library would read from the environment is given here, or replaced by `Connection`."""
    arguments: Json = {
        "model": choice.name,
        "api_key": _no_key,
        "use_responses_api": choice.protocol == "responses",
        "output_version": "responses/v1",
        "stream_usage": False,
        "max_retries": 0,  # `Model` retries, visibly.
        "timeout": http.timeout,
        "stream_chunk_timeout": None,  # The timeout above does this, and counts a ping as life.
        "openai_proxy": None,
        "http_socket_options": (),
        "http_async_client": http,
    }
    client: OpenAIClient
    if version := choice.api_version:
        arguments |= {"api_key": "unused", "azure_ad_token": None, "base_url": None, "client": object()}
        client = _DatedAzure(
            azure_endpoint=choice.url, azure_deployment=choice.name, api_version=version, **arguments
        )
    else:
        client = _Compatible(base_url=choice.url, **arguments)
    if choice.protocol == "responses":
        _ = client.root_async_client.responses  # A slow import, made now and not in the first turn.
    else:
        # Chunks stay plain data. The SDK's types warn of content that comes as blocks, as Mistral's does.
        client.root_async_client._process_response_data = lambda *, data, **_: data
    return client


async def _no_key() -> str:
    """`Connection` adds the real one. Being asynchronous, this spares building a synchronous client."""
    return "unused"


def _given(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
