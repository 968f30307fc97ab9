"""Each server's state, found by starting it. For `chatbot mcp` and `doctor`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from chatbot.phrases import Phrase, Problem
from chatbot.settings import Settings
from chatbot.tools.mcp.kit import McpKit
from chatbot.tools.mcp.server import Tell
from chatbot.tools.mcp.tool import McpTool


@dataclass(frozen=True)
class Status:
    name: str
    state: Literal["ok", "failed", "disabled"]
    problem: Problem | None = None
    protocol: str = ""
    tools: list[McpTool] = field(default_factory=list)
    rejected: dict[str, str] = field(default_factory=dict)
    prompts: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return sum(tool.tokens for tool in self.tools)

    @property
    def summary(self) -> Phrase:
        if self.problem:  # Without the server's name, which is shown beside it.
            return Phrase(*(text.partition(f"{self.name}: ")[2] for text in self.problem.phrase))
        if self.state == "disabled":
            return Phrase("disabled in mcp.json", "mcp.json で無効になっています")
        number, left_out = len(self.tools), ", ".join(self.rejected)
        return Phrase(
            f"{number} tool{'s' * (number != 1)}, about {self.tokens:,} tokens"
            + (left_out and f"; unusable: {left_out}"),
            f"ツール {number} 個、約 {self.tokens:,} トークン"
            + (left_out and f"、使えないツール: {left_out}"),
        )


def names_in(kit: McpKit) -> list[str]:
    kit.load()
    return sorted([*kit.servers, *kit.broken, *kit.disabled])


async def examine(kit: McpKit, name: str, tell: Tell | None = None) -> Status:
    """The server is stopped again afterwards. With `tell`, the user may be asked to sign in."""
    if name not in kit.servers:
        return Status(name, "failed", kit.broken[name]) if name in kit.broken else Status(name, "disabled")
    server = kit.servers[name]
    server.tell = tell
    try:
        catalog = await server.refresh()
    except Problem as problem:
        return Status(name, "failed", problem)
    finally:
        await server.aclose()
    tools = [tool for tool in kit.tools() if tool.server is server]
    prompts = [prompt["name"] for prompt in catalog.prompts]
    return Status(name, "ok", None, catalog.protocol, tools, catalog.rejected, prompts)


def mcp_probes(settings: Settings) -> dict[str, Callable[[], Awaitable[Phrase]]]:
    """A check for each server, by its title. Each raises Problem if it fails."""
    kit = McpKit(settings)

    async def probe(name: str) -> Phrase:
        status = await examine(kit, name)
        if status.problem:
            raise Problem(*status.summary)
        return status.summary

    async def fail(problem: Problem) -> Phrase:
        raise problem

    try:
        return {f"MCP {name}": partial(probe, name) for name in names_in(kit)}
    except Problem as problem:
        return {"MCP": partial(fail, problem)}
