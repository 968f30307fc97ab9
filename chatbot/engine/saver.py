"""LangGraph's stock savers, on the store's database."""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from chatbot.store.database import Database


class _Inline(BaseCheckpointSaver[str]):
    """Runs a synchronous saver on the event loop, as the store runs.

    A saver on another thread could hold SQLite's write lock while waiting for the loop,
    which would be waiting for that lock.
    """

    faults: Callable[[], AbstractContextManager[None]]

    async def aget_tuple(self, *args: Any, **kwargs: Any) -> CheckpointTuple | None:
        with self.faults():
            return self.get_tuple(*args, **kwargs)

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[CheckpointTuple]:
        with self.faults():
            found = [*self.list(*args, **kwargs)]  # A paused iterator would block the saver.
        for checkpoint in found:
            yield checkpoint

    async def aput(self, *args: Any, **kwargs: Any) -> Any:
        with self.faults():
            return self.put(*args, **kwargs)

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        with self.faults():
            self.put_writes(*args, **kwargs)


def open_saver(db: Database) -> BaseCheckpointSaver[str]:
    stock: type[BaseCheckpointSaver[str]] = SqliteSaver
    if db.dialect == "postgres":
        from langgraph.checkpoint.postgres import PostgresSaver

        stock = PostgresSaver
    # The default serializer would run any call that a tampered checkpoint names.
    serde = JsonPlusSerializer(allowed_msgpack_modules=None)
    saver = type(stock.__name__, (_Inline, stock), {})(db.checkpoint_connection(), serde=serde)
    saver.faults = db.faults
    with db.setup_lock(), db.faults():
        saver.setup()
        if db.dialect == "postgres":
            _read_by_whole_key(saver, db)
    return saver  # type: ignore[no-any-return]


def _read_by_whole_key(saver: Any, db: Database) -> None:
    """PostgreSQL expects short threads, and would read all of a thread's rows to load one checkpoint."""
    for table in db.checkpoint_tables:
        db.query(f"DROP INDEX IF EXISTS {table}_thread_id_idx")  # The primary key starts with that column.
    saver.SELECT_SQL = re.sub(
        r"inner join (checkpoint_blobs bl)\s+on ([^()]+)",
        r"cross join lateral (select * from \1 where \2 limit 1) bl ",
        saver.SELECT_SQL,
    )
