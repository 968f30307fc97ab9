"""Runs one input at a time, so that a signal stops the input and not the process mid-write."""

import asyncio
import signal
from collections.abc import Coroutine
from types import FrameType
from typing import Any

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Loop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._task: asyncio.Task[Any] | None = None
        self._exit_status: int | None = None
        for number in _SIGNALS:
            if signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
                signal.signal(number, self._on_signal)

    def run[T](self, action: Coroutine[Any, Any, T]) -> T:
        """Raises KeyboardInterrupt or SystemExit, but only once the action has cleaned up."""
        self._task = task = self._loop.create_task(action)
        try:
            return self._loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            self._task = None
            status, self._exit_status = self._exit_status, None
            if status is not None:
                raise SystemExit(status)

    def interrupt(self) -> None:
        # Only once: a second cancellation would break into the cleaning up.
        def cancel(task: asyncio.Task[Any]) -> None:
            if not task.cancelling():
                task.cancel()

        if self._task:
            self._loop.call_soon_threadsafe(cancel, self._task)

    def stop(self, status: int = 1) -> None:
        """Interrupt, then leave the program."""
        self._exit_status = self._exit_status or status
        self.interrupt()

    def _on_signal(self, number: int, _: FrameType | None) -> None:
        if self._task is None:
            raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)
        if number == signal.SIGINT:
            self.interrupt()
        else:
            self.stop(128 + number)
