"""IBM watsonx.ai, on IBM Cloud or on premises, through langchain-ibm."""

import logging
import warnings
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from time import monotonic
from typing import Any, cast

import httpx
from ibm_watsonx_ai import APIClient, Credentials
from ibm_watsonx_ai.foundation_models import ModelInference
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_ibm import ChatWatsonx

from chatbot.engine.models.chat_chunks import Chunks
from chatbot.engine.models.chat_history import chat_messages
from chatbot.engine.models.connection import Connection
from chatbot.engine.models.reply import Reply
from chatbot.engine.models.wire import SCHEMA_REFUSED, Wire, usage_of
from chatbot.engine.request import Request
from chatbot.network import CONNECT_SECONDS, KEEP_ALIVE_SECONDS, client_options
from chatbot.parts import Json
from chatbot.providers import ModelChoice

logging.getLogger("ibm_watsonx_ai").addHandler(logging.NullHandler())

_HEADERS = {"host", "accept", "content-type", "content-length", "user-agent", "authorization"}


class _Client(ChatWatsonx):
    """The program's only private hooks into langchain-ibm, for the same reasons as in `OpenAIClient`."""

    def chunks(self, messages: list[Json], **options: Any) -> AsyncGenerator[ChatGenerationChunk]:
        given = {name: value for name, value in options.items() if value is not None}
        return cast(AsyncGenerator[ChatGenerationChunk], self._astream(cast(Any, messages), **given))

    def _create_message_dicts(self, messages: list[BaseMessage], *_: Any, **__: Any) -> Any:
        return messages, {}


class Watsonx(Wire):
    optional = (("effort", "reasoning.effort"), ("schema", SCHEMA_REFUSED))

    def __init__(self, choice: ModelChoice, connection: Connection) -> None:
        super().__init__(choice, connection)
        options, shared = dict(choice.options), client_options(choice.url)
        network: Json = {name: shared[name] for name in ("verify", "trust_env")}
        # IBM's SDK takes `httpx`, not `httpx2`. Its own clients wait 30 minutes and retry unseen.
        self._http = httpx.AsyncClient(
            **network,
            timeout=httpx.Timeout(choice.timeout, connect=CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS),
            event_hooks={"request": [self._sending], "response": [_raise_for_status]},
        )
        self._sign_in = httpx.Client(**network, timeout=CONNECT_SECONDS, event_hooks={"request": [_clean]})
        self._used = -float("inf")
        secret: Json = {options["key_kind"]: choice.key}
        credentials = Credentials(url=choice.url, username=options.get("username"), **secret)
        # It fills the rest from the environment, and would prefer an exported token to our key.
        vars(credentials).update(
            token=secret.get("token"), project_id=None, space_id=None, _is_env_token=False
        )
        with warnings.catch_warnings(action="ignore"):  # It warns that the scope is not validated.
            account = APIClient(
                credentials,
                project_id=options.get("project_id"),
                space_id=options.get("space_id"),
                scope_validation=False,  # The first question checks the project and the model anyway.
                httpx_client=self._sign_in,
                async_httpx_client=self._http,
            )
        model = ModelInference(model_id=choice.name, api_client=account, validate=False, max_retries=0)
        self._client = _Client(watsonx_model=model, api_key=None, token=None)

    async def stream(self, request: Request, reply: Reply) -> None:
        effort, reader = self.effort(request), Chunks(reply, self.choice.name)
        chunks = self._client.chunks(
            chat_messages(self.system(request), request.messages, self.choice),
            tools=[{"type": "function", "function": each._asdict()} for each in request.functions] or None,
            tool_choice_option="none" if request.functions and not request.may_call else None,
            response_format=self.response_format(request),
            reasoning_effort=effort,
            temperature=self.temperature(effort),
            max_tokens=self.choice.max_tokens,
        )
        async with aclosing(chunks):
            async for chunk in chunks:
                message: Any = chunk.message
                delta = {**message.additional_kwargs, "content": message.content}
                if calls := getattr(
                    message, "tool_call_chunks", None
                ):  # The library mends some models' calls.
                    delta["tool_calls"] = [
                        {**call, "function": {"name": call["name"], "arguments": call["args"]}}
                        for call in calls
                    ]
                reader.read({"choices": [{"delta": delta, **(chunk.generation_info or {})}]})
                if used := getattr(message, "usage_metadata", None):
                    reply.usage = usage_of(used) + reply.usage if reply.usage else usage_of(used)

    async def preconnect(self) -> None:
        if monotonic() - self._used > KEEP_ALIVE_SECONDS / 2 and not self._http.is_closed:
            self._used = monotonic()
            with suppress(httpx.HTTPError):
                await self._http.head(self.choice.url, timeout=CONNECT_SECONDS)

    async def aclose(self) -> None:
        self._sign_in.close()
        await self._http.aclose()

    async def _sending(self, request: httpx.Request) -> None:
        self._used = monotonic()
        _clean(request)


def _clean(request: httpx.Request) -> None:
    """The SDK adds whatever headers the environment holds."""
    for name in set(request.headers) - _HEADERS:
        del request.headers[name]


async def _raise_for_status(response: httpx.Response) -> None:
    """The SDK's own error keeps neither the status nor Retry-After."""
    if response.is_error:
        await response.aread()
        response.raise_for_status()
