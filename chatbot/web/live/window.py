"""A request from the page, which names the message that its user last saw."""

import asyncio
import re
from collections.abc import Callable, Sequence
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel

from chatbot.conversation import Conversation, Moved
from chatbot.events import Event
from chatbot.phrases import Phrase
from chatbot.web.caller import Caller
from chatbot.web.live.progress import Board, Progress
from chatbot.web.refusal import Refusal
from chatbot.web.turns import STOPPING, Action

_NAMES_A_SETTING = re.compile(r"[A-Z]+_(?:API_KEY|BASE_URL|HOST|TOKEN|ENDPOINT)|CHATBOT_[A-Z]|chatbot setup")
_RESTART = Phrase(
    " After changing a setting, restart `chatbot serve` and try again.",
    "設定を変えたら `chatbot serve` を再起動してから、やり直してください。",
)


class Seen(BaseModel):
    thread: str | None  # None starts one.
    seen: int | None  # The thread's newest message, as the page had it.


class Acted(BaseModel):
    thread: str
    head: int | None
    notes: list[str]


class Window(Caller):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.board: Board = request.app.state.board

    def options_for(self, thread: str | None) -> dict[str, str]:
        chosen = self.board.models.get(thread or "")
        return self.options | {"CHATBOT_LANG": self.lang} | ({"CHATBOT_MODEL": chosen} if chosen else {})

    def on_seen_turn(self, where: Seen) -> Conversation:
        """For what may be done during an answer. The head moves then, so the user need only have seen the turn."""
        conversation = self.conversation(where.thread)
        prompt = next((each for each in conversation.history.newest_first() if each.kind == "prompt"), None)
        if prompt and prompt.id > (where.seen or 0):
            raise Moved
        return conversation

    def at_rest(self, where: Seen, listener: Callable[[Event], None] | None = None) -> Conversation:
        """The conversation, provided that it is still as the user saw it, and that nobody is answering in it."""
        conversation = self.conversation(where.thread, listener)
        if conversation.thread.head != where.seen:
            raise Moved
        conversation.expect(where.seen)
        starting = self.board.get(conversation.id).turn  # It may not have taken the thread yet.
        if (starting and not starting.done()) or (where.thread and conversation.answering()):
            raise Refusal(
                409,
                "This thread is being answered, so nothing was done. Wait for the answer, or stop it.",
                "このスレッドは応答中のため、何もしませんでした。終わるのを待つか、停止してください。",
            )
        return conversation

    async def begin(
        self, where: Seen, action: Action, *, has_words: bool = True, remarks: Sequence[Phrase] = ()
    ) -> Acted:
        """Start a turn that goes on whatever becomes of this request, and return once its words are on disk."""
        progress = Progress()
        conversation = self.at_rest(where, progress.hear)
        turn = self.turns.start(conversation, action)
        self.board.add(conversation, progress, turn)
        for remark in remarks:
            conversation.notify(remark)
        await asyncio.sleep(0)
        while has_words and not (conversation.stored or turn.done()):
            await asyncio.wait([turn], timeout=0.01)
        if turn.done() and not conversation.stored and (has_words or conversation.problem):
            self.board.forget(conversation.id)
            raise conversation.problem or Refusal(503, *STOPPING)
        return self.acted(conversation)

    def advised(self, cause: str) -> str:
        """Advice to change a setting is not enough here, since a server reads them only as it starts."""
        return cause + _RESTART.say(self.lang) if _NAMES_A_SETTING.search(cause) else cause

    def acted(self, conversation: Conversation, *notes: Phrase | None) -> Acted:
        said = [self.told.cause(note.say(self.lang)) for note in notes if note]
        return Acted(thread=conversation.id, head=conversation.thread.head, notes=said)


async def _window(request: Request) -> Window:
    return Window(request)


FromPage = Annotated[Window, Depends(_window)]
