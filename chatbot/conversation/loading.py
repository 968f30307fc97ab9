"""Loading the engine on a thread of its own, because its libraries take ten times as long to import as the rest."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

from chatbot.phrases import Problem
from chatbot.providers import ModelChoice

if TYPE_CHECKING:
    from chatbot.engine.engine import Engine
    from chatbot.engine.models.model import Model

Surround = Callable[[], AbstractContextManager[object]]
WarmUp = Callable[[], None]


class Loader:
    def __init__(self, build: Callable[[], Engine], surround: Surround | None) -> None:
        self._build = build
        self._surround = surround or nullcontext
        self._engine: Future[Engine] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._turns: dict[asyncio.Timeout, asyncio.Event] = {}  # How to stop each, and whether it has ended.
        self._closed = False

    def start(self, model: ModelChoice | None = None, warm_up: WarmUp | None = None) -> Future[Engine]:
        """A caller that has time to spare passes its own `warm_up`, and the tools then warm up too."""
        if self._engine is None or (self._engine.done() and self._engine.exception()):
            self._engine = Future()
            self._engine.set_running_or_notify_cancel()  # Ctrl-C cancels a turn, never the loading.
            threading.Thread(target=self._load, args=(self._engine, model, warm_up), daemon=True).start()
        return self._engine

    async def engine(self, model: ModelChoice | None = None) -> Engine:
        loading = self.start(model)
        return loading.result() if loading.done() else await asyncio.wrap_future(loading)

    async def model(self, choice: ModelChoice) -> Model:
        return (await (await self.engine(choice)).modelled(choice)).model

    def start_task(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run something that uses the engine in the background, until it ends or the engine is closed."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    @asynccontextmanager
    async def until_closed(self) -> AsyncIterator[None]:
        """Closing stops this block. The task may be the host's own, so it gets a Problem and is not cancelled."""
        if self._closed:
            raise _closed()
        limit = asyncio.timeout(None)
        try:
            async with limit:
                self._turns[limit] = asyncio.Event()
                try:
                    yield
                finally:
                    self._turns.pop(limit).set()
        except TimeoutError:
            if limit.expired():
                raise _closed() from None
            raise

    async def aclose(self) -> None:
        """An engine that is still loading has opened nothing but the store, and is not waited for."""
        self._closed = True
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for limit in self._turns:
            if not limit.expired():
                limit.reschedule(0)
        await asyncio.gather(*(ended.wait() for ended in self._turns.values()))
        if self._engine and self._engine.done() and not self._engine.exception():
            await self._engine.result().aclose()

    def _load(self, loaded: Future[Engine], model: ModelChoice | None, warm_up: WarmUp | None) -> None:
        try:
            with self._surround():
                engine = self._build()
                if model and not model.builtin:
                    with suppress(Exception):  # The first turn meets the same fault, and reports it.
                        engine.load_model(model)
                loaded.set_result(engine)
                if warm_up:
                    with suppress(Exception):  # Likewise.
                        warm_up()
                        for kit in engine.kits:
                            kit.warm_up()
        except BaseException as error:
            loaded.set_exception(error)


def _closed() -> Problem:
    return Problem("This chatbot has been closed.", "このチャットボットは終了しています。")
