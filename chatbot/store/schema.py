"""The tables, as numbered migrations. A released migration never changes: add another."""

from chatbot.phrases import Problem
from chatbot.store.database import Database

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
)


def migrate(db: Database) -> None:
    """Bring the tables up to date. A database that is not ours to change is left as it was."""
    if _version(db) == len(MIGRATIONS):
        return
    # Only INTEGER makes a key SQLite's row ID, and there it has 64 bits too.
    key = "INTEGER PRIMARY KEY" if db.dialect == "sqlite" else "BIGINT PRIMARY KEY"
    with db.setup_lock(), db.transaction():
        for migration in MIGRATIONS[_version(db) :]:
            for statement in migration.format(serial=db.serial, key=key).split(";"):
                db.query(statement)
        db.query("UPDATE chatbot_schema SET version = ?", len(MIGRATIONS))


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
