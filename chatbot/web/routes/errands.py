"""The turns of `chatbot ask --server`. Only the owner may call these."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response
from pydantic import AfterValidator, Base64Bytes, BaseModel, Field

from chatbot.conversation import Chatbot, Conversation
from chatbot.conversation.errands import exit_status, run_errand
from chatbot.errand import Action, Errand, pack_event
from chatbot.events import Done, Event
from chatbot.parts import File, Json
from chatbot.phrases import UsageProblem
from chatbot.plaintext import storable
from chatbot.web.caller import Caller, Calling
from chatbot.web.refusal import Refusal
from chatbot.web.routes.bodies import JsonRoute
from chatbot.web.routes.streaming import THREAD_HEADER
from chatbot.web.sse import EventStream, event_stream, until_done
from chatbot.web.turns import stop

router = APIRouter(prefix="/api/ask", include_in_schema=False, route_class=JsonRoute)
_BODY_BYTES = 55_000_000  # The most files, in base64, beside the longest message.
Words = Annotated[str, AfterValidator(storable)]


class Choices(BaseModel):
    """The options of `chatbot ask`, by their names."""

    thread: Words | None = None
    latest: bool = False
    no_save: bool = False
    model: Words | None = None
    guard: bool = False
    no_tools: bool = False
    allow: list[Words] | None = None
    persona: Words | None = None
    system: Words | None = None
    effort: Words | None = None
    docs: list[Words] | None = None


class SentFile(BaseModel):
    name: Words
    media_type: Literal["text/plain", "image/png", "image/jpeg", "image/gif", "image/webp"]
    data: Base64Bytes

    def as_part(self) -> File:
        if self.media_type == "text/plain":
            return File.of_text(self.name, storable(self.data.decode(errors="replace")))
        return File.of(self.name, self.media_type, self.data)


class Order(Choices):
    action: Action
    text: Words = ""
    files: list[SentFile] = []
    answer_schema: Json | None = Field(None, alias="schema")


@asynccontextmanager
async def _opened(
    choices: Choices, caller: Caller, listener: Callable[[Event], None] | None = None
) -> AsyncIterator[Conversation]:
    options = caller.options | {
        "CHATBOT_LANG": caller.lang,
        "CHATBOT_MODEL": choices.model,
        "CHATBOT_GUARD": "1" if choices.guard else None,
        "CHATBOT_NO_TOOLS": "1" if choices.no_tools else None,
        "CHATBOT_ALLOW": " ".join(choices.allow or ()),
    }
    async with AsyncExitStack() as stack:
        bot = caller.bot
        if choices.no_save:
            await bot.loader.engine()  # Two threads must not import it at once.
            bot = await stack.enter_async_context(Chatbot(settings=bot.settings, db=":memory:"))
        try:
            latest = bot.threads(1) if choices.latest else []
            threads = latest if choices.thread is None else [bot.find(choices.thread)]
            conversation = bot.thread(threads[0].id if threads else None, listener=listener, options=options)
            chosen = choices.persona, choices.system, choices.effort, choices.docs or ()
            for remark in conversation.preferences.choose(*chosen):
                conversation.notify(remark)
            yield conversation
        except UsageProblem as problem:
            raise Refusal(
                422, caller.told.cause(problem.phrase.en), caller.told.cause(problem.phrase.ja)
            ) from None


@router.post("/room")
async def room(choices: Choices, caller: Calling) -> Json:
    """What the client must know to read its files as a local `ask` would, and the thread if it exists by now."""
    async with _opened(choices, caller) as conversation:
        sees, tokens = await conversation.room()
        kept = conversation.history.exists and not choices.no_save
        return {"sees": sees, "room": tokens, "thread": conversation.id if kept else None}


# A dependency starts the turn, because it lasts until the response has ended.
async def _start(order: Order, caller: Calling) -> AsyncIterator[Response]:
    errand = Errand(
        order.action, order.text, tuple(file.as_part() for file in order.files), order.answer_schema
    )
    events = asyncio.Queue[Json]()

    def pack(event: Event) -> None:
        if shown := caller.told.event(event):
            status = (
                {"exit_status": exit_status(conversation, shown.status)} if isinstance(shown, Done) else {}
            )
            events.put_nowait(pack_event(shown) | status)

    async with _opened(order, caller, pack) as conversation:
        turn = caller.turns.start(conversation, lambda conversation: run_errand(conversation, errand))
        try:
            yield event_stream(until_done(events), {THREAD_HEADER: conversation.id})
        finally:
            stop(turn)  # Still running only if the client has left.


@router.post("", response_class=EventStream, max_body_size=_BODY_BYTES)
async def ask(stream: Annotated[Response, Depends(_start)]) -> Response:
    return stream
