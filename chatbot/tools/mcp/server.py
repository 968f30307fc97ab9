"""A configured server. It starts when it is needed, starts again when it has died, and fails alone."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chatbot.extras import require_extra
from chatbot.parts import Json
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.tools.mcp.catalog import Catalog
from chatbot.tools.mcp.entry import Entry, digest
from chatbot.tools.mcp.exchange import Exchange, Exchanges
from chatbot.tools.mcp.failures import Lost, Stalled, blame

if TYPE_CHECKING:
    from chatbot.tools.mcp.connection import Connection

Tell = Callable[[Phrase], None]


def catalog_path(settings: Settings, name: str) -> Path:
    return settings.home / "mcp" / "catalogs" / f"{digest(name)[:16]}.json"


class Server:
    def __init__(self, entry: Entry, settings: Settings) -> None:
        self.entry = entry
        self.name = entry.name
        self.exchanges = Exchanges()
        self.problem: Problem | None = None  # Why it last failed to start.
        self.tell: Tell | None = None  # Reaches whoever can sign in, if anyone can.
        self._settings = settings
        self._edition = entry.edition()
        self._path = catalog_path(settings, entry.name)
        self.catalog = Catalog.load(self._path, self._edition)
        self._connection: Connection | None = None
        self._starting: asyncio.Task[Connection] | None = None
        self._chores: set[asyncio.Task[Any]] = set()

    @property
    def running(self) -> bool:
        return self._connection is not None and self._connection.alive

    @property
    def asks_before_acting(self) -> bool:
        """Older servers ask their questions in the middle of their work."""
        return self.catalog is not None and self.catalog.protocol >= "2026"

    async def refresh(self) -> Catalog:
        """Ask the server itself what it offers."""
        try:
            catalog = await self.request(lambda connection: connection.catalog())
        except Problem as problem:
            self.problem = problem
            raise
        if catalog != self.catalog or self.catalog.age > 3600:
            self._keep(catalog)
        self.problem = None
        return catalog

    def refresh_soon(self, delay: float = 0) -> asyncio.Task[None]:
        async def refresh() -> None:
            await asyncio.sleep(delay)
            with suppress(Problem):  # It is kept as `problem`.
                await self.refresh()

        return self._chore(refresh())

    def note_slow_start(self) -> None:
        """Leaves an empty catalog, so that the next process does not wait for it too."""
        if self.catalog is None or not self.catalog.protocol:
            self._keep(Catalog())

    async def request[T](self, send: Callable[[Connection], Awaitable[T]]) -> T:
        """For a request that changes nothing. If the server has died meanwhile, it is sent again to a new one."""
        try:
            if self._connection and self.running:
                with suppress(Lost):
                    return await self._send(self._connection, send)
            return await self._send(await self._connect(), send)
        except Problem as problem:
            raise blame(self.name, problem) from None

    def call(self, tool: str, args: Json, thread: str) -> Exchange:
        """Sends the call once, on the connection that was just checked, and never again."""
        connection = self._connection

        async def work() -> Json:
            if connection is None:
                raise Lost("It closed the connection.", "接続が切れました。")
            result = await self._send(connection, lambda _: connection.call_tool(tool, args))
            self.refresh_soon()  # A call may add tools, and newer servers do not say so unasked.
            return result

        return self.exchanges.start(work(), thread, lambda: bool(connection and connection.sign_in.waiting))

    async def sign_out(self) -> None:
        """Delete its tokens, and ask their issuer to revoke them."""
        if self.entry.url and (self._settings.home / "mcp" / "oauth.sqlite3").exists():
            require_extra("mcp", "mcp")
            from chatbot.tools.mcp.oauth import SignIn

            await SignIn(self.entry, self._settings).sign_out()

    async def aclose(self) -> None:
        tasks = [*self._chores, *self.exchanges.tasks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if connection := self._connection:
            self._connection = None
            await connection.aclose()

    def _keep(self, catalog: Catalog) -> None:
        self.catalog = catalog
        if self._settings.saves:
            catalog.save(self._path, self._edition)

    async def _send[T](self, connection: Connection, send: Callable[[Connection], Awaitable[T]]) -> T:
        try:
            return await send(connection)
        except Lost as lost:
            busy = isinstance(lost, Stalled) and self.exchanges.tasks
            if connection is self._connection and not busy:
                self._connection = None
                await asyncio.shield(self._chore(connection.aclose()))
            raise

    async def _connect(self) -> Connection:
        """Everyone shares one start, which Ctrl-C leaves running."""
        if self._starting is None or self._starting.done():
            self._starting = self._chore(self._start())
        return await asyncio.shield(self._starting)

    async def _start(self) -> Connection:
        self._check_installed()
        await asyncio.to_thread(import_module, "chatbot.tools.mcp.connection")  # Typing goes on meanwhile.
        from chatbot.tools.mcp.connection import Connection

        if self._connection:
            await self._connection.aclose()
        show_url = self._show_url if self.tell else None
        connection = Connection(self.entry, self._settings, self.exchanges.ask, self.refresh_soon, show_url)
        try:
            await connection.open(self.catalog.protocol if self.catalog else "")
        except BaseException:
            await connection.aclose()
            raise
        self._connection = connection
        return connection

    def _check_installed(self) -> None:
        require_extra("mcp", "mcp")
        entry = self.entry
        if entry.command and not entry.cwd.is_dir():
            raise Problem(
                f'Its folder {entry.cwd} does not exist. Mend "cwd" in mcp.json.',
                f"作業フォルダ {entry.cwd} がありません。mcp.json の cwd を直してください。",
            )
        if entry.command and not entry.program:
            program = one_line(entry.command[0], 200)
            raise Problem(
                f"{program} was not found, or is not a program. Install it, or give its full path.",
                f"{program} が見つからないか、実行できません。インストールするか、フルパスで指定してください。",
            )

    def _show_url(self, url: str) -> None:
        if self.tell:
            self.tell(
                Phrase(
                    f"Sign in to {self.name} in your browser: {url}",
                    f"ブラウザで {self.name} にサインインしてください: {url}",
                )
            )

    def _chore[T](self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        def finish(task: asyncio.Task[T]) -> None:
            self._chores.discard(task)
            _ = task.cancelled() or task.exception()  # Whoever waited for it may have left.

        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(finish)
        return task
