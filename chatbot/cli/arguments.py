"""The command line: its commands, their arguments, and their help in both languages."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any, NoReturn

from chatbot import __version__
from chatbot.phrases import Lang, Phrase, UsageProblem

Argument = tuple[tuple[str, ...], Phrase, dict[str, Any]]


def _arg(flags: str, en: str, ja: str, **options: Any) -> Argument:
    return tuple(flags.split()), Phrase(en, ja), options


def _flag(flags: str, en: str, ja: str) -> Argument:
    return _arg(flags, en, ja, action="store_true")


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise ArgumentTypeError("expected a number from 1 up")
    return int(text)


_HELP = _arg("-h --help", "show this help", "このヘルプを表示する", action="help")
_VERSION = _arg(
    "--version",
    "show the version",
    "バージョンを表示する",
    action="version",
    version=f"chatbot {__version__}",
)
_SHARED = [
    _arg("-m --model", "openai:NAME, ollama:NAME, builtin, …", "openai:NAME、ollama:NAME、builtin など"),
    _arg("--db", "a SQLite file or a postgresql:// URL", "SQLite ファイルまたは postgresql:// の URL"),
    _arg(
        "--env-file", "read this file, not the home's .env", "ホームの .env の代わりに読むファイル", type=Path
    ),
    _flag("--guard", "weather and date questions only", "天気と日付の質問だけに答える"),
    _flag("--json", "print JSON", "JSON で出力する"),
]
_CHAT = [
    _arg(
        "-t --thread",
        "resume a thread: its ID, or the start of it",
        "再開するスレッドの ID（先頭の一部でも可）",
        metavar="ID",
    ),
    _arg(
        "-c --continue",
        "resume the latest thread",
        "最新のスレッドを再開する",
        action="store_true",
        dest="latest",
    ),
    _arg("--system", "set the thread's instructions", "スレッドへの指示を設定する", metavar="TEXT"),
]
_ID = _arg("id", "a thread's ID, or the start of it", "スレッドの ID（先頭の一部でも可）", metavar="ID")
_LIMIT = _arg("-n --limit", "list at most N", "最大 N 件を表示する", type=_positive, metavar="N")
_VISITORS = _flag(
    "--visitors", "include threads from serve --public", "serve --public の訪問者のスレッドも含める"
)

# Name: the module that has `run_NAME(settings, args) -> int`, a summary, and arguments.
COMMANDS: dict[str, tuple[str, Phrase, list[Argument]]] = {
    "ask": (
        "terminal.ask",
        Phrase("ask one question", "1 回だけ質問する"),
        [
            _arg(
                "text",
                "the question; piped input is added",
                "質問（パイプ入力も追加されます）",
                nargs="*",
                metavar="TEXT",
            ),
            _arg(
                "-a --attach",
                "add a text file, PDF or image",
                "テキスト、PDF、画像を添付する",
                action="append",
                type=Path,
                default=[],
                metavar="PATH",
            ),
        ],
    ),
    "show": (
        "terminal.browse",
        Phrase("print a thread", "スレッドを表示する"),
        [_ID, _flag("--all", "every branch", "すべてのブランチ")],
    ),
    "threads": (
        "terminal.browse",
        Phrase("list threads, newest first", "スレッドを新しい順に一覧する"),
        [_LIMIT, _VISITORS],
    ),
    "search": (
        "terminal.browse",
        Phrase("find words in every thread", "すべてのスレッドを検索する"),
        [_arg("text", "what to find", "検索する語", nargs="+", metavar="TEXT"), _LIMIT, _VISITORS],
    ),
    "export": (
        "terminal.transfer",
        Phrase("write threads as Markdown, JSON or CSV", "Markdown、JSON、CSV で書き出す"),
        [
            _arg(
                "id",
                "one thread; without it, all",
                "スレッドの ID（省略するとすべて）",
                nargs="?",
                metavar="ID",
            ),
            _arg(
                "-f --format",
                "by default, from the file's name",
                "省略時はファイル名から判断",
                type=str.lower,
                choices=("md", "json", "csv"),
            ),
            _arg(
                "-o --output",
                "a file, instead of standard output",
                "出力先のファイル",
                type=Path,
                metavar="FILE",
            ),
            _flag("--force", "overwrite the file", "ファイルを上書きする"),
            _VISITORS,
        ],
    ),
    "import": (
        "terminal.transfer",
        Phrase("read threads from a file", "ファイルからスレッドを取り込む"),
        [
            _arg(
                "file",
                "an export, LangGraph, ChatGPT or JSON Lines file",
                "エクスポート、LangGraph、ChatGPT、JSON Lines のファイル",
                type=Path,
                metavar="FILE",
            )
        ],
    ),
    "delete": (
        "terminal.browse",
        Phrase("erase a thread", "スレッドを消去する"),
        [_ID, _flag("-y --yes", "do not ask first", "確認しない")],
    ),
    "inspect": (
        "terminal.transfer",
        Phrase("print a thread's checkpoints", "チェックポイントを表示する"),
        [
            _ID,
            _arg(
                "-f --format",
                "by default, a table",
                "省略時は表",
                type=str.lower,
                choices=("table", "json", "csv"),
            ),
        ],
    ),
    "graph": ("terminal.transfer", Phrase("print the graph as Mermaid", "グラフを Mermaid で出力する"), []),
    "setup": ("terminal.setup", Phrase("connect a model", "モデルを接続する"), []),
    "doctor": (
        "terminal.doctor",
        Phrase("check the settings, model and services", "設定、モデル、サービスを点検する"),
        [],
    ),
    "serve": (
        "web.server",
        Phrase("chat in a browser", "ブラウザでチャットする"),
        [
            _arg("--host", "by default 127.0.0.1", "省略時は 127.0.0.1", default="127.0.0.1"),
            _arg("--port", "by default 8002", "省略時は 8002", type=int, default=8002),
            _flag("--public", "anonymous visitors, under the guard", "匿名の訪問者に公開する（ガード付き）"),
            _arg(
                "--allow-origin",
                "a site that may call the API",
                "API の呼び出しを許すサイト",
                action="append",
                default=[],
                metavar="URL",
            ),
        ],
    ),
}


def build_parser(lang: Lang) -> ArgumentParser:
    about = Phrase(
        "A terminal chatbot. With no command, it opens a chat.",
        "ターミナルのチャットボット。コマンドを省くと会話を始めます。",
    )
    parser = _Parser(lang, prog="chatbot", description=about.say(lang))
    parser.add([_HELP, _VERSION, *_CHAT, *_SHARED])
    title = Phrase("commands", "コマンド").say(lang)
    commands = parser.add_subparsers(title=title, dest="command", metavar="COMMAND")
    for name, (_, summary, arguments) in COMMANDS.items():
        command = commands.add_parser(name, lang=lang, help=summary.say(lang), description=summary.say(lang))
        command.add([_HELP, *arguments])
        # With no default here, an option given before the command survives.
        command.add((_CHAT if name == "ask" else []) + _SHARED, default=SUPPRESS)
    return parser


class _Parser(ArgumentParser):
    def __init__(self, lang: Lang, **options: Any) -> None:
        super().__init__(add_help=False, **options)
        self._lang = lang
        self._group = self.add_argument_group(Phrase("arguments", "引数").say(lang))

    def add(self, arguments: list[Argument], **more: Any) -> None:
        for flags, summary, options in arguments:
            self._group.add_argument(*flags, help=summary.say(self._lang), **options, **more)

    def error(self, message: str) -> NoReturn:
        """argparse words the cause, and has no Japanese."""
        raise UsageProblem(
            f"{message}. See `{self.prog} --help`.",
            f"引数が正しくありません（{message}）。使い方は `{self.prog} --help` で確認できます。",
        )
