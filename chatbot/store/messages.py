"""The tree of messages. It only grows; the running answer alone is rewritten."""

import json
import time
from collections.abc import Iterator
from typing import Any

from chatbot.phrases import Problem
from chatbot.plaintext import fold, storable
from chatbot.store.database import Database, Row
from chatbot.store.records import Kind, Message, Status

_COLUMNS = ", ".join(f"m.{name}" for name in Message._fields)
# The ids from a message back towards the root. Parameters: that message, and how many at most.
ANCESTORS = """
    WITH RECURSIVE path (id, depth) AS (
        SELECT CAST(? AS BIGINT), 1
        UNION ALL
        SELECT m.parent, depth + 1 FROM path JOIN messages m ON m.id = path.id WHERE depth < ?
    )
"""
WHOLE_PATH = 2**31 - 1


class Messages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, message: int) -> Message:
        rows = self._db.query(f"SELECT {_COLUMNS} FROM messages m WHERE id = ?", message)
        if not rows:
            raise Problem("That conversation has been deleted.", "その会話は削除されています。")
        return _message(rows[0])

    def back_from(self, head: int | None) -> Iterator[Message]:
        """Newest first, read in growing pages: stopping early costs the same on any thread."""
        page = 8
        while head is not None:
            rows = self._db.query(
                f"{ANCESTORS} SELECT {_COLUMNS} FROM path JOIN messages m ON m.id = path.id ORDER BY depth",
                head,
                page,
            )
            yield from map(_message, rows)
            head = rows[-1][2] if rows else None
            page = min(page * 4, 512)

    def path(self, head: int | None, after_turn: int = 0) -> list[Message]:
        """The branch that ends at `head`, oldest first."""
        found = []
        for message in self.back_from(head):
            if message.turn <= after_turn:
                break
            found.append(message)
        return found[::-1]

    def written_in(self, thread: str) -> list[Message]:
        """On any branch, but not what a fork inherits."""
        return [*map(_message, self._db.query(f"SELECT {_COLUMNS} FROM messages m WHERE thread = ?", thread))]

    def insert(
        self,
        thread: str,
        parent: Message | None,
        kind: Kind,
        content: str,
        *,
        status: Status = "complete",
        data: dict[str, Any] | None = None,
        place: str | None = None,
        created: float | None = None,
    ) -> Message:
        """Add a node, and move no head. Call it inside a transaction."""
        message = Message(
            id=0,
            thread=thread,
            parent=parent.id if parent else None,
            turn=max(1, (parent.turn if parent else 0) + (kind == "prompt")),
            kind=kind,
            status=status,
            summary=parent.summary if parent else None,
            place=storable(place) if place else (parent.place if parent else None),
            created=time.time() if created is None else created,
            data=data or {},
            content=storable(content),
        )
        [(new_id,)] = self._db.query(
            f"INSERT INTO messages ({', '.join(Message._fields[1:])}) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            *message[1:-2],
            _encode(message.data),
            message.content,
        )
        message = message._replace(id=new_id)
        if kind == "summary":
            self._db.query("UPDATE messages SET summary = id WHERE id = ?", new_id)
            return message._replace(summary=new_id)
        self._index(message)
        return message

    def rewrite(self, message: Message) -> Message:
        """Store a changed message. Only for the newest one of a running turn, which nothing shares yet."""
        message = message._replace(content=storable(message.content))
        with self._db.transaction():
            self._db.query(
                "UPDATE messages SET turn = ?, kind = ?, status = ?, place = ?, data = ?, content = ? "
                "WHERE id = ?",
                *(message.turn, message.kind, message.status, message.place),
                *(_encode(message.data), message.content, message.id),
            )
            self._index(message)
        return message

    def typed(self, limit: int) -> list[str]:
        """What the owner last typed, newest first."""
        rows = self._db.query(
            "SELECT content FROM messages m WHERE kind IN ('prompt', 'reply') "
            "AND (SELECT public FROM threads WHERE id = m.thread) = 0 ORDER BY id DESC LIMIT ?",
            limit,
        )
        return [content for (content,) in rows]

    def _index(self, message: Message) -> None:
        if message.kind not in ("summary", "question") and (text := searchable(message)):
            self._db.query(
                "INSERT INTO search VALUES (?, ?) ON CONFLICT (message) DO UPDATE SET folded = excluded.folded",
                message.id,
                fold(storable(text)),
            )


def searchable(message: Message) -> str:
    files = message.data.get("attachments", ())
    return "\n".join([message.content, *(f"{file['name']}\n{file.get('text', '')}" for file in files)])


def _encode(data: dict[str, Any]) -> str | None:
    return storable(json.dumps(data, ensure_ascii=False, separators=(",", ":"))) if data else None


def _message(row: Row) -> Message:
    return Message._make((*row[:-2], json.loads(row[-2]) if row[-2] else {}, row[-1]))
