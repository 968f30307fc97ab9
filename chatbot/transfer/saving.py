"""Writing an export to a file."""

import os
import tempfile
from pathlib import Path

from chatbot.files.attachments import refusal
from chatbot.phrases import Lang, Problem
from chatbot.plaintext import one_line
from chatbot.store import Store
from chatbot.store.records import Thread
from chatbot.transfer.export import export

_SUFFIXES = {".md": "md", ".markdown": "md", ".json": "json", ".csv": "csv"}


def export_to_file(
    store: Store, threads: list[Thread], path: Path, format: str | None, *, overwrite: bool, lang: Lang
) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    try:
        _check_target(path, store, overwrite)
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".chatbot-") as folder:
            draft = Path(folder, "export")
            draft.touch(mode=0o600)
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(export(store, threads, format or format_of(path) or "md", lang))
                file.flush()
                os.fsync(file.fileno())
            _check_target(path, store, overwrite)  # A long export gives another file time to appear.
            draft.replace(target)
    except OSError as error:
        name = one_line(str(path), 400)
        raise Problem(
            f"{name} cannot be written: {error.strerror}. Choose another place.",
            f"{name} に書き込めません（{error.strerror}）。別の場所を指定してください。",
        ) from error


def format_of(path: Path | None) -> str | None:
    return _SUFFIXES.get(path.suffix.lower()) if path else None


def _check_target(path: Path, store: Store, overwrite: bool) -> None:
    if not os.path.lexists(path):
        return
    database = [Path(store.location + end).resolve() for end in ("", "-wal", "-shm")]
    if not path.is_file() or path.resolve() in database:
        raise refusal(
            str(path),
            "is a folder, a device or the database itself. Name a new file.",
            "はフォルダ、デバイス、またはデータベース自体です。新しいファイル名を指定してください。",
        )
    if not overwrite:
        raise refusal(
            str(path),
            "exists already. Choose another name, or use `chatbot export --force`.",
            "はすでにあります。別の名前にするか、`chatbot export --force` を使ってください。",
        )
