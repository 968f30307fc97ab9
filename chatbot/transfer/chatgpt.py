"""A conversation from ChatGPT's conversations.json: a tree, in which each edit or retry is a fork."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, Field

from chatbot.store.ids import read_uuid
from chatbot.transfer.chat import Node, Translation, stable_id
from chatbot.transfer.said import Block, Said, ToolCall
from chatbot.transfer.sources import Incoming

# What only ChatGPT's own page can draw: a widget's fields between private-use characters, or a citation.
_MARKS = re.compile(
    "\ue200(?P<fields>[^\ue200\ue201\n]*+(?=\ue201|$)|[^\ue200\ue201]*+(?=\ue201))\ue201?"
    "|[\ue200-\ue206]"
    r"|【[0-9][0-9:]*†[^【】\n]*】|(?:&#8203;|\u200b)?:?contentReference\[oaicite:[0-9]+\]\{index=[0-9]+\}"
)

# Seconds since 1970. A number that would be after the year 5000 is milliseconds.
_Time = Annotated[float, AfterValidator(lambda time: time / 1000 if time > 1e11 else time)]


def _words_of(mark: re.Match[str]) -> str:
    """The part of a mark that belongs to the sentence around it."""
    with suppress(ValueError, RecursionError):
        match (mark["fields"] or "").split("\ue202"):
            case ["url" | "link_title" | "video", label, address, *_] if address.startswith("http"):
                return f"[{label}]({address})"
            case ["url" | "link_title" | "video", label, *_]:
                return label
            case [kind, fields, *_] if kind.endswith("entity") or kind == "genui":
                match json.loads(fields):
                    case [_, str(name), *_] | {"name": str(name)}:
                        return name
                    case dict(widgets):
                        formulas = (widget for kind, widget in widgets.items() if kind.startswith("math"))
                        return "".join(f"$${each['content']}$$" for each in formulas if "content" in each)
    return ""


class _Content(BaseModel):
    content_type: str = "text"
    parts: list[str | dict[str, Any] | None] | None = None
    text: str | None = Field(None, validation_alias=AliasChoices("text", "result"))
    user_profile: str | None = None
    user_instructions: str | None = None


class _Message(BaseModel):
    role: str = Field(validation_alias=AliasPath("author", "role"))
    name: str | None = Field(None, validation_alias=AliasPath("author", "name"))
    hidden: bool | None = Field(
        None, validation_alias=AliasPath("metadata", "is_visually_hidden_from_conversation")
    )
    attachments: list[dict[str, Any]] | None = Field(
        None, validation_alias=AliasPath("metadata", "attachments")
    )
    recipient: str | None = None
    create_time: _Time | None = None
    content: _Content

    def said(self, node: str, parent: str | None) -> Said:
        content = self.content
        if content.content_type == "user_editable_context":
            return Said(role="system", content=[content.user_profile or "", content.user_instructions or ""])
        if self.hidden and self.role != "system":
            return Said(role="assistant", content="")
        if content.content_type in ("thoughts", "reasoning_recap"):
            return Said(role="assistant", content=[{"type": content.content_type}])
        parts = [self._cleaned(part) for part in content.parts or [content.text] if part]
        # An image is among the parts already. The export has no other file's content.
        files = (file for file in self.attachments or () if "image" not in str(file.get("mime_type")))
        parts += [{"type": "file", "title": file.get("name")} for file in files]
        if self.role == "assistant" and self.recipient not in (None, "all"):
            args = "\n".join(part for part in parts if isinstance(part, str))
            call = ToolCall.model_validate({"id": node, "name": self.recipient, "args": args})
            return Said(role="assistant", tool_calls=[call])
        return Said.model_validate(
            {"role": self.role, "content": parts, "name": self.name, "tool_call_id": parent}
        )

    def _cleaned(self, part: Block) -> Block:
        """What users typed is theirs, whatever it looks like."""
        return _MARKS.sub(_words_of, part) if isinstance(part, str) and self.role != "user" else part


class _Node(BaseModel):
    parent: str | None = None
    message: _Message | None = None


class Conversation(BaseModel):
    id: str | None = Field(None, validation_alias=AliasChoices("conversation_id", "id"))
    title: str | None = None
    create_time: _Time | None = None
    update_time: _Time | None = None
    current_node: str | None = None
    mapping: dict[str, _Node]

    def translate(self, saved: float) -> Incoming:
        """`saved` stands in for times that are missing."""
        translation, started = Translation(), self.create_time or saved
        nodes = {
            key: Node(node.parent, node.message.said(key, node.parent), node.message.create_time or started)
            if node.message
            else Node(node.parent, None, started)
            for key, node in self.mapping.items()
        }
        positions = translation.add_tree(nodes)
        roots = [key for key, node in nodes.items() if node.parent not in nodes]
        thread = read_uuid(self.id or "") or stable_id(
            self.id or self._opening(nodes), self.create_time, roots
        )
        return translation.finish(
            thread, self.title, self.update_time or started, positions.get(self.current_node)
        )

    def _opening(self, nodes: dict[str, Node]) -> object:
        """What tells a conversation without an ID from the others, and stays the same as it grows."""
        asked = (node.said.content for node in nodes.values() if node.said and node.said.role == "user")
        return self.title, next(asked, None)
