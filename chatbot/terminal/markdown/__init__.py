"""Markdown for an ordinary scrolling terminal, shown as it streams.

`blocks` says what each line is; `document` lays lines out as rows, with `prose`, `table` and `highlight`;
`formulas` keeps TeX out of their way; `stream` puts the rows on the screen.
"""

from chatbot.terminal.markdown.blocks import code_blocks
from chatbot.terminal.markdown.stream import MarkdownStream, render, warm_up

__all__ = ["MarkdownStream", "code_blocks", "render", "warm_up"]
