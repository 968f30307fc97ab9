"""How a turn ends without a whole answer. Quick to import."""

from chatbot.parts import Usage
from chatbot.phrases import Phrase, Problem
from chatbot.store.records import Status

UNKNOWN_OUTCOME = (
    "This call was cut off, and its outcome is unknown. Check its effect before making it again."
)


class Unanswered(Problem):
    def __init__(self, phrase: Phrase, status: Status, usage: Usage | None = None) -> None:
        super().__init__(*phrase)
        self.status = status
        self.usage = usage  # To store with what there is of the answer.


class TooLong(Unanswered):
    """The message cannot fit the model's window."""

    def __init__(self, en: str, ja: str) -> None:
        super().__init__(Phrase(en, ja), "rejected")
