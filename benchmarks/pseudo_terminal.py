"""Runs a program on a pseudo-terminal and answers its queries, as a real terminal would. Needs Linux."""

import os
import re
import select
import signal
import sys
import termios
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Self

from benchmarks.rig import PATIENCE

ROWS, COLUMNS = 40, 100
_REPLIES = {
    b"\x1b[6n": b"\x1b[%d;1R" % ROWS,  # Cursor position.
    b"\x1b[c": b"\x1b[?62;22c",  # Device attributes.
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",  # Text colour.
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",  # Background colour.
}
_QUERY = re.compile(b"|".join(map(re.escape, _REPLIES)))
_OVERLAP = 500  # Bytes searched again, as a query or an awaited word may span two reads.


class PseudoTerminal:
    def __init__(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        self._name = " ".join(argv)
        self._unread = self._unanswered = b""
        self.matched = ""  # What was last waited for, as it appeared.
        self._fd, self._far_end = os.openpty()
        termios.tcsetwinsize(self._fd, (ROWS, COLUMNS))
        attach = [(os.POSIX_SPAWN_OPEN, fd, os.ttyname(self._far_end), os.O_RDWR, 0) for fd in range(3)]
        self.started = time.perf_counter()
        # Not every build of Python can start a session by itself, and forking this process would add to the time.
        self._pid = os.posix_spawnp("setsid", ["setsid", "--ctty", *argv], env, file_actions=attach)
        self._exit, ended = os.pipe()
        self._watcher = threading.Thread(target=self._close_on_exit, args=(ended,), daemon=True)
        self._watcher.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.kill(self._pid, signal.SIGKILL)
        self._watcher.join()
        os.waitpid(self._pid, 0)
        for fd in (self._fd, self._far_end, self._exit):
            os.close(fd)

    def press(self, keys: str) -> float:
        """When they were pressed."""
        now = time.perf_counter()
        os.write(self._fd, keys.encode())
        return now

    def wait_for(self, pattern: str) -> float:
        """When it appeared, after whatever was last waited for."""
        deadline = time.perf_counter() + PATIENCE
        while not (match := re.search(pattern.encode(), self._unread)):
            self._unread = self._unread[-_OVERLAP:]
            if not self._read(deadline):
                sys.exit(f"{self._name} never showed {pattern!r}. It last showed {self._unread!r}")
        self.matched, self._unread = match[0].decode(), self._unread[match.end() :]
        return time.perf_counter()

    def wait_for_exit(self) -> float:
        self.idle(PATIENCE)
        ended = os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if ended is None or ended.si_status:
            sys.exit(f"{self._name} did not end well. It last showed {self._unread[-_OVERLAP:]!r}")
        return time.perf_counter()

    def idle(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while self._read(deadline):
            pass

    def _close_on_exit(self, fd: int) -> None:
        os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOWAIT)
        os.close(fd)

    def _read(self, deadline: float) -> bool:
        """False at the deadline, or once the program has ended and all its output is read."""
        left = deadline - time.perf_counter()
        if left <= 0 or self._fd not in select.select([self._fd, self._exit], [], [], left)[0]:
            return False
        data = os.read(self._fd, 1 << 16)
        self._unread += data
        recent, answered = self._unanswered + data, 0
        for query in _QUERY.finditer(recent):
            os.write(self._fd, _REPLIES[query[0]])
            answered = query.end()
        self._unanswered = recent[answered:][-_OVERLAP:]
        return True
