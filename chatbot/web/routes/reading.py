"""Reading threads. Listing and search exist only for the owner."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from chatbot.conversation import Hit, Thread
from chatbot.parts import Missing
from chatbot.phrases import UsageProblem
from chatbot.web.caller import Calling

_SHORTEST_ID = 4
Count = Annotated[int, Query(ge=1, le=1_000_000)]

router = APIRouter(prefix="/api", tags=["Threads"])
owner_router = APIRouter(prefix="/api", tags=["Threads"])


class Summary(BaseModel):
    id: str
    title: str | None
    turns: int
    updated: datetime
    waiting: bool


class Question(BaseModel):
    missing: Missing
    text: str
    choices: tuple[str, ...]


class Transcript(Summary):
    entries: list[dict[str, Any]] = Field(description="As `chatbot show --json` prints them.")
    question: Question | None = Field(description="What the thread is waiting for.")
    unsent: list[str] = Field(description="Messages whose sender left while they waited for the thread.")


def _summary(thread: Thread) -> dict[str, Any]:
    updated = datetime.fromtimestamp(thread.updated, UTC)
    return {name: getattr(thread, name) for name in Summary.model_fields} | {"updated": updated}


@router.get("/threads/{thread}")
async def show(thread: str, caller: Calling, last: Count = 1_000_000) -> Transcript:
    """The last turns of the current branch, oldest first."""
    history = caller.conversation(thread).history
    question = head.question if (head := history.head) else None
    return Transcript(
        **_summary(history.thread),
        entries=[caller.told.entry(entry) for entry in history.entries(last)],
        question=Question(**vars(question)) if question else None,
        unsent=[message.content for message in history.unsent()],
    )


@owner_router.get("/threads")
async def threads(caller: Calling, limit: Count = 50) -> list[Summary]:
    """Newest first."""
    return [Summary(**_summary(thread)) for thread in caller.bot.threads(limit)]


@owner_router.get("/search")
async def search(
    q: Annotated[str, Query(max_length=400, openapi_examples={"A word": {"value": "weather"}})],
    caller: Calling,
    limit: Count = 50,
) -> list[Hit]:
    """Messages that hold the text, newest first, on any branch. `message` is 0 where a title or an ID matched."""
    hits = caller.bot.search(q, limit)
    with suppress(UsageProblem):
        if (length := len(q.strip())) >= _SHORTEST_ID and not (named := caller.bot.find(q)).public:
            found = ("", named.id[:length], named.id[length:])
            hits.insert(0, Hit(named.id, 1, 0, *found, named.title or "", named.updated))
    return hits[:limit]
