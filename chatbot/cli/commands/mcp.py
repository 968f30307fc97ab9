"""`chatbot mcp`: lists, adds, imports and removes MCP servers, and signs in to them."""

import sys
from argparse import REMAINDER, Namespace
from typing import TYPE_CHECKING

from chatbot.cli.arguments import arg
from chatbot.cli.printing import remark
from chatbot.events import dump_json
from chatbot.parts import Json
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import one_line, printable
from chatbot.settings import Settings, load_settings, user_path

if TYPE_CHECKING:
    from chatbot.tools.mcp import McpKit
    from chatbot.tools.mcp.status import Status

_USAGE = "[list [NAME]] | add NAME -- COMMAND… | add NAME URL | remove NAME | import FILE | login NAME | logout NAME"

SUMMARY = Phrase("list, add and remove MCP servers", "MCP サーバーを一覧、追加、削除する")
ARGUMENTS = [
    arg("words", _USAGE, _USAGE, nargs=REMAINDER, metavar="ACTION"),
    arg(
        "-e --env",
        "add: a variable for the command",
        "add: コマンドに渡す環境変数",
        action="append",
        default=[],
        metavar="NAME=VALUE",
    ),
    arg(
        "-H --header",
        "add: a header for the URL",
        "add: URL に送るヘッダー",
        action="append",
        default=[],
        metavar="'NAME: VALUE'",
    ),
]


def run(settings: Settings, args: Namespace) -> int:
    from chatbot.terminal.loop import Loop
    from chatbot.tools.mcp import McpKit

    words = _read_words(args)
    options = {**settings.layers["option"], "CHATBOT_MCP_CONFIG": getattr(args, "mcp_config", None)}
    return Loop().run(_dispatch(McpKit(load_settings(options, args.env_file)), words, args))


def _read_words(args: Namespace) -> list[str]:
    """Options may stand anywhere before a server's command. From there on, they are that command's own."""
    from chatbot.tools.mcp.editing import is_url

    words: list[str] = []
    rest: list[str] = args.words
    while rest and rest[0] != "--" and not (words[:1] == ["add"] and len(words) == 2 and not is_url(rest[0])):
        words.append(rest[0])
        more = args.parser.parse_args(["mcp", *rest[1:]])
        rest = more.words
        args.env, args.header = args.env + more.env, args.header + more.header
        for name in ("json", "env_file", "mcp_config"):
            setattr(args, name, getattr(more, name, None) or getattr(args, name, None))
    return words + (rest[1:] if rest[:1] == ["--"] else rest)


async def _dispatch(kit: McpKit, words: list[str], args: Namespace) -> int:
    from chatbot.tools.mcp import editing
    from chatbot.tools.mcp.config import ConfigFile

    def report(en: str, ja: str, **data: object) -> int:
        print(dump_json(data) if args.json else printable(Phrase(en, ja).say(kit.settings.lang)))
        return 0

    match words:
        case [] | ["list", *_]:
            await _show(kit, words[1:], args.json)
            return 0
        case ["add", name, *target] if target and target[0].strip():
            editing.add_server(kit.file, name, target, _pairs(args.env, "="), _pairs(args.header, ":"))
            remark(
                Phrase(f"Added {name} to {kit.file.path}", f"{name} を {kit.file.path} に追加しました。"),
                kit.settings.lang,
            )
            await _show(kit, [name], args.json)
            return 0
        case ["import", path]:
            added, remarks = editing.import_servers(kit.file, ConfigFile(user_path(path)))
            kit.load()
            for phrase in (*remarks, *(kit.broken[name].phrase for name in added if name in kit.broken)):
                remark(phrase, kit.settings.lang)
            names = ", ".join(added) or "-"
            return report(
                f"Added: {names}. `chatbot mcp` starts each server and lists its tools.",
                f"追加: {names}。`chatbot mcp` で起動してツールを確認できます。",
                added=added,
            )
        case ["remove" | "rm", name]:
            await editing.remove_server(kit, name)
            return report(f"Removed {name}.", f"{name} を削除しました。", removed=name)
        case ["login", name]:
            return 0 if await _show(kit, [name], args.json, signing_in=True) else 1
        case ["logout", name]:
            await editing.sign_out(kit, name)
            return report(f"Signed out of {name}.", f"{name} からサインアウトしました。", signed_out=name)
    raise UsageProblem(f"Usage: chatbot mcp {_USAGE}", f"使い方: chatbot mcp {_USAGE}")


def _pairs(texts: list[str], separator: str) -> dict[str, str]:
    """A bare NAME passes on the variable of that name, without writing its value into the file."""
    split = [text.partition(separator) for text in texts]
    if not all(
        name.strip() and (found or (separator == "=" and name.isidentifier())) for name, found, _ in split
    ):
        raise UsageProblem(
            "Write --env NAME=VALUE, and --header 'NAME: VALUE'.",
            "--env 名前=値、--header '名前: 値' の形で指定してください。",
        )
    return {name.strip(): value.strip() if found else f"${{{name}}}" for name, found, value in split}


async def _show(kit: McpKit, chosen: list[str], as_json: bool, *, signing_in: bool = False) -> bool:
    """Whether all of them work."""
    import asyncio

    from chatbot.tools.mcp.browser import can_open_browser
    from chatbot.tools.mcp.editing import no_such_server
    from chatbot.tools.mcp.status import examine, names_in

    lang, known = kit.settings.lang, names_in(kit)
    if unknown := [name for name in chosen if name not in known]:
        raise no_such_server(unknown[0], known)
    if not known:
        example = "chatbot mcp add time -- uvx mcp-server-time"
        en, ja = (
            f"{kit.file.path} lists no servers. Try: {example}",
            f"{kit.file.path} にサーバーがありません。例: {example}",
        )
        remark(Phrase(en, ja), lang)
    tell = (lambda phrase: remark(phrase, lang)) if signing_in or can_open_browser() else None
    statuses = await asyncio.gather(*(examine(kit, name, tell) for name in dict.fromkeys(chosen or known)))
    rows = [_as_data(status, kit) for status in statuses]
    if as_json:
        print(dump_json(rows))
    else:
        sys.stdout.writelines(printable(line) + "\n" for status in statuses for line in _lines(status, kit))
    return all(status.state == "ok" for status in statuses)


def _as_data(status: Status, kit: McpKit) -> Json:
    tools = [
        {
            "name": tool.name,
            "description": tool.function.description,
            "tokens": tool.tokens,
            "always": kit.always(tool),
        }
        for tool in status.tools
    ]
    return {
        "name": status.name,
        "state": status.state,
        "error": status.summary.say(kit.settings.lang) if status.problem else None,
        "protocol": status.protocol or None,
        "tokens": status.tokens,
        "tools": tools,
        "unusable": status.rejected,
        "prompts": status.prompts,
    }


def _lines(status: Status, kit: McpKit) -> list[str]:
    lang = kit.settings.lang
    mark = {"ok": "ok", "failed": "FAIL", "disabled": "off"}[status.state]
    lines = [f"{mark:<4} {status.name}: {status.summary.say(lang)}"]
    width = max((len(tool.name) for tool in status.tools), default=0)
    for tool in status.tools:
        always = Phrase("(always approved) ", "（常に許可）").say(lang) if kit.always(tool) else ""
        about = one_line(always + tool.function.description, max(30, 84 - width))
        lines.append(f"     {tool.name:<{width}} {tool.tokens:>5,}  {about}".rstrip())
    return lines + [f"     ✗ {one_line(name, 130)}: {fault}" for name, fault in status.rejected.items()]
