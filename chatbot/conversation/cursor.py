"""One user's place in a thread, and the safety around every turn: its lock, and its ending."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

from chatbot.conversation.core import Core
from chatbot.engine.outcome import Unanswered
from chatbot.events import Done, Error, Event, Notice, Outcome, Question
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.providers import ModelChoice, choose_model, redact
from chatbot.store.ids import new_id
from chatbot.store.records import Message, Status, Thread
from chatbot.store.transcript import as_text, entries

if TYPE_CHECKING:
    from chatbot.engine.state import State


class Cursor:
    """Methods raise Problem; `attempt` turns that into events."""

    def __init__(
        self, core: Core, emit: Callable[[Event], None], thread: str | None = None, *, public: bool = False
    ) -> None:
        self.core = core
        self.store = core.store
        self.settings = core.settings
        self.emit = emit
        self.problem: Problem | None = None  # Why the last attempt failed.
        self._public = public
        # A model chosen in this sitting outranks the one that a thread was left with.
        chosen = self.settings.source("CHATBOT_MODEL") == "option"
        self._model = self.settings.get("CHATBOT_MODEL") if chosen else None
        self.open(thread or new_id())

    def open(self, thread: str) -> None:
        self.id = thread
        self._seen = self.thread.head

    @property
    def thread(self) -> Thread:
        return self.store.threads.get(self.id) or Thread(self.id, public=self._public)

    @property
    def head(self) -> Message | None:
        head = self.thread.head
        return self.store.messages.get(head) if head else None

    @property
    def model(self) -> ModelChoice:
        return choose_model(self.settings, self._model or self.thread.model)

    def set(self, field: Literal["title", "model", "system"], value: str | None) -> None:
        if field == "model":
            value = self._model = choose_model(self.settings, value).spec
        self.store.threads.create(self.id, public=self._public)
        self.store.threads.set(self.id, field, value)

    def context_use(self) -> tuple[int, int] | None:
        """The tokens that the last request took, and those it could have."""
        for message in islice(self.store.messages.back_from(self.thread.head), 8):
            if "context" in message.data:
                return tuple(message.data["context"])
        return None

    def notify(self, phrase: Phrase) -> None:
        self.emit(Notice(phrase.say(self.settings.lang)))

    def raise_question(self) -> Outcome:
        """Ask again whatever this thread is waiting for."""
        if (head := self.head) is None or head.kind != "question":
            return "ok"
        self.emit(Question(head.data["missing"], head.content, tuple(head.data["choices"])))
        return "waiting"

    async def attempt(self, action: Awaitable[Outcome | None]) -> Outcome:
        """Run one input to its end, which is always exactly one Done."""
        outcome: Outcome = "failed"
        self.problem = None
        try:
            outcome = await action or "ok"
        except asyncio.CancelledError:
            self.notify(Phrase("Interrupted.", "中断しました。"))
            raise
        except Exception as error:
            self.problem = error if isinstance(error, Problem) else _unexpected(error)
            self.emit(Error(redact(self.problem.phrase.say(self.settings.lang), self.settings)))
        finally:
            self.emit(Done(self.id, outcome))
        return outcome

    async def _run(
        self, head: Message, *, state: "State | None" = None, waiting: tuple[Thread, Message] | None = None
    ) -> Outcome:
        """The user's words are already on disk, so nothing that goes wrong here can lose them."""
        try:
            model = self.model
            engine = await self.core.engine(model)
            run = await engine.prepare(waiting[0] if waiting else self.thread, head, model, self.emit)
            if waiting:
                await engine.resume(run, waiting[1])
            else:
                await (engine.replay(run, state) if state else engine.start(run))
        except BaseException as error:
            with suppress(Problem):  # A full disk is reported by the error that is on its way.
                if isinstance(error, Unanswered):
                    self._close_turn(error.status, error.data)
                else:
                    self._close_turn("failed" if isinstance(error, Exception) else "interrupted")
            raise
        if run.head.kind == "question":
            return self.raise_question()
        return "refused" if run.head.status == "refused" else "answered"

    def _close_turn(self, status: Status, data: dict[str, Any] | None = None) -> None:
        head = self.head
        if head is None or head.kind == "question":
            self.raise_question()  # It was stored, so it is what the next line answers.
        elif head.status == "unfinished":
            self.store.messages.rewrite(head._replace(status=status, data=data or {}))
        elif head.kind != "answer" or "calls" in head.data:
            self.store.append(self.id, head, "answer", "", status=status, data=data)

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        if (release := self.store.db.try_lock(self.id)) is None:
            self.notify(
                Phrase(
                    "Another window is answering in this thread. Waiting for it to finish…",
                    "別のウィンドウがこのスレッドで応答中です。終わるまで待ちます…",
                )
            )
            while (release := self.store.db.try_lock(self.id)) is None:
                await asyncio.sleep(0.03)
        try:
            self._catch_up()
            yield
        finally:
            try:
                self._seen = self.thread.head
            finally:
                release()

    def _catch_up(self) -> None:
        """Show what another window has added since this one last looked."""
        thread = self.thread
        if self._seen and not thread.updated:
            self.notify(
                Phrase(
                    "Another window deleted this thread, so it starts again, empty.",
                    "このスレッドは別のウィンドウで消去されたため、空の状態から始めます。",
                )
            )
        elif thread.head != self._seen and (added := entries(self.store, thread, last_turns=3)):
            added = [entry for entry in added if entry["id"] > (self._seen or 0)] or added[-2:]
            text = as_text(added, self.settings.lang, brief=True)
            self.notify(Phrase(f"Meanwhile, in another window:\n{text}", f"別のウィンドウでの会話:\n{text}"))


def _unexpected(error: Exception) -> Problem:
    cause = one_line(f"{type(error).__name__}: {error}", 200)
    return Problem(
        f"Something went wrong ({cause}). `chatbot doctor` checks the set-up.",
        f"予期しないエラーが起きました（{cause}）。`chatbot doctor` で設定を確認できます。",
    )
