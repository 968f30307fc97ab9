"""The HTTP client that the model libraries are given: one pool to one server, and only our own headers."""

import json
import re
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, cast

import httpx2

from chatbot.network import CONNECT_SECONDS, KEEP_ALIVE_SECONDS, client_options
from chatbot.providers import ModelChoice

_PLAIN_HEADERS = {"host", "accept", "content-type", "content-length", "anthropic-beta"}
_PLAIN_HEADERS |= {"x-stainless-raw-response"}  # The SDKs read this one back.
WEB_PAGE = "x-chatbot-web-page"  # Marks a reply from a site that answers at every path.
_PAUSE_SECONDS = 3  # Between attempts to connect ahead.
_FRESH_SECONDS = KEEP_ALIVE_SECONDS / 2
_ERROR_BYTES = 4_000
_DONE = re.compile(rb"[\r\n]data: ?\[DONE\]")
_ERROR = re.compile(rb"[\r\n](error:|event: ?error\b)")


class ServerError(Exception):
    """An error that the server reported in a way that the libraries let pass."""

    def __init__(self, text: str, status: int | None = None) -> None:
        super().__init__(text)
        self.status_code = status


@dataclass
class StreamEnd:
    marked: bool = False  # By [DONE].
    error: bytes = b""  # The stream from a line that reports one, in a form that the SDK passes over.


_end: ContextVar[StreamEnd] = ContextVar("end")


@contextmanager
def watching_the_end() -> Iterator[StreamEnd]:
    """OpenAI's SDK swallows [DONE], which on some servers is the only sign that an answer is whole."""
    token = _end.set(end := StreamEnd())
    try:
        yield end
    finally:
        _end.reset(token)


class Connection:
    def __init__(self, choice: ModelChoice) -> None:
        self._choice = choice
        options = client_options(choice.url)
        self._headers = options["headers"] | {"Accept-Encoding": "identity"}
        self.http = httpx2.AsyncClient(
            **options,
            timeout=httpx2.Timeout(choice.timeout, connect=CONNECT_SECONDS),
            event_hooks={"request": [self._sign], "response": [self._receive]},
        )
        self._socket: Any = None
        self._used = self._tried = -float("inf")

    async def preconnect(self) -> None:
        now = time.monotonic()
        if now - max(self._tried, self._used) < _PAUSE_SECONDS or self.http.is_closed:
            return
        with suppress(httpx2.HTTPError, OSError):  # The request itself will name any fault.
            # An idle socket becomes readable when the server hangs up.
            if now - self._used < _FRESH_SECONDS and not self._socket.get_extra_info("is_readable"):
                return
            self._tried = now + CONNECT_SECONDS  # One attempt at a time.
            try:
                await self.http.head(self._choice.url, timeout=CONNECT_SECONDS)
            finally:
                self._tried = time.monotonic()

    async def _sign(self, request: httpx2.Request) -> None:
        """The libraries add exported keys, organisations and headers, whichever server they call."""
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        request.headers.update(self._headers | ({} if request.method == "HEAD" else self._choice.headers))

    async def _receive(self, response: httpx2.Response) -> None:
        self._socket, self._used = response.extensions["network_stream"], time.monotonic()
        if not response.is_success or not re.search("/(completions|responses|messages)$", response.url.path):
            return
        if response.headers.get("content-type", "").startswith("text/html"):
            response.status_code = 404  # So that the library raises, and `diagnose` finds the header.
            response.headers[WEB_PAGE] = "1"
        elif response.headers.get("content-encoding", "identity") == "identity":
            body = cast(httpx2.AsyncByteStream, response.stream)
            response.stream = _Events(body, _end.get(StreamEnd()), self._choice.protocol == "anthropic")


class _Events(httpx2.AsyncByteStream):
    """A reply's bytes on their way to the library. One whole JSON reply becomes a stream of one event."""

    def __init__(self, body: httpx2.AsyncByteStream, end: StreamEnd, anthropic: bool) -> None:
        self._body, self._end, self._anthropic = body, end, anthropic

    async def __aiter__(self) -> AsyncIterator[bytes]:
        tail, begun, pieces = b"\n", False, aiter(self._body)
        async for piece in pieces:
            if not begun and piece.lstrip().startswith(b"{"):
                yield self._as_event(b"".join([piece, *[more async for more in pieces]]))
                return
            begun = begun or bool(piece.strip())
            self._end.marked |= bool(_DONE.search(tail := tail[-16:] + piece))
            if self._end.error:
                self._end.error += piece[: max(0, _ERROR_BYTES - len(self._end.error))]
            elif found := _ERROR.search(tail):
                self._end.error = tail[found.start() :]
            yield piece
        yield b"\n\n"  # The last event may lack its blank line.

    async def aclose(self) -> None:
        await self._body.aclose()

    def _as_event(self, body: bytes) -> bytes:
        data, name = json.loads(body), ""
        if self._anthropic:
            name = "error" if data.get("error") else "message_start"
            data = data if name == "error" else {"type": name, "message": data}
        return f"{name and f'event: {name}'}\ndata: {json.dumps(data)}\n\n".encode()
