"""Runs a server, and ends it and all that it started once the chatbot is gone, even by `kill -9`.

This is a script, with the server's command as its arguments. The server inherits its pipes.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_GRACE_SECONDS = 0.7  # Once after its input closes, and once after SIGTERM.
_PR_SET_CHILD_SUBREAPER = 36


def keep(command: list[str]) -> None:
    if sys.platform == "linux":  # A descendant that leaves the process group then comes here when orphaned.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_stop_when_input_closes, args=(server.pid,), daemon=True).start()
    while (ended := os.wait())[0] != server.pid:
        pass
    if status := os.waitstatus_to_exitcode(ended[1]):
        with suppress(OSError):
            print(
                f"(exit status {status})" if status > 0 else f"(signal {-status})",
                file=sys.stderr,
                flush=True,
            )
    _kill_adopted()
    os.killpg(os.getpid(), signal.SIGKILL)


def _stop_when_input_closes(server: int) -> None:
    watch = select.poll()
    watch.register(0, select.POLLHUP)  # Leaves the data for the server to read.
    while not watch.poll():
        time.sleep(0.1)
    time.sleep(_GRACE_SECONDS)
    os.killpg(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os.kill(server, signal.SIGKILL)


def _kill_adopted() -> None:
    while children := _children():
        for child in children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if int((stat / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.name))
    return found


if __name__ == "__main__":
    keep(sys.argv[1:])
