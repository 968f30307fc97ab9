"""What data cannot say about a provider: URLs and APIs that depend on other settings."""

import re
import sys
from dataclasses import replace
from importlib.util import find_spec
from urllib.parse import urlsplit

from chatbot.extras import require_extra
from chatbot.phrases import UsageProblem
from chatbot.providers.choice import NEEDS_RESPONSES, ModelChoice, Protocol, Provider
from chatbot.providers.urls import narrow
from chatbot.settings import Settings

OPENAI_MODEL = "gpt-6-luna"
WATSONX_VERSION = "2026-11-12"
_REFUSES_MAX_TOKENS = re.compile(r"gpt-[5-9]|o\d", re.IGNORECASE)
_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


def openai(choice: ModelChoice, settings: Settings) -> ModelChoice:
    own = (urlsplit(choice.url).hostname or "").split(".")[-3:] == ["api", "openai", "com"]
    # Other servers promise only Chat Completions, so there the default is a model that takes tools on it.
    name = choice.name or (OPENAI_MODEL if own else "gpt-5.4-mini")
    cap = "max_completion_tokens" if own or _REFUSES_MAX_TOKENS.match(name) else "max_tokens"
    return replace(
        choice,
        name=name,
        protocol=_api(settings, responses=own or bool(NEEDS_RESPONSES.match(name))),
        quirks=choice.quirks._replace(max_tokens_field=cap),
        extra_headers=_values(settings, **_OPENAI_HEADERS) if own else (),
    )


def azure(choice: ModelChoice, settings: Settings) -> ModelChoice:
    name = choice.name or settings.get("AZURE_OPENAI_MODEL_NAME")
    if not name:
        raise missing(choice.entry, settings, "AZURE_OPENAI_MODEL_NAME")
    variable = settings.first_set("AZURE_OPENAI_API_VERSION", "OPENAI_API_VERSION")
    version = narrow(settings.get(variable) or "v1").lower()
    dated = version not in ("v1", "preview", "latest")
    if dated and not re.fullmatch(r"\d{4}-\d\d-\d\d(-preview)?", version):
        raise settings.invalid(variable, "2024-10-21, 2025-04-01-preview, v1")
    root = re.sub(r"/openai(/v1.*|/deployments/.*)?$", "", choice.url)  # The portal shows these.
    recent = not dated or version >= "2024-09-01"
    has_responses = not dated or version >= "2025-03-01"
    cap = "max_completion_tokens" if recent else "max_tokens"
    return replace(
        choice,
        name=name,
        url=root if dated else f"{root}/openai/v1",
        protocol=_api(settings, responses=has_responses and bool(NEEDS_RESPONSES.match(name))),
        quirks=choice.quirks._replace(max_tokens_field=cap, ask_usage=recent),
        api_version=version if dated else "",
    )


def databricks(choice: ModelChoice, _: Settings) -> ModelChoice:
    root = re.sub(r"/serving-endpoints.*", "", choice.url)
    return replace(choice, url=root if "/ai-gateway/" in root else f"{root}/serving-endpoints")


def watsonx(choice: ModelChoice, settings: Settings) -> ModelChoice:
    if not choice.url.startswith("https://"):
        raise settings.invalid("WATSONX_URL", choice.entry.example_url)
    scope = _values(settings, project_id="WATSONX_PROJECT_ID") or _values(
        settings, space_id="WATSONX_SPACE_ID"
    )
    if not scope:
        raise missing(choice.entry, settings, "WATSONX_PROJECT_ID")
    if sys.version_info >= (3, 15) and not find_spec("langchain_ibm"):
        raise UsageProblem(
            "IBM's library for watsonx.ai cannot be installed on Python 3.15 or later. "
            "Install chatbot with the watsonx extra on Python 3.14.",
            "watsonx.ai 用の IBM のライブラリは Python 3.15 以降にインストールできません。"
            "Python 3.14 に、watsonx を付けて chatbot をインストールしてください。",
        )
    require_extra("watsonx", "langchain_ibm")
    is_token = any(layer.get("WATSONX_TOKEN") == choice.key for layer in settings.layers.values())
    kind = ("key_kind", "token" if is_token else "api_key")
    return replace(choice, options=(*scope, kind, *_values(settings, username="WATSONX_USERNAME")))


def missing(provider: Provider, settings: Settings, variable: str) -> UsageProblem:
    title, file = provider.title, settings.env_file
    return UsageProblem(
        f"{title} needs {variable}. Set it in {file} or run `chatbot setup`; `-m builtin` needs no model.",
        f"{title} には {variable} が必要です。{file} に書くか `chatbot setup` を実行してください"
        "（モデルなしで使うには `-m builtin`）。",
    )


def _api(settings: Settings, responses: bool) -> Protocol:
    chosen = settings.choice("CHATBOT_API", "chat", "responses")
    return "responses" if chosen == "responses" or (responses and not chosen) else "chat"


def _values(settings: Settings, **variables: str) -> tuple[tuple[str, str], ...]:
    return tuple((option, value) for option, name in variables.items() if (value := settings.get(name)))
