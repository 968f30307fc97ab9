"""The default database: one SQLite file, shared by every thread and process, or one that lives in memory."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from chatbot.phrases import Phrase, Problem
from chatbot.store.database import Database, Row, StoreFault
from chatbot.store.sqlite import erasure
from chatbot.store.sqlite.faults import CAUSES, DAMAGED, cause_of, code_of
from chatbot.store.sqlite.locks import SETUP, FileLocks, Locks
from chatbot.store.sqlite.upkeep import Upkeep
from chatbot.store.sqlite.uris import uri_of

MEMORY = ":memory:"
_BUSY_SECONDS = 60
_UNWRITABLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)


class Sqlite(Database):
    """With MEMORY for its path, it is a new database that writes no file, and ends when it is closed."""

    dialect = "sqlite"
    serial = "INTEGER PRIMARY KEY AUTOINCREMENT"
    blob = "BLOB"
    find = "instr"
    checkpoint_tables = ("checkpoints", "writes")

    def __init__(self, path: Path | str) -> None:
        self.location = str(path)
        self._path: Path | None = None
        self._locks = Locks()
        self._upkeep: Upkeep | None = None
        self._checkpoints: sqlite3.Connection | None = None
        self._unwritable: sqlite3.Error | None = None  # Why the file could be opened only for reading.
        with self.faults():
            if self.location == MEMORY:
                self._uri = (
                    f"file:/{os.urandom(16).hex()}?vfs=memdb"  # Named, so that the saver can share it.
                )
                self._connection = self._connect(self._uri)
            else:
                self._open_file(Path(path).resolve())  # Two spellings of one file must share their locks.

    def _open_file(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
        self._path, self._uri = path, uri_of(path)
        self._locks = locks = FileLocks(path.with_name(path.name + ".locks"))
        self._upkeep = Upkeep(path, locks)
        self._connection = self._connect_somehow()
        if erasure.unerased(self._connection) and not self._unwritable:
            self._upkeep.soon(erase=True)

    def _connect_somehow(self) -> sqlite3.Connection:
        """Even a reader writes the log's index, so on a full or read-only disk it keeps one in memory."""
        try:
            self._unwritable = None
            return self._connect(self._uri)
        except sqlite3.OperationalError as error:
            if code_of(error) not in _UNWRITABLE:
                raise
            self._unwritable = error
        logged = Path(f"{self._path}-wal").exists()
        return self._connect(f"{self._uri}?mode=ro&{'readonly_shm' if logged else 'immutable'}=1")

    def _connect(self, uri: str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            uri, uri=True, timeout=_BUSY_SECONDS, check_same_thread=False, isolation_level=None
        )
        try:
            for setting in ("synchronous = FULL", "secure_delete = ON", "temp_store = MEMORY"):
                connection.execute(f"PRAGMA {setting}")
            connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _become_writable(self) -> None:
        """Space may have been freed since the file was opened."""
        if self._unwritable:
            self._connection.close()
            self._connection = self._connect_somehow()
        if self._unwritable:
            raise self._unwritable

    def query(self, sql: str, *params: Any) -> list[Row]:
        if not self._connection.in_transaction and sql.lstrip().startswith(("INSERT", "UPDATE", "DELETE")):
            with self.transaction():
                return self.query(sql, *params)
        with self.faults():
            return self._connection.execute(sql, params).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        if self._upkeep:
            self._upkeep.eraser.give_way()
        with self.faults():
            self._become_writable()
            # IMMEDIATE, because a reader that turns writer fails at once instead of waiting.
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield
        self._written()

    def _written(self) -> None:
        if self._upkeep and self._locks.idle:
            self._upkeep.soon()

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._problem(cause_of(error)) from error

    def _problem(self, cause: Phrase) -> StoreFault:
        return StoreFault(
            f"The database {self.location} {cause.en}", f"データベース {self.location} {cause.ja}"
        )

    def tables(self) -> Sequence[str]:
        return [name for (name,) in self.query("SELECT name FROM sqlite_master WHERE type = 'table'")]

    @contextmanager
    def setup_lock(self) -> Iterator[None]:
        with self.faults():
            self._become_writable()
            release = self._locks.wait_for(SETUP)
            try:
                if self._path and self._path.stat().st_size == 0:
                    self._path.chmod(0o600)  # An empty file that someone made for us.
                self.query("PRAGMA journal_mode = WAL")
                yield
            finally:
                release()
                self._written()

    def try_lock(self, thread: str) -> Callable[[], None] | None:
        with self.faults():
            if (unlock := self._locks.take(thread)) is None:
                return None

        def release() -> None:
            unlock()
            if self._upkeep and self._locks.idle:
                self._upkeep.now(self._connection)

        return release

    def checkpoint_connection(self) -> sqlite3.Connection:
        with self.faults():
            if self._checkpoints is None:
                self._become_writable()
                self._checkpoints = self._connect(self._uri)
                self._checkpoints.isolation_level = "DEFERRED"  # The saver commits for itself.
                # Both connections share one log, so the transcript's next commit syncs these writes too.
                self._checkpoints.execute("PRAGMA synchronous = NORMAL")
            return self._checkpoints

    def note_deletion(self) -> None:
        with self.faults():
            erasure.note_deletion(self._connection)

    def scrub(self) -> Phrase | None:
        return self._upkeep.erase() if self._upkeep else None

    def copy_to(self, empty_file: Path) -> None:
        """Write the rows of this moment, and nothing of deleted ones. Writers are not held up."""
        with self.faults():
            try:
                self._connection.execute("VACUUM INTO ?", (str(empty_file),))
            except sqlite3.OperationalError as error:
                if code_of(error) in _UNWRITABLE:
                    raise Problem(
                        f"The copy {empty_file.name} cannot be written: its disk is full or failing. "
                        "Choose another place.",
                        f"複製 {empty_file.name} に書き込めません。ディスクが一杯か、故障しています。"
                        "別の場所を指定してください。",
                    ) from error
                raise

    def seal(self) -> None:
        """Make sure that a new copy is all in its main file, with no erasure left to finish."""
        self.query("PRAGMA user_version = 0")
        self.query("PRAGMA journal_mode = WAL")
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def check(self) -> None:
        if self.query("PRAGMA quick_check") != [("ok",)]:
            raise self._problem(DAMAGED)
        if self._path and not (os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK)):
            raise self._problem(CAUSES[sqlite3.SQLITE_READONLY])
        with self.faults():
            self._become_writable()

    def close(self) -> None:
        self._locks.close()
        if self._checkpoints:
            self._checkpoints.close()
        if self._upkeep:
            self._upkeep.close(self._connection)
        self._connection.close()
