"""Reading an older version's file on a disk that has no room to migrate it, or cannot be written."""

import sqlite3
from collections.abc import Callable

from chatbot.store.database import Database, StoreFault
from chatbot.store.sqlite import MEMORY, Sqlite


class Snapshot(Sqlite):
    """A copy in memory. Once migrated it takes no writes, since they would be lost: each raises `fault`."""

    def __init__(self, original: Sqlite, fault: StoreFault, migrate: Callable[[Database], None]) -> None:
        super().__init__(MEMORY)
        self.location = original.location
        self._fault: StoreFault | None = None
        self._connection.close()
        # The shared kind of memory database cannot open a copy of a file that has a log.
        self._connection = sqlite3.connect(MEMORY, check_same_thread=False, isolation_level=None)
        with self.faults():
            original._connection.backup(self._connection)
        migrate(self)
        self._fault = fault

    def _become_writable(self) -> None:
        if self._fault:
            raise self._fault
