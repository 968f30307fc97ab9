"""A conversation from Claude's conversations.json. Older exports are a list, and newer ones a tree."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel

from chatbot.store.ids import read_uuid
from chatbot.transfer.chat import Node, Translation, stable_id
from chatbot.transfer.said import Block, Said, text_file
from chatbot.transfer.sources import Incoming

_Moment = Annotated[datetime, AfterValidator(lambda time: time.replace(tzinfo=time.tzinfo or UTC))]


class _File(BaseModel):
    file_name: str | None = None
    extracted_content: str | None = None


class _Message(BaseModel):
    uuid: str | None = None
    parent_message_uuid: str | None = None
    sender: str
    created_at: _Moment | None = None
    text: str | None = None
    content: list[dict[str, Any]] | None = None
    attachments: list[_File] | None = None
    files: list[_File] | None = None

    def said(self) -> Said:
        """Beside blocks, `text` only repeats them, with a notice in place of each tool's."""
        blocks: list[Block] = [*self.content] if self.content else [self.text or ""]
        read = [file for file in self.attachments or () if file.extracted_content]
        blocks += [text_file(file.file_name or "pasted.txt", file.extracted_content or "") for file in read]
        names = [file.file_name for file in (*(self.attachments or ()), *(self.files or ()))]
        unread = dict.fromkeys(name for name in names if name not in [file.file_name for file in read])
        blocks += [{"type": "file", "title": name} for name in unread]
        return Said.model_validate({"role": self.sender, "content": blocks})


class Conversation(BaseModel):
    uuid: str | None = None
    name: str | None = None
    created_at: _Moment | None = None
    updated_at: _Moment | None = None
    current_leaf_message_uuid: str | None = None
    chat_messages: list[_Message]

    def translate(self, saved: float) -> Incoming:
        """`saved` stands in for times that are missing."""
        time = self.created_at.timestamp() if self.created_at else saved
        nodes: dict[str, Node] = {}
        last = None
        for number, message in enumerate(self.chat_messages):
            time = message.created_at.timestamp() if message.created_at else time
            node = Node(message.parent_message_uuid or last, message.said(), time)
            last = message.uuid if message.uuid and message.uuid not in nodes else f"#{number}"
            nodes[last] = node
        translation = Translation()
        positions = translation.add_tree(nodes)
        opening = [message.text for message in self.chat_messages[:1]]
        thread = read_uuid(self.uuid or "") or stable_id(
            self.uuid or [self.name, opening], str(self.created_at)
        )
        updated = self.updated_at.timestamp() if self.updated_at else time
        return translation.finish(
            thread, self.name, updated, positions.get(self.current_leaf_message_uuid or last)
        )
