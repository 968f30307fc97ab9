"""A LangChain chat model for a `ModelChoice`. Each library is imported when first needed."""

import logging
import os

from langchain_core.language_models import BaseChatModel

from chatbot.engine.models.faults import diagnose
from chatbot.phrases import Problem
from chatbot.providers import PROVIDERS, ModelChoice

# For a model with no profile. Servers other than Ollama report an overflow, and the prompt then shrinks.
DEFAULT_WINDOW = 32_000

_LIBRARY_VARIABLES = (
    *("OPENAI_", "AZURE_OPENAI_", "LANGSMITH_GATEWAY", "LC_OUTPUT_VERSION"),
    *("WATSONX_", "WX_CLIENT_", "IBM_SDK_", "USER_ACCESS_TOKEN", "RUNTIME_ENV_"),
)

# These log what they also raise, and Python would print it in the middle of the chat.
for _library in ("langchain_openai", "ibm_watsonx_ai"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def build_client(choice: ModelChoice) -> BaseChatModel:
    """Blocks while importing, and watsonx signs in. The client never retries: its caller does, visibly."""
    _forget_ambient_settings()
    try:
        if choice.provider == "watsonx":
            from chatbot.engine.models.watsonx_client import connect
        else:
            from chatbot.engine.models.openai_client import connect
        return connect(choice)
    except Exception as error:
        raise Problem(*diagnose(error, choice).phrase) from error


def context_window(choice: ModelChoice, client: BaseChatModel) -> int:
    return choice.ollama_window or (client.profile or {}).get("max_input_tokens") or DEFAULT_WINDOW


def accepts_images(client: BaseChatModel) -> bool | None:
    """None when only the server knows."""
    return (client.profile or {}).get("image_inputs")


def _forget_ambient_settings() -> None:
    """The libraries would send exported tokens, organisations and headers to whichever server we call.

    Variables in the provider table can stay, since their values are always passed explicitly.
    """
    explicit = {name for provider in PROVIDERS.values() for name in provider.variables}
    for name in list(os.environ):
        if name.startswith(_LIBRARY_VARIABLES) and name not in explicit:
            os.environ.pop(name, None)
