"""Turns arriving text into rows that are final, and a draft of the rows that may still change."""

from copy import copy

from chatbot.terminal.markdown.blocks import BlockReader, Line
from chatbot.terminal.markdown.highlight import Highlighter
from chatbot.terminal.markdown.prose import SHORTEST_PIECE, Prose, indented, room
from chatbot.terminal.markdown.spans import BOLD, DIM, MAGENTA, PLAIN, UNDERLINE, Row
from chatbot.terminal.markdown.table import Table

_HEADINGS = {1: BOLD + MAGENTA + UNDERLINE, 2: BOLD + MAGENTA}
_FENCE = "───"
# Of a longer line that can only be laid out whole, the draft shows just the end, unstyled.
_LONGEST_DRAFT = 2000


class Document:
    def __init__(self, *, highlight: bool) -> None:
        self._highlight = highlight
        self._reader = BlockReader()
        self._highlighter = Highlighter()
        self._rows: list[Row] = []
        self._width = 0
        self._begun = False
        self._gap: Row | None = None  # A blank row, owed only if something follows it.
        self._header: Line | None = None  # A line with a pipe: the next one tells whether it heads a table.
        self._table: Table | None = None
        self._table_margin = ""
        # The unfinished line: under way as prose, or else kept as source.
        self._prose: Prose | None = None
        self._source = ""
        self._earlier_source: list[str] = []

    def add(self, text: str, width: int) -> list[Row]:
        """The rows that this text makes final."""
        self._rows, self._width = [], width
        *finished, unfinished = text.split("\n")
        for part in finished:
            self._end_line(part)
        self._extend_line(unfinished)
        return self._rows

    def finish(self, width: int, *, draft: bool = False) -> list[Row]:
        self._rows, self._width = [], width
        if self._prose or self._source:
            self._end_line("", draft=draft)
        self._release()
        return self._rows

    def draft(self, width: int, height: int) -> list[Row]:
        """What would follow if the text ended here: at least its last `height` rows."""
        if self._earlier_source:
            return [[(self._source, PLAIN)]]
        twin = copy(self)
        twin._reader, twin._highlighter = copy(self._reader), copy(self._highlighter)
        twin._prose, twin._table = copy(self._prose), self._table and self._table.last(height)
        return twin.finish(width, draft=True)

    def _extend_line(self, text: str) -> None:
        if self._prose:
            self._emit(self._prose.add(text, self._width))
            return
        self._source += text
        if len(self._source) > SHORTEST_PIECE and not self._earlier_source:
            reader = copy(self._reader)
            line = reader.read(self._source)
            if line.kind == "text" and len(line.text) > SHORTEST_PIECE and not _has_pipe(line):
                self._reader, self._source = reader, ""
                self._release()
                self._prose = self._start_prose(line)
        if len(self._source) > 2 * _LONGEST_DRAFT:
            self._earlier_source.append(self._source[:-_LONGEST_DRAFT])
            self._source = self._source[-_LONGEST_DRAFT:]

    def _end_line(self, text: str, *, draft: bool = False) -> None:
        if self._prose:
            self._emit(self._prose.add(text, self._width) + self._prose.finish(self._width, draft=draft))
            self._prose = None
            return
        line = self._reader.read("".join([*self._earlier_source, self._source, text]))
        self._source, self._earlier_source = "", []
        if not (_has_pipe(line) and self._joins_table(line)):
            self._release()
            if _has_pipe(line):
                self._header = line
            else:
                self._lay_out(line, draft=draft)

    def _joins_table(self, line: Line) -> bool:
        if self._table and line.lead == self._table_margin:
            self._emit_table(self._table.add(line.text, room(line.hang, self._width)))
            return True
        header = self._header
        if (
            header
            and header.lead == line.lead == line.hang
            and (table := Table.start(header.text, line.text))
        ):
            self._table, self._table_margin, self._header = table, line.hang, None
            return True
        return False

    def _release(self) -> None:
        """Lay out what was held back for a table."""
        if self._header:
            self._lay_out(self._header)
        if self._table:
            self._emit_table(self._table.flush(room(self._table_margin, self._width)))
        self._header = self._table = None

    def _lay_out(self, line: Line, *, draft: bool = False) -> None:
        match line.kind:
            case "blank":
                self._gap = indented(line.lead.rstrip(), []) if self._begun else None
            case "text" | "heading":
                self._emit(self._start_prose(line).finish(self._width, draft=draft))
            case "rule":
                self._emit([indented(line.lead, [("─" * room(line.hang, self._width), DIM)])])
            case "verbatim":
                self._emit([[(line.text, PLAIN)]])
            case "formula":
                self._emit([indented(line.lead, [(line.text, PLAIN)])])
            case "fence":
                self._highlighter = Highlighter(line.text if self._highlight else "")
                marker = line.lead if line.lead != line.hang else ""
                self._emit([[(f"{marker}{_FENCE} {line.text}".rstrip(), DIM)]])
            case "code":
                # No margin and no wrapping, so that a copy from the screen is exactly the code.
                self._emit([self._highlighter.line(line.text)])
            case "fence_end":
                self._emit([[(_FENCE, DIM)]])

    def _start_prose(self, line: Line) -> Prose:
        prose = Prose(line.lead, line.hang, _HEADINGS.get(line.level, BOLD) if line.level else PLAIN)
        self._emit(prose.add(line.text, self._width))
        return prose

    def _emit_table(self, rows: list[Row]) -> None:
        self._emit([indented(self._table_margin, row) for row in rows])

    def _emit(self, rows: list[Row]) -> None:
        if rows:
            self._rows += rows if self._gap is None else [self._gap, *rows]
            self._gap, self._begun = None, True


def _has_pipe(line: Line) -> bool:
    return line.kind == "text" and "|" in line.text[:SHORTEST_PIECE]
