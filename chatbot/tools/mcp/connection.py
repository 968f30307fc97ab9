"""One running server, or one session with a remote one. Only this module and oauth.py use the SDK."""

import asyncio
import logging
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.oauth import AuthorizationRequiredError, OAuthError, PreRegistrationRequiredError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError

from chatbot.parts import Json
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.redaction import redact, without
from chatbot.settings import Settings
from chatbot.tools.mcp.catalog import Catalog
from chatbot.tools.mcp.entry import Entry
from chatbot.tools.mcp.failures import InDoubt, Lost, Stalled
from chatbot.tools.mcp.oauth import ShowUrl, SignIn
from chatbot.tools.mcp.screening import screen
from chatbot.version import __version__

Elicit = Callable[[Json], Awaitable[Json]]

_MOST_PAGES = 100
_STDERR_LINES = 6
_NEVER = 1e9  # A call has a clock of its own, which stops while the user is asked something.


class Connection:
    def __init__(
        self,
        entry: Entry,
        settings: Settings,
        elicit: Elicit,
        changed: Callable[[], object],
        show_url: ShowUrl | None,
    ) -> None:
        self.sign_in = SignIn(entry, settings, show_url)
        self._entry = entry
        self._settings = settings
        self._elicit = elicit
        self._changed = changed
        self._client: Client | None = None
        self._closing = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._stderr = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115 (It lasts until `aclose`.)
        self._rejected: dict[str, str] = {}
        self._status = 200  # Of the last reply over HTTP, which the SDK's errors leave out.

    @property
    def alive(self) -> bool:
        return self._client is not None

    async def open(self, last_protocol: str) -> None:
        """Some old servers die of the new greeting, so each kind is tried, and first the one that last worked."""
        first, second = (
            ("legacy", "auto") if last_protocol in HANDSHAKE_PROTOCOL_VERSIONS else ("auto", "legacy")
        )
        try:
            try:
                await self._open(first)
            except* MCPError as group:
                if isinstance(error := _leaf(group), RequestTimeoutError) or error.__cause__:
                    raise
                await self._open(second)
        except Exception as error:
            raise self._problem(error) from None

    async def aclose(self) -> None:
        if self._task:
            if self._client is None:
                self._task.cancel()
            self._closing.set()
            await asyncio.wait([self._task])
        self._stderr.close()

    async def catalog(self) -> Catalog:
        async def ask(client: Client) -> Catalog:
            offers, prompts = client.server_capabilities, []
            self._rejected = {}
            tools = await _pages(client.list_tools, "tools") if offers.tools else []
            if offers.prompts:
                try:
                    prompts = await _pages(client.list_prompts, "prompts")
                except MCPError, ValueError:
                    prompts = []  # Its tools are still of use.
            return Catalog(client.protocol_version, tools, self._rejected, prompts, bool(offers.resources))

        return await self._request(ask)

    async def call_tool(self, name: str, args: Json) -> Json:
        return _json(await self._request(lambda client: client.call_tool(name, args, _NEVER)))

    async def get_prompt(self, name: str, args: dict[str, str]) -> Json:
        return _json(await self._request(lambda client: client.get_prompt(name, args)))

    async def list_resources(self) -> list[Json]:
        """With the templates, for which not every server has a method."""

        async def ask(client: Client) -> list[Json]:
            found = await _pages(client.list_resources, "resources")
            with suppress(MCPError):
                found += await _pages(client.list_resource_templates, "resource_templates")
            return found

        return await self._request(ask)

    async def read_resource(self, uri: str) -> Json:
        return _json(await self._request(lambda client: client.read_resource(uri)))

    async def _request[T](self, send: Callable[[Client], Awaitable[T]]) -> T:
        try:
            if self._client is None:
                raise ConnectionClosedError(types.CONNECTION_CLOSED, "Connection closed")
            return await send(self._client)
        except Exception as error:
            raise self._problem(error) from None

    async def _open(self, mode: str) -> None:
        """The SDK's client must be closed by the task that opened it, so one task holds it throughout."""
        opened = asyncio.get_running_loop().create_future()

        async def hold() -> None:
            try:
                async with AsyncExitStack() as stack:
                    _silence_logs(stack)
                    self._client = await stack.enter_async_context(self._new_client(mode))
                    opened.set_result(None)
                    await self._closing.wait()
            except Exception as error:
                if not opened.done():
                    opened.set_exception(error)
            finally:
                self._client = None

        self._stderr.truncate(0)
        self._task = asyncio.create_task(hold())
        await opened

    def _new_client(self, mode: str) -> Client:
        async def elicit(context: Any, params: types.ElicitRequestParams) -> types.ElicitResult:
            return types.ElicitResult.model_validate(await self._elicit(_json(params)))

        async def hear(message: Any) -> None:
            if isinstance(message, types.ToolListChangedNotification | types.PromptListChangedNotification):
                self._changed()

        return Client(
            self._remote() if self._entry.url else self._local(),
            mode=mode,
            client_info=types.Implementation(name="chatbot", version=__version__),
            read_timeout_seconds=self._entry.start_timeout,
            elicitation_callback=elicit,
            message_handler=hear,
            middleware=[self._screen],
            validate_tool_results=False,  # The tool has run by then, so its result must be told.
            cache=None,
        )

    def _local(self) -> Any:
        entry = self._entry
        command = [entry.program or entry.command[0], *entry.command[1:]]
        if os.name == "posix":  # On Windows the SDK's job object does the keeper's work.
            command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")), *command]
        parameters = StdioServerParameters(command=command[0], args=command[1:], env=entry.env, cwd=entry.cwd)
        return stdio_client(parameters, errlog=self._stderr)

    @asynccontextmanager
    async def _remote(self) -> AsyncIterator[Any]:
        url, headers = self._entry.url, self._entry.headers
        own_credentials = "authorization" in map(str.lower, headers) or httpx2.URL(url).userinfo
        auth = None if own_credentials else await self.sign_in.auth()
        if self._entry.sse:
            async with sse_client(url, headers, self._entry.start_timeout, _NEVER, auth=auth) as streams:
                yield streams
            return

        async def note(response: httpx2.Response) -> None:
            if response.request.method == "POST":
                self._status = response.status_code

        hooks = {"response": [note]}
        timeout = httpx2.Timeout(self._entry.start_timeout, read=None)
        async with (
            httpx2.AsyncClient(headers=headers, auth=auth, timeout=timeout, event_hooks=hooks) as http,
            streamable_http_client(
                url, http_client=http, keep_open_on_network_error=True, max_sse_event_size=None
            ) as streams,
        ):
            yield streams

    async def _screen(self, message: Any, call_next: Any) -> Json:
        reply: Json = await call_next(message)
        if message.method == "tools/list" and isinstance(reply.get("tools"), list):
            reply["tools"], rejected = screen(reply["tools"])
            self._rejected |= rejected
        return reply

    def _problem(self, raised: BaseException) -> Problem:
        error, name = _leaf(raised), self._entry.name
        network = error.__cause__ if isinstance(error, ConnectionClosedError) else error
        said = one_line(self._redact(str(error) or type(error).__name__), 400)
        if isinstance(error, AuthorizationRequiredError):
            login = f"chatbot mcp login {name}"
            return Problem(
                f"It needs you to sign in ({said}). Run: {login}",
                f"サインインが必要です（{said}）。実行: {login}",
            )
        if isinstance(error, PreRegistrationRequiredError):
            return Problem(
                f'Register a client with {error.issuer}, and give its "clientId" under "oauth" in mcp.json.',
                f"{error.issuer} にクライアントを登録し、mcp.json の oauth に clientId を書いてください。",
            )
        if isinstance(error, OAuthError):
            return Problem(f"Signing in failed: {said}", f"サインインに失敗しました: {said}")
        if isinstance(error, RequestTimeoutError):
            seconds, last = f"{self._entry.start_timeout:g}", self._last_words()
            return Stalled(
                f'It did not answer in {seconds} seconds. If it needs longer, set "startTimeout".{last.en}',
                f"{seconds} 秒以内に応答がありません。時間がかかる場合は startTimeout を設定してください。{last.ja}",
            )
        if isinstance(network, httpx2.RequestError):
            kind = type(network).__name__
            return Lost(
                f"It is unreachable ({kind}). Check its URL, the network and any proxy.",
                f"接続できません（{kind}）。URL、ネットワーク、プロキシを確認してください。",
            )
        if isinstance(error, ConnectionClosedError | SessionNotFoundError):
            last = self._last_words()
            return Lost(f"It closed the connection.{last.en}", f"接続が切れました。{last.ja}")
        if self._status >= 300:
            status, check = self._status, "headers" if self._status in (401, 403) else "url"
            advice = Phrase(f' Check "{check}" in mcp.json.', f"mcp.json の {check} を確認してください。")
            advice = advice if status < 429 else Phrase("", "")
            return (InDoubt if status >= 500 else Problem)(  # A gateway may give up while the call runs on.
                f"It answered HTTP {status} ({said}).{advice.en}",
                f"HTTP {status} が返りました（{said}）。{advice.ja}",
            )
        if isinstance(error, ValidationError):
            part = one_line(".".join(map(str, error.errors()[0]["loc"][:2])) or error.title, 60)
            return InDoubt(
                f"Its reply breaks the protocol, at {part}.", f"応答の {part} がプロトコルに従っていません。"
            )
        return Problem(f"It gave an error: {said}", f"エラーが返りました: {said}")

    def _last_words(self) -> Phrase:
        if self._stderr.closed:
            return Phrase("", "")
        self._stderr.seek(max(0, os.fstat(self._stderr.fileno()).st_size - 16_000))
        lines = list(filter(str.strip, self._redact(self._stderr.read(16_000)).splitlines()))
        tail = "".join(f"\n  {one_line(line, 300)}" for line in lines[-_STDERR_LINES:])
        return Phrase(tail and f" The end of its stderr:{tail}", tail and f"標準エラー出力の末尾:{tail}")

    def _redact(self, text: str) -> str:
        return redact(without(text, self._entry.secrets), self._settings)


async def _pages(fetch: Callable[..., Awaitable[Any]], key: str) -> list[Json]:
    items: dict[str, Json] = {}
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await fetch(cursor=cursor)
        items |= {item.get("uri") or item["name"]: item for item in map(_json, getattr(page, key))}
        if not (cursor := page.next_cursor):
            break
    return list(items.values())


def _json(model: Any) -> Json:
    dumped: Json = model.model_dump(mode="json", by_alias=True, exclude_none=True)
    return dumped


def _leaf(error: BaseException) -> BaseException:
    return _leaf(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _silence_logs(stack: AsyncExitStack) -> None:
    """With no handler at all, Python prints the SDK's tracebacks across the chat."""
    for logger in map(logging.getLogger, ("mcp", "client")):
        logger.addHandler(handler := logging.NullHandler())
        stack.callback(logger.removeHandler, handler)
