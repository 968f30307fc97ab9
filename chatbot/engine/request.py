"""What a model is asked, and what it gives back, in no provider's form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from chatbot.engine.tool import Function
from chatbot.parts import File, Json, Reasoning, Text, ToolCall, ToolResult, Usage

AnswerPart = Text | Reasoning | ToolCall


@dataclass(frozen=True, eq=False)
class Utterance:
    """One message of a prompt. A finished turn gives the same objects each time, so they can key a cache.

    A user's holds text, then images with their data. A tool's holds one result, then any images.
    An assistant's holds its parts in the model's order, and each call is followed by one tool's utterance.
    Reasoning and opaque data are there only if this server wrote them. Other servers' calls have new
    IDs of nine letters and digits.
    """

    role: Literal["user", "assistant", "tool"]
    parts: tuple[AnswerPart | ToolResult | File, ...]


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Utterance]
    functions: Sequence[Function] = ()
    may_call: bool = True  # False once the turn has met its limit of calls.
    effort: str | None = None
    schema: Json | None = None  # The JSON Schema that the answer must follow.


@dataclass(frozen=True)
class Completion:
    """A whole reply. Its calls have distinct IDs, and one with malformed arguments is `barred`."""

    parts: tuple[AnswerPart, ...]
    usage: Usage | None = None

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]
