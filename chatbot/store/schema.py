"""The tables, as numbered migrations. A released migration never changes: add another."""

import json
from collections.abc import Callable, Iterator
from itertools import chain

from chatbot.phrases import Problem
from chatbot.store.codec import dump
from chatbot.store.database import Database
from chatbot.store.files import Files

Progress = Callable[[int, int], None]  # Messages done, and in all.

_BATCH = 200
_BATCH_CHARACTERS = 4_000_000
MIGRATIONS = (
    """
    CREATE TABLE chatbot_schema (version INTEGER NOT NULL);
    INSERT INTO chatbot_schema VALUES (0);
    CREATE TABLE threads (
        id TEXT PRIMARY KEY,
        title TEXT,
        model TEXT,
        system TEXT,
        public INTEGER NOT NULL DEFAULT 0,
        branch INTEGER NOT NULL DEFAULT 1,
        checkpoint TEXT,
        updated DOUBLE PRECISION NOT NULL DEFAULT 0,
        recency BIGINT
    );
    CREATE INDEX threads_by_recency ON threads (recency);
    CREATE TABLE branches (
        thread TEXT NOT NULL,
        number INTEGER NOT NULL,
        parent INTEGER,
        base BIGINT,
        head BIGINT,
        PRIMARY KEY (thread, number)
    );
    CREATE TABLE messages (
        id {serial},
        thread TEXT NOT NULL,
        parent BIGINT,
        turn INTEGER NOT NULL,
        kind TEXT NOT NULL,
        status TEXT NOT NULL,
        summary BIGINT,
        place TEXT,
        created DOUBLE PRECISION NOT NULL,
        data TEXT,
        content TEXT NOT NULL
    );
    CREATE INDEX messages_by_thread ON messages (thread);
    CREATE TABLE search (message {key}, folded TEXT NOT NULL)
    """,
    """
    ALTER TABLE threads ADD COLUMN server TEXT;
    ALTER TABLE threads ADD COLUMN options TEXT;
    ALTER TABLE threads ADD COLUMN stopping INTEGER NOT NULL DEFAULT 0;
    UPDATE threads SET checkpoint = NULL;
    ALTER TABLE messages RENAME COLUMN place TO memory;
    ALTER TABLE messages RENAME COLUMN data TO details;
    ALTER TABLE messages RENAME COLUMN content TO parts;
    CREATE INDEX unsent_messages ON messages (thread) WHERE kind = 'unsent';
    CREATE TABLE pieces (id {serial}, message BIGINT NOT NULL, parts TEXT NOT NULL);
    CREATE INDEX pieces_by_message ON pieces (message);
    CREATE TABLE files (digest TEXT PRIMARY KEY, data {bytes} NOT NULL);
    CREATE TABLE file_uses (message BIGINT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (message, digest));
    CREATE INDEX file_uses_by_digest ON file_uses (digest)
    """,
)


def migrate(db: Database, progress: Progress | None = None) -> None:
    """Bring the tables up to date, all or nothing. A database that is not ours to change is left as it was."""
    if _version(db) == len(MIGRATIONS):
        return
    # Only INTEGER makes a key SQLite's row ID, and there it has 64 bits too.
    key, blob = ("INTEGER", "BLOB") if db.dialect == "sqlite" else ("BIGINT", "BYTEA")
    with db.setup_lock(), db.transaction():
        found = _version(db)  # Another process may have done the work meanwhile.
        for migration in MIGRATIONS[found:]:
            script = migration.format(serial=db.serial, key=f"{key} PRIMARY KEY", bytes=blob)
            for statement in script.split(";"):
                db.query(statement)
        if found == 1:
            _type_messages(db, progress)
        db.query("UPDATE chatbot_schema SET version = ?", len(MIGRATIONS))


def _type_messages(db: Database, progress: Progress | None) -> None:
    """Rewrite version 1's rows, whose columns have their new names already."""
    from chatbot.store.version1 import upgrade

    [(total,)], files, done = db.query("SELECT count(*) FROM messages"), Files(db), 0
    for first, last in _batches(db):
        changed = []
        for message, kind, place, data, content in db.query(
            "SELECT id, kind, memory, details, parts FROM messages WHERE id BETWEEN ? AND ?", first, last
        ):
            memory, details, parts = upgrade(kind, place, json.loads(data or "{}"), content)
            files.keep(message, parts)
            changed.append((message, dump(memory), dump(details), dump(parts) or ""))
        rows = ", ".join(["(CAST(? AS BIGINT), ?, ?, ?)"] * len(changed))
        db.query(
            "UPDATE messages SET memory = new.column2, details = new.column3, parts = new.column4 "
            f"FROM (VALUES {rows}) AS new WHERE id = new.column1",
            *chain.from_iterable(changed),
        )
        done += len(changed)
        if progress:
            progress(done, total)


def _batches(db: Database) -> Iterator[tuple[int, int]]:
    """The first and last ID of each run of messages that is small enough to hold in memory, images and all."""
    sql = "SELECT id, coalesce(length(details), 0) + length(parts) FROM messages WHERE id > ? ORDER BY id LIMIT ?"
    last = 0
    while rows := db.query(sql, last, _BATCH):
        first, size = None, 0
        for last, length in rows:
            first, size = first or last, size + length
            if size > _BATCH_CHARACTERS or last == rows[-1][0]:
                yield first, last
                first, size = None, 0


def _version(db: Database) -> int:
    tables, where = db.tables(), db.location
    if not tables:
        return 0
    if "chatbot_schema" in tables:
        version: int = db.query("SELECT version FROM chatbot_schema")[0][0]
        if version <= len(MIGRATIONS):
            return version
        raise Problem(
            f"{where} was written by a newer chatbot (schema {version}). Upgrade chatbot to open it.",
            f"{where} は新しい版の chatbot（スキーマ {version}）のものです。chatbot を更新してください。",
        )
    if "checkpoints" in tables and db.dialect == "sqlite":
        raise Problem(
            f"{where} is another program's LangGraph checkpoint file. Copy its threads in with: "
            f"chatbot import {where}",
            f"{where} は別のプログラムの LangGraph チェックポイントです。取り込むには: chatbot import {where}",
        )
    raise Problem(
        f"{where} is another program's database. Choose a new or empty one with --db.",
        f"{where} は別のプログラムのデータベースです。--db で新しいものか空のものを指定してください。",
    )
