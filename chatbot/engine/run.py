"""The runtime context of one run of the graph."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from chatbot.engine.models.model import Model
from chatbot.engine.old_tool import Tool, ToolContext
from chatbot.engine.old_tools import enabled
from chatbot.engine.state import Call, Node, State
from chatbot.events import Event, Notice
from chatbot.language.detect import language_of
from chatbot.phrases import Lang, Phrase
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.store.records import Kind, Message, Thread
from chatbot.weather.services.hub import Services

_PASSAGES = 5


@dataclass
class Run:
    settings: Settings
    store: Store
    services: Services
    model: Model
    thread: Thread
    head: Message
    emit: Callable[[Event], None]

    @property
    def guarded(self) -> bool:
        return self.thread.public or self.settings.guard

    @property
    def opening(self) -> Node:
        """The node that reads a new message."""
        return "guard" if self.guarded else "model"

    @property
    def tools(self) -> dict[str, Tool[Any]]:
        return enabled(self.settings, guarded=self.guarded)

    @property
    def lang(self) -> Lang:
        """Of the user's question, or of the last one that tells."""
        lang = self.settings.lang
        for message in reversed(list(islice(self.store.messages.back_from(self.head.id), 24))):
            if message.kind == "prompt":
                lang = language_of(message.content, lang)
        return lang

    def turn(self) -> list[Message]:
        """The running turn so far."""
        return self.store.messages.path(self.head.id, after_turn=self.head.turn - 1)

    def tool_context(self) -> ToolContext:
        def search_branch(words: str) -> list[str]:
            hits = self.store.search.in_branch(self.head.id, words, self.head.turn, _PASSAGES)
            return [f"Turn {hit.turn}: {hit.snippet}" for hit in hits]

        return ToolContext(self.settings, self.services, self.lang, search_branch)

    def append(self, kind: Kind, content: str, **fields: Any) -> Message:
        self.head = self.store.append(self.thread.id, self.head, kind, content, **fields)
        return self.head

    def rewrite(self, **changes: Any) -> None:
        self.head = self.store.messages.rewrite(self.head._replace(**changes))

    def notify(self, phrase: Phrase) -> None:
        self.emit(Notice(phrase.say(self.settings.lang)))

    def then(self, node: Node, calls: list[Call] | None = None) -> State:
        return {"head": self.head.id, "calls": calls or [], "next": node}
