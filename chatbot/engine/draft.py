"""The answer as it streams: shown at once, and on disk within half a second."""

import asyncio
from typing import Any, Self

from chatbot.engine.run import Run
from chatbot.events import Text
from chatbot.phrases import Problem
from chatbot.store.records import Status

_SAVE_SECONDS = 0.5


class Draft:
    """However its block is left, the text so far is stored, marked unfinished until `finish`."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._pieces: list[str] = []
        self._stored = False
        self._timer: asyncio.TimerHandle | None = None
        self._fault: Problem | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._save("unfinished", {})

    def add(self, text: str) -> None:
        if self._fault:
            raise self._fault
        self._pieces.append(text)
        # A timer, not a check on the next piece: a stalled stream has no next piece.
        self._timer = self._timer or asyncio.get_running_loop().call_later(_SAVE_SECONDS, self._save_on_time)
        self._run.emit(Text(text))

    def finish(self, data: dict[str, Any]) -> None:
        self._save("complete", data)

    def _save_on_time(self) -> None:
        try:
            self._save("unfinished", {})
        except Problem as fault:
            self._fault = fault

    def _save(self, status: Status, data: dict[str, Any]) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        text = "".join(self._pieces)
        if self._stored:
            self._run.rewrite(content=text, status=status, data=data)
        else:
            self._run.append("answer", text, status=status, data=data)
            self._stored = True
