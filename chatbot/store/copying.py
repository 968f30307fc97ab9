"""A database, as it stands at one moment, copied into a SQLite file while others go on writing."""

from contextlib import closing
from pathlib import Path

from chatbot.store.database import Database
from chatbot.store.schema import migrate
from chatbot.store.sqlite import Sqlite

Checkpoints = set[tuple[str, str]]  # Each is a thread's ID and a checkpoint's.


def copy_postgres(source: Database, empty_file: Path) -> Checkpoints:
    """Copy the store's tables, and return the checkpoints of that moment: only LangGraph can convert those."""
    with closing(Sqlite(empty_file)) as copy:
        migrate(copy)
        with source.transaction(), copy.transaction():
            source.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            tables = source.tables()
            for table in {*copy.tables()} & {*tables}:
                _copy_table(source, copy, table)
            if "checkpoints" not in tables:
                return set()
            return {*source.query("SELECT thread_id, checkpoint_id FROM checkpoints")}


def _copy_table(source: Database, copy: Database, table: str) -> None:
    types: dict[str, str] = dict(copy.query("SELECT name, type FROM pragma_table_info(?)", table))
    columns = ", ".join(f'"{name}"' for name in types)
    insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(types))})"
    batch = 4 if copy.blob in types.values() else 100
    copy.query(f"DELETE FROM {table}")
    source.query(f"DECLARE rows_of_{table} CURSOR FOR SELECT {columns} FROM {table}")
    while rows := source.query(f"FETCH {batch} FROM rows_of_{table}"):
        for row in rows:
            copy.query(insert, *row)
