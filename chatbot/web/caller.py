"""One request's view of the chatbot: the threads that it may reach, and the turns that it may run."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from fastapi import Depends, Request

from chatbot.conversation import Chatbot, Conversation, Thread, read_uuid
from chatbot.events import Error, Event
from chatbot.plaintext import printable
from chatbot.web.disclosure import Disclosure
from chatbot.web.policy import Policy
from chatbot.web.refusal import Refusal, caller_lang
from chatbot.web.turns import Action, Turns

ZONE_HEADER = "X-Time-Zone"

log = logging.getLogger("chatbot.web")
_zones = cache(available_timezones)


class Caller:
    def __init__(self, request: Request) -> None:
        self.bot: Chatbot = request.app.state.bot
        self.turns: Turns = request.app.state.turns
        self._policy: Policy = request.app.state.policy
        self.public = self._policy.public
        self.lang = caller_lang(request, self.bot.settings.lang)
        self.told = Disclosure(self.bot.settings, self.public, self.lang)
        zone = request.headers.get(ZONE_HEADER)
        # The settings that differ for this caller.
        self.options = {"CHATBOT_TIMEZONE": zone} if zone and zone in _zones() else {}

    def thread(self, typed: str) -> Thread:
        """Only by its whole ID. To a visitor, the owner's thread looks like one that does not exist."""
        thread_id = read_uuid(typed)
        thread = self.bot.get(thread_id) if thread_id else None
        if thread is None or (self.public and not thread.public):
            raise Refusal(404, "There is no such thread.", "そのスレッドはありません。")
        return thread

    def conversation(
        self, thread: str | None, listener: Callable[[Event], None] | None = None
    ) -> Conversation:
        """On a new thread if `thread` is None."""

        def disclose(event: Event) -> None:
            if isinstance(event, Error):
                log.error(printable(event.text))  # The whole cause, for whoever runs the server.
            if listener and (shown := self.told.event(event)):
                listener(shown)

        thread_id = None if thread is None else self.thread(thread).id
        options = self.options_for(thread_id)
        return self.bot.thread(thread_id, listener=disclose, public=self.public, options=options)

    def options_for(self, thread: str | None) -> dict[str, str]:
        return self.options

    def advised(self, cause: str) -> str:
        return cause

    def checked(self, text: str) -> str:
        if len(text.encode()) > (limit := self._policy.message_bytes):
            raise Refusal(
                413,
                f"The message is over the limit of {limit:,} bytes. Send a shorter one.",
                f"メッセージが上限の {limit:,} バイトを超えています。短くして送ってください。",
            )
        return text

    def sending(self, text: str) -> Action:
        self.checked(text)
        return lambda conversation: conversation.send(text)


async def _caller(request: Request) -> Caller:
    """Async, like every endpoint: FastAPI would run anything else off the store's thread."""
    return Caller(request)


Calling = Annotated[Caller, Depends(_caller)]
