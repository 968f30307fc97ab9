"""The turns in flight. Each is a task of its own, so that it cleans up whatever becomes of its request."""

import asyncio
from collections.abc import Awaitable, Callable

from chatbot.conversation import Conversation
from chatbot.events import Outcome
from chatbot.phrases import Phrase
from chatbot.web.refusal import Refusal

Action = Callable[[Conversation], Awaitable[Outcome | None]]
Turn = asyncio.Task[Outcome]

STOPPING = Phrase("The server is stopping.", "サーバーを停止しています。")


class Turns:
    def __init__(self, most: int) -> None:
        self._most = most
        self._running: set[Turn] = set()

    def start(self, conversation: Conversation, action: Action) -> Turn:
        if len(self._running) >= self._most:
            raise Refusal(
                429,
                f"The server is at its limit of {self._most} answers at once. Try again in a moment.",
                f"同時に応答できる上限（{self._most} 件）に達しています。しばらくしてからやり直してください。",
                {"Retry-After": "1"},
            )
        turn = asyncio.create_task(conversation.attempt(action(conversation)))
        self._running.add(turn)
        turn.add_done_callback(self._running.discard)
        return turn

    async def stop_all(self) -> None:
        for turn in self._running:
            stop(turn)
        await asyncio.gather(*self._running, return_exceptions=True)


def stop(turn: Turn) -> None:
    """The answer so far is kept. Only once: a second cancellation would break into the keeping."""
    if not turn.cancelling():
        turn.cancel()
