"""The parser for the whole command line."""

import re
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from typing import Any, NoReturn

from chatbot.cli import commands
from chatbot.cli.arguments import CHAT, HELP, SHARED, VERSION, Argument
from chatbot.phrases import Lang, Phrase, UsageProblem
from chatbot.plaintext import fold, one_line


def build_parser(lang: Lang, argv: Sequence[str] = ("--help",)) -> ArgumentParser:
    """Only the commands that `argv` may need are imported."""
    about = Phrase(
        "A terminal chatbot. With no command, it opens a chat.",
        "ターミナルのチャットボット。コマンドを省くと会話を始めます。",
    )
    parser = _Parser(lang, prog="chatbot", description=about.say(lang))
    parser.add([HELP, VERSION, *CHAT, *SHARED])
    parser.set_defaults(parser=parser)  # For a command that reads more options among its own words.
    title = Phrase("commands", "コマンド").say(lang)
    subparsers = parser.add_subparsers(title=title, dest="command", metavar="COMMAND", parser_class=_Command)
    wants_help = any(word == "-h" or word.startswith("--h") for word in argv)
    for name in commands.NAMES:
        if name not in argv and not wants_help:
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
        if stray := re.match(r"argument COMMAND: invalid choice: (.*) \(choose from", message):
            raise _not_a_command(stray[1].strip("'\""))
        raise UsageProblem(
            f"{message}. See `{self.prog} --help`.",
            f"引数が正しくありません（{message}）。使い方は `{self.prog} --help` で確認できます。",
        )


class _Command(_Parser):
    """Takes options between a command's words too, as in `search rain --json Tokyo`."""

    _retrying = False  # Older versions of argparse call `parse_known_args` from the intermixed parsing.

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        parsed, rest = super().parse_known_args(args, namespace)
        if not rest or self._retrying:  # Tried first, as intermixed parsing may drop a leading `--`.
            return parsed, rest
        self._retrying = True
        try:
            return self.parse_known_intermixed_args(args)
        finally:
            self._retrying = False


def _not_a_command(word: str) -> UsageProblem:
    from difflib import get_close_matches

    shown = one_line(word, 40)
    if close := get_close_matches(fold(shown), commands.NAMES, n=1, cutoff=0.75):
        return UsageProblem(
            f'There is no command "{shown}". Did you mean `chatbot {close[0]}`? For a question, use `chatbot ask`.',
            f"「{shown}」というコマンドはありません。`chatbot {close[0]}` のことですか？ 質問は `chatbot ask` です。",
        )
    return UsageProblem(
        f'There is no command "{shown}". For a question, use: chatbot ask "…". `chatbot --help` lists the commands.',
        f'「{shown}」というコマンドはありません。質問は chatbot ask "…" で送れます。コマンドの一覧は `chatbot --help` です。',
    )
