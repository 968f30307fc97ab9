"""Excel: each visible sheet as a table of its values."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook  # type: ignore[import-untyped]
from openpyxl.utils.datetime import from_excel  # type: ignore[import-untyped]

from chatbot.files.document import Document, Section
from chatbot.files.formats.layout import table_rows
from chatbot.files.refusals import about, check_text_size
from chatbot.plaintext import one_line

_FORMULA_WITHOUT_VALUE = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")
_LAST_DAY = 2_957_000  # In the year 9995.
_LITERALS = re.compile(r'"[^"]*"|[\\_*].')
# Built-in formats such as 2025年1月1日, which openpyxl does not know for dates.
_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}


def read(data: bytes, name: str, most_text: int) -> Document:
    sections, hidden, size = [], [], 0
    with closing(_open(data, values=True)) as book, closing(_formulas(data) or book) as formulas:
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                hidden.append(sheet.title)
                continue
            lines = []
            for line in table_rows(_rows(sheet, formulas[sheet.title])):
                check_text_size(name, size := size + len(line.encode()), most_text)
                lines.append(line)
            sections.append(Section("\n".join(lines), f"sheet {sheet.title}"))
    titles = one_line(", ".join(hidden), 200)
    remark = about(
        name, f"has hidden sheets, which were left out: {titles}.", f"の非表示のシートは除きました: {titles}"
    )
    return Document(tuple(sections), (remark,) if hidden else (), labelled=True)


def _open(data: bytes, *, values: bool) -> Any:
    return load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)


def _formulas(data: bytes) -> Any:
    """The book with its formulas, if a program wrote it without working them out. Else one reading is enough."""
    with ZipFile(io.BytesIO(data)) as archive:
        sheets = (archive.read(each) for each in archive.namelist() if each.startswith("xl/worksheets/"))
        return _open(data, values=False) if any(map(_FORMULA_WITHOUT_VALUE.search, sheets)) else None


def _rows(sheet: Any, formulas: Any) -> Iterator[list[str]]:
    for each in (sheet, formulas):
        each.reset_dimensions()  # Some programs state a size that is too small, and cells would be lost.
    if formulas is sheet:
        return ([_shown(cell) for cell in row] for row in sheet.rows)
    rows = zip(sheet.rows, formulas.rows, strict=True)
    return ([_value_or_formula(*both) for both in zip(*pair, strict=True)] for pair in rows)


def _value_or_formula(cell: Any, formula: Any) -> str:
    gave_empty_text = cell.data_type == "str"
    return _shown(formula if cell.value is None and not gave_empty_text else cell)


def _shown(cell: Any) -> str:
    value = cell.value
    if (
        type(value) in (int, float)
        and cell.style_array.numFmtId in _EAST_ASIAN_DATES
        and 0 <= value < _LAST_DAY
    ):
        value = from_excel(value, cell.parent.parent.epoch)
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value.replace(microsecond=0))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        style = _LITERALS.sub("", cell.number_format or "")
        if "%" in style:
            return f"{value * 100:.15g}%"
        # A format of zeros alone keeps the leading ones of a postcode or an ID.
        return f"{value:.15g}".zfill(len(style) if set(style) == {"0"} else 0)
    text = "" if value is None else str(getattr(value, "text", value))  # An array formula is an object.
    return text.replace("_x000D_", "")  # The carriage return of a line break.
