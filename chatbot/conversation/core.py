"""What all conversations of one process share."""

import asyncio
import gc
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING

from chatbot.providers import ModelChoice
from chatbot.settings import Settings
from chatbot.store import Store

if TYPE_CHECKING:
    from chatbot.engine.runner import Engine

WarmUp = Callable[[], None]


class Core:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.store = store
        self._engine: Future[Engine] | None = None

    def preload(self, model: ModelChoice | None = None, warm_up: WarmUp | None = None) -> "Future[Engine]":
        """Start loading the engine in the background, so that the user can type meanwhile.

        A caller that has time to spare passes its own `warm_up`, and the engine then warms up too.
        """
        if self._engine is None or (self._engine.done() and self._engine.exception()):
            self._engine = Future()
            self._engine.set_running_or_notify_cancel()  # Ctrl-C cancels a turn, never the loading.
            threading.Thread(target=self._load, args=(self._engine, model, warm_up), daemon=True).start()
        return self._engine

    async def engine(self, model: ModelChoice | None = None) -> "Engine":
        loading = self.preload(model)
        return loading.result() if loading.done() else await asyncio.wrap_future(loading)

    def _load(self, loaded: "Future[Engine]", model: ModelChoice | None, warm_up: WarmUp | None) -> None:
        interval = sys.getswitchinterval()
        sys.setswitchinterval(0.0005)  # Keys get the interpreter promptly.
        gc.disable()  # Imports make almost no garbage, and collecting costs a quarter of their time.
        try:
            from chatbot.engine.runner import Engine

            engine = Engine(self.settings, self.store)
            if model:
                with suppress(Exception):  # The first turn meets the same fault, and reports it.
                    engine.model(model)
        except BaseException as error:
            loaded.set_exception(error)
        else:
            loaded.set_result(engine)
            if warm_up:
                with suppress(Exception):  # Likewise.
                    warm_up()
                    engine.warm_up()
        finally:
            gc.freeze()
            gc.enable()
            sys.setswitchinterval(interval)

    async def aclose(self) -> None:
        if self._engine and self._engine.done() and not self._engine.exception():
            await self._engine.result().aclose()
