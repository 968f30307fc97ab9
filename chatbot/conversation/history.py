"""What a front end may ask about a thread. Nothing here changes it, or loads the engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from chatbot.parts import Reasoning, Usage
from chatbot.phrases import UsageProblem
from chatbot.store import Store
from chatbot.store.records import Branch, Message, Thread
from chatbot.store.transcript import all_entries, branch_holding, entries
from chatbot.transcript import Entry


class Spending(NamedTuple):
    """The tokens that one model, on one server, has reported."""

    model: str
    server: str
    usage: Usage


class BranchNode(NamedTuple):
    number: int
    parent: int | None
    turn: int  # Its last one, or 0 if it is empty.
    prompt: str
    answer: str


@dataclass(frozen=True)
class History:
    store: Store
    blank: Thread  # What the thread is until its first message is stored.

    @property
    def thread(self) -> Thread:
        return self.store.threads.get(self.blank.id) or self.blank

    @property
    def exists(self) -> bool:
        return self.thread is not self.blank

    @property
    def head(self) -> Message | None:
        head = self.thread.head
        return self.store.messages.get(head) if head else None

    def version(self) -> object:
        """Differs after any change by any process, a streaming answer's included."""
        thread = self.thread
        return thread, self.store.messages.growth(thread.head), [each.id for each in self.unsent()]

    def entries(self, last_turns: int | None = None) -> list[Entry]:
        """The current branch, oldest first."""
        return entries(self.store, self.thread, last_turns)

    def all_entries(self) -> list[Entry]:
        return all_entries(self.store, self.thread)

    def messages(self, last_turns: int | None = None) -> list[Message]:
        thread = self.thread
        return self.store.messages.path(thread.head, thread.turns - last_turns if last_turns else 0)

    def newest_first(self) -> Iterator[Message]:
        return self.store.messages.back_from(self.thread.head)

    def turn(self, number: int, named: int | None = None) -> list[Message]:
        """`named` is the number that the user typed, if it was another."""
        thread = self.thread
        if not thread.turns:
            raise no_turns()
        if not 1 <= number <= thread.turns:
            raise UsageProblem(
                f"There is no turn {named or number}: this branch has turns 1 to {thread.turns}.",
                f"ターン {named or number} はありません。このブランチはターン 1〜{thread.turns} です。",
            )
        return self.store.messages.turn(thread.head, number)

    def unsent(self) -> list[Message]:
        """Messages that were entered while the thread was busy, and never reached it."""
        return self.store.messages.unsent(self.blank.id)

    def last_answer(self) -> str | None:
        return next((m.content for m in self.newest_first() if m.kind == "answer" and m.content), None)

    def reasoning(self, turn: int | None = None) -> str:
        messages = self.turn(turn or self.thread.turns)
        return "\n\n".join(
            part.text.strip() for m in messages for part in m.of(Reasoning) if part.text.strip()
        )

    def context_use(self) -> tuple[int, int] | None:
        """The tokens that the last request took, and those it could have."""
        return next(filter(None, (m.details.context for m in islice(self.newest_first(), 8))), None)

    def spending(self, *, last_turn: bool = False) -> list[Spending]:
        """One entry for each request, since a price may depend on a request's size."""
        return spending(self.messages(1) if last_turn else self.store.messages.written_in(self.blank.id))

    def branches(self) -> list[BranchNode]:
        return [*map(self._node, self.store.threads.branches(self.blank.id) or [Branch(1, None, None, None)])]

    def branch_holding(self, message: int) -> int:
        return branch_holding(self.store, self.thread, message)

    def _node(self, branch: Branch) -> BranchNode:
        last = ""
        for message in self.store.messages.back_from(branch.head):
            if message.kind == "prompt":
                return BranchNode(branch.number, branch.parent, message.turn, message.content, last)
            last = message.content if message.id == branch.head else last
        return BranchNode(branch.number, branch.parent, 0, "", "")


def spending(messages: Sequence[Message]) -> list[Spending]:
    return [Spending(m.details.model, m.details.server, m.details.usage) for m in messages if m.details.usage]


def no_turns() -> UsageProblem:
    return UsageProblem("This thread has no turns yet.", "このスレッドにはまだターンがありません。")
