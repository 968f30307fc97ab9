"""Pasting at a cost in proportion to the text: it is read in one piece, and a long one is shown as a label."""

import re
import sys
from collections.abc import Callable

from prompt_toolkit.input import Input
from prompt_toolkit.layout.processors import Processor, Transformation, TransformationInput
from prompt_toolkit.layout.utils import explode_text_fragments

from chatbot.phrases import Lang, Phrase

# The editor lays out all of its text at every key, which takes a few milliseconds at this length.
LONGEST_SHOWN = 20_000
_START, _END = "\x1b[200~", "\x1b[201~"
_FIRST_STAND_IN = 0x10F000  # Private use.
_STAND_IN = re.compile("[\U0010f000-\U0010fffd]")


def read_pastes_whole(keyboard: Input) -> None:
    """prompt_toolkit would search all of a paste for its end again after each kilobyte."""
    if sys.platform != "win32" and (reader := getattr(keyboard, "stdin_reader", None)):
        reader.read = _WholePastes(reader.read)


class _WholePastes:
    def __init__(self, read: Callable[[int], str]) -> None:
        self._read = read
        self._held: list[str] = []
        self._tail = ""  # A mark may span two reads.
        self._pasting = False

    def __call__(self, count: int = 1024) -> str:
        was_pasting = self._pasting
        self._held.append(data := self._read(2**16 if was_pasting else count))
        recent = self._tail + data
        self._tail = recent[1 - len(_END) :]
        start, end = recent.rfind(_START), recent.rfind(_END)
        self._pasting = start > end or (was_pasting and end < 0)
        if was_pasting and end < 0:
            return ""
        text, self._held = "".join(self._held), []
        return text


class Folds(Processor):
    """Each long text is one character in the editor, so that it is moved over and deleted whole."""

    def __init__(self, lang: Lang) -> None:
        self._lang = lang
        self._texts: dict[str, str] = {}
        self._labels: dict[str, str] = {}

    def fold(self, text: str) -> str:
        if len(text) <= LONGEST_SHOWN:
            return text
        # History and the kill ring may bring a stand-in back, so one is never given another meaning.
        stand_in = chr(_FIRST_STAND_IN + len(self._texts))
        self._texts[stand_in] = text = self.unfold(text)
        size, lines = len(text), text.rstrip("\n").count("\n") + 1
        label = Phrase(
            f"[{size:,} characters in {lines:,} line{'s' * (lines > 1)}]", f"[{lines:,} 行、{size:,} 文字]"
        )
        self._labels[stand_in] = label.say(self._lang)
        return stand_in

    def unfold(self, text: str) -> str:
        return _STAND_IN.sub(lambda found: self._texts.get(found[0], found[0]), text) if self._texts else text

    def apply_transformation(self, line: TransformationInput) -> Transformation:
        if not self._labels or not any(_STAND_IN.search(fragment[1]) for fragment in line.fragments):
            return Transformation(line.fragments)
        shown: list[tuple[str, str]] = []
        starts = [0]
        for style, character, *_ in explode_text_fragments(line.fragments):
            label = self._labels.get(character)
            shown.append((f"{style} reverse", label) if label else (style, character))
            starts.append(starts[-1] + len(label or character))
        return Transformation([*shown], source_to_display=lambda at: starts[min(at, len(starts) - 1)])
