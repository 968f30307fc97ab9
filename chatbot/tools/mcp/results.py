"""What a server returns, as text and images for the model. A long text is stored whole and read in parts."""

import asyncio
import base64
import json
from contextlib import suppress
from dataclasses import dataclass, field

from chatbot.engine.tool import Context, Function, Result, Tool
from chatbot.parts import File, Json, ToolCall
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line, storable
from chatbot.tokens import clip

_MOST_IMAGES = 8
_PART_TOKENS = 8_000  # Or an eighth of the model's window, if that is less.
_ID_LENGTH = 8


@dataclass
class Content:
    """The protocol's content blocks, sorted into words and pictures."""

    name: str
    texts: list[str] = field(default_factory=list)
    images: list[File] = field(default_factory=list)

    @property
    def text(self) -> str:
        return storable("\n".join(self.texts))

    def add(self, block: Json) -> None:
        """`block` may also be the contents of a resource."""
        block = block.get("resource", block)
        if "text" in block:
            self.texts.append(block["text"])
        elif encoded := block.get("data") or block.get("blob"):
            self._add_bytes(encoded, block.get("mimeType", "data"))
        elif "uri" in block:
            about = " ".join(filter(None, map(block.get, ("name", "description"))))
            self.texts.append(f"[Resource {block['uri']}: {about}]")

    def _add_bytes(self, encoded: str, kind: str) -> None:
        from chatbot.files.images import read_image
        from chatbot.files.kinds import is_image
        from chatbot.files.readers import read_document

        try:
            data = base64.b64decode(encoded)
            if not is_image(data):
                self.texts += [section.text for section in read_document(data, self.name).sections]
            elif len(self.images) < _MOST_IMAGES:
                self.images.append(read_image(data, self.name)[0])
            else:
                self.texts.append(f"[An image was left out: a result may hold {_MOST_IMAGES}.]")
        except Problem, ValueError:
            self.texts.append(f"[Content of type {one_line(kind, 60)} was left out, as it cannot be read.]")


async def read_content(name: str, blocks: list[Json]) -> Content:
    content = Content(name)
    await asyncio.to_thread(lambda: list(map(content.add, blocks)))  # Images take a while.
    return content


async def to_result(reply: Json, call: ToolCall, context: Context) -> Result:
    content = await read_content(call.name, reply.get("content", []))
    if (structured := reply.get("structuredContent")) is not None and not _repeats(
        structured, content.texts, reply
    ):
        content.texts.append(json.dumps(structured, ensure_ascii=False))
    text = content.text or ("[The result is the attached image.]" if content.images else "[No content.]")
    data: Json = {"error": one_line(text, 300)} if reply.get("isError") else {}
    text = f"The tool reported an error: {text}" if data else text
    if _part(text, 0, context) == text:
        return Result(text, data=data, parts=tuple(content.images))
    whole = File.of_text(f"{call.name}.txt", text)
    return Result(_excerpt(whole, text, 0, context), data=data, parts=(*content.images, whole))


def _repeats(structured: object, texts: list[str], reply: Json) -> bool:
    """Servers are told to repeat structured content as text, and wrap a plain value or a list in an object."""
    copies: list[object] = ["\n".join(texts), texts, reply.get("content")]
    with suppress(ValueError, RecursionError):
        values = [json.loads(text) for text in texts]
        copies += [values, *values]
    wrapped = (
        next(iter(structured.values()))
        if isinstance(structured, dict) and len(structured) == 1
        else structured
    )
    return bool(reply.get("content")) and (structured in copies or wrapped in copies)


def _part(text: str, start: int, context: Context) -> str:
    tokens = max(100, min(_PART_TOKENS, context.window // 8))
    return clip(text[start : start + tokens * 4], tokens)


def _excerpt(whole: File, text: str, start: int, context: Context) -> str:
    part = _part(text, start, context)
    end = start + len(part)
    rest = f' For the rest, call continue_result with id "{whole.digest[:_ID_LENGTH]}" and start {end}.'
    return f"[Characters {start} to {end} of {len(text)}.{rest if end < len(text) else ''}]\n{part}"


async def _continue_result(call: ToolCall, context: Context) -> Result:
    wanted, start, sought = str(call.args.get("id")), call.args.get("start") or 0, call.args.get("find")
    results = (
        message for message in context.store.messages.back_from(context.head.id) if message.kind == "result"
    )
    files = (file for message in results for file in message.of(File) if not file.is_image)
    if (whole := next((file for file in files if file.digest[:_ID_LENGTH] == wanted), None)) is None:
        wanted = one_line(wanted, 40)
        raise Problem(f"No result here has the id {wanted}.", f"ID が {wanted} の結果はありません。")
    text = context.store.files.text(whole)
    if not str(start).isdecimal() or (start := int(start)) >= len(text):
        raise Problem(
            f"start must be from 0 to {len(text) - 1}.", f"start は 0 から {len(text) - 1} までです。"
        )
    if sought and (start := text.find(str(sought), start)) < 0:
        return Result("Those words do not occur from there on.")
    return Result(_excerpt(whole, text, max(start - 200, 0) if sought else start, context))


CONTINUE_RESULT = Tool(
    Function(
        "continue_result",  # Small models take a name with "read" in it for a way to read files.
        "Only after a result says that it was cut short: get its next part.",
        {
            "type": "object",
            "properties": {
                "id": {"type": "string"},
                "start": {"type": "integer"},
                "find": {"type": "string", "description": "Skip ahead to these exact words"},
            },
            "required": ["id"],
        },
    ),
    _continue_result,
    label=lambda _: Phrase("Reading on in a long result", "長い結果の続きを読み込み中"),
    repeatable=True,
)
