"""A thread as the page draws it, and the changes that bring one drawing up to date."""

import hashlib
from dataclasses import asdict
from itertools import takewhile

from chatbot.conversation import Conversation
from chatbot.conversation.alternatives import alternatives
from chatbot.events import Error, ToolCall, as_data
from chatbot.parts import Json
from chatbot.web.live.progress import Progress
from chatbot.web.live.window import Window

_GROWING = ("content", "reasoning")


def chosen_settings(conversation: Conversation) -> Json:
    thread = conversation.thread
    return {
        "model": conversation.preferences.model_name,
        "persona": thread.options.persona,
        "effort": thread.options.effort,
        "documents": thread.options.docs,
        "instructions": thread.system,
    }


class View:
    """It holds the `last` turns, and any from turn `first` on. The page has `version` already."""

    def __init__(self, window: Window, thread: str, last: int, first: int | None, version: str) -> None:
        self._window = window
        self._conversation = window.conversation(thread)
        self._history = self._conversation.history
        self._last, self._first = last, first
        self._entries: list[Json] = []  # As stored.
        self._facts: Json = {}  # All but the entries.
        self._sent_entries: list[Json] = []
        self._sent_facts: Json = {}
        self._version = version
        self.busy = False

    @property
    def progress(self) -> Progress:
        return self._window.board.get(self._conversation.id)

    def refresh(self) -> None:
        """Read the thread again, if it has changed."""
        stored = self._history.version()
        # Asked before the messages are read, so that a thread which is said to be at rest has all of its answer.
        self.busy = self.progress.turn is not None or self._is_answered_elsewhere()
        version = hashlib.sha256(repr((stored, self.busy, self.progress.steps)).encode()).hexdigest()[:16]
        if version != self._version or (self.busy and not self._facts):
            self._version = version
            self._read()

    def change(self) -> Json | None:
        """What the page has not been sent: just the new words, where those are all."""
        entries, sent = self._with_newest_words(), self._sent_entries
        kept = len([*takewhile(lambda pair: pair[0] == pair[1], zip(entries, sent, strict=False))])
        same_facts = {**self._facts, "version": ""} == {**self._sent_facts, "version": ""}
        self._sent_entries, self._sent_facts = entries, self._facts
        if not self._facts or (same_facts and kept == len(entries) == len(sent)):
            return None
        if same_facts and kept + 1 == len(entries) == len(sent) and (more := _more(sent[-1], entries[-1])):
            return more
        return {"type": "view", **self._facts, "kept": kept, "entries": entries[kept:]}

    def _is_answered_elsewhere(self) -> bool:
        """Asking takes the thread's lock for a moment, so it is not done for a turn that has plainly ended."""
        head = self._history.head
        if head is None or head.kind == "question":
            return False
        ended = head.kind == "answer" and head.status != "unfinished" and not head.of(ToolCall)
        return not ended and self._conversation.answering()

    def _read(self) -> None:
        thread, head, progress = self._window.thread(self._conversation.id), self._history.head, self.progress
        first = max(1, min(self._first or thread.turns, thread.turns - self._last + 1))
        latest = self._told(self._history.entries(1))
        place = next(
            (i for i, entry in enumerate(self._entries) if latest and entry["id"] == latest[0]["id"]), None
        )
        if place is None:
            self._entries = self._told(self._history.entries(thread.turns - first + 1))
        else:  # The turns before a message never change.
            self._entries = self._entries[:place] + latest
        self._first = first
        explained = bool(latest and latest[-1].get("error"))
        notes = progress.notes if progress.turn or progress.head == thread.head else []
        self._facts = {
            "version": self._version,
            "head": thread.head,
            "title": thread.title,
            "turns": thread.turns,
            "busy": self.busy,
            "question": as_data(head.question) if head and head.question else None,
            "calls": [as_data(call) for call in progress.calls],
            "notes": [
                as_data(Error(self._window.advised(note.text)) if isinstance(note, Error) else note)
                for note in notes
                if not (explained and isinstance(note, Error))
            ],
            **asdict(alternatives(self._history, first)),
        }
        if not self._window.public:
            self._facts["settings"] = chosen_settings(self._conversation)
            self._facts["unsent"] = [
                {"id": each.id, "content": each.content} for each in self._history.unsent()
            ]

    def _told(self, entries: list[Json]) -> list[Json]:
        told = [self._window.told.entry(entry) for entry in entries]
        for entry in told:
            if cause := entry.pop("cause", None):
                entry["error"] = self._window.advised(cause[self._window.lang])
        return told

    def _with_newest_words(self) -> list[Json]:
        progress, entries = self.progress, self._entries
        if not (entries and (progress.text or progress.reasoning)):
            return entries
        words = {"content": "".join(progress.text), "reasoning": "".join(progress.reasoning)}
        if (last := entries[-1])["role"] != "assistant":
            return [*entries, {"turn": last["turn"], "role": "assistant", "status": "unfinished", **words}]
        return [*entries[:-1], last | words] if last["status"] == "unfinished" else entries


def _more(old: Json, new: Json) -> Json | None:
    had = {name: old.get(name, "") for name in _GROWING}
    if old | had != new | had or not all(new.get(name, "").startswith(had[name]) for name in _GROWING):
        return None
    return {"type": "more", **{name: new.get(name, "")[len(had[name]) :] for name in _GROWING}}
