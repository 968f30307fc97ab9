import asyncio
import resource
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.drivers import PATIENCE


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.01)


def bytes_of(*files):
    """Read by another process: closing a file here would drop SQLite's locks on it."""
    return subprocess.run(
        ["cat", *filter(Path.is_file, map(Path, files))], input=b"", capture_output=True
    ).stdout


@contextmanager
def full_disk(room=0):
    """No file may grow past `room` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
