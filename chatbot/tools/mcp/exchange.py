"""A call in flight. It runs as a task of its own, so that it can wait for the user without being sent again."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from chatbot.parts import Json

_CURRENT: ContextVar[Exchange | None] = ContextVar("exchange", default=None)


@dataclass(frozen=True)
class Inquiry:
    """A server's own question. The ticket exists only in this process, and is good for one answer."""

    request: Json
    answer: asyncio.Future[Json]
    ticket: str = field(default_factory=lambda: secrets.token_hex(16))


class Exchange:
    def __init__(self, work: Coroutine[Any, Any, Json], thread: str, paused: Callable[[], bool]) -> None:
        self.thread = thread
        self.inquiry: Inquiry | None = None  # The one that the user has been shown.
        self.events: asyncio.Queue[Inquiry | None] = asyncio.Queue()  # None once the call has ended.
        self._paused = paused
        token = _CURRENT.set(self)
        self.task = asyncio.create_task(work)
        _CURRENT.reset(token)
        self.task.add_done_callback(lambda _: self.events.put_nowait(None))

    def answer(self, response: Json) -> None:
        inquiry, self.inquiry = self.inquiry, None
        if inquiry and not inquiry.answer.done():
            inquiry.answer.set_result(response)

    async def advance(self, seconds: float) -> Inquiry | Json:
        """The next question, or the result. Ctrl-C and TimeoutError cancel the call and leave the server up."""
        try:
            while True:
                try:
                    async with asyncio.timeout(seconds):
                        self.inquiry = await self.events.get()
                except TimeoutError:
                    if self._paused():
                        continue
                    raise
                return self.inquiry or self.task.result()
        except BaseException:
            self.task.cancel()
            await asyncio.wait([self.task], timeout=1)  # So that the server hears of it now.
            raise


class Exchanges:
    """One server's calls."""

    def __init__(self) -> None:
        self._open: list[Exchange] = []

    @property
    def tasks(self) -> list[asyncio.Task[Json]]:
        return [each.task for each in self._open if not each.task.done()]

    def start(self, work: Coroutine[Any, Any, Json], thread: str, paused: Callable[[], bool]) -> Exchange:
        self._open = [each for each in self._open if each.inquiry or not each.task.done()]
        exchange = Exchange(work, thread, paused)
        exchange.task.add_done_callback(lambda task: task.cancelled() or task.exception())
        self._open.append(exchange)
        return exchange

    def waiting(self, ticket: object) -> Exchange | None:
        return next((each for each in self._open if each.inquiry and each.inquiry.ticket == ticket), None)

    def abandon(self, thread: str) -> None:
        """End the calls whose questions this thread has left unanswered."""
        for each in self._open:
            if each.thread == thread and each.inquiry:
                each.answer({"action": "cancel"})
                each.task.cancel()

    async def ask(self, request: Json) -> Json:
        """An older server does not say which call asks. If that is in doubt, nobody is asked."""
        running = [each for each in self._open if not each.task.done()]
        exchange = _CURRENT.get()
        if exchange not in running:
            candidates = [each for each in running if not each.inquiry] or running
            exchange = candidates[0] if len(candidates) == 1 else None
        if exchange is None:
            return {"action": "cancel"}
        inquiry = Inquiry(request, asyncio.get_running_loop().create_future())
        exchange.events.put_nowait(inquiry)
        return await inquiry.answer
