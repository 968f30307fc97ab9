"""From a model's name, as the user gives it, to all that is needed to call it."""

import re
from contextlib import suppress
from dataclasses import replace

from chatbot.phrases import UsageProblem
from chatbot.plaintext import one_line
from chatbot.providers.choice import ModelChoice
from chatbot.providers.endpoints import locate
from chatbot.providers.hosts import missing
from chatbot.providers.listing import configured, list_all, remembered_specs
from chatbot.providers.named import all_providers, read_config
from chatbot.providers.table import BUILTIN, PROVIDERS
from chatbot.providers.urls import narrow
from chatbot.redaction import redact
from chatbot.settings import Settings

_TRUST_LISTS_SECONDS = 600  # A bare name is resolved before every turn.
# Ollama's names for a model that shares its name with a provider. None of Mistral's own looks like these.
_OLLAMAS_MISTRAL = re.compile(r"mistral(:(latest|instruct|text|v?\d.*))?", re.IGNORECASE)


def choose_model(settings: Settings, spec: str | None = None) -> ModelChoice:
    """The model that `spec`, else CHATBOT_MODEL, else the variables that are set point to.

    Only a name without its provider makes any request: the configured providers are asked for their lists.
    """
    automatic = (
        each.name for each in PROVIDERS.values() if each.automatic and any(map(settings.get, each.variables))
    )
    spec = narrow(spec or settings.get("CHATBOT_MODEL") or next(automatic, "builtin"))
    if spec.lower() == "builtin":
        return ModelChoice(BUILTIN)
    providers = all_providers(settings)
    if not spec.isprintable():
        raise _unknown(spec, settings)
    if spec.partition(":")[0].strip().lower() not in providers or _OLLAMAS_MISTRAL.fullmatch(spec):
        spec = _with_provider(spec, settings)
    prefix, _, name = (part.strip() for part in spec.partition(":"))
    choice = locate(providers[prefix.lower()], settings, name)
    if not choice.name:
        raise missing(choice.entry, settings, f"CHATBOT_MODEL={choice.entry.name}:NAME")
    choice = replace(
        choice,
        temperature=settings.number("CHATBOT_TEMPERATURE", 0, 2),
        max_tokens=settings.count("CHATBOT_MAX_TOKENS"),
        timeout=settings.number("CHATBOT_TIMEOUT", 0.1, 86400) or choice.timeout,
    )
    return replace(choice, **read_config(settings).models.get(choice.spec, {}))


def choose_on_server(settings: Settings, spec: str, server: str) -> ModelChoice | None:
    """A thread's model on the server that last answered it, even if that server now has another name.

    None if no provider is configured there.
    """
    prefix, _, name = spec.partition(":")
    for provider in dict.fromkeys([prefix, *(each.name for each in configured(settings))]):
        with suppress(UsageProblem):
            if provider in all_providers(settings):
                choice = choose_model(settings, f"{provider}:{name}")
                if choice.url == server:
                    return choice
    return None


def known_specs(settings: Settings) -> list[str]:
    """Models to offer for completion, without any request: those last listed, then each provider's prefix."""
    try:
        return [*remembered_specs(settings), *(f"{name}:" for name in all_providers(settings)), "builtin"]
    except UsageProblem:
        return ["builtin"]


def _with_provider(name: str, settings: Settings) -> str:
    def matches(specs: list[str]) -> list[str]:
        wanted = (name.lower(), f"{name.lower()}:latest")  # Ollama adds the tag.
        return [spec for spec in specs if spec.partition(":")[2].lower() in wanted]

    for seconds in (_TRUST_LISTS_SECONDS, 0):
        listed = [
            f"{each.provider.name}:{model}" for each in list_all(settings, seconds) for model in each.models
        ]
        # What a provider listed before counts while it is down, or the name would pass to another.
        if found := matches(list(dict.fromkeys([*listed, *remembered_specs(settings)]))):
            break
    else:
        raise _unknown(name, settings)
    if len({spec.partition(":")[0] for spec in found}) > 1:
        specs = ", ".join(found)
        raise UsageProblem(
            f"Several providers have {name}. Name one: {specs}",
            f"{name} は複数のプロバイダーにあります。どれかを指定してください: {specs}",
        )
    return found[0]


def _unknown(spec: str, settings: Settings) -> UsageProblem:
    shown, names = one_line(redact(spec, settings), 60), ", ".join(all_providers(settings))
    return UsageProblem(
        f"Unknown model {shown!r}. CHATBOT_MODEL, --model and /model take builtin, a name from `chatbot models`, "
        f"or PROVIDER:NAME with one of: {names}.",
        f"モデル {shown!r} は不明です。CHATBOT_MODEL、--model、/model には builtin、`chatbot models` に出る名前、"
        f"または「プロバイダー:名前」を指定します。プロバイダー: {names}",
    )
