"""What a tool is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from chatbot.phrases import Lang, Phrase
from chatbot.services.hub import Services
from chatbot.settings import Settings

Args = TypeVar("Args", bound=BaseModel)


@dataclass(frozen=True)
class ToolContext:
    settings: Settings
    services: Services
    lang: Lang  # Of the user's message.
    search_branch: Callable[[str], list[str]]  # Passages of this branch that hold the words.


@dataclass(frozen=True)
class Result:
    text: str  # What the model is sent, and what `show` prints.
    answer: str  # The reply in words, for when no model may word it.
    data: dict[str, Any]  # For front ends and scripts: JSON values only.


@dataclass(frozen=True)
class Tool(Generic[Args]):
    name: str
    description: str
    args: type[Args]
    run: Callable[[Args, ToolContext], Awaitable[Result]]  # Raises Problem when it fails.
    label: Callable[[Args], Phrase]  # The one line that shows while it runs.
    needs: str | None = None  # A setting without which the tool is not offered.
