"""The record of every conversation: a tree of messages, and threads that point into it."""

import re
from contextlib import closing
from pathlib import Path
from typing import Any

from chatbot.extras import require_extra
from chatbot.parts import File, Part
from chatbot.phrases import UsageProblem
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.store.database import Database, StoreFault
from chatbot.store.files import Files
from chatbot.store.messages import Messages
from chatbot.store.records import Kind, Message, Thread
from chatbot.store.schema import Progress, migrate
from chatbot.store.search import Search
from chatbot.store.sqlite import Sqlite
from chatbot.store.sqlite.snapshot import Snapshot
from chatbot.store.threads import TITLE_LENGTH, Threads


class Store:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.location = db.location
        self.files = Files(db)
        self.messages = Messages(db, self.files)
        self.threads = Threads(db, self.messages)
        self.search = Search(db, self.messages)

    def append(self, thread: str, parent: Message | None, kind: Kind, *parts: Part, **fields: Any) -> Message:
        """Add a message at the head of the thread's current branch. It is on disk when this returns."""
        with self.db.transaction():
            message = self.messages.insert(thread, parent, kind, parts, **fields)
            self.threads.advance(thread, message.id, self._title(message) if kind == "prompt" else None)
        return message

    def fork(self, origin: Thread, base: int, new: str) -> None:
        # Not the origin's title, which may quote a branch that the fork does not share.
        first, *_ = self.messages.turn(base, 1)
        self.threads.fork(origin, base, new, self._title(first))

    def _title(self, prompt: Message) -> str:
        return one_line(" ".join([prompt.content, *(file.name for file in prompt.of(File))]), TITLE_LENGTH)

    def check(self) -> None:
        self.db.check()

    def close(self) -> None:
        self.db.close()


def open_store(settings: Settings, progress: Progress | None = None, *, to_read: bool = False) -> Store:
    """If it is only `to_read`, an older version's file is usable even where it cannot be migrated."""
    db = _connect(settings.db)
    try:
        migrate(db, progress)
    except StoreFault as fault:
        with closing(db):
            if not (to_read and isinstance(db, Sqlite) and db.tables()):
                raise
            return Store(Snapshot(db, fault, lambda copy: migrate(copy, progress)))
    except BaseException:
        db.close()
        raise
    return Store(db)


def _connect(location: str) -> Database:
    # A mistyped URL must not become a file that is named after its password.
    if not re.search(r"://|\bpostgres(ql)?:|\b(host|password|dbname)=", location, re.IGNORECASE):
        return Sqlite(Path(location))
    if not location.startswith(("postgresql://", "postgres://")):
        raise UsageProblem(
            "CHATBOT_DB must be a file path or a postgresql:// URL.",
            "CHATBOT_DB にはファイルのパスか postgresql:// の URL を指定してください。",
        )
    require_extra("postgres", "psycopg_pool")
    from chatbot.store.postgres import Postgres

    return Postgres(location)
