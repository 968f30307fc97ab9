"""Following a thread, whoever changes it. The database is the one source, so this works across servers."""

import asyncio
import time
from collections.abc import AsyncIterable
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.sse import EventSourceResponse, ServerSentEvent

from chatbot.events import dump_json
from chatbot.phrases import Problem
from chatbot.web.live.view import View
from chatbot.web.live.window import FromPage
from chatbot.web.refusal import Refusal
from chatbot.web.routes.reading import Count

_FRAME_SECONDS = 0.03
_DATABASE_SECONDS = 0.25

router = APIRouter()


# A dependency, because it runs while a refusal can still have its own status.
async def _view(
    thread: str, window: FromPage, version: str = "", last: Count = 50, first: Count | None = None
) -> View:
    view = View(window, thread, last, first, version)
    view.refresh()
    return view


@router.get("/threads/{thread}", response_class=EventSourceResponse)
async def follow(view: Annotated[View, Depends(_view)]) -> AsyncIterable[ServerSentEvent]:
    """Sends the thread unless it is still at `version`, and then each change for as long as it is being answered."""
    read_at, steps = time.monotonic(), view.progress.steps
    with suppress(Problem, Refusal):  # The page asks again at once, and that request is told why.
        while True:
            if change := view.change():
                yield ServerSentEvent(raw_data=dump_json(change))
            if not view.busy:
                return
            await asyncio.sleep(_FRAME_SECONDS if view.progress.turn else _DATABASE_SECONDS)
            if view.progress.steps != steps or time.monotonic() - read_at >= _DATABASE_SECONDS:
                read_at, steps = time.monotonic(), view.progress.steps
                view.refresh()
