"""Threads and their branches: names for places in the tree of messages."""

import re
import time
from dataclasses import replace
from typing import Any

from chatbot.phrases import UsageProblem
from chatbot.plaintext import fold, one_line, storable
from chatbot.store.codec import dump, load_options
from chatbot.store.database import Database, Row
from chatbot.store.ids import read_uuid
from chatbot.store.messages import ANCESTORS, WHOLE_PATH, Messages
from chatbot.store.records import Branch, Options, Thread

TITLE_LENGTH = 60
_THREADS = """
    SELECT t.id, title, model, server, system, options, public, branch, checkpoint, updated, b.head, m.turn, m.kind
    FROM threads t
    JOIN branches b ON b.thread = t.id AND b.number = t.branch
    LEFT JOIN messages m ON m.id = b.head
"""


class Threads:
    def __init__(self, db: Database, messages: Messages) -> None:
        self._db = db
        self._messages = messages
        self.deletions = 0  # By this process: whoever holds a copy of old text reads again.

    def get(self, thread: str) -> Thread | None:
        rows = self._db.query(f"{_THREADS} WHERE t.id = ?", thread)
        return _thread(rows[0]) if rows else None

    def newest(
        self, limit: int | None = None, *, visitors: bool = False, empty: bool = False
    ) -> list[Thread]:
        """The owner's threads that hold a message; and visitors', and those with only settings, if asked for."""
        used = "" if empty else "recency IS NOT NULL AND"
        rows = self._db.query(
            f"{_THREADS} WHERE {used} public <= ? ORDER BY recency DESC, t.id LIMIT ?",
            int(visitors),
            limit or WHOLE_PATH,
        )
        return [_thread(row) for row in rows]

    def find(self, typed: str) -> Thread:
        """The thread with this ID, or the only one whose ID starts this way."""
        prefix = read_uuid(typed) or fold(typed).strip()
        rows = []
        if re.fullmatch("[0-9a-f-]+", prefix):
            rows = self._db.query(f"{_THREADS} WHERE substr(t.id, 1, ?) = ? LIMIT 2", len(prefix), prefix)
        if len(rows) == 1:
            return _thread(rows[0])
        typed = one_line(typed, 60)
        if rows:
            raise UsageProblem(
                f"More than one thread starts with {typed}. Give more of the ID.",
                f"{typed} で始まるスレッドが複数あります。ID をもっと長く指定してください。",
            )
        raise UsageProblem(
            f"There is no thread {typed}. `chatbot threads` lists them.",
            f"スレッド {typed} はありません。`chatbot threads` で一覧を表示できます。",
        )

    def create(self, thread: Thread, *, base: int | None = None) -> None:
        """Store a thread's settings, unless it exists. A fork gives the message that it starts from as `base`."""
        with self._db.transaction():
            self._db.query(
                "INSERT INTO threads (id, model, server, system, options, public) VALUES (?, ?, ?, ?, ?, ?) "
                "ON CONFLICT DO NOTHING",
                *map(_column, (thread.id, thread.model, thread.server, thread.system, thread.options)),
                int(thread.public),
            )
            self._db.query(
                "INSERT INTO branches VALUES (?, 1, NULL, ?, ?) ON CONFLICT DO NOTHING", thread.id, base, base
            )

    def set(self, thread: str, **fields: str | Options | None) -> None:
        """Change any of the title, model, server, system, options and checkpoint."""
        columns = ", ".join(f"{name} = ?" for name in fields)
        self._db.query(f"UPDATE threads SET {columns} WHERE id = ?", *map(_column, fields.values()), thread)

    def stopping(self, thread: str) -> bool:
        """Whether someone has asked, perhaps from another process, that its running turn be stopped."""
        return self._db.query("SELECT stopping FROM threads WHERE id = ?", thread) == [(1,)]

    def set_stopping(self, thread: str, stopping: bool) -> None:
        self._db.query("UPDATE threads SET stopping = ? WHERE id = ?", int(stopping), thread)

    def advance(self, thread: str, head: int | None, title: str | None = None) -> None:
        """Move the current branch's head. `title` counts only if there is none yet."""
        self._db.query(
            "UPDATE branches SET head = ? WHERE thread = ? "
            "AND number = (SELECT branch FROM threads WHERE id = ?)",
            *(head, thread, thread),
        )
        now = time.time()
        # Recency never falls, so the latest thread stays the latest when the clock steps back.
        [(latest,)] = self._db.query("SELECT max(recency) FROM threads")
        self._db.query(
            "UPDATE threads SET checkpoint = NULL, title = coalesce(title, ?), updated = ?, recency = ? "
            "WHERE id = ?",
            *(title, now, max(int(now * 1e6), (latest or 0) + 1), thread),
        )

    def branches(self, thread: str) -> list[Branch]:
        rows = self._db.query(
            "SELECT number, parent, base, head FROM branches WHERE thread = ? ORDER BY number", thread
        )
        return [Branch(*row) for row in rows]

    def move_to(self, thread: str, branch: int) -> None:
        self._db.query("UPDATE threads SET branch = ?, checkpoint = NULL WHERE id = ?", branch, thread)

    def branch_off(self, thread: Thread, base: int | None) -> int:
        """Start a branch after `base`, which lies on the current one, and move to it."""
        with self._db.transaction():
            branches = {branch.number: branch for branch in self.branches(thread.id)}
            parent = current = branches[thread.branch]
            # Ids grow along a path, so this climbs to the branch on which `base` was written.
            while parent.parent and (parent.base or 0) >= (base or 0):
                parent = branches[parent.parent]
            unused = current.parent is not None and current.head == current.base
            number = current.number if unused else max(branches) + 1
            self._db.query("DELETE FROM branches WHERE thread = ? AND number = ?", thread.id, number)
            self._db.query(
                "INSERT INTO branches VALUES (?, ?, ?, ?, ?)", thread.id, number, parent.number, base, base
            )
            self.move_to(thread.id, number)
        return number

    def fork(self, origin: Thread, base: int, new: str, title: str) -> None:
        with self._db.transaction():
            self.create(replace(origin, id=new), base=base)
            self.advance(new, base, title)

    def delete(self, thread: str) -> None:
        """Remove a thread's text from the database, except what a surviving fork shares."""
        query = self._db.query
        # One at a time: a thread and its fork, deleted together, would each leave the other what they share.
        with self._db.setup_lock(), self._db.transaction():
            forks = query(
                "SELECT thread, base FROM branches WHERE number = 1 AND base IS NOT NULL AND thread <> ?",
                thread,
            )
            for fork, base in forks:
                query(
                    f"{ANCESTORS} UPDATE messages SET thread = ? WHERE thread = ? AND id IN (SELECT id FROM path)",
                    *(base, WHOLE_PATH, fork, thread),
                )
            self._messages.remove("thread = ?", thread)
            query("DELETE FROM branches WHERE thread = ?", thread)
            query("DELETE FROM threads WHERE id = ?", thread)
            for table in {*self._db.checkpoint_tables} & {*self._db.tables()}:
                query(f"DELETE FROM {table} WHERE thread_id = ?", thread)
            self._db.note_deletion()
        self.deletions += 1


def _column(value: str | Options | None) -> str | None:
    return dump(value) if isinstance(value, Options) else value and storable(value)


def _thread(row: Row) -> Thread:
    values: list[Any] = [
        *row[:5],
        load_options(row[5]),
        bool(row[6]),
        *row[7:11],
        row[11] or 0,
        row[12] == "question",
    ]
    return Thread(*values)
