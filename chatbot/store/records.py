"""The values that the store holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from chatbot.parts import Footer, Part, Question, Text, ToolResult, Usage
from chatbot.phrases import Phrase

Kind = Literal[
    "prompt",  # The user opens a turn: text and files.
    "answer",  # The model reasons, speaks or calls tools.
    "question",  # A tool asks the user something.
    "reply",  # The user answers that question, within the same turn.
    "result",  # A tool returns, with any images and citations.
    "summary",  # Stands in for older turns in what the model is sent.
    "unsent",  # Entered, but on no branch yet: its thread was busy.
]
Status = Literal[
    "complete",
    "unfinished",  # Still streaming or running, or its process died.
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


@dataclass(frozen=True)
class Details:
    """How an answer or a summary came about."""

    model: str = ""
    server: str = ""
    usage: Usage | None = None
    context: tuple[int, int] | None = None  # The tokens that the request took, and those it could have.
    through: int = 0  # The last turn that a summary covers.
    cause: Phrase | None = None  # Why an answer failed.


NO_DETAILS = Details()


class Message(NamedTuple):
    """A node of the tree. `summary` and `memory` are inherited, so they belong to a branch."""

    id: int
    thread: str  # Where it was written. Forks share it.
    parent: int | None
    turn: int
    kind: Kind
    status: Status
    summary: int | None  # The summary in force here.
    created: float
    memory: Mapping[str, str]  # What tools have left for later turns.
    details: Details
    parts: tuple[Part, ...]

    @property
    def content(self) -> str:
        return content_of(self.parts)

    @property
    def question(self) -> Question | None:
        return next(iter(self.of(Question)), None)

    @property
    def result(self) -> ToolResult | None:
        return next(iter(self.of(ToolResult)), None)

    @property
    def visible(self) -> bool:
        """Summaries and bare tool calls are bookkeeping; nobody said them."""
        return self.kind != "summary" and bool(
            self.kind != "answer" or self.status != "complete" or self.content
        )

    def of[P: Part](self, kind: type[P]) -> list[P]:
        return [part for part in self.parts if isinstance(part, kind)]


def content_of(parts: tuple[Part, ...]) -> str:
    """The words that people read. Reasoning is not among them."""
    return "".join([part.text for part in parts if isinstance(part, (Text, Footer, Question, ToolResult))])


@dataclass(frozen=True)
class Options:
    """What the user has chosen for a thread. A tool is named by itself or by its group."""

    persona: str = ""
    effort: str = ""
    tools: tuple[str, ...] | None = None  # If set, no others are offered.
    tools_off: tuple[str, ...] = ()
    docs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Thread:
    id: str
    title: str | None = None
    model: str | None = None
    server: str | None = None  # Where that model last answered. The history goes nowhere else unasked.
    system: str | None = None
    options: Options = Options()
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
    title: str = ""  # The thread's.
    created: float = 0

    @property
    def snippet(self) -> str:
        return self.before + self.match + self.after
