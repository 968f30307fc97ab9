"""The tree of messages. It only grows; the newest message of a running turn alone is rewritten."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, takewhile

from chatbot.parts import File, Part, Reasoning, Text
from chatbot.plaintext import fold, storable
from chatbot.store.codec import dump, load_details, load_parts
from chatbot.store.database import Database, Row
from chatbot.store.files import Files, deleted
from chatbot.store.records import NO_DETAILS, Details, Kind, Message, Status, content_of

_COLUMNS = ", ".join(f"m.{name}" for name in Message._fields)
_INSERT = f"INSERT INTO messages ({', '.join(Message._fields[1:])}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
_TURN = Message._fields.index("turn")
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
    def __init__(self, db: Database, files: Files) -> None:
        self._db = db
        self._files = files

    def get(self, message: int) -> Message:
        if not (found := self._select("id = ?", message)):
            raise deleted()
        return found[0]

    def back_from(self, head: int | None) -> Iterator[Message]:
        """Newest first, read in growing pages: stopping early costs the same on any thread."""
        return map(self._message, self._rows_back_from(head))

    def turn(self, head: int | None, number: int) -> list[Message]:
        """One turn of the branch that ends at `head`. Later turns are passed over undecoded."""
        rows = takewhile(lambda row: row[_TURN] >= number, self._rows_back_from(head))
        return [self._message(row) for row in rows if row[_TURN] == number][::-1]

    def path(self, head: int | None, after_turn: int = 0) -> list[Message]:
        """The branch that ends at `head`, oldest first."""
        found = []
        for message in self.back_from(head):
            if message.turn <= after_turn:
                break
            found.append(message)
        return found[::-1]

    def written_in(self, thread: str) -> list[Message]:
        """The thread's messages on any branch, but not those that a fork inherits."""
        return self._select("thread = ?", thread)

    def unsent(self, thread: str) -> list[Message]:
        return self._select("thread = ? AND kind = 'unsent' ORDER BY id", thread)

    def growing(self) -> list[Message]:
        """Answers that are streaming, or whose process died as they did."""
        return self._select("id IN (SELECT message FROM pieces)")

    def growth(self, message: int | None) -> Row:
        """Changes whenever a message does, and is cheap to read however long that is."""
        sql = "SELECT kind, status, (SELECT max(id) FROM pieces WHERE message = m.id) FROM messages m WHERE id = ?"
        return next(iter(self._db.query(sql, message)), ())

    def typed(self, limit: int) -> list[str]:
        """What the owner last typed, newest first."""
        rows = self._db.query(
            "SELECT parts FROM messages m WHERE kind IN ('prompt', 'reply', 'unsent') "
            "AND (SELECT public FROM threads WHERE id = m.thread) = 0 ORDER BY id DESC LIMIT ?",
            limit,
        )
        return [content_of(load_parts(parts)) for (parts,) in rows]

    def insert(
        self,
        thread: str,
        parent: Message | None,
        kind: Kind,
        parts: Sequence[Part],
        *,
        status: Status = "complete",
        details: Details = NO_DETAILS,
        remember: Mapping[str, str] | None = None,
        created: float | None = None,
    ) -> Message:
        """Add a node, and move no head. Call it inside a transaction."""
        encoded = dump(tuple(parts)) or ""
        message = Message(
            id=0,
            thread=thread,
            parent=parent.id if parent else None,
            turn=max(1, (parent.turn if parent else 0) + (kind in ("prompt", "unsent"))),
            kind=kind,
            status=status,
            summary=parent.summary if parent else None,
            created=time.time() if created is None else created,
            memory={**(parent.memory if parent else {}), **(remember or {})},
            details=details,
            parts=load_parts(encoded),  # As it will be read: clean, and without the bytes of files.
        )
        [(new_id,)] = self._db.query(
            _INSERT,
            *(*message[1:-3], dump(message.memory), dump(details), encoded),
        )
        message = message._replace(id=new_id)
        if kind == "summary":
            self._db.query("UPDATE messages SET summary = id WHERE id = ?", new_id)
            return message._replace(summary=new_id)
        self._files.keep(new_id, parts)
        self._index(message._replace(parts=tuple(parts)))
        return message

    def extend(self, message: int, parts: Sequence[Part]) -> None:
        """Add to an unfinished answer, at a cost that does not grow with what it holds already."""
        self._db.query("INSERT INTO pieces (message, parts) VALUES (?, ?)", message, dump(tuple(parts)))

    def rewrite(self, message: Message) -> Message:
        """Store a changed message. Only for the newest one of a running turn, which nothing shares yet."""
        encoded = dump(message.parts) or ""
        with self._db.transaction():
            self._db.query(
                "UPDATE messages SET turn = ?, kind = ?, status = ?, memory = ?, details = ?, parts = ? "
                "WHERE id = ?",
                *(message.turn, message.kind, message.status),
                *(dump(message.memory), dump(message.details), encoded, message.id),
            )
            self._db.query("DELETE FROM pieces WHERE message = ?", message.id)
            self._files.keep(message.id, message.parts)
            self._db.query("DELETE FROM search WHERE message = ?", message.id)  # It may have no text now.
            self._index(message)
        return message._replace(parts=load_parts(encoded))

    def remove(self, where: str, *params: object) -> None:
        """Delete the messages that match, with all that hangs on them. Call it inside a transaction."""
        matching = f"message IN (SELECT id FROM messages WHERE {where})"
        for table in ("search", "pieces"):
            self._db.query(f"DELETE FROM {table} WHERE {matching}", *params)
        if self._db.query(f"DELETE FROM file_uses WHERE {matching} RETURNING digest", *params):
            self._files.drop_unused()
        self._db.query(f"DELETE FROM messages WHERE {where}", *params)

    def searchable(self, message: Message) -> str:
        files = (f"{file.name}\n{self._files.text(file)}" for file in message.of(File))
        return "\n".join([message.content, *files])

    def _index(self, message: Message) -> None:
        if message.kind == "question":
            self._db.query("DELETE FROM search WHERE message = ?", message.id)
        elif text := self.searchable(message):
            self._db.query(
                "INSERT INTO search VALUES (?, ?) ON CONFLICT (message) DO UPDATE SET folded = excluded.folded",
                message.id,
                fold(storable(text)),
            )

    def _rows_back_from(self, head: int | None) -> Iterator[Row]:
        page = 8
        while head is not None:
            rows = self._db.query(
                f"{ANCESTORS} SELECT {_COLUMNS} FROM path JOIN messages m ON m.id = path.id ORDER BY depth",
                head,
                page,
            )
            yield from rows
            head = rows[-1][2] if rows else None
            page = min(page * 4, 512)

    def _select(self, where: str, *params: object) -> list[Message]:
        return [
            *map(self._message, self._db.query(f"SELECT {_COLUMNS} FROM messages m WHERE {where}", *params))
        ]

    def _message(self, row: Row) -> Message:
        *fixed, memory, details, encoded = row
        parts = load_parts(encoded)
        if row[5] == "unfinished":
            pieces = self._db.query("SELECT parts FROM pieces WHERE message = ? ORDER BY id", row[0])
            parts = joined([*parts, *(part for (piece,) in pieces for part in load_parts(piece))])
        return Message._make((*fixed, json.loads(memory) if memory else {}, load_details(details), parts))


def joined(pieces: Sequence[Part]) -> tuple[Part, ...]:
    """The parts, with neighbouring pieces of text, or of reasoning, made one."""
    parts: list[Part] = []
    for kind, run in groupby(pieces, type):
        if kind is Text or kind is Reasoning:
            parts.append(kind("".join([piece.text for piece in run])))  # type: ignore[union-attr]
        else:
            parts += run
    return tuple(parts)
