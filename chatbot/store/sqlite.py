"""The default database: one SQLite file, shared by every thread and process."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chatbot.phrases import Phrase, Problem
from chatbot.store.database import Database, Row

if TYPE_CHECKING:
    from filelock import BaseFileLock

_BUSY_SECONDS = 60
_DAMAGED = Phrase(
    "is damaged, or is not a database. Restore a backup, or choose another file with --db.",
    "は壊れているか、データベースではありません。バックアップから戻すか、--db で別のファイルを指定してください。",
)
_CAUSES = {
    sqlite3.SQLITE_FULL: Phrase(
        "cannot grow: the disk is full. Free some space and try again.",
        "に書き込めません。ディスクが一杯です。空きを作ってからやり直してください。",
    ),
    sqlite3.SQLITE_IOERR: Phrase(
        "cannot be written: the disk is full or failing. Free some space and try again.",
        "に書き込めません。ディスクが一杯か、故障しています。空きを作ってからやり直してください。",
    ),
    sqlite3.SQLITE_READONLY: Phrase(
        "is read-only. Make it and its folder writable, or choose another file with --db.",
        "は読み取り専用です。ファイルとフォルダを書き込み可能にするか、--db で別のファイルを指定してください。",
    ),
    sqlite3.SQLITE_CANTOPEN: Phrase(
        "cannot be opened. Check that it is a file, and that neither it nor its folder is read-only.",
        "を開けません。ファイルであること、フォルダも含め読み取り専用でないことを確認してください。",
    ),
    sqlite3.SQLITE_BUSY: Phrase(
        "is locked by another program. Close that program and try again.",
        "は別のプログラムがロックしています。そのプログラムを閉じてからやり直してください。",
    ),
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class Sqlite(Database):
    dialect = "sqlite"
    serial = "INTEGER PRIMARY KEY AUTOINCREMENT"
    find = "instr"
    checkpoint_tables = ("checkpoints", "writes")

    def __init__(self, path: Path) -> None:
        self.location = str(path)
        self._path = path.resolve()  # Two spellings of one file must share their locks.
        self._connections: list[sqlite3.Connection] = []
        with self.faults():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                self._path.touch(mode=0o600, exist_ok=False)
            self._connection = self._connect("FULL", isolation_level=None)

    def _connect(self, synchronous: str, **options: Any) -> sqlite3.Connection:
        connection: sqlite3.Connection = sqlite3.connect(
            self._path, timeout=_BUSY_SECONDS, check_same_thread=False, **options
        )
        self._connections.append(connection)
        connection.execute(f"PRAGMA synchronous = {synchronous}")
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def query(self, sql: str, *params: Any) -> list[Row]:
        with self.faults():
            return self._connection.execute(sql, params).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        # IMMEDIATE, because a reader that turns writer fails at once instead of waiting.
        self.query("BEGIN IMMEDIATE")
        with self.faults(), self._connection:
            yield

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            raise self._problem(cause or Phrase(f"failed: {error}", f"でエラー: {error}")) from error
        except OSError as error:
            raise self._problem(
                Phrase(
                    f"cannot be written: {error.strerror}. Fix that, or choose another file with --db.",
                    f"に書き込めません（{error.strerror}）。原因を取り除くか、--db で別のファイルを指定してください。",
                )
            ) from error

    def _problem(self, cause: Phrase) -> Problem:
        return Problem(f"The database {self.location} {cause.en}", f"データベース {self.location} {cause.ja}")

    def tables(self) -> Sequence[str]:
        return [name for (name,) in self.query("SELECT name FROM sqlite_master WHERE type = 'table'")]

    @contextmanager
    def setup_lock(self) -> Iterator[None]:
        with self.faults(), self._lock("setup"):
            if self._path.stat().st_size == 0:
                self._path.chmod(0o600)  # An empty file that someone made for us.
            self.query("PRAGMA journal_mode = WAL")
            yield

    def try_lock(self, thread: str) -> Callable[[], None] | None:
        with self.faults():
            lock = self._lock(thread)
            try:
                lock.acquire(blocking=False)
            except TimeoutError:
                return None
        return lock.release

    def _lock(self, name: str) -> "BaseFileLock":
        from filelock import FileLock

        folder = self._path.with_name(self._path.name + ".locks")
        folder.mkdir(mode=0o700, exist_ok=True)
        return FileLock(folder / name, thread_local=False)

    def checkpoint_connection(self) -> sqlite3.Connection:
        # Both connections share one log, so the transcript's next commit syncs these writes too.
        with self.faults():
            return self._connect("NORMAL")

    def scrub(self) -> None:
        # secure_delete misses the copies that rows leave behind when they move between pages.
        self.query("VACUUM")
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def check(self) -> None:
        if self.query("PRAGMA quick_check") != [("ok",)]:
            raise self._problem(_DAMAGED)
        if not (os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK)):
            raise self._problem(_CAUSES[sqlite3.SQLITE_READONLY])

    def close(self) -> None:
        for connection in self._connections:
            connection.close()
