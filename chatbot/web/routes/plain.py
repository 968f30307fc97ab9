"""One request, one JSON answer: for front ends that do not stream."""

import asyncio
from itertools import groupby

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from chatbot.conversation import TooLong
from chatbot.events import Error, Event, Question, Refused, Retraction, Text, ToolResult
from chatbot.parts import Missing
from chatbot.web.caller import Caller, Calling
from chatbot.web.routes.bodies import JsonRoute, Said
from chatbot.web.turns import STOPPING

_NEW = "new"


class Ask(BaseModel):
    session_id: str | None = Field(
        None, description='"None", null or absent starts a thread.', examples=["None"]
    )
    user_input: Said = Field(examples=["Weather in Tokyo tomorrow"])


class Continue(BaseModel):
    session_id: str = Field(description='From an earlier reply. "new" starts a thread.', examples=[_NEW])
    additional_input: Said = Field(examples=["What day is it?"])


class Answer(BaseModel):
    session_id: str
    response: str
    interrupt: bool = Field(description="Whether `response` is a question that awaits an answer.")
    interrupt_event: list[Missing] = Field(description="What is awaited, if anything.", examples=[["time"]])


class Failure(BaseModel):
    detail: str
    session_id: str = Field(description="The thread, which keeps the message.")


router = APIRouter(
    tags=["Plain JSON"],
    route_class=JsonRoute,
    responses={
        413: {"description": "The message is too long, for the server or for the model"},
        502: {"model": Failure, "description": "The turn failed"},
    },
)


@router.post("/ask", response_model=Answer)
async def ask(body: Ask, caller: Calling) -> Answer | JSONResponse:
    """Send a message, on a new thread or an existing one."""
    is_new = (body.session_id or "").strip().lower() in ("", "none", "null", _NEW)
    return await _answer(caller, None if is_new else body.session_id, body.user_input)


@router.post("/continue", response_model=Answer, name="continue")
async def continue_(body: Continue, caller: Calling) -> Answer | JSONResponse:
    """Answer the thread's pending question. If there is none, this is a new question."""
    return await _answer(caller, None if body.session_id == _NEW else body.session_id, body.additional_input)


async def _answer(caller: Caller, thread: str | None, text: str) -> Answer | JSONResponse:
    events: list[Event] = []
    conversation = caller.conversation(thread, events.append)
    turn = caller.turns.start(conversation, caller.sending(text))
    await asyncio.wait([turn])
    if turn.cancelled() or turn.result() == "failed":
        cause = next((e.text for e in events if isinstance(e, Error)), STOPPING.say(caller.lang))
        failure = Failure(detail=cause, session_id=conversation.id)
        status = 503 if turn.cancelled() else 413 if isinstance(conversation.problem, TooLong) else 502
        return JSONResponse(failure.model_dump(), status)
    forecasts = [event.text for event in events if isinstance(event, ToolResult) and "card" in event.data]
    response = "\n\n".join(filter(None, [*forecasts, *_passages(events)]))
    waiting = turn.result() == "waiting"
    awaited = [event.missing for event in events if waiting and isinstance(event, Question)][-1:]
    return Answer(session_id=conversation.id, response=response, interrupt=waiting, interrupt_event=awaited)


def _passages(events: list[Event]) -> list[str]:
    """Words before a tool call and words after it are separate passages."""
    kept: list[Event] = []
    for event in events:
        while isinstance(event, Retraction) and kept and not isinstance(kept[-1], ToolResult):
            kept.pop()
        kept.append(event)
    return [
        "".join(event.text for event in run if isinstance(event, Text | Question | Refused))
        for _, run in groupby(kept, type)
    ]
