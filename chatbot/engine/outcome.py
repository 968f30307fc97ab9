"""How a turn ends without a whole answer. Quick to import."""

from typing import Any

from chatbot.phrases import Phrase, Problem
from chatbot.store.records import Status


class Unanswered(Problem):
    def __init__(self, phrase: Phrase, status: Status, data: dict[str, Any] | None = None) -> None:
        super().__init__(*phrase)
        self.status = status
        self.data = data or {}  # To store with what there is of the answer.
