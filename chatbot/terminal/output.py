"""Events as lines: for pipes, scripts and terminals that cannot draw."""

import errno
import sys
from collections.abc import Callable, Sequence
from typing import TextIO

from chatbot.events import (
    Done,
    Error,
    Event,
    Notice,
    Question,
    Reasoning,
    Refused,
    Text,
    ToolCall,
    ToolResult,
    to_json,
)
from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import printable
from chatbot.terminal.style import DIM, RED, Style, terminal_size
from chatbot.transcript import Entry, as_text


class Output:
    """Plain text. `aside` takes what is not the answer."""

    def __init__(self, lang: Lang, aside: TextIO) -> None:
        self.lang = lang
        self.on_closed: Callable[[], None] | None = None  # Lets a turn end in good order.
        self.full: OSError | None = None
        self._aside = aside
        self._mid_line = False

    def __call__(self, event: Event) -> None:
        if not isinstance(event, Text | Reasoning):
            self.end_text()
        match event:
            case Text(text):
                self.add_text(printable(text))
            case ToolCall(label=label, quiet=False):
                self.remark(label)
            case ToolResult(data={"card": card}):
                from chatbot.terminal.card import draw_card

                self.write(draw_card(card, terminal_size().columns, Style(sys.stdout)) + "\n")
            case ToolResult(call=ToolCall(barred=barred)) if barred:
                self.remark(
                    Phrase(f"{event.name} was not run.", f"{event.name} は実行しませんでした。").say(
                        self.lang
                    )
                )
            case Reasoning(text) if text:
                self.add_reasoning(text)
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

    def add_reasoning(self, text: str) -> None:
        """Only a screen shows it as it comes."""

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
