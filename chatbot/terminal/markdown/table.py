"""Tables, aligned by terminal cells and fitted to the screen."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from typing import NamedTuple, Self

from chatbot.terminal.markdown import formulas
from chatbot.terminal.markdown.prose import styled
from chatbot.terminal.markdown.spans import BOLD, DIM, PLAIN, Row, Style, cells, text_of, wrap

# Rows are held until their columns' widths are known, but no more than this many.
_BATCH = 100
# A table that would need narrower columns is listed instead, one cell to a row.
_NARROWEST = 6
_BAR = " │ "

_PIPE = re.compile(r"(?<!\\)\|")
_FORMULA_OR_PIPE = re.compile(rf"\\?\| | {formulas.INLINE.pattern}", re.VERBOSE)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ALIGNMENT = re.compile(r":?-+:?")


class _Cell(NamedTuple):
    lines: list[Row]
    width: int


_Record = list[_Cell]
_EMPTY = _Cell([[]], 0)


@dataclass
class Table:
    _header: _Record
    _alignments: list[str]
    _held: tuple[_Record, ...]
    _widths: tuple[int, ...] = ()

    @classmethod
    def start(cls, header: str, delimiter: str) -> Self | None:
        """A table, if the second line is the row of dashes that makes it one."""
        alignments = _split(delimiter)
        if not all(map(_ALIGNMENT.fullmatch, alignments)):
            return None
        record = _record(header, BOLD, len(alignments))
        table = cls(record, alignments, ())
        table._hold(record)
        return table

    def add(self, source: str, width: int) -> list[Row]:
        self._hold(_record(source, PLAIN, len(self._alignments)))
        return self.flush(width) if len(self._held) >= _BATCH else []

    def flush(self, width: int) -> list[Row]:
        records, self._held = self._held, ()
        widths = _fitted(self._widths, width - len(_BAR) * (len(self._widths) - 1))
        rows: list[Row] = []
        for record in records:
            if widths:
                rows += self._aligned(record, widths)
                if record is self._header:
                    rows.append([("─┼─".join("─" * column for column in widths), DIM)])
            elif record is not self._header or len(records) == 1:
                rows += self._listed(record, width)
        return rows

    def last(self, count: int) -> Self:
        """A copy that holds only the latest records."""
        return replace(self, _held=self._held[-count:])

    def _hold(self, record: _Record) -> None:
        self._held += (record,)
        needed = zip_longest(self._widths, [cell.width for cell in record], fillvalue=0)
        self._widths = tuple(map(max, needed))

    def _aligned(self, record: _Record, widths: list[int]) -> list[Row]:
        columns = [
            cell.lines if cell.width <= width else [row for line in cell.lines for row in wrap(line, width)]
            for cell, width in zip(record + [_EMPTY] * (len(widths) - len(record)), widths, strict=True)
        ]
        alignments = self._alignments + ["-"] * len(widths)
        rows = []
        for parts in zip_longest(*columns, fillvalue=_EMPTY.lines[0]):
            row: Row = []
            for part, width, alignment in zip(parts, widths, alignments, strict=False):
                spare = width - cells(text_of(part))
                left = 0 if alignment[-1] != ":" else spare // 2 if alignment[0] == ":" else spare
                row += [(" " * left, PLAIN), *part, (" " * (spare - left), PLAIN), (_BAR, DIM)]
            rows.append(row[:-2])
        return rows

    def _listed(self, record: _Record, width: int) -> list[Row]:
        rows: list[Row] = [[("─" * width, DIM)]]
        for index, cell in enumerate(record):
            named = record is not self._header and index < len(self._header)
            label = [*_joined(self._header[index]), (": ", PLAIN)] if named else []
            rows += wrap(label + _joined(cell), width)
        return rows


def _split(source: str, columns: int | None = None) -> list[str]:
    """The cells. Where there would be too many, the bars inside formulas divide nothing: $|x|$."""
    source = source.strip().removeprefix("|")
    for bars in (_PIPE.finditer(source), (bar for bar in _FORMULA_OR_PIPE.finditer(source) if bar[0] == "|")):
        edges = [-1, *(bar.start() for bar in bars), len(source)]
        parts = [source[start + 1 : end] for start, end in pairwise(edges)]
        parts = parts if parts[-1] else parts[:-1] or parts
        if columns is None or len(parts) <= columns:
            break
    return [_unescaped(part.strip()) for part in parts]


def _unescaped(cell: str) -> str:
    return _FORMULA_OR_PIPE.sub(lambda found: "|" if found[0] == "\\|" else found[0], cell)


def _record(source: str, style: Style, columns: int) -> _Record:
    record = []
    for text in _split(source, columns):
        lines = [styled(line, style) for line in _BREAK.split(text)]
        record.append(_Cell(lines, max([cells(text_of(line)) for line in lines])))
    return record


def _joined(cell: _Cell) -> Row:
    return [span for line in cell.lines for span in ((" ", PLAIN), *line)][1:]


def _fitted(needed: tuple[int, ...], room: int) -> list[int] | None:
    """Narrow columns get what they need, and the wide ones share the rest evenly."""
    widths = list(needed)
    for done, index in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
        widths[index] = min(needed[index], room // (len(needed) - done))
        if widths[index] < min(needed[index], _NARROWEST):
            return None
        room -= widths[index]
    return widths
