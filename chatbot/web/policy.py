"""Who may call the server, and how much. Read once, at the start."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from chatbot.conversation import MESSAGE_BYTES
from chatbot.phrases import UsageProblem
from chatbot.plaintext import fold, one_line
from chatbot.settings import Settings

VISITOR_MESSAGE_BYTES = 8_000
VISITOR_RATE = 60
MOST_TURNS = 256
UPLOAD_MB = 50
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Policy:
    public: bool
    token: str = field(repr=False)  # Unused when public.
    origins: tuple[str, ...]
    names: frozenset[str]  # Host names that the server answers to.
    message_bytes: int
    rate: int  # Requests a minute for each client; 0 is no limit.
    most_turns: int

    @property
    def body_bytes(self) -> int:
        """JSON can spell one byte with six."""
        return 6 * self.message_bytes + 1000

    def answers_to(self, host: str) -> bool:
        """Another site can point its own name at this machine (DNS rebinding), but not an address."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.names or bool(ip_address(name))
        return False

    def accepts(self, origin: str, host: str) -> bool:
        return origin in self.origins or origin.partition("://")[2] == host.lower()


def read_policy(settings: Settings, host: str, public: bool, allow_origin: Sequence[str]) -> Policy:
    origins = tuple(map(_origin, allow_origin))
    rate = settings.count("CHATBOT_RATE_LIMIT", least=0)
    return Policy(
        public=public,
        token=_token(settings),
        origins=origins,
        names=frozenset({"localhost", host, *(urlsplit(origin).hostname or "" for origin in origins)}) - {""},
        message_bytes=VISITOR_MESSAGE_BYTES if public else MESSAGE_BYTES,
        rate=(VISITOR_RATE if public else 0) if rate is None else rate,
        most_turns=settings.count("CHATBOT_MAX_TURNS") or MOST_TURNS,
    )


def _token(settings: Settings) -> str:
    token = settings.get("CHATBOT_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch("[!-~]+", token):
        raise UsageProblem(
            "CHATBOT_TOKEN may hold only ASCII letters, digits and symbols, with no space.",
            "CHATBOT_TOKEN に使えるのは半角の英数字と記号だけです（空白は不可）。",
        )
    return token


def _origin(typed: str) -> str:
    """As a browser sends it: lower case, with no path and no default port."""
    with suppress(ValueError):
        url = urlsplit(fold(typed).strip())
        if url.scheme in _DEFAULT_PORTS and url.hostname and not re.search(r"[*@\s]", url.netloc):
            port = "" if url.port in (None, _DEFAULT_PORTS[url.scheme]) else f":{url.port}"
            return f"{url.scheme}://{url_host(url.hostname.encode('idna').decode())}{port}"
    shown = one_line(typed, 60)
    raise UsageProblem(
        f"--allow-origin cannot be {shown!r}. Name one site, as in https://example.com.",
        f"--allow-origin の値 {shown!r} は使えません。https://example.com のようにサイトを 1 つ指定してください。",
    )


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host
