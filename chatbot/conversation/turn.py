"""An action on a thread, as a stream of events."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Generator
from contextvars import ContextVar
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from chatbot.events import Done, Event, Outcome

Listener = Callable[[Event], None]
# Where the events of the running task go, when it is being read as a stream.
reader: ContextVar[Listener | None] = ContextVar("reader", default=None)


class _Attempting(Protocol):
    def start_task(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]: ...

    async def attempt(self, action: Awaitable[Outcome | None]) -> Outcome: ...


P = ParamSpec("P")
Owner = TypeVar("Owner", bound=_Attempting)


class Turn:
    """It runs once it is iterated or awaited.

    Iterated, it gives every event, faults included, and ends with one `Done`; leaving early stops it, and keeps
    the answer so far. Awaited, it gives its outcome or raises Problem, and its events go to the thread's listener.
    """

    def __init__(self, owner: _Attempting, action: Callable[[], Coroutine[Any, Any, Outcome]]) -> None:
        self._owner = owner
        self._action = action

    def __await__(self) -> Generator[Any, None, Outcome]:
        return self._action().__await__()

    async def __aiter__(self) -> AsyncIterator[Event]:
        events = asyncio.Queue[Event]()

        async def run() -> None:
            reader.set(events.put_nowait)
            await self._owner.attempt(self)

        task = self._owner.start_task(run())
        try:
            while not isinstance(event := await events.get(), Done):
                yield event
            yield event
        finally:
            if not task.cancelling():
                task.cancel()
            await asyncio.wait([task])


def streamed(
    action: Callable[Concatenate[Owner, P], Coroutine[Any, Any, Outcome]],
) -> Callable[Concatenate[Owner, P], Turn]:
    @wraps(action)
    def start(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> Turn:
        return Turn(owner, partial(action, owner, *args, **kwargs))

    return start
