"""Tables and headings, written as Markdown in the same way for every format."""

import re
from collections.abc import Iterable, Iterator

from chatbot.files.document import Section
from chatbot.plaintext import one_line

_HEADING_OR_CODE = re.compile(r"^```.*?^```|^#{1,6} ([^\n]+)", re.MULTILINE | re.DOTALL)


def table_rows(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    """A line for each row that holds something. No row is marked as the header: a title may come first."""
    for row in rows:
        cells = [cell.strip().replace("|", "\\|").replace("\n", "<br>") for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield f"| {' | '.join(cells)} |"


def table(rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(table_rows(rows))


def under_headings(markdown: str) -> tuple[Section, ...]:
    """The text in sections, each of which starts with the heading that locates it."""
    headings = [(0, ""), *((m.start(), m[1]) for m in _HEADING_OR_CODE.finditer(markdown) if m[1])]
    ends = [*(start for start, _ in headings[1:]), len(markdown)]
    return tuple(
        Section(text, one_line(heading, 80) or "start")
        for (start, heading), end in zip(headings, ends, strict=True)
        if (text := markdown[start:end].strip())
    )
