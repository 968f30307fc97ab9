"""The models that each server says it has. The last lists are kept in the home, for completion and bare names."""

from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from chatbot.phrases import Phrase, Problem
from chatbot.providers.cache import Cached
from chatbot.providers.choice import ModelChoice, Provider
from chatbot.providers.endpoints import key_variable, locate
from chatbot.providers.hosts import WATSONX_VERSION
from chatbot.providers.named import all_providers, read_config
from chatbot.providers.urls import narrow
from chatbot.settings import Settings

Windows = dict[str, int | None]  # By model name: its window, if the server tells.

_SECONDS = 5
# As Anthropic, OpenRouter, Groq, Mistral, vLLM and llama.cpp name it.
_WINDOW_FIELDS = (
    "max_input_tokens",
    "context_length",
    "context_window",
    "max_context_length",
    "max_model_len",
    "n_ctx",
)


class Listing(NamedTuple):
    provider: Provider
    models: Windows
    fault: Phrase | None = None


def configured(settings: Settings) -> list[Provider]:
    """The providers that the user has set anything for."""
    config = read_config(settings)
    named = {spec.partition(":")[0] for spec in _named_specs(settings)} | config.providers.keys()
    return [
        each
        for each in all_providers(settings).values()
        if each.name in named or any(map(settings.get, each.variables))
    ]


def list_all(settings: Settings, max_age: float = 0) -> list[Listing]:
    """Asks every configured provider at once. One that fails does not hide the others."""
    from concurrent.futures import ThreadPoolExecutor

    def ask(provider: Provider) -> Listing:
        prefix = f"{provider.name}:"
        named: Windows = {
            s.removeprefix(prefix): None for s in _named_specs(settings) if s.startswith(prefix)
        }
        try:
            return Listing(provider, named | list_models(server_of(provider, settings), settings, max_age))
        except Problem as problem:
            return Listing(provider, named, problem.phrase)

    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(ask, configured(settings)))


def server_of(provider: Provider, settings: Settings) -> ModelChoice:
    return locate(provider, settings, "any")


def list_models(
    server: ModelChoice, settings: Settings, max_age: float = 0, timeout: float = _SECONDS
) -> Windows:
    """Raises Problem if the server does not answer. One that has no such list gives none."""
    cached = Cached(settings, "models", server.url)
    if (models := cached.read(max_age)) is None:
        cached.write(models := _fetch(server, settings, timeout))
    return models


def remembered_specs(settings: Settings) -> list[str]:
    """Every model that the settings name, or that a configured server listed when it was last asked."""
    specs = _named_specs(settings)
    for provider in configured(settings):
        with suppress(Problem):
            names = Cached(settings, "models", server_of(provider, settings).url).read() or ()
            specs += [f"{provider.name}:{name}" for name in names]
    return list(dict.fromkeys(specs))


def _named_specs(settings: Settings) -> list[str]:
    specs = [narrow(layer.get("CHATBOT_MODEL", "")) for layer in settings.layers.values()]
    if deployment := settings.get("AZURE_OPENAI_MODEL_NAME"):
        specs.append(f"azure:{deployment}")
    parts = (spec.partition(":") for spec in (*specs, *read_config(settings).models))
    providers = all_providers(settings)
    return [
        f"{prefix.lower()}:{name.strip()}"
        for prefix, _, name in parts
        if name and prefix.lower() in providers
    ]


def _fetch(server: ModelChoice, settings: Settings, timeout: float) -> Windows:
    import httpx2

    from chatbot.network import client_options

    if not (url := _list_url(server)):
        return {}
    host, setting = urlsplit(server.url).netloc, server.entry.url_setting
    try:
        with httpx2.Client(**client_options(url), timeout=timeout) as http:
            reply = http.get(url, headers={} if server.protocol == "watsonx" else server.headers)
    except httpx2.HTTPError:
        raise Problem(
            f"{host} does not answer. Check that it is running, and {setting}.",
            f"{host} が応答しません。起動しているかと、{setting} を確認してください。",
        ) from None
    if reply.status_code in (404, 405, 501):
        return {}
    with suppress(ValueError, TypeError, AttributeError, StopIteration):
        if reply.is_success:
            return _read(reply.json())
    if reply.status_code in (400, 401, 403) and server.entry.keys:
        setting = key_variable(server.entry, settings) or server.entry.keys[0]
    raise Problem(
        f"{host} gave no list of models (status {reply.status_code}). Check {setting}.",
        f"{host} からモデルの一覧を取得できません（ステータス {reply.status_code}）。{setting} を確認してください。",
    )


def _list_url(server: ModelChoice) -> str | None:
    if server.entry.name == "azure":  # It lists models, but only deployments can be called.
        return None
    if server.entry.name == "databricks":
        return urljoin(server.url, "/api/2.0/serving-endpoints")
    if server.protocol == "watsonx":
        return f"{server.url}/ml/v1/foundation_model_specs?version={WATSONX_VERSION}&filters=function_text_chat&limit=200"
    if server.quirks.local == "ollama":
        return f"{server.url.removesuffix('/v1')}/api/tags"
    return server.address("models?limit=1000" if server.protocol == "anthropic" else "models")


def _read(body: Any) -> Windows:
    fields = ("data", "models", "endpoints", "resources")
    rows = body if isinstance(body, list) else next(body[name] or [] for name in fields if name in body)
    # Databricks has an `id` too, but an endpoint is called by its name.
    names = ("name",) if "endpoints" in body else ("id", "model_id", "name")
    models: Windows = {}
    for row in rows:
        name = str(next(row[field] for field in names if row.get(field))).removeprefix("models/")
        if name.isprintable():
            facts = row | (row.get("meta") or {})
            windows = (facts.get(field) for field in _WINDOW_FIELDS)
            models[name] = next((each for each in windows if type(each) is int and each > 0), None)
    return models
