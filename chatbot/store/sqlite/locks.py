"""Named locks that die with their process, and leave nothing behind."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

SETUP = "setup"  # Every other lock is a thread's, and is held for a turn.
Release = Callable[[], None]


class Locks:
    """Locks within this process, which are enough for a database in memory."""

    def __init__(self) -> None:
        self._held: dict[str, Release] = {}
        self._mutex = threading.Lock()

    def take(self, name: str) -> Release | None:
        """The lock's release, or None if it is taken."""
        with self._mutex:
            if name in self._held or (unlock := self._lock(name)) is None:
                return None
            self._held[name] = unlock

        def release() -> None:
            with self._mutex:
                if self._held.get(name) is unlock:  # Not so once the database has been closed.
                    self._held.pop(name)()

        return release

    def wait_for(self, name: str) -> Release:
        while (release := self.take(name)) is None:
            time.sleep(0.01)
        return release

    @property
    def idle(self) -> bool:
        """Whether this process holds none."""
        return not self._held

    def close(self) -> None:
        with self._mutex:
            while self._held:
                self._held.popitem()[1]()

    def _lock(self, name: str) -> Release | None:
        return lambda: None


class FileLocks(Locks):
    """Locks among processes. Each is a file that exists only while it is held."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._used = False

    def turns_running(self) -> bool:
        """Whether any process holds a thread's lock. A dead one's counts until `sweep` removes it."""
        return any(file.name != SETUP for file in self._folder.glob("*"))

    def sweep(self, older_than: float = 0) -> None:
        """Remove the files that dead processes left."""
        for file in self._folder.glob("*"):
            with suppress(OSError):
                if abs(time.time() - file.stat().st_mtime) >= older_than and (
                    unlock := self._lock(file.name)
                ):
                    unlock()

    def close(self) -> None:
        super().close()
        if self._used:
            self.sweep(older_than=1)  # A newer file's maker may be just about to lock it.

    def _lock(self, name: str) -> Release | None:
        from filelock import FileLock

        self._used = True
        self._folder.mkdir(mode=0o700, exist_ok=True)
        lock = FileLock(file := self._folder / name, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except TimeoutError:
            return None

        def unlock() -> None:
            # filelock never grants a file that has been unlinked. On Windows it removes the file itself.
            with suppress(OSError):
                file.unlink()
            lock.release()

        return unlock
