"""A conversation from ChatGPT's conversations.json: a tree, in which each edit or retry is a fork."""

import re
from collections import defaultdict
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from chatbot.phrases import Problem
from chatbot.store.ids import read_uuid
from chatbot.transfer.chat import Said, ToolCall, Translation, stable_id
from chatbot.transfer.record import ThreadRecord

# Citations, which only ChatGPT's own page can draw.
_WIDGETS = re.compile("\ue200(?:file)?cite[^\ue200\ue201]*\ue201")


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
    recipient: str | None = None
    create_time: float | None = None
    content: _Content

    def said(self, node: str, parent: str | None) -> Said:
        """Reasoning has neither parts nor text, so it comes out empty and is left out."""
        content = self.content
        if content.content_type == "user_editable_context":
            return Said(role="system", content=[content.user_profile or "", content.user_instructions or ""])
        if self.hidden and self.role != "system":
            return Said(role="assistant", content="")
        given = filter(None, content.parts or [content.text])
        parts = [_WIDGETS.sub("", part) if isinstance(part, str) else part for part in given]
        if self.role == "assistant" and self.recipient not in (None, "all"):
            args = "\n".join(part for part in parts if isinstance(part, str))
            call = ToolCall.model_validate({"id": node, "name": self.recipient, "args": args})
            return Said(role="assistant", tool_calls=[call])
        return Said.model_validate(
            {"role": self.role, "content": parts, "name": self.name, "tool_call_id": parent}
        )


class _Node(BaseModel):
    parent: str | None = None
    message: _Message | None = None


class Conversation(BaseModel):
    id: str | None = Field(None, validation_alias=AliasChoices("conversation_id", "id"))
    title: str | None = None
    create_time: float | None = None
    update_time: float | None = None
    current_node: str | None = None
    mapping: dict[str, _Node]

    def translate(self, saved: float) -> ThreadRecord:
        """`saved` stands in for times that are missing."""
        children: dict[str | None, list[str]] = defaultdict(list)
        for key, node in self.mapping.items():
            children[node.parent if node.parent in self.mapping else None].append(key)
        translation, started = Translation(), self.create_time or saved
        positions: dict[str | None, int | None] = {}
        pending = self._newest_first(children[None])
        while pending:
            node = self.mapping[key := pending.pop()]
            position = positions.get(node.parent)
            if message := node.message:
                position = translation.add(
                    position, message.said(key, node.parent), message.create_time or started
                )
            positions[key] = position
            pending += self._newest_first(children[key])
        if len(positions) < len(self.mapping):
            raise Problem("Its messages are linked in a circle.", "メッセージの親子関係が循環しています。")
        thread = read_uuid(self.id or "") or stable_id(self.id, self.create_time, children[None])
        return translation.finish(
            thread, self.title, self.update_time or started, positions.get(self.current_node)
        )

    def _newest_first(self, keys: list[str]) -> list[str]:
        def created(key: str) -> float:
            message = self.mapping[key].message
            return (message and message.create_time) or 0

        return sorted(keys, key=created)[::-1]
