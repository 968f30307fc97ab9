"""What MCP servers offer to the user and not to the model: prompts and resources."""

import asyncio
from collections.abc import Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING

from chatbot.events import Outcome
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.plaintext import fold, one_line, printable
from chatbot.terminal.registry import command
from chatbot.terminal.session import Session

if TYPE_CHECKING:
    from chatbot.tools.mcp import McpKit
    from chatbot.tools.mcp.resources import Resource
    from chatbot.tools.mcp.server import Server

_ECHOED = 600  # Characters of a prompt. /history has the rest.


def loaded_kit(session: Session) -> McpKit | None:
    """For help and completion, which must not wait for the engine or start a server."""
    loading = session.bot.loader.start()
    if session.conversation.settings.guard or not loading.done() or loading.exception():
        return None
    kit: McpKit = next(each for each in loading.result().kits if each.name == "mcp")  # type: ignore[assignment]
    try:
        kit.load()
    except Problem:  # The next turn reports it.
        return None
    return kit


async def _kit(session: Session) -> McpKit:
    conversation = session.conversation
    if conversation.settings.guard or conversation.thread.public:
        raise UsageProblem(
            "MCP servers are not used under the guard.", "ガード中は MCP サーバーを使えません。"
        )
    kit: McpKit = await session.bot.kit("mcp")
    kit.load()
    return kit


async def _listed(session: Session, kit: McpKit, named: Server | None) -> list[Server]:
    """The server that was named, or else those that the thread has on, each with a list of what it offers."""
    servers = [named] if named else kit.switched_on(session.conversation.thread.options)
    await kit.discover(servers)
    for remark in kit.remarks():
        session.conversation.notify(remark)
    return servers


def _prompts(session: Session) -> list[tuple[str, str]]:
    return [(each.name, each.summary) for each in kit.prompts()] if (kit := loaded_kit(session)) else []


@command("/SERVER:PROMPT [TEXT]", "send an MCP server's prompt", "MCP サーバーのプロンプトを送る", _prompts)
async def send_prompt(session: Session, line: str) -> Outcome:
    name, *typed = line.split(maxsplit=1)
    kit, owner = await _kit(session), fold(name).partition(":")[0]
    await _listed(
        session, kit, next((each for each in kit.servers.values() if fold(each.name) == owner), None)
    )
    prompts = {fold(prompt.name): prompt for prompt in kit.prompts()}
    if (prompt := prompts.get(fold(name))) is None:
        name, nearest = one_line(name, 80), get_close_matches(fold(name[:200]), prompts, n=1)
        hint = f"/{prompts[nearest[0]].name}" if nearest else "/help"
        raise UsageProblem(
            f"No MCP server has the prompt /{name}. Try {hint}. To send it as a message, start with //{name}",
            f"/{name} という MCP プロンプトはありません。{hint} をお試しください。"
            f"メッセージとして送るには //{name} と入力してください。",
        )
    content = await prompt.fetch("".join(typed))
    if not (content.text.strip() or content.images):
        raise Problem(f"/{prompt.name} is empty, so nothing was sent.", f"/{prompt.name} は空でした。")
    await session.conversation.cancel()  # A server's words must never answer a question that waits.
    session.conversation.notify(Phrase(*[one_line(content.text, _ECHOED)] * 2))
    session.attachments += content.images
    return await session.send(content.text)


def _servers(session: Session) -> Iterator[tuple[str, str]]:
    servers = kit.servers.values() if (kit := loaded_kit(session)) else ()
    return ((server.name, "") for server in servers if server.catalog and server.catalog.has_resources)


@command(
    "/resource [SERVER] [URI]",
    "list the resources of MCP servers, or attach one",
    "MCP サーバーのリソースを一覧、または添付する",
    _servers,
)
async def resource(session: Session, argument: str) -> None:
    kit, named, uri = await _kit(session), None, argument
    for server in sorted(kit.servers.values(), key=lambda each: -len(each.name)):
        name, rest = argument[: len(server.name)], argument[len(server.name) :]
        if fold(name) == fold(server.name) and not rest[:1].strip():
            named, uri = server, rest.strip()
            break
    servers = await _listed(session, kit, named)
    if not uri:
        _list(session, await _resources(session, servers))
        return
    offering = [each for each in servers if each.catalog and each.catalog.has_resources]
    if len(offering) > 1:  # An address is told only to the server that listed it.
        offering = [each.server for each in await _resources(session, offering) if each.uri == uri]
    if len(offering) != 1:
        uri = one_line(uri, 200)
        raise UsageProblem(
            f"No one server lists {uri}. /resource lists them, and /resource SERVER URI attaches one.",
            f"{uri} を持つサーバーを特定できません。/resource で一覧、/resource サーバー URI で添付します。",
        )
    await _attach(session, offering[0], uri)


async def _resources(session: Session, servers: list[Server]) -> list[Resource]:
    from chatbot.tools.mcp.resources import list_resources

    async def of(server: Server) -> list[Resource]:
        try:
            return await list_resources(server)
        except Problem as problem:
            session.conversation.notify(problem.phrase)
            return []

    return [each for listed in await asyncio.gather(*map(of, servers)) for each in listed]


def _list(session: Session, found: list[Resource]) -> None:
    rows = (f"/resource {each.server.name} {each.uri}  {one_line(each.title, 60)}" for each in found)
    if found:
        session.output.say("\n".join(printable(row).replace("\n", " ") for row in rows))
    else:
        session.say("There are no MCP resources.", "MCP のリソースはありません。")


async def _attach(session: Session, server: Server, uri: str) -> None:
    from chatbot.files.attachments import check_fit
    from chatbot.files.summary import summary
    from chatbot.tools.mcp.resources import read_resource

    sees, room = await session.conversation.room()
    attached = await read_resource(server, uri, sees=sees)
    files = list(dict.fromkeys([*session.attachments, *attached.files]))
    check_fit(files, room)
    session.attachments = files
    for remark in (*attached.remarks, summary(attached.files, [])):
        session.say(*remark)
