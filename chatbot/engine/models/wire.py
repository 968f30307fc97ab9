"""What every protocol has in common: its interface, and the settings of a request."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import UsageMetadata

from chatbot.engine.models.connection import Connection
from chatbot.engine.models.reply import Reply
from chatbot.engine.request import Request, Utterance
from chatbot.parts import File, Json, Text, ToolResult, Usage
from chatbot.providers import EFFORTS, ModelChoice
from chatbot.providers.catalogue import profile

SCHEMA_REFUSED = (
    r"(response|text|output|output_config).format|json.schema|json mode|mime type|structured output"
)


class Wire:
    """One protocol, spoken to one model."""

    # Features that a request can do without, each with the wording of a server that refuses it.
    optional: Sequence[tuple[str, str]] = ()

    def __init__(self, choice: ModelChoice, connection: Connection) -> None:
        self.choice = choice
        self.connection = connection
        self.refused: set[str] = set()

    async def stream(self, request: Request, reply: Reply) -> None:
        raise NotImplementedError

    async def preconnect(self) -> None:
        await self.connection.preconnect()

    async def aclose(self) -> None:
        await self.connection.http.aclose()

    def system(self, request: Request) -> str:
        """A schema is also put into words, since many servers enforce it without showing it to the model."""
        if request.schema is None:
            return request.system
        schema = json.dumps(request.schema, ensure_ascii=False)
        return f"{request.system}\nAnswer with JSON alone, following this JSON Schema: {schema}".lstrip()

    def schema(self, request: Request) -> Json | None:
        return None if "schema" in self.refused else request.schema

    def response_format(self, request: Request) -> Json | None:
        """In the form of Chat Completions."""
        if (schema := self.schema(request)) is None:
            return None
        if self.choice.quirks.takes_schema:
            return {"type": "json_schema", "json_schema": schema_format(schema)}
        return {"type": "json_object"} if schema.get("type") == "object" else None

    def effort(self, request: Request) -> str | None:
        """The level that this model has, nearest to the one asked for."""
        facts = profile(self.choice.name)
        if not request.effort or "effort" in self.refused or facts.get("reasoning_output") is False:
            return None
        levels = [
            each
            for each in facts.get("reasoning_effort_levels") or self.choice.quirks.efforts
            if each in EFFORTS
        ]
        wanted = EFFORTS.index(request.effort)
        # Asking for a little reasoning must not turn it off.
        return min(
            levels,
            key=lambda level: (level == "none" != request.effort, abs(EFFORTS.index(level) - wanted)),
            default=None,
        )

    def temperature(self, effort: str | None) -> float | None:
        """None for a model that is known to refuse it, since one setting serves every model."""
        name = self.choice.name.lower()
        refuses = re.match(r"gpt-[6-9]|o\d", name) or (re.match("gpt-5(?!.*chat)", name) and effort != "none")
        return None if refuses or profile(name).get("temperature") is False else self.choice.temperature


def usage_of(used: UsageMetadata) -> Usage:
    read, written = used.get("input_token_details") or {}, used.get("output_token_details") or {}
    return Usage(
        input=used["input_tokens"],
        output=used["output_tokens"],
        cached=_counted(read, "cache_read"),
        cache_written=_counted(read, "cache_creation"),
        reasoning=_counted(written, "reasoning"),
    )


def _counted(details: Mapping[str, Any], kind: str) -> int:
    """LangChain puts the service tier before some of these names."""
    return next((count for name, count in details.items() if name.endswith(kind) and count), 0)


def text_of(utterance: Utterance) -> str:
    """A user's texts are separate pieces. An assistant's are one answer, broken only by its reasoning or calls."""
    texts = [part.text for part in utterance.parts if isinstance(part, Text | ToolResult)]
    return ("" if utterance.role == "assistant" else "\n\n").join(texts)


def images_of(utterance: Utterance) -> list[File]:
    return [part for part in utterance.parts if isinstance(part, File) and part.is_image]


def data_url(image: File) -> str:
    return f"data:{image.media_type};base64,{b64encode(image.data).decode()}"


def with_images_after_results(messages: Sequence[Utterance]) -> Iterator[Utterance]:
    """OpenAI's tool messages hold only text, so their images follow the last result, as if from the user."""
    images: list[File] = []
    for utterance, following in zip(messages, [*messages[1:], None], strict=False):
        yield utterance
        if utterance.role == "tool":
            images += images_of(utterance)
            if images and not (following and following.role == "tool"):
                yield Utterance("user", (Text("The tool results above include these images."), *images))
                images = []


def schema_format(schema: Json) -> Json:
    """Strict mode is what binds the model, but OpenAI grants it only where every object is closed."""
    return {"name": "answer", "schema": schema, "strict": _closed(schema)}


def _closed(node: object) -> bool:
    if isinstance(node, list):
        return all(map(_closed, node))
    if not isinstance(node, dict):
        return True
    if node.get("type") == "object" and not (
        node.get("additionalProperties") is False
        and set(node.get("required", ())) == set(node.get("properties", ()))
    ):
        return False
    return all(map(_closed, node.values()))
