"""Events on a real terminal: a spinner while nothing comes, and Markdown as it streams."""

import asyncio
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from chatbot.events import Done, Event, Question, Reasoning, Text, ToolCall
from chatbot.phrases import Lang
from chatbot.plaintext import printable
from chatbot.terminal.output import Output
from chatbot.terminal.style import BOLD, DIM, YELLOW, Style, can_draw, shorten, terminal_size
from chatbot.terminal.thinking import Thinking
from chatbot.transcript import Entry, branch_heading, changes_of_model, heading, notes

if TYPE_CHECKING:
    from yaspin.core import Yaspin

    from chatbot.terminal.markdown import MarkdownStream

_PAINT_SECONDS = 0.04
_SPINNER_DELAY = 0.05  # An answer that comes sooner is not held up by a spinner nobody could see.
_RECAP_ROWS = 8


class Screen(Output):
    def __init__(self, lang: Lang, aside: TextIO) -> None:
        super().__init__(lang, aside)
        self._style = Style(sys.stdout)
        self._markdown: MarkdownStream | None = None
        self._spinner: Yaspin | None = None
        self._timer: asyncio.TimerHandle | None = None  # Starts the spinner, or paints the text.
        self._in_turn = False
        self._thinking: Thinking | None = None

    def __call__(self, event: Event) -> None:
        super().__call__(event)
        if self._in_turn and not isinstance(event, Text | Reasoning | Question | Done):
            self._spin_soon(event.label if isinstance(event, ToolCall) else "")

    def warm_up(self) -> None:
        from chatbot.terminal.markdown import warm_up

        warm_up()

    def begin_turn(self) -> None:
        self._in_turn = True
        self._spin_soon("")

    def end_turn(self) -> None:
        self._in_turn = False
        self.write("\n")

    def add_text(self, text: str) -> None:
        if self._markdown is None:
            from chatbot.terminal.markdown import MarkdownStream

            self._settle()
            self._markdown = MarkdownStream(self.write, terminal_size, self._style.color)
            self._markdown.feed(text)
            self._markdown.paint()
        else:
            self._markdown.feed(text)
            self._timer = self._timer or asyncio.get_running_loop().call_later(_PAINT_SECONDS, self._paint)

    def add_reasoning(self, text: str) -> None:
        if not can_draw(self._aside):
            return
        if self._thinking is None:
            self.end_text()
            self._thinking = Thinking(self.lang)
        self._thinking.add(text)
        self._timer = self._timer or asyncio.get_running_loop().call_later(_PAINT_SECONDS, self._paint)

    def end_text(self) -> None:
        self._settle()
        if self._markdown:
            self._markdown.close()
            self._markdown = None

    def say(self, text: str) -> None:
        self._settle()
        super().say(text)

    def transcript(self, entries: Sequence[Entry], *, brief: bool = False) -> None:
        from chatbot.terminal.card import draw_card
        from chatbot.terminal.markdown import render

        columns, style, branch = terminal_size().columns, self._style, None
        models = {} if brief else changes_of_model(entries)
        for entry in entries:
            content = printable(entry["content"][: _RECAP_ROWS * columns * 2] if brief else entry["content"])
            if entry.get("branch") != branch:
                branch = entry["branch"]
                self.say(style(branch_heading(branch, self.lang), DIM))
            if entry["role"] == "user":
                text = style(heading(entry), BOLD) + content
            elif entry["role"] == "assistant":
                text = render(content, columns, style.color)
            elif "card" in entry["data"] and not brief:
                text = draw_card(entry["data"]["card"], columns, style)
            elif not brief and "args" in entry and entry["status"] != "complete":
                text = style(entry["name"], DIM)
            else:
                continue
            rows = text.splitlines()
            if brief and (len(rows) > _RECAP_ROWS or len(content) >= _RECAP_ROWS * columns * 2):
                rows = [*rows[:_RECAP_ROWS], style("…", DIM)]
            rows += filter(None, [style(notes(entry, self.lang), YELLOW)])
            rows += [style(f"({models[entry['id']]})", DIM)] if entry["id"] in models else []
            self.say("\n".join(rows) + ("" if entry["role"] == "user" else "\n"))
        if brief:
            self.say(style("─" * min(columns, 60), DIM))

    def _paint(self) -> None:
        self._timer = None
        if self._markdown:
            self._markdown.paint()
        elif self._thinking:
            self._redraw_row(self._thinking.moving(terminal_size().columns))

    def _redraw_row(self, text: str, end: str = "") -> None:
        self.write(f"\r{Style(self._aside)(text, DIM)}\x1b[K{end}", self._aside)

    def _spin_soon(self, label: str) -> None:
        self._timer = asyncio.get_running_loop().call_later(_SPINNER_DELAY, self._spin, label)

    def _spin(self, label: str) -> None:
        from yaspin import yaspin

        self._timer = None
        text = shorten(label, terminal_size().columns - 4)
        self._spinner = yaspin(text=text, color="cyan" if self._style.color else None)
        self._spinner.start()

    def _settle(self) -> None:
        """Stop whatever is moving, so that the next line lands where the cursor is."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if thinking := self._thinking:
            self._thinking = None
            self._redraw_row(thinking.settled(terminal_size().columns), "\n")
        if spinner := self._spinner:
            self._spinner = None
            try:
                spinner.stop()
            except OSError as error:
                self._give_up(error)
