"""What the store needs from a database. Everything above this is the same SQL on each."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Literal

from chatbot.phrases import Phrase, Problem

Row = tuple[Any, ...]


class StoreFault(Problem):
    """The database is down, full or locked. The same action may work later."""


class Database(ABC):
    """Calls are synchronous and short, so that cancelling a turn can never split a write."""

    dialect: ClassVar[Literal["sqlite", "postgres"]]
    serial: ClassVar[str]  # The type of a generated key that is never used twice.
    blob: ClassVar[str]  # The type of a column of bytes.
    find: ClassVar[str]  # The function that gives a substring's position, from 1.
    checkpoint_tables: ClassVar[tuple[str, ...]]
    location: str  # Safe to print.

    @abstractmethod
    def query(self, sql: str, *params: Any) -> list[Row]:
        """Run one statement, with `?` for each parameter."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing, and durable once it ends. An inner one joins the outer. Never await inside."""

    @abstractmethod
    def faults(self) -> AbstractContextManager[None]:
        """Turn the driver's errors into a StoreFault."""

    @abstractmethod
    def tables(self) -> Sequence[str]: ...

    @abstractmethod
    def setup_lock(self) -> AbstractContextManager[object]:
        """Held while tables are created, by one process at a time."""

    @abstractmethod
    def try_lock(self, thread: str) -> Callable[[], None] | None:
        """Take a thread's turn lock and return its release, or None if taken. It dies with its process."""

    @abstractmethod
    def checkpoint_connection(self) -> Any:
        """What LangGraph's saver for this database is built on."""

    @abstractmethod
    def note_deletion(self) -> None:
        """Call this inside a transaction that deletes text. It is then scrubbed even if this process dies."""

    @abstractmethod
    def scrub(self) -> Phrase | None:
        """Remove what is left of deleted rows from the files, or say what remains and why.

        This alone is slow, and safe to call on another thread. Call it with no turn lock held.
        """

    @abstractmethod
    def check(self) -> None:
        """Raise Problem unless the database is sound and can be written."""

    @abstractmethod
    def close(self) -> None: ...
