"""One decorator gives a slash command its handler, its help and its completion."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from chatbot.events import Outcome
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import fold, one_line
from chatbot.settings import user_path
from chatbot.terminal.session import Session

Handler = Callable[[Session, str], Awaitable[Outcome | None]]
# Values for the argument, each with a description; or "path" for file names.
Choices = Callable[[Session], Iterable[tuple[str, str]]] | Literal["path"]

# One word after the slash: "/etc/hosts is missing" is a message. Alone on its line, the word may be in any script.
_COMMAND = re.compile(r"\s*[/／]([A-Za-zＡ-Ｚａ-ｚ]{1,20}|[?？]|\w{1,20}(?=\s*$))(?:\s+|$)")
# Or two with a colon between them, such as a server and its prompt. "/main.py:12 fails" is a message.
_MEMBER = re.compile(r"\s*[/／](?=[\w.-]{1,200}[:：](?![\d.]+(?:\s|$))[\w.-]{1,200}(?:\s|$))")


@dataclass(frozen=True)
class Command:
    name: str
    arguments: str
    summary: Phrase
    run: Handler
    choices: Choices | None

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.arguments}".strip()


COMMANDS: dict[str, Command] = {}
_FAMILY = "SERVER:PROMPT"  # Takes every line whose command has a colon, and is given all of it but the slash.


def command(usage: str, en: str, ja: str, choices: Choices | None = None) -> Callable[[Handler], Handler]:
    name, _, arguments = usage.removeprefix("/").partition(" ")

    def register(handler: Handler) -> Handler:
        COMMANDS[name] = Command(name, arguments, Phrase(en, ja), handler, choices)
        return handler

    return register


def available(session: Session) -> list[Command]:
    """For help and completion. In place of /SERVER:PROMPT come its choices: the prompts known just now."""
    family = COMMANDS[_FAMILY]
    members = family.choices(session) if callable(family.choices) else ()
    return [
        *(each for each in COMMANDS.values() if each is not family),
        *(Command(name, "", Phrase(about, about), family.run, None) for name, about in members),
    ]


def find_command(line: str) -> tuple[Command, str] | None:
    """The command and its argument. An unknown one raises, so that it never reaches the model."""
    if match := _MEMBER.match(line):
        return COMMANDS[_FAMILY], line[match.end() :].strip()
    if (match := _COMMAND.match(line)) is None:
        return None
    name, argument = fold(match[1]).replace("?", "help"), line[match.end() :].strip()
    if (found := COMMANDS.get(name)) is None:
        from difflib import get_close_matches

        nearest = (get_close_matches(name, COMMANDS, n=1, cutoff=0.5) or ["help"])[0]
        raise UsageProblem(
            f"There is no /{name}. Did you mean /{nearest}? To send it as a message, start with //{name}",
            f"/{name} というコマンドはありません。/{nearest} ですか？ メッセージとして送るには //{name} と入力してください。",
        )
    if (argument and not found.arguments) or (not argument and found.arguments[:1].isalpha()):
        raise UsageProblem(f"Usage: {found.usage}", f"使い方: {found.usage}")
    return found, argument


def unescape(line: str) -> str:
    """A doubled slash sends what would otherwise be a command."""
    escaped = line.startswith("//") and (_COMMAND.match(line[1:]) or _MEMBER.match(line[1:]))
    return line[1:] if escaped else line


def number(argument: str) -> int:
    digits = fold(argument).strip("#[]")
    if not digits.isdecimal() or len(digits) > 9:
        shown = one_line(argument, 40)
        raise UsageProblem(
            f'"{shown}" is not a number. /help shows the usage.',
            f"「{shown}」は番号ではありません。使い方は /help へ。",
        )
    return int(digits)


def optional_number(argument: str) -> int | None:
    return number(argument) if argument else None


def typed_path(argument: str) -> Path:
    """A path as typed, quoted, or dropped on the window with its spaces escaped."""
    if quoted := re.fullmatch(r"""(["'])(.*)\1""", argument):
        return user_path(quoted[2])
    return user_path(argument.replace("\\ ", " "))
