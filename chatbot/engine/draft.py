"""The answer as it streams: shown at once, and on disk within half a second."""

import asyncio
from collections.abc import Sequence
from typing import Self

from chatbot.engine.outcome import Unanswered
from chatbot.engine.run import Run
from chatbot.events import Retraction
from chatbot.parts import Footer, Part, Reasoning, Text
from chatbot.phrases import Phrase, Problem
from chatbot.store.messages import joined
from chatbot.store.records import NO_DETAILS, Details

MOST_CHARACTERS = 16_000_000
_SAVE_SECONDS = 0.5


class Draft:
    """However its block is left, the text so far is stored, marked unfinished until `finish`."""

    def __init__(self, run: Run) -> None:
        self.details = NO_DETAILS  # Who is speaking, in case the answer never ends.
        self._run = run
        self._unsaved: list[Text | Reasoning] = []
        self._length = 0
        self._stored = False
        self._timer: asyncio.TimerHandle | None = None
        self._fault: Problem | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_timer()
        if self._unsaved:
            self._save()

    def add(self, piece: Text | Reasoning) -> None:
        if self._fault:
            raise self._fault
        if isinstance(piece, Retraction):
            self._retract()
            self._run.emit(piece)
            return
        self._length += len(piece.text)
        if self._length > MOST_CHARACTERS:
            phrase = Phrase(
                f"The answer was stopped at the limit of {MOST_CHARACTERS:,} characters. The text so far is kept.",
                f"回答が上限の {MOST_CHARACTERS:,} 文字に達したため止めました。ここまでの文は保存されています。",
            )
            raise Unanswered(phrase, "length")
        self._unsaved.append(piece)
        # A timer, not a check on the next piece: a stalled stream has no next piece.
        self._timer = self._timer or asyncio.get_running_loop().call_later(_SAVE_SECONDS, self._save_on_time)
        self._run.emit(piece)

    def finish(self, parts: Sequence[Part], details: Details) -> None:
        """Store the whole message in place of its pieces, and show its footer."""
        if self._stored:
            self._run.rewrite(parts=tuple(parts), status="complete", details=details)
        else:
            self._run.append("answer", *parts, details=details)
        self._unsaved.clear()
        for part in parts:
            if isinstance(part, Footer):
                self._run.emit(Text(part.text))

    def _retract(self) -> None:
        """On disk too, in case the answer never ends."""
        self._stop_timer()
        if self._unsaved:
            self._save()
        parts = self._run.store.messages.get(self._run.head.id).parts
        self._run.rewrite(parts=joined([Reasoning(p.text) if isinstance(p, Text) else p for p in parts]))

    def _save_on_time(self) -> None:
        self._timer = None
        try:
            self._save()
        except Problem as fault:
            self._fault = fault

    def _save(self) -> None:
        parts = joined(self._unsaved)
        if self._stored:
            self._run.store.messages.extend(self._run.head.id, parts)
        else:
            self._run.append("answer", *parts, status="unfinished", details=self.details)
            self._stored = True
        self._unsaved.clear()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
