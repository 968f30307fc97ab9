"""Getting deleted text out of the file and its log, without making anyone wait.

Deleting a row zeroes it, but only in the log, and misses the copies that it left when it moved between pages.
So the log is emptied into the file, and the file is rewritten. Until both are done the header's `user_version`
counts the deletions, and whichever process next gets the chance finishes them.
"""

import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from chatbot.phrases import Phrase
from chatbot.store.sqlite.faults import code_of
from chatbot.store.sqlite.locks import FileLocks
from chatbot.store.sqlite.uris import uri_of

QUICK_BYTES = 4_000_000  # A file of this size is rewritten between two words of an answer.

_IN_USE = Phrase("another program is using that file", "別のプログラムがこのファイルを使っている")
_ANSWERING = Phrase("other conversations are being answered", "ほかの会話が応答中の")
_NO_ROOM = Phrase("the disk is full or failing", "ディスクが一杯か故障している")


def note_deletion(connection: sqlite3.Connection) -> None:
    connection.execute(f"PRAGMA user_version = {unerased(connection) + 1}")


def unerased(connection: sqlite3.Connection) -> int:
    """How many deletions have yet to be finished. In another program's file, the number is that program's."""
    ours = "EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'chatbot_schema')"
    [(count,)] = connection.execute(f"SELECT user_version * {ours} FROM pragma_user_version")
    return int(count)


class Eraser:
    def __init__(self, path: Path, locks: FileLocks) -> None:
        self._path = path
        self._locks = locks
        self._writer_waits = False

    def give_way(self) -> None:
        """Call this before writing. It stops the rewriting of a large file, which is tried again later."""
        self._writer_waits = True

    def finish(self, patience: float) -> Phrase | None:
        """Erase what has been deleted, or say what remains. It waits `patience` seconds for other programs."""
        deadline = time.monotonic() + patience
        while (remains := self._attempt()) and remains[1] is _IN_USE and time.monotonic() < deadline:
            time.sleep(0.02)
        if remains is None:
            return None
        what, obstacle = remains
        return Phrase(
            f"The thread is removed, but {what.en} in {self._path}, because {obstacle.en}. "
            "chatbot finishes erasing it once that has passed, or the next time it runs.",
            f"スレッドは取り除きましたが、{obstacle.ja}ため、{self._path} に{what.ja}。"
            "解消されしだい、または次に chatbot を実行したときに消去します。",
        )

    def _attempt(self) -> tuple[Phrase, Phrase] | None:
        """What remains, and why."""
        what = Phrase("its text remains", "本文が残っています")
        try:
            # No timeout: a checkpoint that waited for a reader would keep every writer out meanwhile.
            uri = f"{uri_of(self._path)}?mode=rw"
            with closing(sqlite3.connect(uri, uri=True, timeout=0, isolation_level=None)) as connection:
                if not (deletions := unerased(connection)):
                    return None
                if not _empty_log(connection):
                    return what, _IN_USE
                what = Phrase("fragments of its text may remain", "本文の断片が残っている可能性があります")
                if obstacle := self._rewrite(connection):
                    return what, obstacle
                connection.execute("BEGIN IMMEDIATE")
                with connection:
                    if unerased(connection) == deletions:  # A later deletion needs its own rewriting.
                        connection.execute("PRAGMA user_version = 0")
                _empty_log(connection)
        except sqlite3.Error as error:
            return what, _IN_USE if code_of(error) == sqlite3.SQLITE_BUSY else _NO_ROOM
        except OSError:
            return what, _NO_ROOM
        return None

    def _rewrite(self, connection: sqlite3.Connection) -> Phrase | None:
        """Nothing else can write meanwhile, so the rewriting of a large file gives way to any turn."""
        size = self._path.stat().st_size
        if shutil.disk_usage(self._path.parent).free < size:
            return _NO_ROOM
        self._locks.sweep()
        if size > QUICK_BYTES:
            if self._locks.turns_running():
                return _ANSWERING
            self._writer_waits = False
            connection.set_progress_handler(lambda: self._writer_waits or self._locks.turns_running(), 5000)
        try:
            connection.execute("VACUUM")
        except sqlite3.Error as error:
            if code_of(error) == sqlite3.SQLITE_INTERRUPT:
                return _ANSWERING
            with suppress(sqlite3.Error):
                _empty_log(connection)  # Gives back the space that the attempt took.
            raise
        finally:
            connection.set_progress_handler(None, 0)
        # Trying again would mean rewriting again, so this waits a moment for a passing reader or writer.
        connection.execute("PRAGMA busy_timeout = 200")
        return None if _empty_log(connection) else _IN_USE


def _empty_log(connection: sqlite3.Connection) -> bool:
    connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()  # The copying, with writers let in.
    [(busy, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return not busy
