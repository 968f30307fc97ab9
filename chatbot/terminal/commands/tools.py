"""Choosing a thread's tools, and looking into the calls that were made."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from chatbot.parts import File
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import fold, one_line, printable
from chatbot.terminal.commands.mcp import loaded_kit
from chatbot.terminal.registry import command, optional_number
from chatbot.terminal.session import Session
from chatbot.terminal.style import BOLD, DIM, shorten, terminal_size
from chatbot.terminal.switchboard import Switch, Switchboard, matching

if TYPE_CHECKING:
    from chatbot.tools.mcp import McpKit

_USAGE = "/tools [on|off|revoke] [NAME…]"
_VERBS = {"on": "on", "オン": "on", "off": "off", "オフ": "off", "revoke": "revoke", "取り消し": "revoke"}


def _choices(session: Session) -> Iterator[tuple[str, str]]:
    kit = loaded_kit(session)
    servers = list(kit.servers) if kit else []
    yield from ((word, "") for word in ("on", "off", "revoke", *servers))
    if kit:
        names = [*servers, *(tool.name for tool in kit.tools())]
        yield from ((f"{verb} {name}", "") for verb in ("on", "off") for name in names)
        yield from ((f"revoke {name}", "") for name in kit.grants.names())


@command(
    _USAGE, "list or switch tools; revoke an approval", "ツールの一覧、切り替え、許可の取り消し", _choices
)
async def tools(session: Session, argument: str) -> None:
    first, *rest = argument.split(maxsplit=1) or [""]
    verb, names = _VERBS.get(fold(first)), "".join(rest)
    if verb and not names:
        raise UsageProblem(f"Usage: {_USAGE}", f"使い方: {_USAGE}")
    kit: McpKit = await session.bot.kit("mcp")
    if verb == "revoke":
        _revoke(session, kit, names)
        return
    board = await _board(session, kit)
    if verb:
        chosen = board.named(names)
        session.conversation.preferences.set_options(**board.switched(chosen, on=verb == "on"))
        state, shown = _state(verb == "on"), printable(", ".join(chosen))
        session.say(f"Now {state.en} in this thread: {shown}", f"このスレッドで{state.ja}にしました: {shown}")
    elif argument:
        _detail(session, kit, board, board.named(argument))
    else:
        _overview(session, kit, board)


async def _board(session: Session, kit: McpKit) -> Switchboard:
    switches = [
        Switch(tool.name, tool.group, tool.function.description, tool.function, on)
        for tool, on in await session.conversation.tools()
        if not tool.recalls and tool.name not in kit.tool_names  # These come and go by themselves.
    ]
    settings, options = session.conversation.settings, session.conversation.thread.options
    offered = not (settings.guard or settings.switch("CHATBOT_NO_TOOLS"))
    servers = [*kit.servers, *kit.broken] if offered else []
    return Switchboard(switches, servers, options.tools, options.tools_off)


def _overview(session: Session, kit: McpKit, board: Switchboard) -> None:
    rows = [_tool_row(each) for each in board.switches if each.group not in board.servers]
    for server in board.servers:
        own = board.of(server)
        count, tokens = sum(each.on for each in own), sum(each.tokens for each in own if each.on)
        about = Phrase(
            f"MCP server, {count} of {len(own)} tools on", f"MCP サーバー、{len(own)} 個中 {count} 個がオン"
        )
        if (problem := kit.broken.get(server) or kit.servers[server].problem) and board.wants(server):
            about = Phrase(*(text.partition(f"{server}: ")[2] for text in problem.phrase))
        rows.append((bool(count) if own else board.wants(server), server, tokens, about.say(session.lang)))
    if rows:
        _table(session, rows)
        total = sum(each.tokens for each in board.switches if each.on)
        session.say(
            f"About {total:,} tokens in each request. /tools NAME says more, and /tools off NAME switches it off.",
            f"毎回のリクエストに約 {total:,} トークン。/tools 名前 で詳細、/tools off 名前 でオフにします。",
        )
    else:
        session.say("No tools are offered.", "使えるツールはありません。")
    if always := printable(", ".join(kit.standing())):
        session.say(
            f"Always approved: {always}. /tools revoke NAME ends it.",
            f"常に許可: {always}。/tools revoke 名前 で取り消せます。",
        )


def _detail(session: Session, kit: McpKit, board: Switchboard, names: Sequence[str]) -> None:
    if len(found := [each for name in names for each in board.of(name)]) == 1:
        description = printable(found[0].description)
        _table(session, [_tool_row(found[0]._replace(description=""))])
        session.output.say(description)
    elif found:
        _table(session, [_tool_row(each) for each in found])
    for name in names:
        server = kit.servers.get(name)
        if problem := kit.broken.get(name) or (server and server.problem):
            session.conversation.notify(problem.phrase)
    for prompt in kit.prompts():
        if prompt.server.name in names:
            room = max(20, terminal_size().columns - len(prompt.usage) - 3)
            session.output.say(
                f"{prompt.usage}  {session.style(shorten(prompt.summary, room), DIM)}".rstrip()
            )


def _revoke(session: Session, kit: McpKit, typed: str) -> None:
    if not (granted := kit.grants.names()):
        session.say("No tool is always approved.", "常に許可しているツールはありません。")
        return
    kit.load()
    servers = {tool.name: tool.server.name for tool in kit.tools() if tool.name in granted}
    chosen = matching(typed, [*granted, *servers.values()])
    revoked = [name for name in granted if name in chosen or servers.get(name) in chosen]
    for name in revoked:
        kit.grants.revoke(name)
    shown = printable(", ".join(revoked))
    session.say(f"These will ask again: {shown}", f"次回から確認します: {shown}")


def _tool_row(switch: Switch) -> tuple[bool, str, int, str]:
    return switch.on, switch.name, switch.tokens, switch.description


def _table(session: Session, rows: Sequence[tuple[bool, str, int, str]]) -> None:
    from wcwidth import ljust, width

    column, lines = max(width(printable(name)) for _, name, _, _ in rows), []
    for on, name, tokens, about in rows:
        start = f"{ljust(_state(on).say(session.lang), 4)} {ljust(printable(name), column)} {tokens:>6,}  "
        line = start + shorten(one_line(about, 200), max(20, terminal_size().columns - width(start) - 1))
        lines.append(line.rstrip() if on else session.style(line.rstrip(), DIM))
    session.output.say("\n".join(lines))


def _state(on: bool) -> Phrase:
    return Phrase("on", "オン") if on else Phrase("off", "オフ")


@command(
    "/call [N]",
    "open the last tool call in full, or the Nth last",
    "直前（または N 個前）のツール呼び出しを全文表示",
)
async def call(session: Session, argument: str) -> None:
    history, back = session.conversation.history, optional_number(argument)
    back = 1 if back is None else back
    calls = list(islice((message for message in history.newest_first() if message.result), max(back, 1)))
    if not calls:
        raise UsageProblem("No tool has been called on this branch.", "ツールの呼び出しはまだありません。")
    if len(calls) != back or (result := calls[-1].result) is None:
        raise UsageProblem(
            f"There is no call {back}. The last one is 1, and the one before it is 2.",
            f"{back} 個前の呼び出しはありません。直前が 1、その前が 2 です。",
        )
    files = calls[-1].of(File)
    whole = [history.store.files.text(file) for file in files if not file.is_image]
    images = [f"[{one_line(file.name, 80)}, {file.media_type}]" for file in files if file.is_image]
    arguments = json.dumps(result.call.args, ensure_ascii=False, indent=2)
    body = "\n".join([arguments, *(whole or [result.text]), *images])
    session.output.say(f"{session.style(printable(result.name), BOLD)} {printable(body)}")
