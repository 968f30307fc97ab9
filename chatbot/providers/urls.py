"""URLs as people paste them."""

import re
import unicodedata
from contextlib import suppress
from urllib.parse import urlsplit

from chatbot.phrases import UsageProblem

OLLAMA_PORT = 11434


def narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def server_url(value: str, setting: str) -> str:
    """The base URL, also from a bare host name or the URL of an operation."""
    value = narrow(value)
    if "://" not in value and re.match(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}(/|$)", value):
        value = f"https://{value}"
    elif re.match(r"(localhost|127\.0\.0\.1):\d", value):
        value = f"http://{value}"
    return re.sub(r"/(chat/completions|responses|messages)$", "", _checked(value, setting))


def ollama_url(value: str) -> str:
    """OLLAMA_HOST as Ollama reads it: the scheme, host and port may each be left out."""
    value = narrow(value)
    if "://" not in value:
        host, slash, path = value.partition("/")
        port = "" if re.search(r":\d+$", host) else f":{OLLAMA_PORT}"
        value = f"http://{host}{port}{slash}{path}"
    # 0.0.0.0 is where the server listens, not an address to call.
    value = re.sub(r"://(0\.0\.0\.0|\[::\])?(?=:\d|/|$)", "://127.0.0.1", value)
    return _checked(value, "OLLAMA_HOST").removesuffix("/v1") + "/v1"


def _checked(value: str, setting: str) -> str:
    with suppress(ValueError):
        url = urlsplit(value)
        plain = re.fullmatch("[!-~]+", value) and re.fullmatch(r"[\w.:\[\]-]+", url.netloc)
        if plain and url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return f"{url.scheme}://{url.netloc.lower()}{url.path}".rstrip("/")
    # The value is not shown: it may be a key pasted on the wrong line.
    raise UsageProblem(
        f"{setting} is not a usable URL. Write it as http(s)://host:port/path.",
        f"{setting} は URL として使えません。http(s)://host:port/path の形で書いてください。",
    )
