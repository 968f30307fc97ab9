"""Turns as server-sent events: the same objects that `chatbot --json` prints."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel, ConfigDict, Field

from chatbot.conversation import Conversation
from chatbot.events import as_data
from chatbot.parts import Json
from chatbot.web.caller import Caller, Calling
from chatbot.web.routes.bodies import JsonRoute, Said
from chatbot.web.sse import EventStream, event_stream, until_done
from chatbot.web.turns import Action, stop

THREAD_HEADER = "X-Thread-Id"

router = APIRouter(prefix="/api", tags=["Streaming"], route_class=JsonRoute)


class Chat(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Weather in Tokyo tomorrow at 3 pm"}]})

    thread: str | None = Field(None, description="Null or absent starts a thread.")
    text: Said


@contextmanager
def _running(caller: Caller, thread: str | None, action: Action) -> Iterator[Response]:
    events = asyncio.Queue[Json]()
    conversation = caller.conversation(thread, lambda event: events.put_nowait(as_data(event)))
    turn = caller.turns.start(conversation, action)
    try:
        yield event_stream(until_done(events), {THREAD_HEADER: conversation.id})
    finally:
        stop(turn)  # Still running only if the connection has dropped.


# Dependencies start the turn, because they last until the response has ended.
async def _send(body: Chat, caller: Calling) -> AsyncIterator[Response]:
    with _running(caller, body.thread, caller.sending(body.text)) as stream:
        yield stream


async def _retry(thread: str, caller: Calling) -> AsyncIterator[Response]:
    with _running(caller, thread, Conversation.retry) as stream:
        yield stream


async def _cancel(thread: str, caller: Calling) -> AsyncIterator[Response]:
    async def drop_question(conversation: Conversation) -> None:
        await conversation.cancel()

    with _running(caller, thread, drop_question) as stream:
        yield stream


@router.post("/chat", response_class=EventStream)
async def chat(stream: Annotated[Response, Depends(_send)]) -> Response:
    """Send a message, or answer the pending question.

    Each `data:` line is an object whose `type` is `text`, `reasoning`, `tool_call`, `tool_result`, `question`,
    `refused`, `notice`, `error` or, last and exactly once, `done`. The `X-Thread-Id` header names the
    thread at once. Closing the connection stops the turn and keeps the answer so far.
    """
    return stream


@router.post("/threads/{thread}/retry", response_class=EventStream)
async def retry(stream: Annotated[Response, Depends(_retry)]) -> Response:
    """Run the last turn again. The earlier answer stays on a branch of its own."""
    return stream


@router.post("/threads/{thread}/cancel", response_class=EventStream)
async def cancel(stream: Annotated[Response, Depends(_cancel)]) -> Response:
    """Drop the pending question, if there is one."""
    return stream
