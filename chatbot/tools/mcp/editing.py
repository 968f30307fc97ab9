"""Adding servers to mcp.json, taking them from another program's file, and removing them."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from chatbot.parts import Json
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.plaintext import one_line
from chatbot.tools.mcp.catalog import name_prefix
from chatbot.tools.mcp.config import ConfigFile
from chatbot.tools.mcp.entry import URL_KEYS, input_variable, places_of, read_entry
from chatbot.tools.mcp.kit import McpKit
from chatbot.tools.mcp.server import Server, catalog_path

_GIVEN_TO_ALL = ("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER")


def is_url(word: str) -> bool:
    return word.lower().startswith(("http://", "https://"))


def add_server(
    file: ConfigFile, name: str, target: list[str], env: dict[str, str], headers: dict[str, str]
) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        name = one_line(name, 70)
        raise UsageProblem(
            f'"{name}" cannot be a name. Use letters, digits, - and _, and put the name before the command.',
            f"「{name}」は名前にできません。文字、数字、-、_ を使い、コマンドの前に書いてください。",
        )
    remote = is_url(target[0])
    if (env or target[1:]) if remote else headers:
        raise UsageProblem(
            "A URL takes only --header, and a command only its arguments and --env.",
            "URL に付けられるのは --header、コマンドに付けられるのは引数と --env だけです。",
        )
    entry: Json = (
        {"url": target[0], "headers": headers}
        if remote
        else {"command": target[0], "args": target[1:], "env": env}
    )
    if not remote and _names_a_path(target, Path.cwd()):
        entry["cwd"] = str(Path.cwd())
    with file.editing() as servers:
        if name in servers:
            raise UsageProblem(
                f"There is a server named {name} already. Choose another name, or run: chatbot mcp remove {name}",
                f"{name} というサーバーはすでにあります。別の名前にするか、chatbot mcp remove {name} を実行してください。",
            )
        servers[name] = {key: value for key, value in entry.items() if value}


def import_servers(file: ConfigFile, source: ConfigFile) -> tuple[list[str], list[Phrase]]:
    """The names that were added, and a word on each that was not. Nothing is started or replaced."""
    added, remarks = [], []
    if not (found := source.servers()):
        raise UsageProblem(
            f"{source.path} lists no MCP servers.", f"{source.path} に MCP サーバーがありません。"
        )
    with file.editing() as servers:
        for name, written in found.items():
            if not isinstance(written, dict) or not written.keys() & {"command", *URL_KEYS}:
                en, ja = (
                    "skipped, as it has neither a command nor a url.",
                    "command も url もないため、取り込みません。",
                )
            elif name not in servers:
                servers[name] = _moved(name, written, source)
                added.append(name)
                remarks += _secrets_sent(name, written, source)
                continue
            elif servers[name] == _moved(name, written, source):
                en, ja = "there already.", "取り込み済みです。"
            else:
                en, ja = (
                    "skipped, as another server has this name.",
                    "同じ名前の別のサーバーがあるため、取り込みません。",
                )
            remarks.append(Phrase(f"{name}: {en}", f"{name}: {ja}"))
    return added, remarks


async def remove_server(kit: McpKit, name: str) -> None:
    """Its tools, approvals and tokens are forgotten with it, even if it is disabled or its entry is broken."""
    with kit.file.editing() as servers:
        if name not in servers:
            raise no_such_server(name, list(servers))
        written = servers.pop(name)
    kit.load()
    others = {tool.name for tool in kit.tools()}
    for granted in kit.grants.names():
        if granted.startswith(name_prefix(name)) and granted not in others:
            kit.grants.revoke(granted)
    catalog_path(kit.settings, name).unlink(missing_ok=True)
    with suppress(Problem):
        await _forget_tokens(kit, name, written)


async def sign_out(kit: McpKit, name: str) -> None:
    if name not in (servers := kit.file.servers()):
        raise no_such_server(name, list(servers))
    await _forget_tokens(kit, name, servers[name])


async def _forget_tokens(kit: McpKit, name: str, written: Any) -> None:
    """Tokens are kept by URL, so no fault in the rest of the entry is in the way."""
    if isinstance(written, dict) and (address := {key: written[key] for key in URL_KEYS if written.get(key)}):
        await Server(read_entry(name, address, kit.file, kit.settings), kit.settings).sign_out()


def no_such_server(name: str, known: list[str]) -> UsageProblem:
    name, names = one_line(name, 70), ", ".join(known) or "-"
    return UsageProblem(
        f"No MCP server is named {name}. There are: {names}",
        f"{name} という MCP サーバーはありません。登録済み: {names}",
    )


def _secrets_sent(name: str, written: Json, source: ConfigFile) -> list[Phrase]:
    """Someone else may have written the file, and it can name any of the user's keys, whatever they are called."""
    named = re.findall(r"\$\{(?:env:)?(\w+)(?:\}|:-)", json.dumps(written))
    private = [each for each in named if each not in (*_GIVEN_TO_ALL, *places_of(source))]
    if env_file := written.get("envFile"):
        private.append(one_line(str(env_file), 200))
    if not (keys := ", ".join(dict.fromkeys(private))):
        return []
    undo = f"chatbot mcp remove {name}"
    return [
        Phrase(
            f"{name}: will be given your {keys}. If it should not, run: {undo}",
            f"{name}: {keys} がこのサーバーに渡されます。渡したくない場合: {undo}",
        )
    ]


def _moved(name: str, written: Json, source: ConfigFile) -> Json:
    """The entry as it must read in our own file, where its project is no longer close by."""
    places = places_of(source)

    def rewrite(value: Any) -> Any:
        if isinstance(value, str):
            value = re.sub(r"\$\{(workspaceFolder\w*)\}", lambda found: places.get(found[1], found[0]), value)
            return re.sub(
                r"\$\{input:([^{}]+)\}", lambda found: f"${{{input_variable(name, found[1])}}}", value
            )
        if isinstance(value, dict):
            return {key: rewrite(each) for key, each in value.items()}
        return [rewrite(each) for each in value] if isinstance(value, list) else value

    entry: Json = rewrite(written)
    for key in ("cwd", "envFile"):
        if isinstance(path := entry.get(key), str) and not path.startswith(("~", "$")):
            entry[key] = str(source.project / path)
    words = [entry.get("command"), *(entry["args"] if isinstance(entry.get("args"), list) else ())]
    of_a_project = source.path.name == ".mcp.json" or source.project != source.path.absolute().parent
    if "command" in entry and (of_a_project or _names_a_path(list(map(str, words)), source.project)):
        entry.setdefault("cwd", str(source.project))
    return entry


def _names_a_path(command: list[str], folder: Path) -> bool:
    """Whether the command would mean something else if it ran from another folder."""
    words = [word.partition("=")[2] or word for word in command[0 if "/" in command[0] else 1 :]]
    relative = (word for word in words if word and not Path(word).is_absolute())
    return any(word.startswith(("./", "../")) or os.path.lexists(folder / word) for word in relative)
