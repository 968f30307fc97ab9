"""Events as lines: for pipes, scripts and terminals that cannot draw."""

import errno
import sys
from collections.abc import Callable, Sequence
from typing import TextIO

from chatbot.events import Done, Error, Event, Notice, Question, Refused, Text, ToolCall, ToolResult, to_json
from chatbot.phrases import Lang
from chatbot.plaintext import printable
from chatbot.store.transcript import Entry, as_text
from chatbot.terminal.style import DIM, RED, Style, terminal_size

# Their card or answer follows at once, so a line that announces them would be noise.
_UNANNOUNCED = ("get_weather", "get_date")


class Output:
    """Plain text. `aside` takes what is not the answer."""

    def __init__(self, lang: Lang, aside: TextIO) -> None:
        self.lang = lang
        self.on_closed: Callable[[], None] | None = None  # Lets a turn end in good order.
        self.full: OSError | None = None
        self._aside = aside
        self._mid_line = False

    def __call__(self, event: Event) -> None:
        if not isinstance(event, Text):
            self.end_text()
        match event:
            case Text(text):
                self.add_text(printable(text))
            case ToolCall(name, label=label) if name not in _UNANNOUNCED:
                self.remark(label)
            case ToolResult(data={"card": card}):
                from chatbot.terminal.card import draw_card

                self.write(draw_card(card, terminal_size().columns, Style(sys.stdout)) + "\n")
            case Question(text=text) | Refused(text):
                self.write(printable(text) + "\n")
            case Notice(text):
                self.remark(text)
            case Error(text):
                self.write(Style(sys.stderr)(printable(text), RED) + "\n", sys.stderr)
            case Done():
                self.end_turn()

    def warm_up(self) -> None:
        pass

    def begin_turn(self) -> None:
        pass

    def end_turn(self) -> None:
        pass

    def add_text(self, text: str) -> None:
        if text:
            self._mid_line = not text.endswith("\n")
            self.write(text)

    def end_text(self) -> None:
        if self._mid_line:
            self._mid_line = False
            self.write("\n")

    def remark(self, text: str) -> None:
        """Something quiet beside the conversation."""
        self.write(Style(self._aside)(printable(text), DIM) + "\n", self._aside)

    def say(self, text: str) -> None:
        """What a command prints. The caller has made it printable, and may have styled it."""
        self.write(text + "\n")

    def transcript(self, entries: Sequence[Entry], *, brief: bool = False) -> None:
        self.say(as_text(entries, self.lang, brief=brief))

    def write(self, text: str, stream: TextIO | None = None) -> None:
        stream = stream or sys.stdout
        try:
            stream.write(text)
            stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        """The pipe or the terminal is gone, or the disk is full."""
        if self.on_closed is None:
            raise error
        if error.errno == errno.ENOSPC:
            self.full = error
        self.on_closed()


class JsonOutput(Output):
    def __call__(self, event: Event) -> None:
        self.write(to_json(event) + "\n")

    def say(self, text: str) -> None:
        self(Notice(text))


def choose_output(lang: Lang, aside: TextIO, *, json: bool, draw: bool) -> Output:
    if json:
        return JsonOutput(lang, sys.stderr)
    if draw:
        from chatbot.terminal.screen import Screen

        return Screen(lang, aside)
    return Output(lang, aside)
