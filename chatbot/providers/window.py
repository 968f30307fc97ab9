"""How many tokens a model takes: by the user's setting, else its server or a catalogue, else a safe default."""

import re
from contextlib import suppress
from typing import Any

import httpx2

from chatbot.network import client_options, on_this_machine
from chatbot.phrases import Problem
from chatbot.providers.cache import Cached
from chatbot.providers.catalogue import catalogue_window, profile
from chatbot.providers.choice import ModelChoice
from chatbot.providers.endpoints import recognised
from chatbot.providers.listing import list_models
from chatbot.providers.table import PROVIDERS
from chatbot.settings import Settings

DEFAULT_WINDOW = 32_000  # Servers other than Ollama report an overflow, and the prompt then shrinks.
OLLAMA_WINDOW = 4096  # Past its window, Ollama drops the oldest messages without a word.
_ANSWER_TOKENS = 8_000
_SECONDS = 2
_TRUST_LIST_SECONDS = 24 * 3600
_UNTOLD = (httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError, StopIteration)


def prompt_budget(choice: ModelChoice, settings: Settings) -> int:
    """The most that may be sent, which leaves room for the answer. It may ask the server."""
    if settings.context_tokens and not choice.context_tokens:
        return settings.context_tokens
    window = context_window(choice, settings)
    return window - min(window // 4, _ANSWER_TOKENS)


def context_window(choice: ModelChoice, settings: Settings) -> int:
    if choice.context_tokens:
        return choice.context_tokens
    if choice.quirks.local == "ollama":
        return _ollama(choice, settings)
    if choice.quirks.local:  # No catalogue can know how it was loaded.
        return _loaded(choice) or _listed(choice, settings) or DEFAULT_WINDOW
    if recognised(choice.url):  # The catalogue describes this very server, and costs no round trip.
        return _catalogued(choice, settings) or _listed(choice, settings) or DEFAULT_WINDOW
    return _listed(choice, settings) or _catalogued(choice, settings) or DEFAULT_WINDOW


def _catalogued(choice: ModelChoice, settings: Settings) -> int | None:
    if window := profile(choice.name).get("max_input_tokens"):
        return int(window)
    # Behind a gateway, Claude and Gemini are still themselves: nobody runs a smaller copy.
    maker = "anthropic" if "claude" in choice.name else "gemini" if "gemini" in choice.name else ""
    if not maker and on_this_machine(choice.url) and choice.entry.catalogue in ("", "openai"):
        return None
    cached = Cached(settings, "window", f"{choice.url} {choice.spec}")  # The catalogue takes 80 ms to load.
    if (facts := cached.read(_TRUST_LIST_SECONDS)) is None:
        cached.write(facts := {"tokens": catalogue_window(choice)})
    return facts.get("tokens") or PROVIDERS.get(maker, choice.entry).window


def _listed(choice: ModelChoice, settings: Settings) -> int | None:
    if choice.entry.name in ("databricks", "watsonx"):  # Their lists give no window.
        return None
    with suppress(Problem):
        max_age = 0 if on_this_machine(choice.url) else _TRUST_LIST_SECONDS
        return list_models(choice, settings, max_age, _SECONDS).get(choice.name)
    return None


def _loaded(choice: ModelChoice) -> int | None:
    with suppress(*_UNTOLD):
        if choice.quirks.local == "llamacpp":
            return int(_ask(choice, "props")["default_generation_settings"]["n_ctx"])
        model = next(each for each in _ask(choice, "api/v0/models")["data"] if each["id"] == choice.name)
        return int(model.get("loaded_context_length") or min(model["max_context_length"], DEFAULT_WINDOW))
    return None


def _ollama(choice: ModelChoice, settings: Settings) -> int:
    told = settings.count("OLLAMA_CONTEXT_LENGTH", least=0)
    trained, own, remote = None, None, choice.name.endswith((":cloud", "-cloud"))
    with suppress(*_UNTOLD):
        details = _ask(choice, "api/show", model=choice.name)
        remote = remote or bool(details.get("remote_host"))
        own = re.search(r"num_ctx\s+(\d+)", details.get("parameters") or "")
        trained = next(
            int(size) for name, size in details["model_info"].items() if name.endswith(".context_length")
        )
    if remote:  # Cloud models run at their full context.
        return trained or 128_000
    window = (int(own[1]) if own else told) or _running(choice) or OLLAMA_WINDOW
    return min(window, trained or window)


def _running(choice: ModelChoice) -> int | None:
    with suppress(*_UNTOLD):
        names = (choice.name, f"{choice.name}:latest")
        return next(
            int(each["context_length"]) for each in _ask(choice, "api/ps")["models"] if each["name"] in names
        )
    return None


def _ask(choice: ModelChoice, path: str, **body: str) -> Any:
    url = f"{choice.url.removesuffix('/v1')}/{path}"
    with httpx2.Client(**client_options(url), timeout=_SECONDS) as http:
        return http.request("POST" if body else "GET", url, json=body or None, headers=choice.headers).json()
