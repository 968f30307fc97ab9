"""Which model to talk to, where, and in which dialect. Reads settings only, so it costs nothing at start."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import urlsplit

from chatbot.extras import require_extra
from chatbot.phrases import UsageProblem
from chatbot.plaintext import one_line
from chatbot.redaction import redact as redact
from chatbot.settings import Settings

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_MODEL = "gpt-6-luna"
CONNECT_SECONDS = 10
KEEP_ALIVE_SECONDS = 90  # Long enough to type the next message; the libraries close after 5.
OLLAMA_PORT = 11434
OLLAMA_WINDOW = 4096  # Past its window, Ollama drops the oldest messages without a word.
# On Chat Completions, these refuse tools while reasoning, or are not served at all.
_NEEDS_RESPONSES = re.compile(r"gpt-(5\.[6-9]|[6-9]|5.*-(pro|codex))", re.IGNORECASE)
_REFUSES_MAX_TOKENS = re.compile(r"gpt-[5-9]|o\d", re.IGNORECASE)
_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


@dataclass(frozen=True)
class ModelChoice:
    provider: str
    name: str = ""
    url: str = ""
    key: str = field(default="", repr=False)
    temperature: float | None = None
    max_tokens: int | None = None
    timeout: float = 120  # Seconds of silence. A reasoning model is silent while it thinks.
    ollama_window: int | None = None  # Set whenever the server is Ollama.
    responses_api: bool = False
    max_tokens_field: str = "max_tokens"
    ask_usage: bool = True
    options: tuple[tuple[str, str], ...] = ()  # What only this provider's client understands.

    @property
    def builtin(self) -> bool:
        return self.provider == "builtin"

    @property
    def spec(self) -> str:
        return self.provider if self.builtin else f"{self.provider}:{self.name}"

    @property
    def prefers_responses(self) -> bool:
        return bool(_NEEDS_RESPONSES.match(self.name))


class Provider(NamedTuple):
    title: str
    complete: Callable[[ModelChoice, Settings], ModelChoice]  # Fills in defaults and the dialect.
    urls: tuple[str, ...]  # Variables: the usual name first, then others that also work.
    keys: tuple[str, ...] = ()
    others: tuple[str, ...] = ()

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.urls, *self.keys, *self.others)


def _openai(choice: ModelChoice, settings: Settings) -> ModelChoice:
    url = choice.url.removesuffix("/chat/completions").removesuffix("/responses") or OPENAI_URL
    own = (urlsplit(url).hostname or "").split(".")[-3:] == ["api", "openai", "com"]
    if own or not choice.name:  # A named model on another server may well need no key.
        _require(choice, settings, key=True)
    # Other servers promise only Chat Completions, so there the default is a model that takes tools on it.
    name = choice.name or (OPENAI_MODEL if own else "gpt-5.4-mini")
    return replace(
        choice,
        name=name,
        url=url,
        ollama_window=_ollama_window(settings) if urlsplit(url).port == OLLAMA_PORT else None,
        responses_api=_responses_api(settings, own or bool(_NEEDS_RESPONSES.match(name))),
        max_tokens_field="max_completion_tokens" if own or _REFUSES_MAX_TOKENS.match(name) else "max_tokens",
        options=_options(settings, **_OPENAI_HEADERS) if own else (),
    )


def _azure(choice: ModelChoice, settings: Settings) -> ModelChoice:
    _require(choice, settings, url=True, key=True)
    name = choice.name or settings.get("AZURE_OPENAI_MODEL_NAME")
    if not name:
        raise _missing(choice, settings, "AZURE_OPENAI_MODEL_NAME")
    variable = _first_set(settings, ("AZURE_OPENAI_API_VERSION", "OPENAI_API_VERSION"))
    version = _narrow(settings.get(variable) or "v1").lower()
    dated = version not in ("v1", "preview", "latest")
    if dated and not re.fullmatch(r"\d{4}-\d\d-\d\d(-preview)?", version):
        raise settings.invalid(variable, "2024-10-21, 2025-04-01-preview, v1")
    root = re.sub(r"/openai(/v1.*|/deployments/.*|/responses)?$", "", choice.url)  # The portal shows these.
    recent = not dated or version >= "2024-09-01"
    has_responses = not dated or version >= "2025-03-01"
    return replace(
        choice,
        name=name,
        url=root if dated else f"{root}/openai/v1",
        responses_api=_responses_api(settings, has_responses and bool(_NEEDS_RESPONSES.match(name))),
        max_tokens_field="max_completion_tokens" if recent else "max_tokens",
        ask_usage=recent,
        options=(("api_version", version),) if dated else (),
    )


def _databricks(choice: ModelChoice, settings: Settings) -> ModelChoice:
    _require(choice, settings, url=True, key=True, name=True)
    root = re.sub(r"/serving-endpoints.*", "", choice.url)
    # Any field that it does not know is a 400, `stream_options` included.
    return replace(
        choice, url=root if "/ai-gateway/" in root else f"{root}/serving-endpoints", ask_usage=False
    )


def _watsonx(choice: ModelChoice, settings: Settings) -> ModelChoice:
    _require(choice, settings, url=True, key=True, name=True)
    if not choice.url.startswith("https://"):
        raise settings.invalid("WATSONX_URL", "https://jp-tok.ml.cloud.ibm.com")
    scope = _options(settings, project_id="WATSONX_PROJECT_ID") or _options(
        settings, space_id="WATSONX_SPACE_ID"
    )
    if not scope:
        raise _missing(choice, settings, "WATSONX_PROJECT_ID")
    require_extra("watsonx", "langchain_ibm")
    kind = "token" if key_variable(PROVIDERS["watsonx"], settings) == "WATSONX_TOKEN" else "api_key"
    return replace(
        choice, options=(*scope, ("key_kind", kind), *_options(settings, username="WATSONX_USERNAME"))
    )


def _ollama(choice: ModelChoice, settings: Settings) -> ModelChoice:
    _require(choice, settings, name=True)
    url, window = f"{ollama_url(settings)}/v1", _ollama_window(settings)
    return replace(choice, url=url, ollama_window=window, timeout=300)  # Loading a model can take minutes.


# In the order tried when CHATBOT_MODEL is unset.
PROVIDERS = {
    "azure": Provider(
        "Azure OpenAI",
        _azure,
        urls=("AZURE_OPENAI_ENDPOINT",),
        keys=("AZURE_OPENAI_API_KEY",),
        others=("AZURE_OPENAI_MODEL_NAME", "AZURE_OPENAI_API_VERSION"),
    ),
    "openai": Provider("OpenAI", _openai, ("OPENAI_BASE_URL", "OPENAI_API_BASE"), ("OPENAI_API_KEY",)),
    "databricks": Provider("Databricks", _databricks, ("DATABRICKS_HOST",), ("DATABRICKS_TOKEN",)),
    "watsonx": Provider(
        "IBM watsonx.ai",
        _watsonx,
        urls=("WATSONX_URL",),
        keys=("WATSONX_API_KEY", "WATSONX_APIKEY", "WATSONX_TOKEN"),
        others=("WATSONX_PROJECT_ID", "WATSONX_SPACE_ID"),
    ),
    "ollama": Provider("Ollama", _ollama, ("OLLAMA_HOST",)),
}


def choose_model(settings: Settings, spec: str | None = None) -> ModelChoice:
    """The model that `spec`, else CHATBOT_MODEL, else the variables that are set point to."""
    configured = (name for name, entry in PROVIDERS.items() if any(map(settings.get, entry.variables)))
    spec = _narrow(spec or settings.get("CHATBOT_MODEL") or next(configured, "builtin"))
    prefix, _, name = (part.strip() for part in spec.partition(":"))
    if spec.lower() == "builtin":
        return ModelChoice("builtin")
    provider = PROVIDERS.get(prefix.lower())
    if provider is None or not name.isprintable():
        shown, forms = one_line(redact(spec, settings), 60), ", ".join(f"{each}:NAME" for each in PROVIDERS)
        raise UsageProblem(
            f"Unknown model {shown!r}. CHATBOT_MODEL, --model and /model take: {forms}, builtin.",
            f"モデル {shown!r} は不明です。CHATBOT_MODEL、--model、/model の形式: {forms}, builtin",
        )
    key = _key(provider, settings)
    # OLLAMA_HOST has a grammar of its own.
    url = "" if provider is PROVIDERS["ollama"] else _url(settings, _first_set(settings, provider.urls))
    choice = provider.complete(ModelChoice(prefix.lower(), name, url, key), settings)
    return replace(
        choice,
        temperature=settings.number("CHATBOT_TEMPERATURE", 0, 2),
        max_tokens=settings.count("CHATBOT_MAX_TOKENS"),
        timeout=settings.number("CHATBOT_TIMEOUT", 0.1, 86400) or choice.timeout,
    )


def ollama_url(settings: Settings) -> str:
    """OLLAMA_HOST as Ollama reads it: the scheme, host and port may each be left out."""
    value = _narrow(settings.get("OLLAMA_HOST") or "")
    if "://" not in value:
        host, slash, path = value.partition("/")
        port = "" if re.search(r":\d+$", host) else f":{OLLAMA_PORT}"
        value = f"http://{host}{port}{slash}{path}"
    # 0.0.0.0 is where the server listens, not an address to call.
    value = re.sub(r"://(0\.0\.0\.0|\[::\])?(?=:\d|/|$)", "://127.0.0.1", value)
    return _checked_url(value, "OLLAMA_HOST").removesuffix("/v1")


def key_variable(provider: Provider, settings: Settings) -> str | None:
    """The variable whose key this provider's endpoint may have."""
    endpoint = _first_set(settings, provider.urls)
    return next((name for name in provider.keys if settings.key_for(name, endpoint)), None)


def _key(provider: Provider, settings: Settings) -> str:
    variable = key_variable(provider, settings)
    key = variable and settings.key_for(variable, _first_set(settings, provider.urls))
    if key and not re.fullmatch("[!-~]+", key):
        raise UsageProblem(
            f"{variable} holds a space or a character that no key has. Copy the key again.",
            f"{variable} に空白や全角文字など、キーに使えない文字があります。キーをコピーし直してください。",
        )
    return key or ""


def _url(settings: Settings, variable: str) -> str:
    value = _narrow(settings.get(variable) or "")
    if value and "://" not in value and re.match(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}(/|$)", value):
        value = f"https://{value}"  # A bare host name, as Databricks' own tools accept.
    return value and _checked_url(value, variable)


def _checked_url(value: str, variable: str) -> str:
    with suppress(ValueError):
        url = urlsplit(value)
        plain = re.fullmatch("[!-~]+", value) and re.fullmatch(r"[\w.:\[\]-]+", url.netloc)
        if plain and url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return f"{url.scheme}://{url.netloc}{url.path}".rstrip("/")
    # The value is not shown: it may be a key pasted on the wrong line.
    raise UsageProblem(
        f"{variable} is not a usable URL. Write it as http(s)://host:port/path.",
        f"{variable} は URL として使えません。http(s)://host:port/path の形で書いてください。",
    )


def _require(
    choice: ModelChoice, settings: Settings, *, url: bool = False, key: bool = False, name: bool = False
) -> None:
    provider = PROVIDERS[choice.provider]
    if url and not choice.url:
        raise _missing(choice, settings, provider.urls[0])
    if key and not choice.key:
        raise _missing(choice, settings, _first_set(settings, provider.keys))
    if name and not choice.name:
        raise _missing(choice, settings, f"CHATBOT_MODEL={choice.provider}:NAME")


def _missing(choice: ModelChoice, settings: Settings, variable: str) -> UsageProblem:
    title, file = PROVIDERS[choice.provider].title, settings.env_file
    if settings.get(variable):
        return UsageProblem(
            f"{title} needs {variable} in {file}: an endpoint set there never gets an exported key.",
            f"{variable} を {file} に書いてください。そこに書いた接続先には環境変数のキーを送りません。",
        )
    return UsageProblem(
        f"{title} needs {variable}. Set it in {file} or run `chatbot setup`; `-m builtin` needs no model.",
        f"{title} には {variable} が必要です。{file} に書くか `chatbot setup` を実行してください"
        "（モデルなしで使うには `-m builtin`）。",
    )


def _responses_api(settings: Settings, default: bool) -> bool:
    chosen = settings.choice("CHATBOT_API", "chat", "responses")
    return chosen == "responses" if chosen else default


def _ollama_window(settings: Settings) -> int:
    return settings.count("OLLAMA_CONTEXT_LENGTH", least=0) or OLLAMA_WINDOW


def _options(settings: Settings, **variables: str) -> tuple[tuple[str, str], ...]:
    return tuple((option, value) for option, name in variables.items() if (value := settings.get(name)))


def _first_set(settings: Settings, variables: tuple[str, ...]) -> str:
    return next(filter(settings.get, variables), variables[0])


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()
