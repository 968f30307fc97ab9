"""What a tool is."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from chatbot.engine.tool import Result as Result
from chatbot.phrases import Lang, Phrase
from chatbot.settings import Settings
from chatbot.weather.services.hub import Services

Args = TypeVar("Args", bound=BaseModel)
_SCHEMA_KEYS = ("type", "enum", "items", "description")


@dataclass(frozen=True)
class ToolContext:
    settings: Settings
    services: Services
    lang: Lang  # Of the user's message.
    search_branch: Callable[[str], list[str]]  # Passages of this branch that hold the words.


@dataclass(frozen=True)
class Tool(Generic[Args]):
    name: str
    description: str
    args: type[Args]
    run: Callable[[Args, ToolContext], Awaitable[Result]]  # Raises Problem when it fails.
    label: Callable[[Args], Phrase]  # The one line that shows while it runs.
    needs: str | None = None  # A setting without which the tool is not offered.

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The function that the model is offered. It is sent with every request, so it is kept short."""
        source = self.args.model_json_schema()
        properties = {}
        for name, field in source["properties"].items():
            merged = field | field.get("anyOf", [{}])[0]
            properties[name] = {key: merged[key] for key in _SCHEMA_KEYS if key in merged}
        return function_schema(self.name, self.description, properties, source.get("required", []))


def function_schema(
    name: str, description: str, properties: dict[str, Any] | None = None, required: Sequence[str] = ()
) -> dict[str, Any]:
    parameters = {"type": "object", "properties": properties or {}, "required": [*required]}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }
