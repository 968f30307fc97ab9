"""What several subcommands print in the same way."""

import sys
from collections.abc import Iterable

from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import printable
from chatbot.settings import Settings

_MORE = Phrase("There are more: raise --limit.", "続きがあります。--limit を増やしてください。")


def print_rows(rows: list[str], limit: int | None, empty: Phrase, settings: Settings) -> None:
    sys.stdout.writelines(row + "\n" for row in rows[:limit])
    sys.stdout.flush()
    if not rows or len(rows) > (limit or len(rows)):
        print((_MORE if rows else empty).say(settings.lang), file=sys.stderr)


def print_pieces(pieces: Iterable[str]) -> None:
    # As bytes, or Windows would double the carriage returns of a CSV.
    sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
    sys.stdout.buffer.flush()


def remark(phrase: Phrase, lang: Lang) -> None:
    print(printable(phrase.say(lang)), file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
