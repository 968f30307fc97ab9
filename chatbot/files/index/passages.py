"""A document cut into passages: small enough to send several, each with a place that a reader can find."""

import re
from collections.abc import Iterator, Sequence
from os.path import splitext
from typing import NamedTuple

from chatbot.files.document import Document
from chatbot.plaintext import one_line, storable
from chatbot.tokens import clip

MOST_TOKENS = 500  # About 1,800 characters of English, or 450 of Japanese.
LONGEST_HEADING = 120

# Where to cut what is too long, best first: after a paragraph, a sentence, a line, a word.
_BREAKS = (r"\n\s*\n", r"[。！？][」』）]*\s*|[.!?][\"')]*\s+", r"\n", r"[、，\s]+")
_TABLE_BREAKS = _BREAKS[2:]
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
_NUMBERED = re.compile(r"(page|slide|cell) \d+")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_HEADING_OR_FENCE = re.compile(r"^(?:#{1,6}[ \t\u3000]+(?P<heading>\S.*)| {0,3}(?P<fence>`{3,}|~{3,}))", re.M)


class Passage(NamedTuple):
    location: str
    heading: str  # The file's name, and the heading that the passage stands under.
    text: str

    @property
    def searched(self) -> str:
        return f"{self.heading}:\n{self.text}"


def split_document(document: Document, name: str) -> Iterator[Passage]:
    title, suffix = splitext(storable(name))  # noqa: PTH122 (A Path for each file is slow.)
    is_table, is_markdown = suffix.lower() in _TABLE_SUFFIXES, suffix.lower() in _MARKDOWN_SUFFIXES
    for section in document.sections:
        text, place = storable(section.text), one_line(section.location, LONGEST_HEADING)
        header, line = _header_row(text) if is_table else "", 1
        for heading, chapter in _chapters(text) if is_markdown else [(place, text)]:
            # A page's number would be found by every question that holds the number.
            titled = f"{title}: {heading}" if heading and not _NUMBERED.fullmatch(heading) else title
            for piece in _cut(chapter, _TABLE_BREAKS if is_table else _BREAKS):
                if body := piece.strip():
                    location = place or ", ".join(filter(None, (heading, _lines(piece, line))))
                    # Figures mean nothing without the names of their columns.
                    yield Passage(location, titled, body if header in body else f"{header}\n…\n{body}")
                line += piece.count("\n")


def _lines(piece: str, start: int) -> str:
    first = start + piece.removesuffix(piece.lstrip()).count("\n")
    last = first + piece.strip().count("\n")
    return f"lines {first}-{last}" if last > first else f"line {first}"


def _header_row(table: str) -> str:
    """The fullest of the first rows, since a title may stand above it."""
    rows = [clip(row.strip(), MOST_TOKENS // 2) for row in table.split("\n", 5)[:5]]
    separator = max("|\t;,", key=lambda mark: sum(mark in row for row in rows))
    return max(rows, key=lambda row: sum(bool(cell.strip()) for cell in row.split(separator)))


def _chapters(text: str) -> Iterator[tuple[str, str]]:
    """Each heading with the text from there on. A heading with no text of its own stays with the next."""
    heading, start, body, fence = "", 0, 0, ""
    for found in _HEADING_OR_FENCE.finditer(text):
        if mark := found["fence"]:
            fence = mark if not fence else "" if mark.startswith(fence) else fence
        elif not fence:
            if text[body : found.start()].strip():
                yield heading, text[start : found.start()]
                start = found.start()
            heading, body = one_line(found["heading"], LONGEST_HEADING), found.end()
    yield heading, text[start:]


def _cut(text: str, breaks: Sequence[str]) -> Iterator[str]:
    """Pieces that join into the text again, each as long as fits and ending at the best break."""
    start = 0
    while start < len(text):
        piece = clip(text[start : start + MOST_TOKENS * 4], MOST_TOKENS)
        if start + len(piece) < len(text):
            piece = piece[: _last_break(piece, breaks)]
        yield piece
        start += len(piece)


def _last_break(text: str, breaks: Sequence[str]) -> int:
    for pattern in breaks:
        if ends := [found.end() for found in re.compile(pattern).finditer(text, len(text) // 4)]:
            return ends[-1]
    return len(text)
