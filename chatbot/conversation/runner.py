"""The two halves of every turn: storing the user's message, and running the engine on it to a recorded end."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from chatbot.conversation.holding import Hold
from chatbot.conversation.loading import Loader
from chatbot.conversation.preferences import Preferences
from chatbot.conversation.reporting import Reporter
from chatbot.engine.outcome import Unanswered
from chatbot.events import Outcome
from chatbot.parts import Json, Part, Usage
from chatbot.phrases import Phrase, Problem
from chatbot.settings import Settings
from chatbot.store.records import Kind, Message, Thread

if TYPE_CHECKING:
    from chatbot.engine.state import State


class Runner:
    """Works on one thread. The caller holds its lock around `add` and `run`."""

    def __init__(
        self, settings: Settings, loader: Loader, preferences: Preferences, hold: Hold, reporter: Reporter
    ) -> None:
        self._settings = settings
        self._loader = loader
        self._preferences = preferences
        self._history = preferences.history
        self._store = preferences.history.store
        self._hold = hold
        self._reporter = reporter

    def add(
        self, kind: Kind, head: Message | None, parts: Sequence[Part], held: int | None = None
    ) -> Message:
        self._report_cut_call(head)
        with self._store.db.transaction():
            if head is None:
                self._store.threads.create(self._history.blank)
            message = self._store.append(self._history.blank.id, head, kind, *parts)
            if held:
                self.discard(held)
        self._hold.seen = message.id
        return message

    def discard(self, held: int) -> None:
        with self._store.db.transaction():
            self._store.messages.remove("id = ? AND kind = 'unsent'", held)

    async def run(
        self,
        head: Message,
        waiting: Thread | None = None,
        *,
        state: State | None = None,
        schema: Json | None = None,
        again: bool = False,
    ) -> Outcome:
        """The user's words are already on disk, so nothing that goes wrong here can lose them.

        `waiting` is the thread as it was before its reply was stored, which uses up its checkpoint.
        """

        @cache
        def stay_with_model() -> None:
            now = self._history.thread
            # Another window may have moved the thread meanwhile.
            if (now.model, now.server) == (before.model, before.server):
                self._preferences.answered_by(choice)

        def heard(usage: Usage | None) -> None:
            stay_with_model()
            self._reporter.count(choice.spec, usage)

        try:
            self._preferences.bind()
            before, choice = self._history.thread, self._preferences.model
            engine = await self._loader.engine(choice)
            run = await engine.prepare(self._settings, waiting or before, head, choice, self._reporter.emit)
            run.schema, run.again, run.on_answer = schema, again, heard
            await (
                engine.resume(run) if waiting else engine.replay(run, state) if state else engine.start(run)
            )
        except BaseException as error:
            with suppress(Problem):  # A full disk is reported by the error that is on its way.
                if isinstance(error, Unanswered):
                    self._hold.close_turn(error.status, error.usage, self._reporter.cause(error))
                elif isinstance(error, Exception):
                    self._hold.close_turn("failed", cause=self._reporter.cause(error))
                else:
                    self._hold.close_turn("interrupted")
                self.raise_question()  # If one was stored, it is what the next line answers.
            raise
        if run.head.kind == "question":
            return self.raise_question()
        return "refused" if run.head.status == "refused" else "answered"

    def raise_question(self) -> Outcome:
        if (head := self._history.head) is None or head.question is None:
            return "ok"
        self._reporter.emit(head.question)
        return "waiting"

    def remind(self) -> Outcome:
        self._report_cut_call(self._history.head)
        if count := len(self._history.unsent()):
            self._reporter.notify(
                Phrase(
                    f"This thread has {count} message(s) that were never sent. /unsent lists them.",
                    f"このスレッドには未送信のメッセージが {count} 件あります。/unsent で表示できます。",
                )
            )
        return self.raise_question()

    def _report_cut_call(self, head: Message | None) -> None:
        if head and head.result and head.status == "unfinished":
            name = head.result.name
            self._reporter.notify(
                Phrase(
                    f"The call to {name} has not reported back, so its outcome is unknown. It is not made again.",
                    f"{name} の呼び出しから応答がなく、結果は不明です。自動では再実行しません。",
                )
            )
