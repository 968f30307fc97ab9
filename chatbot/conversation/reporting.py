"""Telling a front end what happens in a thread: events, faults in words, and one `Done` for each input."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import ContextVar

from chatbot.events import Done, Error, Event, Notice, Outcome
from chatbot.parts import Usage
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.redaction import redact
from chatbot.settings import Settings

Listener = Callable[[Event], None]
# Where the events of the running task go, when it is being read as a stream.
reader: ContextVar[Listener | None] = ContextVar("reader", default=None)


class Reporter:
    def __init__(self, settings: Settings, listener: Listener | None, thread: Callable[[], str]) -> None:
        """`thread` is asked at the end of an input, which may have moved to another."""
        self.problem: Problem | None = None
        self._settings = settings
        self._listener = listener
        self._thread = thread
        self._model: str | None = None
        self._usage: Usage | None = None

    def emit(self, event: Event) -> None:
        if listener := reader.get() or self._listener:
            listener(event)

    def notify(self, phrase: Phrase) -> None:
        self.emit(Notice(phrase.say(self._settings.lang)))

    def count(self, model: str, usage: Usage | None) -> None:
        self._model = model
        self._usage = self._usage + usage if self._usage and usage else self._usage or usage

    async def attempt(self, action: Awaitable[Outcome | None]) -> Outcome:
        """Run one input to its end, which is always exactly one Done. A fault becomes an event."""
        outcome: Outcome = "failed"
        self.problem = self._model = self._usage = None
        try:
            outcome = await action or "ok"
        except asyncio.CancelledError:
            self.notify(Phrase("Interrupted.", "中断しました。"))
            raise
        except Exception as error:
            self.problem = _as_problem(error)
            self.emit(Error(self.cause(error).say(self._settings.lang)))
        finally:
            self.emit(Done(self._thread(), outcome, self._model, self._usage))
        return outcome

    def cause(self, error: Exception) -> Phrase:
        return Phrase(*(redact(words, self._settings) for words in _as_problem(error).phrase))


def _as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    cause = one_line(f"{type(error).__name__}: {error}", 200)
    return Problem(
        f"Something went wrong ({cause}). `chatbot doctor` checks the set-up.",
        f"予期しないエラーが起きました（{cause}）。`chatbot doctor` で設定を確認できます。",
    )
