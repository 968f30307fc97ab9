"""Reading threads. Listing and search exist only for the owner."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from chatbot.events import Event, Question
from chatbot.store.records import Hit, Thread
from chatbot.store.transcript import entries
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
    question: Question | None = Field(description="What the thread is waiting for.")


def _summary(thread: Thread) -> dict[str, Any]:
    updated = datetime.fromtimestamp(thread.updated, UTC)
    return {name: getattr(thread, name) for name in Summary.model_fields} | {"updated": updated}


@router.get("/threads/{thread}")
async def show(thread: str, caller: Calling, last: Count = 1_000_000) -> Transcript:
    """The last turns of the current branch, oldest first."""
    found = caller.thread(thread)
    raised: list[Event] = []
    caller.conversation(thread, raised.append).raise_question()
    return Transcript(
        **_summary(found),
        entries=[caller.told.entry(entry) for entry in entries(caller.store, found, last)],
        question=next((event for event in raised if isinstance(event, Question)), None),
    )


@owner_router.get("/threads")
async def threads(caller: Calling, limit: Count = 50) -> list[Summary]:
    """Newest first."""
    return [Summary(**_summary(thread)) for thread in caller.store.threads.newest(limit)]


@owner_router.get("/search")
async def search(q: Annotated[str, Query(max_length=400)], caller: Calling, limit: Count = 50) -> list[Hit]:
    """Messages that hold the text, newest first, on any branch."""
    return caller.store.search.everywhere(q, limit)
