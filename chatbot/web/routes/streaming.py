"""Turns as server-sent events: the same objects that `chatbot --json` prints."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, ConfigDict, Field

from chatbot.conversation import Conversation
from chatbot.events import Done, Event, to_json
from chatbot.web.caller import Caller, Calling
from chatbot.web.routes.bodies import JsonRoute, Said
from chatbot.web.turns import Action, stop

THREAD_HEADER = "X-Thread-Id"
Events = asyncio.Queue[Event]

router = APIRouter(prefix="/api", tags=["Streaming"], route_class=JsonRoute)


class Chat(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Weather in Tokyo tomorrow at 3 pm"}]})

    thread: str | None = Field(None, description="Null or absent starts a thread.")
    text: Said


@contextmanager
def _running(caller: Caller, thread: str | None, action: Action, response: Response) -> Iterator[Events]:
    events = Events()
    conversation = caller.conversation(thread, events.put_nowait)
    turn = caller.turns.start(conversation, action)
    response.headers[THREAD_HEADER] = conversation.id
    try:
        yield events
    finally:
        stop(turn)  # Still running only if the connection has dropped.


# Dependencies start the turn, because they run while a refusal can still have its own status.
async def _send(body: Chat, caller: Calling, response: Response) -> AsyncIterator[Events]:
    with _running(caller, body.thread, caller.sending(body.text), response) as events:
        yield events


async def _retry(thread: str, caller: Calling, response: Response) -> AsyncIterator[Events]:
    with _running(caller, thread, Conversation.retry, response) as events:
        yield events


async def _cancel(thread: str, caller: Calling, response: Response) -> AsyncIterator[Events]:
    async def drop_question(conversation: Conversation) -> None:
        await conversation.cancel()

    with _running(caller, thread, drop_question, response) as events:
        yield events


async def _until_done(events: Events) -> AsyncIterator[ServerSentEvent]:
    event = None
    while not isinstance(event, Done):
        event = await events.get()
        yield ServerSentEvent(raw_data=to_json(event))


@router.post("/chat", response_class=EventSourceResponse)
async def chat(events: Annotated[Events, Depends(_send)]) -> AsyncIterable[ServerSentEvent]:
    """Send a message, or answer the pending question.

    Each `data:` line is an object whose `type` is `text`, `reasoning`, `tool_call`, `tool_result`, `question`,
    `refused`, `notice`, `error` or, last and exactly once, `done`. The `X-Thread-Id` header names the
    thread at once. Closing the connection stops the turn and keeps the answer so far.
    """
    async for event in _until_done(events):
        yield event


@router.post("/threads/{thread}/retry", response_class=EventSourceResponse)
async def retry(events: Annotated[Events, Depends(_retry)]) -> AsyncIterable[ServerSentEvent]:
    """Run the last turn again. The earlier answer stays on a branch of its own."""
    async for event in _until_done(events):
        yield event


@router.post("/threads/{thread}/cancel", response_class=EventSourceResponse)
async def cancel(events: Annotated[Events, Depends(_cancel)]) -> AsyncIterable[ServerSentEvent]:
    """Drop the pending question, if there is one."""
    async for event in _until_done(events):
        yield event
