"""Styled text, and how it is measured, wrapped and turned into terminal codes."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable

from wcwidth import grapheme_boundary_before, wcswidth

Style = str  # SGR parameters, each led by a semicolon, so that styles combine with +.
Span = tuple[str, Style]
Row = list[Span]

PLAIN, BOLD, DIM, ITALIC, UNDERLINE, STRUCK = "", ";1", ";2", ";3", ";4", ";9"
# Of the 16 colours, these read on both light and dark backgrounds.
RED, GREEN, MAGENTA, CYAN = ";31", ";32", ";35", ";36"

_NEVER_FIRST = (
    "、。，．・：；？！ー〜…）」』】〕〉》々ぁぃぅぇぉっゃゅょァィゥェォッャュョ,.:;?!)\u3099\u309a"
)
_NEVER_LAST = "（「『【〔〈《("
_BESIDE_WIDE = r"(?<=[^\x00-\u2e7f])(?=.)|(?=[^\x00-\u2e7f])"
_LAST_BREAK = re.compile(rf".*[^ ](?:(?= )|(?<![{_NEVER_LAST}])(?![{_NEVER_FIRST}])(?:{_BESIDE_WIDE}))")
_URL = re.compile(r"\(?https?://[!-~]{1,500}")
_SPACES = re.compile(" *")
_MOST_CHARACTERS_PER_CELL = 4


def text_of(spans: Row) -> str:
    return "".join([text for text, _ in spans])


def cells(text: str) -> int:
    return len(text) if text.isascii() else wcswidth(text)


def encode(rows: Iterable[Row], color: bool) -> list[str]:
    if not color:
        return [text_of(row) for row in rows]
    return [
        "".join([f"\x1b[{style[1:]}m{text}\x1b[0m" if style else text for text, style in row]) for row in rows
    ]


def wrap(spans: Row, width: int, *, whole_urls: bool = False) -> list[Row]:
    """Break between words, or between Japanese characters where their typography allows it.

    With `whole_urls` a long URL overruns its row: wrapped by the terminal, it can still be clicked.
    """
    if cells(text_of(spans)) <= width:
        return [spans]

    def row_end(text: str, start: int) -> tuple[int, int]:
        end = _fit(text, start, width)
        if end < len(text):
            if whole_urls and (url := _URL.match(text, start)) and url.end() > end:
                end = url.end()
            elif gap := _last_break(text, start, end):
                end = gap
        spaces = _SPACES.match(text, end)
        return end, spaces.end() if spaces else end

    return _split(spans, row_end)


def chop(spans: Row, width: int) -> list[Row]:
    """Break at the screen's edge, as the terminal itself would."""

    def row_end(text: str, start: int) -> tuple[int, int]:
        end = _fit(text, start, width)
        return end, end

    expanded: Row = []
    column = 0
    for text, style in spans:
        indent = column % 8
        shown = (" " * indent + text).expandtabs()[indent:]
        expanded.append((shown, style))
        column += cells(shown)
    return [expanded] if column <= width else _split(expanded, row_end)


def _last_break(text: str, start: int, end: int) -> int | None:
    gap = _LAST_BREAK.match(text, start, end + 1)
    if gap is None:
        return None
    position = gap.end() if text[gap.end()] == " " else grapheme_boundary_before(text, gap.end() + 1)
    return position if position > start else None


def _fit(text: str, start: int, width: int) -> int:
    """Where the longest row from `start` ends. It takes at least one character."""
    ahead = text[start : start + width * _MOST_CHARACTERS_PER_CELL]
    if ahead[: width + 1].isascii():
        return start + min(width, len(ahead))
    if wcswidth(ahead) <= width:
        return start + len(ahead)
    count = bisect_right(range(1, len(ahead)), width, key=lambda length: wcswidth(ahead[:length]))
    return start + max(1, grapheme_boundary_before(ahead, count + 1))


def _split(spans: Row, row_end: Callable[[str, int], tuple[int, int]]) -> list[Row]:
    """`row_end` gives the end of the row that starts at an offset, and the start of the next."""
    text = text_of(spans)
    rows: list[Row] = [[]]
    end, following = row_end(text, 0)
    position = stop = 0
    for part, style in spans:
        stop += len(part)
        while position < stop:
            if position == following:
                rows.append([])
                end, following = row_end(text, position)
            if position < end:
                rows[-1].append((text[position : min(stop, end)], style))
            position = min(stop, following)
    return rows
