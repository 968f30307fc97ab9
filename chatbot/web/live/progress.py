"""What this server knows of the page's turns beyond the database: their newest words, and their notices."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from chatbot.conversation import Conversation
from chatbot.events import Done, Error, Event, Notice, Reasoning, Retraction, Text, ToolCall, ToolResult
from chatbot.phrases import Problem
from chatbot.web.turns import Turn, stop

_THREADS_REMEMBERED = 1000
_STOP_POLL_SECONDS = 0.5


@dataclass
class Progress:
    """The database is up to half a second behind a streaming answer, and holds no notice."""

    turn: Turn | None = None  # While it runs.
    head: int | None = None  # Where it left the thread.
    steps: int = 0  # Counts the events that are not just more words.
    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)  # Those still running.
    notes: list[Notice | Error] = field(default_factory=list)

    def hear(self, event: Event) -> None:
        if isinstance(event, Retraction):
            self.text, self.reasoning = [], self.reasoning + self.text
        if isinstance(event, Text | Reasoning):
            (self.text if isinstance(event, Text) else self.reasoning).append(event.text)
            return
        self.steps += 1
        if not isinstance(event, Notice | Error):
            self.text, self.reasoning = [], []  # They have been stored.
        match event:
            case Notice() if self.turn and self.turn.cancelling():
                pass  # The stored answer is marked as stopped.
            case Notice() | Error():
                self.notes.append(event)
            case ToolCall():
                self.calls.append(event)
            case ToolResult():
                self.calls = [call for call in self.calls if call.id != event.call.id]
            case Done():
                self.calls = []


class Board:
    """The last turn that the page began in each thread."""

    def __init__(self) -> None:
        self.models: dict[str, str] = {}  # Chosen for a thread on the page, which outranks `serve -m`.
        self._threads: dict[str, Progress] = {}
        self._watchers: set[asyncio.Task[None]] = set()

    def get(self, thread: str) -> Progress:
        return self._threads.get(thread) or Progress()

    def forget(self, thread: str) -> None:
        self._threads.pop(thread, None)

    def add(self, conversation: Conversation, progress: Progress, turn: Turn) -> None:
        progress.turn = turn
        self.forget(conversation.id)
        self._threads[conversation.id] = progress
        if len(self._threads) > _THREADS_REMEMBERED:
            self.forget(next(iter(self._threads)))
        watcher = asyncio.create_task(_watch(conversation, progress, turn))
        self._watchers.add(watcher)
        watcher.add_done_callback(self._watchers.discard)


async def _watch(conversation: Conversation, progress: Progress, turn: Turn) -> None:
    """Stop may have been pressed on a page that another server serves."""
    while not turn.done():
        await asyncio.wait([turn], timeout=_STOP_POLL_SECONDS)
        with suppress(Problem):  # The turn meets the same fault, and reports it.
            if turn.done():
                progress.head = conversation.thread.head
            elif conversation.asked_to_stop():
                stop(turn)
    progress.turn = None
    progress.steps += 1
