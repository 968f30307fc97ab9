"""The values that the store holds."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

Kind = Literal[
    "prompt",  # The user opens a turn.
    "answer",  # The model speaks, or calls tools (data: calls, usage, context, sources, error).
    "question",  # The graph asks for a time or place (data: missing, choices, calls).
    "reply",  # The user answers that question, within the same turn.
    "result",  # A tool returns (data: name, args, data, answer).
    "summary",  # Stands in for older turns in what the model is sent (data: through).
]
Status = Literal[
    "complete",
    "unfinished",  # Still streaming, or its process died.
    "interrupted",
    "cut",
    "length",
    "filtered",
    "failed",
    "rejected",  # The provider will never take this turn, so it is not sent again.
    "refused",  # By the guard. Not sent again either.
    "cancelled",
]
ROLES = {"prompt": "user", "reply": "user", "answer": "assistant", "question": "assistant", "result": "tool"}


def iso_time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds")


class Message(NamedTuple):
    """A node of the tree. `summary` and `place` are inherited, so they belong to a branch."""

    id: int
    thread: str  # Where it was written. Forks share it.
    parent: int | None
    turn: int
    kind: Kind
    status: Status
    summary: int | None  # The summary in force here.
    place: str | None  # The place last named on this branch.
    created: float
    data: dict[str, Any]
    content: str

    @property
    def visible(self) -> bool:
        """Summaries and bare tool calls are bookkeeping; nobody said them."""
        return self.kind != "summary" and bool(
            self.content or self.kind != "answer" or self.status != "complete"
        )


@dataclass(frozen=True)
class Thread:
    id: str
    title: str | None = None
    model: str | None = None
    system: str | None = None
    public: bool = False  # An anonymous visitor's, not the owner's.
    branch: int = 1
    checkpoint: str | None = None  # Where the graph waits, until that wait is used or left.
    updated: float = 0
    head: int | None = None
    turns: int = 0
    waiting: bool = False


@dataclass(frozen=True)
class Branch:
    number: int
    parent: int | None  # The number of the branch that it left.
    base: int | None  # The last message that it shares with that branch, or with a fork's origin.
    head: int | None


@dataclass(frozen=True)
class Hit:
    thread: str
    turn: int
    message: int
    before: str
    match: str
    after: str

    @property
    def snippet(self) -> str:
        return self.before + self.match + self.after
