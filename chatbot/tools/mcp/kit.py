"""The configured servers, as tools for the graph."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from chatbot.engine.tool import Kit, Tool
from chatbot.engine.toolset import is_on
from chatbot.phrases import Phrase, Problem
from chatbot.settings import Settings
from chatbot.store.records import Options, Thread
from chatbot.tools.approval import Grants
from chatbot.tools.mcp.browser import can_open_browser
from chatbot.tools.mcp.catalog import model_names, name_prefix
from chatbot.tools.mcp.config import ConfigFile
from chatbot.tools.mcp.entry import is_disabled, read_entry
from chatbot.tools.mcp.failures import Stalled, blame
from chatbot.tools.mcp.prompts import Prompt
from chatbot.tools.mcp.results import CONTINUE_RESULT
from chatbot.tools.mcp.server import Server
from chatbot.tools.mcp.tool import McpTool

_REST_SECONDS = 600  # No turn waits again so soon for a server that has not started in time.
_STALE_SECONDS = 86_400


class McpKit(Kit):
    name = "mcp"
    tool_names = (CONTINUE_RESULT.name,)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.file = ConfigFile.of(settings)
        self.grants = Grants(settings.home / "mcp" / "always")
        self.servers: dict[str, Server] = {}
        self.broken: dict[str, Problem] = {}  # Entries that cannot be used as they are written.
        self.disabled: list[str] = []
        self._retired: list[Server] = []
        self._listings: dict[Server, asyncio.Task[None]] = {}
        self._remarks: list[Phrase] = []
        self._said: set[Phrase] = set()
        self._long_lived = False

    def load(self) -> None:
        """Read the file as it is now, and start nothing. Raises Problem if none of it can be read."""
        entries = self.file.servers()
        before, self.servers, self.broken = self.servers, {}, {}
        self.disabled = [name for name, written in entries.items() if is_disabled(written)]
        for name in (name for name in entries if name not in self.disabled):
            try:
                entry = read_entry(name, entries[name], self.file, self.settings)
            except Problem as problem:
                self.broken[name] = blame(name, problem)
                continue
            unchanged = name in before and before[name].entry == entry
            self.servers[name] = before.pop(name) if unchanged else Server(entry, self.settings)
        self._retired += before.values()

    def switched_on(self, options: Options) -> list[Server]:
        return [server for server in self.servers.values() if _wanted(server.name, options)]

    def tools(self) -> list[McpTool]:
        """Those of every server that has listed its own, now or earlier."""
        listed = [
            (server, each)
            for server in self.servers.values()
            if server.catalog
            for each in server.catalog.tools
        ]
        names = model_names([(server.name, each["name"]) for server, each in listed])
        return [McpTool(name, *pair, self.grants) for name, pair in zip(names, listed, strict=True)]

    def prompts(self) -> list[Prompt]:
        listed = ((server, server.catalog.prompts) for server in self.servers.values() if server.catalog)
        return [Prompt(server, each) for server, prompts in listed for each in prompts]

    def standing(self) -> list[str]:
        """The names that are always approved, but for those whose approval is known to have lapsed."""
        lapsed = {tool.name for tool in self.tools() if not self.always(tool)}
        return [name for name in self.grants.names() if name not in lapsed]

    def always(self, tool: McpTool) -> bool:
        return self.grants.covers(tool.name, tool.fingerprint)

    async def offer(self, settings: Settings, thread: Thread) -> Sequence[Tool]:
        try:
            self.load()
        except Problem as problem:
            if self.file.named:
                raise
            self._remark(problem.phrase)
        await self._close_retired()
        options = thread.options
        await self.discover(self.switched_on(options))
        for name, fault in self.broken.items():
            if _wanted(name, options):
                self._remark(fault.phrase)
        tools = [tool.offer() for tool in self.tools()]
        if (first := next((tool for tool in tools if is_on(tool, options)), None)) is None:
            return tools
        # Under a persona that names its tools, reading on is switched together with one of them.
        group = "" if options.tools is None else first.name if first.name in options.tools else first.group
        return [*tools, replace(CONTINUE_RESULT, group=group)]

    async def discover(self, servers: Sequence[Server]) -> None:
        """List the tools of those that never have. Each is waited for once, and after that tried in the background."""
        first = {}
        for server in servers:
            server.tell = self._remark if can_open_browser() else None
            if self._due(server) and ((last := self._listings.get(server)) is None or last.done()):
                self._listings[server] = listing = server.refresh_soon()
                if last is None and not _listed(server) and not _resting(server):
                    first[listing] = server.entry.start_timeout
        if first:
            await asyncio.wait(first, timeout=max(first.values()))
        for server in servers:
            self._report(server)

    def remarks(self) -> Sequence[Phrase]:
        remarks, self._remarks = self._remarks, []
        return remarks

    def warm_up(self) -> None:
        self._long_lived = True

    async def aclose(self) -> None:
        self._retired += self.servers.values()
        self.servers = {}
        await self._close_retired()

    def _due(self, server: Server) -> bool:
        if server.catalog is None:
            return True
        if server.catalog.protocol:
            return self._long_lived and server.catalog.age > _STALE_SECONDS and not server.problem
        return self._long_lived or not _resting(server)

    def _report(self, server: Server) -> None:
        name = server.name
        if server.catalog and _listed(server):
            if server.catalog.rejected and server in self._listings:
                names = ", ".join(server.catalog.rejected)
                en = f"MCP server {name}: {names} cannot be used. `chatbot mcp` says why."
                self._remark(
                    Phrase(
                        en,
                        f"MCP サーバー {name}: {names} は使えません。理由は `chatbot mcp` で確認できます。",
                    )
                )
        elif server.problem:
            self._remark(server.problem.phrase)
            if isinstance(server.problem, Stalled):
                _rest(server)
        else:
            _rest(server)
            self._remark(
                Phrase(
                    f"MCP server {name} has not answered, so its tools are left out. `chatbot mcp` tries it again.",
                    f"MCP サーバー {name} が応答しないため、そのツールは使いません。`chatbot mcp` で再試行できます。",
                )
            )

    def _remark(self, phrase: Phrase) -> None:
        if phrase not in self._said:
            self._said.add(phrase)
            self._remarks.append(phrase)

    async def _close_retired(self) -> None:
        retired, self._retired = self._retired, []
        await asyncio.gather(*(server.aclose() for server in retired))


def _listed(server: Server) -> bool:
    return bool(server.catalog and server.catalog.protocol)


def _resting(server: Server) -> bool:
    return bool(server.catalog and server.catalog.age < _REST_SECONDS)


def _rest(server: Server) -> None:
    if not _resting(server):  # Otherwise each message would put off the next attempt.
        server.note_slow_start()


def _wanted(server: str, options: Options) -> bool:
    """Whether the thread could use any of its tools. One that is switched off is not even started."""
    prefix = name_prefix(server)
    named = options.tools is None or any(name == server or name.startswith(prefix) for name in options.tools)
    return named and server not in options.tools_off
