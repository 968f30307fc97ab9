"""Threads and their branches: names for places in the tree of messages."""

import re
import time
from typing import Any, Literal

from chatbot.phrases import UsageProblem
from chatbot.plaintext import fold, one_line, storable
from chatbot.store.database import Database, Row
from chatbot.store.ids import read_uuid
from chatbot.store.messages import ANCESTORS, WHOLE_PATH
from chatbot.store.records import Branch, Thread

TITLE_LENGTH = 60
_THREADS = """
    SELECT t.id, title, model, system, public, branch, checkpoint, updated, b.head, m.turn, m.kind
    FROM threads t
    JOIN branches b ON b.thread = t.id AND b.number = t.branch
    LEFT JOIN messages m ON m.id = b.head
"""


class Threads:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.deletions = 0  # By this process: whoever holds a copy of old text reads again.

    def get(self, thread: str) -> Thread | None:
        rows = self._db.query(f"{_THREADS} WHERE t.id = ?", thread)
        return _thread(rows[0]) if rows else None

    def newest(self, limit: int | None = None, *, visitors: bool = False) -> list[Thread]:
        """The owner's threads that hold a message, and visitors' too if asked for."""
        rows = self._db.query(
            f"{_THREADS} WHERE recency IS NOT NULL AND public <= ? ORDER BY recency DESC, t.id LIMIT ?",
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

    def create(self, thread: str, *, public: bool = False, base: int | None = None) -> None:
        """Does nothing if it exists. A fork gives the message that it starts from as `base`."""
        with self._db.transaction():
            self._db.query(
                "INSERT INTO threads (id, public) VALUES (?, ?) ON CONFLICT DO NOTHING", thread, int(public)
            )
            self._db.query(
                "INSERT INTO branches VALUES (?, 1, NULL, ?, ?) ON CONFLICT DO NOTHING", thread, base, base
            )

    def set(
        self, thread: str, field: Literal["title", "model", "system", "checkpoint"], value: str | None
    ) -> None:
        self._db.query(f"UPDATE threads SET {field} = ? WHERE id = ?", value and storable(value), thread)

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
            self.create(new, public=origin.public, base=base)
            self.set(new, "model", origin.model)
            self.set(new, "system", origin.system)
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
            query("DELETE FROM search WHERE message IN (SELECT id FROM messages WHERE thread = ?)", thread)
            query("DELETE FROM messages WHERE thread = ?", thread)
            query("DELETE FROM branches WHERE thread = ?", thread)
            query("DELETE FROM threads WHERE id = ?", thread)
            for table in {*self._db.checkpoint_tables} & {*self._db.tables()}:
                query(f"DELETE FROM {table} WHERE thread_id = ?", thread)
            self._db.note_deletion()
        self.deletions += 1
        self._db.scrub()


def _thread(row: Row) -> Thread:
    values: list[Any] = [*row[:4], bool(row[4]), *row[5:9], row[9] or 0, row[10] == "question"]
    return Thread(*values)
