"""What request bodies have in common."""

import re
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import AfterValidator

from chatbot.plaintext import storable
from chatbot.web.refusal import Refusal

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_MOST_STRINGS = 20_000
_MOST_OTHER_BYTES = 200_000


def check_shape(body: bytes) -> None:
    """Refuses JSON of very many values: parsed, `[],` takes twenty times its size, and text only its own."""
    if len(body) > _MOST_OTHER_BYTES and len(_STRING.sub(b"", body, _MOST_STRINGS)) > _MOST_OTHER_BYTES:
        raise Refusal(
            413,
            "The body holds too many values. Send only the fields that /docs lists.",
            "本文の値が多すぎます。/docs にあるフィールドだけを送ってください。",
        )


class JsonRoute(APIRoute):
    """Checks a JSON body's shape before FastAPI parses it."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def checked(request: Request) -> Response:
            check_shape(await request.body())
            return await handle(request)

        return checked if self.body_field else handle


def _said(text: str) -> str:
    text = storable(text).removeprefix("\ufeff").replace("\r\n", "\n")
    if not text.strip():
        raise ValueError("The message is empty")
    return text


Said = Annotated[str, AfterValidator(_said)]
