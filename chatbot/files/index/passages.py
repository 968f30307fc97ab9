"""A document cut into passages: small enough to send several, each with a place that a reader can find."""

import re
from collections.abc import Iterator
from os.path import splitext
from typing import NamedTuple

from chatbot.files.document import Document
from chatbot.plaintext import one_line, storable
from chatbot.tokens import clip

MOST_TOKENS = 500  # About 1,800 characters of English, or 450 of Japanese.
LONGEST_HEADING = 120

# Where to cut what is too long, best first: after a paragraph, a sentence, a line, a word.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n\s*\n", r"[。！？][」』）]*\s*|[.!?][\"')]*\s+", r"\n", r"[、，\s]+")
]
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
    for section in document.sections:
        text, place = storable(section.text), one_line(section.location, LONGEST_HEADING)
        if place:
            pieces = [Passage(place, place, piece) for piece in map(str.strip, _cut(text)) if piece]
        else:
            pieces = list(_by_lines(text, markdown=suffix.lower() in _MARKDOWN_SUFFIXES))
        for location, heading, body in pieces:
            # A page's number would be found by every question that holds the number.
            named = heading and not _NUMBERED.fullmatch(heading)
            yield Passage(location, f"{title}: {heading}" if named else title, body)


def _by_lines(text: str, markdown: bool) -> Iterator[Passage]:
    line = 1
    for heading, chapter in _chapters(text) if markdown else [("", text)]:
        for piece in _cut(chapter):
            if body := piece.strip():
                first = line + piece.count("\n", 0, piece.index(body[0]))
                last = first + body.count("\n")
                lines = f"lines {first}-{last}" if last > first else f"line {first}"
                yield Passage(f"{heading}, {lines}" if heading else lines, heading, body)
            line += piece.count("\n")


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


def _cut(text: str) -> Iterator[str]:
    """Pieces that join into the text again, each as long as fits and ending at the best break."""
    start = 0
    while start < len(text):
        piece = clip(text[start : start + MOST_TOKENS * 4], MOST_TOKENS)
        if start + len(piece) < len(text):
            piece = piece[: _last_break(piece)]
        yield piece
        start += len(piece)


def _last_break(text: str) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, len(text) // 4)]:
            return ends[-1]
    return len(text)
