"""The parser for the whole command line."""

from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from typing import Any, NoReturn

from chatbot.cli import commands
from chatbot.cli.arguments import CHAT, HELP, SHARED, VERSION, Argument
from chatbot.phrases import Lang, Phrase, UsageProblem


def build_parser(lang: Lang, argv: Sequence[str] = ("--help",)) -> ArgumentParser:
    """Only the commands that `argv` may need are imported."""
    about = Phrase(
        "A terminal chatbot. With no command, it opens a chat.",
        "ターミナルのチャットボット。コマンドを省くと会話を始めます。",
    )
    parser = _Parser(lang, prog="chatbot", description=about.say(lang))
    parser.add([HELP, VERSION, *CHAT, *SHARED])
    title = Phrase("commands", "コマンド").say(lang)
    subparsers = parser.add_subparsers(title=title, dest="command", metavar="COMMAND")
    wants_help = any(word == "-h" or word.startswith("--h") for word in argv)
    for name in commands.NAMES:
        if name not in argv and not wants_help:
            subparsers.add_parser(name, lang=lang)
            continue
        module = commands.load(name)
        summary = module.SUMMARY.say(lang)
        command = subparsers.add_parser(name, lang=lang, help=summary, description=summary)
        command.add([HELP, *(each for each in module.ARGUMENTS if each not in CHAT)])
        # With no default here, an option given before the command survives.
        command.add([*(each for each in module.ARGUMENTS if each in CHAT), *SHARED], default=SUPPRESS)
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
