"""The work that a file needs between turns: being made whole, and losing what has been deleted."""

import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from chatbot.phrases import Phrase
from chatbot.store.sqlite.erasure import Eraser, unerased
from chatbot.store.sqlite.locks import FileLocks
from chatbot.store.sqlite.uris import uri_of

_SOON_SECONDS = 0.05
_RETRY_SECONDS = 2
_PATIENCE_SECONDS = 1.5


def _copy_log(connection: sqlite3.Connection) -> bool:
    """Copy the log into the main file, waiting for nobody. Returns whether the file now holds everything."""
    with suppress(sqlite3.Error):  # The log keeps what a full disk will not take.
        [(busy, written, copied)] = connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
        return bool(not busy and written == copied)
    return False


class Upkeep:
    """Works on a thread of its own, which exists only while something is left to do."""

    def __init__(self, path: Path, locks: FileLocks) -> None:
        self._path = path
        self._locks = locks
        self.eraser = Eraser(path, locks)
        self._erasing = threading.Lock()
        self._mutex = threading.Lock()
        self._closed = threading.Event()
        self._worker: threading.Thread | None = None
        self._wanted = False
        self._unerased = False

    def now(self, connection: sqlite3.Connection) -> None:
        """Make the file whole before a turn is reported as done, and take over any erasure that waited for it."""
        with suppress(sqlite3.Error):
            erase = bool(unerased(connection))
            if not _copy_log(connection) or erase:
                self.soon(erase=erase)

    def soon(self, *, erase: bool = False) -> None:
        with self._mutex:
            self._wanted = True
            self._unerased |= erase
            if self._worker is None and not self._closed.is_set():
                self._worker = threading.Thread(target=self._work, name="chatbot-upkeep", daemon=True)
                self._worker.start()

    def erase(self, *, patient: bool = True) -> Phrase | None:
        with self._erasing:
            self._unerased = False
            if remains := self.eraser.finish(_PATIENCE_SECONDS if patient else 0):
                self.soon(erase=True)
        return remains

    def close(self, connection: sqlite3.Connection) -> None:
        with self._mutex:
            self._closed.set()
            worker = self._worker
        if worker:
            worker.join()
        with self._erasing:
            if self._unerased:
                self._unerased = False
                self.eraser.finish(patience=0)
        with suppress(sqlite3.Error):
            # SQLite does this only for the last connection to close, and another window may be idling.
            if connection.total_changes:
                _copy_log(connection)

    def _work(self) -> None:
        pause = _SOON_SECONDS
        while not self._closed.wait(pause):
            self._wanted, started = False, time.monotonic()
            erased = not self._unerased or self.erase(patient=False) is None
            done = self._make_whole() and erased
            with self._mutex:
                if done and not self._wanted:
                    self._worker = None
                    return
            pause = _SOON_SECONDS if done else max(_RETRY_SECONDS, 10 * (time.monotonic() - started))

    def _make_whole(self) -> bool:
        if not self._locks.idle:
            return True  # The release of the last lock sees to it.
        uri = f"{uri_of(self._path)}?mode=rw"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
            return _copy_log(connection)
        return False
