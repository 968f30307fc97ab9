"""What every request passes before its body is read, and the headers that every response carries."""

import math
import secrets
import time
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network

from fastapi import Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chatbot.phrases import Lang
from chatbot.web.policy import Policy
from chatbot.web.refusal import Refusal, caller_lang

# These hold nothing of the owner's. Any other path, present or future, needs the token.
_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json", "/favicon.ico")
_OPEN_FOLDERS = ("/static/",)

# The page asks for news of its threads every few seconds, which must not use up the rate for its messages.
_FOLLOWING = "/api/page/threads"
_FOLLOWING_RATES = 10

_CSP = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
)
_PAGE_CSP = _CSP + "img-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
_DOCS_CSP = _CSP + "img-src 'self' data:"  # Swagger UI has inline icons, and writes HTML.
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def _is_open(path: str) -> bool:
    return path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)


def with_safe_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Content-Security-Policy"] = _DOCS_CSP if scope["path"] == "/docs" else _PAGE_CSP
                headers["Cache-Control"] = "no-cache" if _is_open(scope["path"]) else "no-store"
            await send(message)

        await app(scope, receive, send_with_headers)

    return wrapped


class Gate:
    def __init__(self, app: ASGIApp, policy: Policy, lang: Lang) -> None:
        self._app = app
        self._policy = policy
        self._lang = lang
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, handler = Request(scope), self._app
        try:
            if scope["path"] != "/health":  # A load balancer calls it by any name.
                self._check_site(request)
            if not _is_open(scope["path"]):
                self._check_token(request)  # First, so that a stranger cannot use up the owner's rate.
                self._check_rate(request)
        except Refusal as refusal:
            handler = refusal.response(caller_lang(request, self._lang))
        await handler(scope, receive, send)

    def _check_site(self, request: Request) -> None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._policy.answers_to(host):
            raise Refusal(
                400,
                "This server does not answer to that host name. --allow-origin URL adds one.",
                "このホスト名ではアクセスできません。--allow-origin URL で追加できます。",
            )
        if origin is not None and not self._policy.accepts(origin, host):
            raise Refusal(
                403,
                "That site may not call this server. --allow-origin URL lets it.",
                "このサイトからの呼び出しは許可されていません。--allow-origin URL で許可できます。",
            )

    def _check_token(self, request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        matches = secrets.compare_digest(token.strip().encode(), self._policy.token.encode())
        if not self._policy.public and not (scheme.lower() == "bearer" and matches):
            raise Refusal(
                401,
                "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`.",
                "トークンがないか、正しくありません。`Authorization: Bearer トークン` で送ってください。",
                {"WWW-Authenticate": "Bearer"},
            )

    def _check_rate(self, request: Request) -> None:
        if not (rate := self._policy.rate):
            return
        if request.scope["path"].startswith(_FOLLOWING):
            rate *= _FOLLOWING_RATES
        limit, client = RateLimitItemPerMinute(rate), _client(request)
        if not self._limiter.hit(limit, client):
            wait = max(1, math.ceil(self._limiter.get_window_stats(limit, client).reset_time - time.time()))
            raise Refusal(
                429,
                f"The limit is {rate} requests a minute. Try again in {wait} s.",
                f"リクエストは 1 分に {rate} 回までです。{wait} 秒後にやり直してください。",
                {"Retry-After": str(wait)},
            )


def _client(request: Request) -> str:
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        address = IPv6Address(host)  # One subscriber has a whole /64.
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return host
