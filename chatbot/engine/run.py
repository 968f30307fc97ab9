"""The runtime context of one run of the graph. Tools see it as a `Context`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Protocol

from chatbot.engine.request import Completion
from chatbot.engine.state import Node, State
from chatbot.engine.tool import Calls, Context, Function, Guard, Tool
from chatbot.events import Event, Notice
from chatbot.language.detect import language_of
from chatbot.parts import Citation, Json, Part, Reasoning, Text, ToolCall, Usage
from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.store.codec import plain
from chatbot.store.records import Details, Kind, Message, Thread

_MESSAGES_CITABLE = 300


class Stream(Protocol):
    """Where an answer goes as it comes."""

    details: Details

    def add(self, piece: Text | Reasoning) -> None: ...


class Responder(Protocol):
    """Whoever answers in a run: the interpreter or a model."""

    @property
    def routes(self) -> bool:
        """Whether a model chooses the calls."""

    @property
    def window(self) -> int: ...

    def is_plain(self, run: Run) -> bool:
        """Whether the interpreter words this turn's answer."""

    async def answer(self, run: Run, stream: Stream, may_call: bool) -> tuple[Completion, Details]: ...

    async def choose(self, run: Run, instructions: str, extra: Sequence[Function]) -> tuple[Calls, Details]:
        """Calls among the run's tools and `extra`, with nothing shown."""

    async def consult(self, run: Run, instructions: str, functions: Sequence[Function]) -> Calls | None:
        """A model's calls among `functions`, for a tool that wants a second opinion."""


@dataclass
class Run:
    settings: Settings
    store: Store
    thread: Thread
    head: Message
    emit: Callable[[Event], None]
    responder: Responder
    tools: Mapping[str, Tool]
    guard: Guard
    listeners: Sequence[Callable[[Context], None]]  # Each kit hears every new message.
    schema: Json | None = None  # What the answer must follow.
    again: bool = False
    on_answer: Callable[[Usage | None], None] = lambda _: None  # At a model's first word, and with its count.
    scratch: dict[Any, Any] = field(default_factory=dict)
    cleared: Calls | None = None  # From `check` to `tools`. Never in a checkpoint, so nothing can replay it.
    _cited: int = 0

    @property
    def guarded(self) -> bool:
        return self.thread.public or self.settings.guard

    @property
    def interpreted(self) -> bool:
        return not self.responder.routes

    @property
    def window(self) -> int:
        return self.responder.window

    @property
    def opening(self) -> Node:
        """The node that reads a new message."""
        return "guard" if self.guarded else "model"

    @property
    def lang(self) -> Lang:
        """The language of the user's latest message that shows one."""
        lang = self.settings.lang
        for message in reversed(list(islice(self.store.messages.back_from(self.head.id), 24))):
            if message.kind == "prompt":
                lang = language_of(message.content, lang)
        return lang

    def turn(self) -> list[Message]:
        """The running turn so far."""
        if self.head.kind == "prompt":
            return [self.head]
        return self.store.messages.path(self.head.id, after_turn=self.head.turn - 1)

    def results(self) -> list[Message]:
        return [message for message in self.turn() if message.kind == "result"]

    def append(self, kind: Kind, *parts: Part, **fields: Any) -> Message:
        self.head = self.store.append(self.thread.id, self.head, kind, *parts, **fields)
        return self.head

    def rewrite(self, **changes: Any) -> None:
        self.head = self.store.messages.rewrite(self.head._replace(**changes))

    def remember(self, **facts: str) -> None:
        self.rewrite(memory={**self.head.memory, **facts})

    def notify(self, phrase: Phrase) -> None:
        self.emit(Notice(phrase.say(self.settings.lang)))

    def announce(self, call: ToolCall) -> None:
        label = call.name
        if (tool := self.tools.get(call.name)) and tool.label:
            with suppress(ValueError):  # The call itself will say what is wrong with its arguments.
                label = tool.label(call.args).say(self.settings.lang)
        self.emit(replace(call, label=one_line(label, 200), quiet=bool(tool and tool.quiet)))

    def citations(self) -> dict[int, Citation]:
        """The passages that the model may still have in view. Numbers run on through a branch, so none is reused."""
        recent = islice(self.store.messages.back_from(self.head.id), _MESSAGES_CITABLE)
        found = [each for message in recent if message.kind == "result" for each in message.of(Citation)]
        return {each.number: each for each in reversed(found)}

    def cite(self, title: str, url: str = "", location: str = "", text: str = "") -> Citation:
        self._cited = (self._cited or max(self.citations(), default=0)) + 1
        return Citation(self._cited, title, url, location, text)

    async def consult(self, instructions: str, functions: Sequence[Function]) -> Calls | None:
        return await self.responder.consult(self, instructions, functions)

    def then(self, node: Node, calls: Calls = ()) -> State:
        return {"head": self.head.id, "calls": [plain(call) for call in calls], "next": node}
