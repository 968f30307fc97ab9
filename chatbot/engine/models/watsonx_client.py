"""IBM watsonx.ai, on IBM Cloud or on premises."""

import warnings
from typing import Any

import httpx
from ibm_watsonx_ai import APIClient, Credentials
from ibm_watsonx_ai.foundation_models import ModelInference
from langchain_core.language_models import BaseChatModel
from langchain_ibm import ChatWatsonx

from chatbot.providers import CONNECT_SECONDS, KEEP_ALIVE_SECONDS, ModelChoice


def connect(choice: ModelChoice) -> BaseChatModel:
    warnings.filterwarnings("ignore", r"\s*When setting `scope_validation`")
    options = dict(choice.options)
    secret: dict[str, Any] = {options["key_kind"]: choice.key}
    # Our own HTTP clients, since the SDK's wait 30 minutes and retry unseen.
    account = APIClient(
        Credentials(url=choice.url, username=options.get("username"), **secret),
        project_id=options.get("project_id"),
        space_id=options.get("space_id"),
        scope_validation=False,  # The first question checks the project and the model anyway.
        httpx_client=httpx.Client(timeout=CONNECT_SECONDS),
        async_httpx_client=httpx.AsyncClient(
            timeout=httpx.Timeout(choice.timeout, connect=CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS),
            event_hooks={"response": [_raise_for_status]},
        ),
    )
    wanted = {"temperature": choice.temperature, choice.max_tokens_field: choice.max_tokens}
    params = {name: value for name, value in wanted.items() if value is not None}
    model = ModelInference(
        model_id=choice.name, api_client=account, params=params, validate=False, max_retries=0
    )
    return ChatWatsonx(watsonx_model=model, api_key=None, token=None, require_finish_signal=True)


async def _raise_for_status(response: httpx.Response) -> None:
    """The SDK's own error keeps neither the status nor Retry-After."""
    if response.is_error:
        await response.aread()
        response.raise_for_status()
