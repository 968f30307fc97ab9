"""Colour and width, as this terminal allows."""

import os
import shutil
from typing import TextIO

BOLD, DIM, RED, YELLOW, CYAN, REVERSE = "1", "2", "31", "33", "36", "7"


def can_draw(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


class Style:
    def __init__(self, stream: TextIO) -> None:
        self.color = can_draw(stream) and not os.environ.get("NO_COLOR")

    def __call__(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.color and text else text


def terminal_size() -> os.terminal_size:
    return shutil.get_terminal_size()


def shorten(text: str, cells: int) -> str:
    from wcwidth import clip, width

    return text if width(text) <= cells else clip(text, 0, max(0, cells - 1)).rstrip() + "…"
