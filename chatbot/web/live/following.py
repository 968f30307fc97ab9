"""Following a thread, whoever changes it. The database is the one source, so this works across servers."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import APIRouter, Response

from chatbot.parts import Json
from chatbot.phrases import Problem
from chatbot.web.live.view import View
from chatbot.web.live.window import FromPage
from chatbot.web.refusal import Refusal
from chatbot.web.routes.reading import Count
from chatbot.web.sse import event_stream

_FRAME_SECONDS = 0.03
_DATABASE_SECONDS = 0.25

router = APIRouter()


@router.get("/threads/{thread}")
async def follow(
    thread: str, window: FromPage, version: str = "", last: Count = 50, first: Count | None = None
) -> Response:
    """Sends the thread unless it is still at `version`, and then each change for as long as it is being answered."""
    view = View(window, thread, last, first, version)
    view.refresh()
    return event_stream(_changes(view))


async def _changes(view: View) -> AsyncIterator[list[Json]]:
    read_at, steps = time.monotonic(), view.progress.steps
    with suppress(Problem, Refusal):  # The page asks again at once, and that request is told why.
        while True:
            if change := view.change():
                yield [change]
            if not view.busy:
                return
            await asyncio.sleep(_FRAME_SECONDS if view.progress.turn else _DATABASE_SECONDS)
            if view.progress.steps != steps or time.monotonic() - read_at >= _DATABASE_SECONDS:
                read_at, steps = time.monotonic(), view.progress.steps
                view.refresh()
