"""What request bodies have in common."""

from typing import Annotated

from pydantic import AfterValidator

from chatbot.plaintext import storable


def _said(text: str) -> str:
    text = storable(text).removeprefix("\ufeff").replace("\r\n", "\n")
    if not text.strip():
        raise ValueError("The message is empty")
    return text


Said = Annotated[str, AfterValidator(_said)]
