"""A model's reasoning on the screen: one dim row that follows its latest words."""

from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import printable
from chatbot.terminal.style import shorten

_KEPT = 400  # Characters, which is more than any row holds.


class Thinking:
    def __init__(self, lang: Lang) -> None:
        self._label = Phrase("Thinking: ", "思考: ").say(lang)
        self._start = self._end = ""

    def add(self, text: str) -> None:
        self._start = (self._start + text)[:_KEPT]
        self._end = (self._end + text)[-_KEPT:]

    def moving(self, columns: int) -> str:
        latest = shorten(_flat(self._end)[::-1], columns - 12)[::-1]
        return self._label + latest

    def settled(self, columns: int) -> str:
        """What stays in the scrollback."""
        return f"{self._label}{shorten(_flat(self._start), columns - 24)} (/thinking)"


def _flat(text: str) -> str:
    return " ".join(printable(text).split())
