"""One line of prose, of any length, parsed in short pieces so that its first rows are final before it ends.

Where a piece ends depends only on the text before that point, never on how the text arrived.
"""

import re
from dataclasses import dataclass, field

from chatbot.terminal.markdown import formulas
from chatbot.terminal.markdown.spans import DIM, PLAIN, Row, Style, wrap

SHORTEST_PIECE = 200
_LONGEST_PIECE = 2000
# A piece with more marks than this is not writing. It is shown as it is, since parsing it would be slow.
_MOST_MARKS = 300

_MARKUP = re.compile(r"\*[^*]++\*|`[^`]++`|\\\W|\\_|[^\s_]_++(?!\w)|~~|\]\(|&#?\w+;|<[^ <>:@]++[:@]")
_GAP = re.compile("[ 、。]")
_LITERAL = re.compile(r"\\.|(?<!`)(`++).*?(?<!`)\1(?!`)")
_TICKS = re.compile("`+")
_EMPHASIS = re.compile(r"\*+|~~|\b_+|_+\b")


@dataclass
class Prose:
    lead: str
    hang: str
    style: Style = PLAIN
    _unparsed: str = ""
    _last_row: Row = field(default_factory=list)

    def add(self, text: str, width: int) -> list[Row]:
        """The rows that no later text can change."""
        pieces, self._unparsed = _pieces(self._unparsed + text.replace("\t", " "))
        rows: list[Row] = []
        for piece in pieces:
            *full, self._last_row = self._wrap(piece, width)
            if piece.endswith(" ") and not (self._last_row and self._last_row[-1][0].endswith(" ")):
                self._last_row.append((" ", self.style))  # Wrapping dropped it, at the end of a full row.
            rows += map(self._indented, full)
        return rows

    def finish(self, width: int, *, draft: bool = False) -> list[Row]:
        """The remaining rows. A draft takes open markup as closed, to style it from its first word."""
        text = self._unparsed.rstrip(" ")
        if draft:
            text = text.rstrip("*` ")
            text += "".join(mark for mark in reversed(_open_marks(text)) if mark[0] == "`" or mark == "**")
        return [self._indented(row) for row in self._wrap(text, width)]

    def _wrap(self, piece: str, width: int) -> list[Row]:
        spans = self._last_row + _parse(piece, self.style)
        return wrap(spans, room(self.hang, width), whole_urls=True)

    def _indented(self, row: Row) -> Row:
        lead, self.lead = self.lead, self.hang
        return indented(lead, row)


def room(margin: str, width: int) -> int:
    """The cells left beside a margin. Nesting too deep for the screen overruns it, and the terminal wraps."""
    return max(width - len(margin), width // 4, 2)


def indented(margin: str, row: Row) -> Row:
    return [(margin, DIM if "│" in margin else PLAIN), *row] if margin else row


def styled(text: str, style: Style = PLAIN) -> Row:
    pieces, rest = _pieces(text)
    return [span for piece in (*pieces, rest) for span in _parse(piece, style)]


def _parse(piece: str, style: Style) -> Row:
    if not _MARKUP.search(piece) or _is_noise(piece):
        return [(piece, style)]
    from chatbot.terminal.markdown import inline  # Slow to import, and plain words do without it.

    return inline.parse(piece, style)


def _is_noise(text: str) -> bool:
    return len(text) > _MOST_MARKS and sum(map(text.count, "*_`[~")) > _MOST_MARKS


def _pieces(text: str) -> tuple[list[str], str]:
    pieces: list[str] = []
    if len(text) <= SHORTEST_PIECE:
        return pieces, text
    start = 0
    while length := _piece_length(text[start : start + _LONGEST_PIECE]):
        pieces.append(text[start : start + length])
        start += length
    return pieces, text[start:]


def _piece_length(text: str) -> int:
    """Up to a gap with no markup open across it, or 0 if that has yet to come."""
    position = SHORTEST_PIECE
    while gap := _GAP.search(text, position):
        piece = text[: gap.end()]
        if _is_noise(piece) or not _open_marks(piece):
            return len(piece)
        position = gap.end() * 5 // 4
    return len(text) if len(text) == _LONGEST_PIECE else 0


def _open_marks(text: str) -> list[str]:
    """An estimate of the markup still open at the end of the text, outermost first."""
    text = formulas.INLINE.sub("x", text)
    in_formula = formulas.may_be_open(text)
    text = _LITERAL.sub("x", text)
    ticks = _TICKS.search(text)
    text = f" {text[: ticks.start()]}x " if ticks else f" {text} "
    marks: list[str] = []
    for run in _EMPHASIS.finditer(text):
        if text[run.start() - 1] == text[run.end()] == " ":
            continue
        for mark in [run[0][:2], run[0][2:3]] if len(run[0]) > 2 else [run[0]]:
            if mark in marks:
                marks.remove(mark)
            else:
                marks.append(mark)
    if text.rfind("[") > text.rfind("]") or text.rfind("](") > text.rfind(")"):
        marks.append("[")
    if in_formula:
        marks.append("$")
    return [*marks, ticks[0]] if ticks else marks
