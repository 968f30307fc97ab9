"""An action on a thread, as a stream of events."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Generator
from contextlib import AbstractAsyncContextManager
from functools import partial, wraps
from typing import Any, Concatenate, Protocol

from chatbot.conversation.reporting import reader
from chatbot.events import Done, Event, Outcome


class _Attempting(Protocol):
    @property
    def start_task(self) -> Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]: ...

    @property
    def until_closed(self) -> Callable[[], AbstractAsyncContextManager[None]]: ...

    @property
    def attempt(self) -> Callable[[Awaitable[Outcome | None]], Awaitable[Outcome]]: ...


class Turn:
    """It runs once it is iterated or awaited.

    Iterated, it gives every event, faults included, and ends with one `Done`; leaving early stops it, and keeps
    the answer so far. Awaited, it gives its outcome or raises Problem, and its events go to the thread's listener.
    """

    def __init__(self, owner: _Attempting, action: Callable[[], Coroutine[Any, Any, Outcome]]) -> None:
        self._owner = owner
        self._action = action

    def __await__(self) -> Generator[Any, None, Outcome]:
        return self._run().__await__()

    async def _run(self) -> Outcome:
        async with self._owner.until_closed():
            return await self._action()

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


def streamed[Owner: _Attempting, **P](
    action: Callable[Concatenate[Owner, P], Coroutine[Any, Any, Outcome]],
) -> Callable[Concatenate[Owner, P], Turn]:
    @wraps(action)
    def start(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> Turn:
        return Turn(owner, partial(action, owner, *args, **kwargs))

    return start
