"""The passages behind an answer, as they read when they were found."""

from collections.abc import Iterable
from textwrap import indent

from chatbot.parts import Citation
from chatbot.phrases import UsageProblem
from chatbot.plaintext import one_line, printable
from chatbot.terminal.style import BOLD, Style


def find_sources(newest_first: Iterable[list[Citation]], number: int | None) -> list[Citation]:
    """Among the citations of each message: the one with this number, or else those last cited or found."""
    for citations in newest_first:
        if found := [each for each in citations if number in (None, each.number)]:
            return found
    if number is None:
        raise UsageProblem("This thread has no sources.", "このスレッドに出典はありません。")
    raise UsageProblem(
        f"This thread has no source [{number}].", f"このスレッドに出典 [{number}] はありません。"
    )


def draw_source(source: Citation, style: Style) -> str:
    return draw_passage(
        f"[{source.number}] {source.title}", source.location or source.url, source.text, style
    )


def draw_passage(title: str, location: str, text: str, style: Style) -> str:
    heading = f"{style(one_line(title, 1000), BOLD)}, {one_line(location, 1000)}"
    return f"{heading}\n{indent(printable(text), '    ')}\n"
