"""The file that an export or a backup writes. It appears whole or not at all, and only its owner can read it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from chatbot.phrases import Problem, UsageProblem
from chatbot.plaintext import one_line
from chatbot.store import Store


class Target:
    def __init__(self, path: Path, store: Store, command: str, *, overwrite: bool) -> None:
        self._path = path
        self._name = one_line(str(path), 400)
        self._database = [Path(store.location + end).resolve() for end in ("", "-wal", "-shm")]
        self._command = command
        self._overwrite = overwrite

    @contextmanager
    def draft_path(self) -> Iterator[Path]:
        """An empty file to fill, for a writer that needs a name. The name shows what it is if we are killed."""
        with self._explained():
            self._check()
            target = self._path.resolve()
            with tempfile.TemporaryDirectory(dir=target.parent, prefix="chatbot-unfinished-") as folder:
                (draft := Path(folder, target.name)).touch(mode=0o600)
                yield draft
                with draft.open("r+b") as file:
                    os.fsync(file.fileno())
                self._check()  # Long work gives another file time to appear.
                draft.replace(target)

    @contextmanager
    def draft(self) -> Iterator[IO[bytes]]:
        """A file to fill. Where the system allows, it has no name meanwhile, so even `kill -9` leaves nothing."""
        with self._explained():
            self._check()
            if (descriptor := _open_unnamed(self._path.resolve().parent)) is None:
                with self.draft_path() as draft, draft.open("wb") as file:
                    yield file
                return
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
                with self.draft_path() as draft:
                    draft.unlink()
                    # Given any src_dir_fd, Python calls linkat, which alone follows this link.
                    os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Problem(
                f"{self._name} cannot be written: {error.strerror}. Choose another place.",
                f"{self._name} に書き込めません（{error.strerror}）。別の場所を指定してください。",
            ) from error

    def _check(self) -> None:
        name, force = self._name, f"`chatbot {self._command} --force`"
        exists = os.path.lexists(self._path)
        if (exists and not self._path.is_file()) or self._path.resolve() in self._database:
            raise UsageProblem(
                f"{name} is a folder, a device or the database itself. Name a new file.",
                f"{name} はフォルダ、デバイス、またはデータベース自体です。新しいファイル名を指定してください。",
            )
        if exists and not self._overwrite:
            raise UsageProblem(
                f"{name} exists already. Choose another name, or use {force}.",
                f"{name} はすでにあります。別の名前にするか、{force} を使ってください。",
            )


def _open_unnamed(folder: Path) -> int | None:
    """Only Linux has such files, and not on every file system."""
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600)
    return None
