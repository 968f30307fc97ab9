"""Where a provider is, and which key may go there."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from chatbot.phrases import Phrase, UsageProblem
from chatbot.providers.choice import ModelChoice, Provider
from chatbot.providers.hosts import missing
from chatbot.providers.named import all_providers
from chatbot.providers.table import PROVIDERS
from chatbot.providers.urls import OLLAMA_PORT, narrow, ollama_url, server_url
from chatbot.settings import Settings

_LOADING_SECONDS = 300  # A local server may take minutes to load a model.
_BY_PORT = {OLLAMA_PORT: "ollama", 1234: "lmstudio", 9931: "llamacpp"}
_BY_HOST = {
    urlsplit(each.url).hostname: each.name for each in PROVIDERS.values() if each.url.startswith("https")
}


def locate(provider: Provider, settings: Settings, name: str = "") -> ModelChoice:
    """The provider's server, with its key and its quirks. Raises if a setting is missing."""
    url = _url(provider, settings)
    key = _key(provider, settings)
    withheld = not key and any(map(settings.get, provider.keys))
    # A named model on a compatible server may well need no key.
    compatible = provider is PROVIDERS["openai"] and name and not url.startswith(provider.url)
    if provider.needs_key and not key and not compatible:
        if withheld:
            raise UsageProblem(*withheld_key(provider))
        raise missing(provider, settings, provider.keys[0])
    quirks = (
        (recognised(url) or provider).quirks
        if provider.quirks == PROVIDERS["openai"].quirks
        else provider.quirks
    )
    choice = ModelChoice(provider, name, url, key, withheld, provider.protocol, quirks)
    if quirks.local:
        choice = replace(choice, timeout=_LOADING_SECONDS)
    return provider.adjust(choice, settings) if provider.adjust else choice


def recognised(url: str) -> Provider | None:
    """The built-in provider that usually lives at this URL, under whatever name the user reaches it."""
    address = urlsplit(url)
    return PROVIDERS.get(_BY_HOST.get(address.hostname) or _BY_PORT.get(address.port or 0, ""))


def key_variable(provider: Provider, settings: Settings) -> str | None:
    """The variable whose key this provider's endpoint may have."""
    return next((name for name in provider.keys if _key_in(name, provider, settings)), None)


def withheld_key(provider: Provider) -> Phrase:
    key, url = provider.keys[0], provider.url_setting
    return Phrase(
        f"{provider.title} needs {key} and {url} from one place: export both, or save both with `chatbot setup`. "
        "A saved key never goes to another URL, and a saved URL never gets an exported key.",
        f"{key} と {url} は、両方を環境変数にするか、両方を `chatbot setup` で保存してください。"
        "保存したキーは別の URL に送らず、保存した URL には環境変数のキーを送りません。",
    )


def embeddings_endpoint(settings: Settings, spec: str) -> tuple[str, dict[str, str], str]:
    """The URL of an embedding model's `/embeddings`, the headers to send there, and the model's name."""
    prefix, _, name = (part.strip() for part in narrow(spec).partition(":"))
    usable = {
        key: each for key, each in all_providers(settings).items() if each.protocol in ("chat", "responses")
    }
    if not name or prefix.lower() not in usable:
        forms = ", ".join(usable)
        raise UsageProblem(
            f"Write the embedding model as PROVIDER:NAME, with one of these providers: {forms}.",
            f"埋め込みモデルは「プロバイダー:名前」の形で書いてください。使えるプロバイダー: {forms}",
        )
    choice = locate(usable[prefix.lower()], settings, name)
    return choice.address("embeddings"), choice.headers, name


def _url(provider: Provider, settings: Settings) -> str:
    variable = settings.first_set(*provider.urls) if provider.urls else ""
    if not (value := settings.get(variable) or provider.url):
        raise missing(provider, settings, variable)
    url = ollama_url(value) if variable == "OLLAMA_HOST" else server_url(value, variable)
    if provider.protocol == "anthropic":
        return url.removesuffix("/v1")
    # These show their address without the path.
    return f"{url}/v1" if provider.quirks.local and not urlsplit(url).path else url


def _key_in(variable: str, provider: Provider, settings: Settings) -> str | None:
    if not provider.urls:  # chatbot.toml names both the URL and the variable, and nothing can move it.
        return settings.get(variable)
    return settings.key_for(variable, *provider.urls, default=provider.url)


def _key(provider: Provider, settings: Settings) -> str:
    variable = key_variable(provider, settings)
    key = variable and _key_in(variable, provider, settings)
    if key and not re.fullmatch("[!-~]+", key):
        raise UsageProblem(
            f"{variable} holds a space or a character that no key has. Copy the key again.",
            f"{variable} に空白や全角文字など、キーに使えない文字があります。キーをコピーし直してください。",
        )
    return key or ""
