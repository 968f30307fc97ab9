"""Taking turns on a thread that other windows share, and leaving it in good order."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import dropwhile

from chatbot.conversation.history import History
from chatbot.parts import ToolCall, Usage
from chatbot.phrases import Lang, Phrase, Problem
from chatbot.store.records import Details, Status
from chatbot.transcript import as_text

_WAITING = Phrase(
    "Another window is answering in this thread. Waiting for it to finish…",
    "別のウィンドウがこのスレッドで応答中です。終わるまで待ちます…",
)
_KEPT = Phrase(
    "Your message was not sent. /unsent has it.", "メッセージは送信していません。/unsent に残してあります。"
)


class Moved(Problem):
    """The thread is not where the caller last saw it."""

    def __init__(self) -> None:
        super().__init__(
            "The thread has changed since you last saw it, so nothing was done.",
            "表示したあとでスレッドが変わったため、何もしませんでした。",
        )


class Hold:
    """One window's claim on a thread, and how much of the thread that window has seen."""

    def __init__(self, history: History, notify: Callable[[Phrase], None], lang: Lang) -> None:
        self.seen = history.thread.head
        self.strict = False  # Refuse to go on from any head but `seen`.
        self._history = history
        self._notify = notify
        self._lang = lang
        self._holding = False
        self._lost_sight = False  # The database failed in this window's turn, so `seen` is only its start.

    @property
    def taken(self) -> bool:
        """Whether any window is answering in the thread now."""
        if release := self._history.store.db.try_lock(self._history.blank.id):
            release()
        return release is None

    @asynccontextmanager
    async def locked(self, keep_words: Callable[[], None] | None = None) -> AsyncIterator[None]:
        """`keep_words` puts a message on disk before any wait."""
        store, thread = self._history.store, self._history.blank.id
        if (release := store.db.try_lock(thread)) is None:
            if keep_words:
                keep_words()
            if not self._holding:
                self._notify(_WAITING)
            try:
                while (release := store.db.try_lock(thread)) is None:
                    await asyncio.sleep(0.03)
            except asyncio.CancelledError:
                if keep_words:
                    self._notify(_KEPT)
                raise
        self._holding = True
        try:
            self._catch_up()
            if store.threads.stopping(thread):
                store.threads.set_stopping(thread, False)
            try:
                yield
            finally:
                self._lost_sight = True
                self.seen = self._history.thread.head
                self._lost_sight = False
        finally:
            self._holding = False
            release()

    def close_turn(self, status: Status, usage: Usage | None = None, cause: Phrase | None = None) -> None:
        """Mark how a turn ended, when it was not with a whole answer."""
        store, head = self._history.store, self._history.head
        if head is None or head.kind == "question":
            return
        if head.status == "unfinished" and head.kind == "answer":
            details = replace(head.details, usage=usage, cause=cause)
            store.messages.rewrite(head._replace(status=status, details=details))
            return
        if head.status == "unfinished":
            head = store.messages.rewrite(head._replace(status="interrupted"))
        if head.kind != "answer" or head.of(ToolCall):
            store.append(
                self._history.blank.id,
                head,
                "answer",
                status=status,
                details=Details(usage=usage, cause=cause),
            )

    def _catch_up(self) -> None:
        """Show what another window has added since this one last looked."""
        thread = self._history.thread
        if thread.head == self.seen:
            return
        if self.strict:
            raise Moved
        if not thread.updated:
            self._notify(
                Phrase(
                    "Another window deleted this thread, so it starts again, empty.",
                    "このスレッドは別のウィンドウで消去されたため、空の状態から始めます。",
                )
            )
        elif added := self._history.entries(last_turns=3):
            added = [entry for entry in added if entry["id"] > (self.seen or 0)] or added[-2:]
            if self._lost_sight:
                added = [*dropwhile(lambda entry: entry["role"] != "user" or entry["id"] == self.seen, added)]
            if added:
                # A waiting question is shown whole, since the next line may approve it.
                shown = (
                    as_text(added[:-1], self._lang, brief=True),
                    as_text(added[-1:], self._lang, brief=not thread.waiting),
                )
                text = "\n".join(filter(None, shown))
                self._notify(
                    Phrase(f"Meanwhile, in another window:\n{text}", f"別のウィンドウでの会話:\n{text}")
                )
