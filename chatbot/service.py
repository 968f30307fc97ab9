"""What every service shares: one connection pool, limits on time and size, retries and a short cache."""

import asyncio
import json
import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, cast
from urllib.parse import urlsplit

from async_lru import alru_cache
from pydantic import BaseModel, ValidationError

from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.settings import Settings

if TYPE_CHECKING:
    import httpx2

DEADLINE = 15.0  # Seconds for one lookup, with its queueing and retries.
PAUSES = (0.25, 1.0)  # Before each retry.
LONGEST_PAUSE = 5.0  # A service that asks for more is reported instead of waited for.
LARGEST_REPLY = 2_000_000
CACHE_SECONDS = 600
CACHE_ENTRIES = 256

TRY_LATER = Phrase("Try again later.", "しばらくしてからもう一度お試しください。")

Pairs = tuple[tuple[str, str | int], ...]


@dataclass(frozen=True)
class Call:
    """One request. It is also the cache's key, hence the tuples."""

    url: str = field(repr=False)
    setting: str  # The variable that overrides `url`.
    query: Pairs = field(default=(), repr=False)
    body: Pairs = ()  # Sent as JSON in a POST, if there is any.
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    key: str | None = field(default=None, repr=False)  # Struck from whatever the service says.

    @property
    def check_setting(self) -> Phrase:
        return Phrase(f"Check {self.setting}.", f"{self.setting} を確認してください。")


class Refusal(NamedTuple):
    reason: str  # In the service's words.
    fix: Phrase
    retry: bool = False


class Pool:
    """An HTTP client for each server. They take too long to import and build to do so at start-up."""

    def __init__(self) -> None:
        self._clients: dict[tuple[str, str], httpx2.AsyncClient] = {}

    def client(self, url: str) -> httpx2.AsyncClient:
        import httpx2

        from chatbot.network import client_options

        origin = urlsplit(url)[:2]
        if origin not in self._clients:
            self._clients[origin] = httpx2.AsyncClient(**client_options(url), timeout=None)
        return self._clients[origin]

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.aclose()


class Client:
    name: ClassVar[str]
    at_once: ClassVar[int]

    def __init__(self, settings: Settings, pool: Pool) -> None:
        self._settings = settings
        self._pool = pool
        self._slots = asyncio.Semaphore(self.at_once)
        self._quiet_until = 0.0
        self._cache = alru_cache(CACHE_ENTRIES, ttl=CACHE_SECONDS)(self._fetch)

    def refusal(self, call: Call, status: int, body: dict[str, Any]) -> Refusal | None:
        """What a reply says went wrong, or None if nothing did."""
        raise NotImplementedError

    def to_raise_the_limit(self) -> Phrase:
        """What the user can do to be allowed more requests, if anything."""
        return Phrase("", "")

    async def fetch[Shape: BaseModel](self, call: Call, shape: type[Shape]) -> Shape:
        """Equal calls share one request. Failures are not kept."""
        return cast(Shape, await self._cache(call, shape))

    def forget(self) -> None:
        self._cache.cache_clear()

    async def aclose(self) -> None:
        await self._cache.cache_close()
        self._cache.cache_clear()

    async def _fetch(self, call: Call, shape: type[BaseModel]) -> BaseModel:
        import httpx2

        try:
            async with asyncio.timeout(DEADLINE):
                return shape.model_validate_json(await self._persist(call))
        except TimeoutError:
            cause = Phrase(
                f"did not answer in {DEADLINE:g} seconds", f"{DEADLINE:g} 秒以内に応答がありません"
            )
            raise self._problem(cause, TRY_LATER) from None
        except ValidationError:
            fix = Phrase(
                f"Try again, or check {call.setting}.", f"もう一度試すか、{call.setting} を確認してください。"
            )
            raise self._problem(Phrase("sent an unreadable reply", "応答を読み取れません"), fix) from None
        except UnicodeError:
            fix = Phrase("Check its key for stray characters.", "キーに余分な文字がないか確認してください。")
            raise self._problem(
                Phrase("cannot be sent this request", "リクエストを送れません"), fix
            ) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ImportError, ValueError) as error:
            # The last three come from certificate and proxy variables. An error's text may hold a key.
            kind = type(error).__name__
            fix = Phrase(
                f"Check the network, any proxy, and {call.setting} if it is set.",
                f"ネットワーク、プロキシ、{call.setting} の設定を確認してください。",
            )
            raise self._problem(
                Phrase(f"is unreachable ({kind})", f"接続できません（{kind}）"), fix
            ) from None

    async def _persist(self, call: Call) -> bytes:
        pauses = list(PAUSES)
        while True:
            async with self._slots:
                await self._keep_quiet()
                status, content = await self._send(call)
            if (refusal := self.refusal(call, status, _object(content))) is None:
                return content
            if not (refusal.retry and pauses):
                reason = refusal.reason.replace(call.key, "…") if call.key else refusal.reason
                detail = f"HTTP {status}: {one_line(reason, 160)}".rstrip(": .")
                cause = Phrase(f"refused the request ({detail})", f"エラーが返りました（{detail}）")
                raise self._problem(cause, refusal.fix)
            await asyncio.sleep(pauses.pop(0))

    async def _keep_quiet(self) -> None:
        """Retry-After binds every request, not only the one that was refused."""
        wait = self._quiet_until - time.monotonic()
        if wait > LONGEST_PAUSE:
            seconds = math.ceil(wait)
            hint = self.to_raise_the_limit()
            fix = Phrase(
                f"Try again in {seconds} seconds. {hint.en}".strip(),
                f"{seconds} 秒後にもう一度お試しください。{hint.ja}",
            )
            raise self._problem(Phrase("has had too many requests", "リクエストが多すぎます"), fix)
        await asyncio.sleep(wait)

    async def _send(self, call: Call) -> tuple[int, bytes]:
        import httpx2

        url = httpx2.URL(call.url).copy_merge_params(dict(call.query))
        method = "POST" if call.body else "GET"
        content = bytearray()
        client = self._pool.client(call.url)
        async with client.stream(method, url, json=dict(call.body) or None, headers=call.headers) as reply:
            if reply.is_error and (wait := reply.headers.get("Retry-After", "")).isdecimal():
                self._quiet_until = time.monotonic() + min(float(wait), 3600)
            async for chunk in reply.aiter_bytes():
                content += chunk
                if len(content) > LARGEST_REPLY:
                    cause = Phrase("sent too large a reply", "応答が大きすぎます")
                    raise self._problem(cause, call.check_setting)
        return reply.status_code, bytes(content)

    def _problem(self, cause: Phrase, fix: Phrase) -> Problem:
        return Problem(f"{self.name} {cause.en}. {fix.en}", f"{self.name}: {cause.ja}。{fix.ja}")


def _object(content: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(content), dict):
            return value
    return {}
