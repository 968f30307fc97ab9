"""Reading threads. Listing and search exist only for the owner."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from chatbot.conversation import Hit, Thread
from chatbot.events import Event, Question
from chatbot.web.caller import Calling

Count = Annotated[int, Query(ge=1, le=1_000_000)]

router = APIRouter(prefix="/api", tags=["Threads"])
owner_router = APIRouter(prefix="/api", tags=["Threads"])


class Summary(BaseModel):
    id: str
    title: str | None
    turns: int
    updated: datetime
    waiting: bool


class Transcript(Summary):
    entries: list[dict[str, Any]] = Field(description="As `chatbot show --json` prints them.")
    question: dict[str, Any] | None = Field(description="What the thread is waiting for.")


def _summary(thread: Thread) -> dict[str, Any]:
    updated = datetime.fromtimestamp(thread.updated, UTC)
    return {name: getattr(thread, name) for name in Summary.model_fields} | {"updated": updated}


@router.get("/threads/{thread}")
async def show(thread: str, caller: Calling, last: Count = 1_000_000) -> Transcript:
    """The last turns of the current branch, oldest first."""
    found = caller.thread(thread)
    raised: list[Event] = []
    conversation = caller.conversation(thread, raised.append)
    conversation.raise_question()
    return Transcript(
        **_summary(found),
        entries=[caller.told.entry(entry) for entry in conversation.history.entries(last)],
        question=next(
            (
                {"missing": q.missing, "text": q.text, "choices": q.choices}
                for q in raised
                if isinstance(q, Question)
            ),
            None,
        ),
    )


@owner_router.get("/threads")
async def threads(caller: Calling, limit: Count = 50) -> list[Summary]:
    """Newest first."""
    return [Summary(**_summary(thread)) for thread in caller.bot.threads(limit)]


@owner_router.get("/search")
async def search(q: Annotated[str, Query(max_length=400)], caller: Calling, limit: Count = 50) -> list[Hit]:
    """Messages that hold the text, newest first, on any branch."""
    return caller.bot.search(q, limit)
