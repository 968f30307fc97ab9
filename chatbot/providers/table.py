"""The built-in providers. Adding one is one entry here, which `setup`, `doctor` and `models` also read."""

from typing import Any

from chatbot.providers import hosts
from chatbot.providers.choice import EFFORTS, Provider, Quirks

BUILTIN = Provider("builtin", "", needs_key=False)

_UP_TO_HIGH = EFFORTS[:4]


def _named_only(name: str, title: str, url: str, **more: Any) -> Provider:
    """One that reads NAME_API_KEY and NAME_BASE_URL, and that no exported key ever selects."""
    return Provider(name, title, url, (f"{name.upper()}_BASE_URL",), (f"{name.upper()}_API_KEY",), **more)


# With no model named, the first automatic one that has a variable set is used.
_ENTRIES = (
    Provider(
        "azure",
        "Azure OpenAI",
        urls=("AZURE_OPENAI_ENDPOINT",),
        keys=("AZURE_OPENAI_API_KEY",),
        others=("AZURE_OPENAI_MODEL_NAME", "AZURE_OPENAI_API_VERSION"),
        automatic=True,
        catalogue="azure",
        example_url="https://NAME.openai.azure.com",
        adjust=hosts.azure,
    ),
    Provider(
        "openai",
        "OpenAI",
        "https://api.openai.com/v1",
        urls=("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        keys=("OPENAI_API_KEY",),
        automatic=True,
        catalogue="openai",
        adjust=hosts.openai,
    ),
    Provider(
        "databricks",
        "Databricks",
        urls=("DATABRICKS_HOST",),
        keys=("DATABRICKS_TOKEN",),
        quirks=Quirks(
            ask_usage=False, efforts=_UP_TO_HIGH, reasoning_field="content", signature_form="databricks"
        ),
        automatic=True,
        catalogue="databricks",
        example_url="https://NAME.cloud.databricks.com",
        adjust=hosts.databricks,
    ),
    Provider(
        "watsonx",
        "IBM watsonx.ai",
        urls=("WATSONX_URL",),
        keys=("WATSONX_API_KEY", "WATSONX_APIKEY", "WATSONX_TOKEN"),
        others=("WATSONX_PROJECT_ID", "WATSONX_SPACE_ID"),
        protocol="watsonx",
        quirks=Quirks(ask_usage=False, efforts=("low", "medium", "high"), reasoning_field=""),
        automatic=True,
        example_url="https://jp-tok.ml.cloud.ibm.com",
        adjust=hosts.watsonx,
    ),
    Provider(
        "ollama",
        "Ollama",
        "http://127.0.0.1:11434/v1",
        urls=("OLLAMA_HOST",),
        quirks=Quirks(
            efforts=_UP_TO_HIGH, reasoning_field="reasoning", takes_tool_choice=False, local="ollama"
        ),
        needs_key=False,
        automatic=True,
    ),
    _named_only(
        "anthropic",
        "Anthropic (Claude)",
        "https://api.anthropic.com",
        protocol="anthropic",
        catalogue="anthropic",
        window=200_000,
    ),
    _named_only(
        "gemini",
        "Google Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        quirks=Quirks(efforts=_UP_TO_HIGH, reasoning_field=""),
        catalogue="google",
        window=1_000_000,
    ),
    _named_only(
        "openrouter",
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        quirks=Quirks(efforts=EFFORTS[:5], effort_form="nested", signature_form="openrouter"),
        catalogue="openrouter",
    ),
    _named_only(
        "deepseek",
        "DeepSeek",
        "https://api.deepseek.com",
        quirks=Quirks(
            efforts=("none", "low", "medium", "high", "max"),
            effort_form="switch",
            needs_reasoning=True,
            takes_schema=False,
        ),
        catalogue="deepseek",
    ),
    _named_only(
        "groq",
        "Groq",
        "https://api.groq.com/openai/v1",
        quirks=Quirks(efforts=_UP_TO_HIGH, reasoning_field=""),
        catalogue="groq",
    ),
    _named_only(
        "mistral",
        "Mistral",
        "https://api.mistral.ai/v1",
        quirks=Quirks(
            ask_usage=False, efforts=("none", "high"), reasoning_field="content", strict_history=True
        ),
        catalogue="mistral",
    ),
    _named_only(
        "lmstudio",
        "LM Studio",
        "http://localhost:1234/v1",
        quirks=Quirks(efforts=_UP_TO_HIGH, local="lmstudio"),
        needs_key=False,
    ),
    _named_only(
        "llamacpp",
        "llama.cpp",
        "http://127.0.0.1:9931/v1",
        quirks=Quirks(efforts=_UP_TO_HIGH, effort_form="template", local="llamacpp"),
        needs_key=False,
    ),
)

PROVIDERS = {entry.name: entry for entry in _ENTRIES}
