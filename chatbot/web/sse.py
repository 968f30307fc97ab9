"""Server-sent events.

FastAPI's generator endpoints pass each event through two more tasks, and print a traceback when a client
leaves with one in flight.
"""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Mapping, Sequence

from fastapi.responses import StreamingResponse

from chatbot.events import Done, dump_json
from chatbot.parts import Json

_PING_SECONDS = 15  # A proxy closes a silent connection.


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


def event_stream(
    batches: AsyncIterable[Sequence[Json]], headers: Mapping[str, str] | None = None
) -> EventStream:
    """Each batch is one write, and an empty one is a ping."""

    async def written() -> AsyncIterator[str]:
        async for batch in batches:
            yield "".join(f"data: {dump_json(event)}\n\n" for event in batch) or ": ping\n\n"

    return EventStream(written(), headers={"X-Accel-Buffering": "no", **(headers or {})})


async def until_done(events: asyncio.Queue[Json]) -> AsyncIterator[Sequence[Json]]:
    """A turn's events, with those that have gathered in one batch."""
    batch: list[Json] = []
    while not (batch and batch[-1]["type"] == Done.type):
        try:
            async with asyncio.timeout(_PING_SECONDS):
                batch = [await events.get()]
        except TimeoutError:
            batch = []
        batch += (events.get_nowait() for _ in range(events.qsize()))
        yield batch
