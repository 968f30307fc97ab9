"""Other programs' messages, translated into a thread of ours."""

import hashlib
import json
import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, Field

from chatbot.phrases import Problem
from chatbot.plaintext import one_line
from chatbot.store.threads import TITLE_LENGTH
from chatbot.transfer.record import ThreadRecord
from chatbot.transfer.said import Block, LeftOut, Said, ToolCall
from chatbot.transfer.sources import Incoming
from chatbot.transfer.tree import climb

_GREETING_BYTES = 30


class Node(NamedTuple):
    """A message in another program's tree."""

    parent: str | None
    said: Said | None
    created: float


class Translation:
    """A thread, built up message by message."""

    def __init__(self) -> None:
        self._messages: list[dict[str, Any]] = []
        self._instructions: list[str] = []
        self._calls: dict[str | None, ToolCall] = {}
        self._left_out = LeftOut()

    def add_tree(self, nodes: Mapping[str, Node]) -> dict[str | None, int | None]:
        """Add every branch, older ones first, and give the position at which each node ends."""
        children: dict[str | None, list[str]] = defaultdict(list)
        for key in sorted(nodes, key=lambda key: nodes[key].created):
            children[nodes[key].parent if nodes[key].parent in nodes else None].append(key)
        positions: dict[str | None, int | None] = {}
        pending = children[None][::-1]
        while pending:
            parent, said, created = nodes[key := pending.pop()]
            position = positions.get(parent)
            positions[key] = self.add(position, said, created) if said else position
            pending += children[key][::-1]
        if len(positions) < len(nodes):
            raise Problem("Its messages are linked in a circle.", "メッセージの親子関係が循環しています。")
        return positions

    def add(self, parent: int | None, said: Said, created: float) -> int | None:
        """The position of the last new message, or `parent` if it adds none."""
        for each in said.unfolded():
            if message := self._translate(each):
                self._messages.append({"parent": parent, "created": created, **message})
                parent = len(self._messages) - 1
        return parent

    def _translate(self, said: Said) -> dict[str, Any] | None:
        text, files = said.read(self._left_out)
        words = [{"type": "text", "text": text}] if text else []
        calls = said.tool_calls or ([said.function_call] if said.function_call else [])
        if said.role == "system":
            self._instructions += [text.strip(), *(file.get("text", "").strip() for file in files)]
            return None
        if said.role == "tool":
            call = self._calls.get(said.tool_call_id or said.name) or ToolCall(name=said.name or "")
            # Providers refuse a history that holds a call with any other kind of name.
            name = re.sub("[^A-Za-z0-9_-]", "_", call.name)[:64] or "tool"
            result = {"type": "tool_result", "call": call.part() | {"name": name}, "text": text}
            status = "failed" if said.status == "error" else "complete"
            return {"kind": "result", "status": status, "parts": [result, *files]}
        if not (text or files or calls):
            return None
        if said.role == "user":
            return {"kind": "prompt", "parts": [*words, *files]}
        self._calls |= {call.id or call.name: call for call in calls}
        return {"kind": "answer", "parts": [*words, *files, *(call.part() for call in calls)]}

    def finish(self, thread: str, title: str | None, updated: float, current: int | None) -> Incoming:
        """Each end of the tree becomes a branch."""
        if not self._messages:
            raise Problem("It holds no messages.", "メッセージがありません。")
        parents = {index: message["parent"] for index, message in enumerate(self._messages)}
        ends = sorted(parents.keys() - parents.values())
        current = ends[-1] if current is None else current
        heads = ends if current in ends else [*ends, current]
        holder: dict[int, int] = {}
        branches = []
        for number, head in enumerate(heads, 1):
            own, base = climb(parents, head, holder)
            left = None if number == 1 else 1 if base is None else holder[base]
            branches.append({"parent": left, "base": base, "head": head})
            holder |= dict.fromkeys(own, number)
        opening = next((m for m in self._messages if m["kind"] == "prompt"), self._messages[0])
        first: dict[str, Any] = next(iter(opening["parts"]), {})
        record = ThreadRecord.model_validate(
            {
                "id": thread,
                "title": one_line(title or "", 200)
                or one_line(first.get("name") or first.get("text", ""), TITLE_LENGTH),
                "system": "\n\n".join(filter(None, dict.fromkeys(self._instructions))) or None,
                "updated": updated,
                "branch": heads.index(current) + 1,
                "branches": branches,
                "messages": self._messages,
            }
        )
        return Incoming(record, self._left_out)


class Chat(BaseModel):
    """A conversation without branches."""

    id: str | int | None = Field(None, validation_alias=AliasChoices("id", "thread_id"))
    title: str | None = None
    system: str | list[Block] | None = None
    messages: list[Said]

    def translate(self, thread: str, time: float) -> Incoming:
        translation, head = Translation(), None
        for said in (Said(role="system", content=self.system or ""), *self.messages):
            head = translation.add(head, said, time)
        return translation.finish(thread, self.title, time, head)

    def content_ids(self, *, labelled: bool = True) -> list[str]:
        """An ID made of the words so far, after each message. The last is the chat's own.

        A chat that has grown is known by an earlier one, if that tells it from other chats: many open with "Hi".
        """
        label = [self.title, self.system] if labelled and self.id is None else []
        label = label if any(label) else []
        ids = [*_running_ids([self.id, *label, *_words(said)] for said in self.messages)] or [stable_id()]
        if self.id is not None or self.title:
            return ids
        asked = (n for n, said in enumerate(self.messages) if said.role == "user")
        if (first := next(asked, None)) is None:
            return ids
        brief = len(str(self.messages[first].content).encode(errors="replace")) <= _GREETING_BYTES
        return ids[next(asked, -1) if brief else first :]


def _words(said: Said) -> list[object]:
    return [said.role, said.content or said.refusal or said.content]


def stable_id(*parts: object) -> str:
    """The same UUID for the same parts, in any database."""
    return next(_running_ids([parts]))


def _running_ids(parts: Iterable[object]) -> Iterator[str]:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(json.dumps(part, sort_keys=True).encode())
        yield str(uuid.UUID(bytes=digest.digest()[:16], version=5))
