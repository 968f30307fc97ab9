"""Remarks and a progress bar on standard error, for work that may take long."""

import sys
import time

from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import printable
from chatbot.terminal.style import can_draw, shorten, terminal_size

_CELLS = 24
_QUIET_SECONDS = 0.3  # Work that ends sooner shows no bar.
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 5  # Between lines, when there is no terminal to redraw on.


class ProgressBar:
    def __init__(self, lang: Lang) -> None:
        self._lang = lang
        self._draws = can_draw(sys.stderr)
        self._due = time.monotonic() + (_QUIET_SECONDS if self._draws else _LOG_SECONDS)
        self._showing = False

    def notify(self, phrase: Phrase) -> None:
        self.close()
        print(printable(phrase.say(self._lang)), file=sys.stderr, flush=True)

    def advance(self, stage: Phrase, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (_REDRAW_SECONDS if self._draws else _LOG_SECONDS)
        line = f"{stage.say(self._lang)}: {done:,} / {total:,}"
        if self._draws:
            bar = ("#" * (_CELLS * done // total)).ljust(_CELLS, "-")
            line = "\r" + shorten(f"[{bar}] {line}", terminal_size().columns - 1) + "\x1b[K"
            self._showing = True
        print(line, end="" if self._draws else "\n", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._showing:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._showing = False
