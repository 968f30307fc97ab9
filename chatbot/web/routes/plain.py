"""One request, one JSON answer: for front ends that do not stream."""

import asyncio
from itertools import groupby

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from chatbot.events import Error, Event, Question, Refused, Text, ToolResult
from chatbot.phrases import Phrase
from chatbot.web.caller import Caller, Calling
from chatbot.web.routes.bodies import Said

_STOPPING = Phrase("The server is stopping.", "サーバーを停止しています。")


class Ask(BaseModel):
    session_id: str | None = Field(None, description='"None", null or absent starts a thread.')
    user_input: Said


class Continue(BaseModel):
    session_id: str
    additional_input: Said


class Answer(BaseModel):
    session_id: str
    response: str
    interrupt: bool = Field(description="Whether `response` is a question that awaits an answer.")


class Failure(BaseModel):
    detail: str
    session_id: str = Field(description="The thread, which keeps the message.")


router = APIRouter(tags=["Plain JSON"], responses={502: {"model": Failure, "description": "The turn failed"}})


@router.post("/ask", response_model=Answer)
async def ask(body: Ask, caller: Calling) -> Answer | JSONResponse:
    """Send a message, on a new thread or an existing one."""
    is_new = (body.session_id or "").strip().lower() in ("", "none", "null")
    return await _answer(caller, None if is_new else body.session_id, body.user_input)


@router.post("/continue", response_model=Answer, name="continue")
async def continue_(body: Continue, caller: Calling) -> Answer | JSONResponse:
    """Answer the thread's pending question. If there is none, this is a new question."""
    return await _answer(caller, body.session_id, body.additional_input)


async def _answer(caller: Caller, thread: str | None, text: str) -> Answer | JSONResponse:
    events: list[Event] = []
    forecasts: list[str] = []

    def collect(event: Event) -> None:
        events.append(event)
        if isinstance(event, ToolResult) and "card" in event.data:
            forecasts.append(event.text)

    conversation = caller.conversation(thread, collect)
    turn = caller.turns.start(conversation, caller.sending(text))
    await asyncio.wait([turn])
    if turn.cancelled() or turn.result() == "failed":
        cause = next((e.text for e in events if isinstance(e, Error)), _STOPPING.say(caller.lang))
        failure = Failure(detail=cause, session_id=conversation.id)
        return JSONResponse(failure.model_dump(), 503 if turn.cancelled() else 502)
    response = "\n\n".join(filter(None, [*forecasts, *_passages(events)]))
    return Answer(session_id=conversation.id, response=response, interrupt=turn.result() == "waiting")


def _passages(events: list[Event]) -> list[str]:
    """Words before a tool call and words after it are separate passages."""
    return [
        "".join(event.text for event in run if isinstance(event, Text | Question | Refused))
        for _, run in groupby(events, type)
    ]
