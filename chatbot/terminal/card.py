"""Draws a tool's card, such as a forecast, without knowing what it is about."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from wcwidth import center, width, wrap

from chatbot.plaintext import printable
from chatbot.terminal.style import BOLD, CYAN, DIM, Style


def draw_card(card: dict[str, Any], columns: int, style: Style) -> str:
    room = max(10, columns - 2)

    def wrapped(text: str, code: str = "") -> list[str]:
        return [style(row, code) if code else row for row in wrap(printable(text), room)]

    rows = [
        *wrapped(card["title"], BOLD),
        *(row for line in card["lines"] for row in wrapped(line)),
        *_strip([[printable(cell) for cell in column] for column in card["columns"]], room),
        *wrapped(card["credit"], DIM),
    ]
    return "".join(f"{style('│', CYAN)} {row}".rstrip() + "\n" for row in rows)


def _strip(columns: list[list[str]], room: int) -> Iterator[str]:
    cell = max((width(text) for column in columns for text in column), default=0) + 2
    fit = max(1, room // cell)
    for start in range(0, len(columns), fit):
        yield ""
        for row in zip_longest(*columns[start : start + fit], fillvalue=""):
            yield "".join(center(text, cell) for text in row)
