"""How an argument is declared, with its help in both languages, and those that commands share."""

from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from chatbot.phrases import Phrase, UsageProblem
from chatbot.version import __version__

Argument = tuple[tuple[str, ...], Phrase, dict[str, Any]]


def arg(flags: str, en: str, ja: str, **options: Any) -> Argument:
    return tuple(flags.split()), Phrase(en, ja), options


def flag(flags: str, en: str, ja: str) -> Argument:
    return arg(flags, en, ja, action="store_true")


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise ArgumentTypeError("expected a number from 1 up")
    return int(text)


HELP = arg("-h --help", "show this help", "このヘルプを表示する", action="help")
VERSION = arg(
    "--version",
    "show the version",
    "バージョンを表示する",
    action="version",
    version=f"chatbot {__version__}",
)
SHARED = [
    arg("-m --model", "openai:NAME, ollama:NAME, builtin, …", "openai:NAME、ollama:NAME、builtin など"),
    arg("--db", "a SQLite file or a postgresql:// URL", "SQLite ファイルまたは postgresql:// の URL"),
    arg(
        "--env-file", "read this file, not the home's .env", "ホームの .env の代わりに読むファイル", type=Path
    ),
    flag("--guard", "weather and date questions only", "天気と日付の質問だけに答える"),
    arg(
        "--mcp-config",
        "read this file, not the home's mcp.json",
        "ホームの mcp.json の代わりに読むファイル",
        metavar="FILE",
    ),
    flag("--json", "print JSON", "JSON で出力する"),
]
LATEST = arg(
    "-c --continue", "take the latest thread", "最新のスレッドを使う", action="store_true", dest="latest"
)
CHAT = [
    arg(
        "-t --thread",
        "resume a thread: its ID, or the start of it",
        "再開するスレッドの ID（先頭の一部でも可）",
        metavar="ID",
    ),
    LATEST,
    arg("--system", "set the thread's instructions", "スレッドへの指示を設定する", metavar="TEXT"),
    arg(
        "-p --persona", "use personas/NAME.md of the home", "ホームの personas/NAME.md を使う", metavar="NAME"
    ),
    arg(
        "--effort",
        "how hard the model reasons: none, low, medium, high, …",
        "推論の深さ: none、low、medium、high など",
        metavar="LEVEL",
    ),
    arg("--docs", "search this set of documents", "検索に使うドキュメント", action="append", metavar="NAME"),
    flag("--no-tools", "offer the model no tools", "ツールを使わない"),
    arg(
        "--allow",
        "approve the MCP tools that match, for this run",
        "一致する MCP ツールを今回だけ承認する",
        action="append",
        metavar="PATTERN",
    ),
    flag("--no-save", "leave nothing on disk", "ディスクに何も残さない"),
]
ID = arg("id", "a thread's ID, or the start of it", "スレッドの ID（先頭の一部でも可）", metavar="ID")
LIMIT = arg("-n --limit", "list at most N", "最大 N 件を表示する", type=positive, metavar="N")
VISITORS = flag(
    "--visitors", "include threads from serve --public", "serve --public の訪問者のスレッドも含める"
)


def options_of(args: Namespace) -> dict[str, str | None]:
    """The settings that the command line overrides."""
    return {
        "CHATBOT_MODEL": args.model,
        "CHATBOT_DB": ":memory:" if args.no_save else args.db,
        "CHATBOT_GUARD": "1" if args.guard else None,
        "CHATBOT_NO_TOOLS": "1" if args.no_tools else None,
        "CHATBOT_MCP_CONFIG": args.mcp_config,
        "CHATBOT_ALLOW": " ".join(args.allow or ()),
        "CHATBOT_SERVER": getattr(args, "server", None),
    }


def check_thread_options(args: Namespace) -> None:
    """Each of them may stand before the command or after it, so argparse cannot compare them."""
    if args.thread is not None and args.latest:
        raise UsageProblem("Give -t or -c, not both.", "-t と -c は同時に指定できません。")
    if args.no_save and (args.thread is not None or args.latest):
        raise UsageProblem(
            "--no-save always starts a new thread. Leave out -t and -c.",
            "--no-save は常に新しいスレッドで始まります。-t と -c は外してください。",
        )
