"""Long work on an index: who is told how it goes, and how finished work is kept when it stops."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from chatbot.phrases import Phrase

SAVE_SECONDS = 0.5


class Watcher(Protocol):
    """Either method may raise, to stop the work."""

    def notify(self, phrase: Phrase) -> None: ...

    def advance(self, stage: Phrase, done: int, total: int) -> None: ...


@contextmanager
def saving[Item](save: Callable[[Sequence[Item]], None]) -> Iterator[Callable[[Sequence[Item]], None]]:
    """Gives a function that collects items. They are saved twice a second and on any way out, Ctrl-C too.

    A transaction for each would spend most of the time waiting for the disk. An interrupted `save` is repeated.
    """
    waiting: list[Item] = []
    due = time.monotonic() + SAVE_SECONDS

    def collect(items: Sequence[Item]) -> None:
        nonlocal due
        waiting.extend(items)
        if waiting and time.monotonic() >= due:
            save(waiting)
            waiting.clear()
            due = time.monotonic() + SAVE_SECONDS

    try:
        yield collect
    finally:
        if waiting:
            save(waiting)
