"""How a turn ends without a whole answer. Quick to import."""

from chatbot.phrases import Phrase, Problem
from chatbot.store.records import Status


class Unanswered(Problem):
    def __init__(self, phrase: Phrase, status: Status) -> None:
        super().__init__(*phrase)
        self.status = status
