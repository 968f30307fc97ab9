"""Prints final rows once, and repaints a short draft beneath them."""

import os
from collections.abc import Callable

from chatbot.plaintext import printable
from chatbot.terminal.markdown.document import Document
from chatbot.terminal.markdown.spans import Row, chop, encode

# Erase down from the second column: from the top left corner, tmux would save the screen to scrollback.
_ERASE_DRAFT = "\r\x1b[C\x1b[J\r\x1b[K"
_WRAP_OFF, _WRAP_ON = "\x1b[?7l", "\x1b[?7h"


class MarkdownStream:
    """One answer, starting on a fresh line. Nothing else may write to the terminal until `close`.

    Between paints the cursor waits at the start of the draft. Terminals differ in whether a resize rewraps
    rows, so a count of rows to go back up would be wrong on some; all keep the cursor with its text.
    """

    def __init__(
        self, write: Callable[[str], None], size: Callable[[], os.terminal_size], color: bool
    ) -> None:
        self._write, self._size, self._color = write, size, color
        self._document = Document(highlight=color)
        self._chunks: list[str] = []
        self._painted_size: os.terminal_size | None = None
        self._has_draft = False

    def feed(self, text: str) -> None:
        self._chunks.append(text)

    def paint(self) -> None:
        size = self._size()
        if not self._chunks and size == self._painted_size:
            return
        self._painted_size = size
        width = _width(size)
        # What scrolls off the screen cannot be erased, so leave room for the draft to be rewrapped.
        height = max(1, (size.lines or 24) // 2 - 1)
        final = self._take_chunks(width)
        draft = [part for row in self._document.draft(width, height)[-height:] for part in chop(row, width)]
        self._show(final, draft[-height:])

    def close(self) -> None:
        width = _width(self._size())
        self._show(self._take_chunks(width) + self._document.finish(width), [])

    def _take_chunks(self, width: int) -> list[Row]:
        text, self._chunks = "".join(self._chunks), []
        return self._document.add(text, width)

    def _show(self, final: list[Row], draft: list[Row]) -> None:
        output = _ERASE_DRAFT if self._has_draft else ""
        output += "\r\n".join([*encode(final, self._color), ""])
        if draft:
            # With wrapping off, a terminal that draws some character wider than we think still adds no row.
            output += _WRAP_OFF + "\r\n".join(encode(draft, self._color)) + _WRAP_ON + "\r"
            output += f"\x1b[{len(draft) - 1}A" if len(draft) > 1 else ""
        self._has_draft = bool(draft)
        if output:
            self._write(output)


def _width(size: os.terminal_size) -> int:
    return size.columns or 80  # A pseudo-terminal that nobody has sized reports 0.


def render(text: str, width: int, color: bool) -> str:
    """A whole answer as it would have streamed, without a final newline."""
    document = Document(highlight=color)
    return "\n".join(encode(document.add(printable(text), width) + document.finish(width), color))


def warm_up() -> None:
    """Load the parser and Pygments ahead of the first answer. Safe to call from another thread."""
    render("**a** あ\n```python\npass\n```", 2, color=True)
