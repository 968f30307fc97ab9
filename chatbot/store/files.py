"""The bytes of attachments, kept once by their hash and apart from the history that is read at every turn."""

from collections.abc import Sequence
from dataclasses import replace

from chatbot.parts import File, Part
from chatbot.phrases import Problem
from chatbot.store.database import Database


def deleted() -> Problem:
    return Problem("That conversation has been deleted.", "その会話は削除されています。")


class Files:
    def __init__(self, db: Database) -> None:
        self._db = db

    def keep(self, message: int, parts: Sequence[Part]) -> None:
        """Store the files among a message's parts. Call it inside a transaction."""
        for file in parts:
            if isinstance(file, File):
                if file.data or not file.size:
                    self._db.query(
                        "INSERT INTO files VALUES (?, ?) ON CONFLICT DO NOTHING", file.digest, file.data
                    )
                self._db.query(
                    "INSERT INTO file_uses VALUES (?, ?) ON CONFLICT DO NOTHING", message, file.digest
                )

    def read(self, file: File) -> File:
        """The file with its bytes."""
        if file.data:
            return file
        if not (rows := self._db.query("SELECT data FROM files WHERE digest = ?", file.digest)):
            raise deleted()
        return replace(file, data=bytes(rows[0][0]))

    def text(self, file: File) -> str:
        return "" if file.is_image else self.read(file).data.decode(errors="replace")

    def drop_unused(self) -> None:
        self._db.query(
            "DELETE FROM files WHERE NOT EXISTS (SELECT 1 FROM file_uses u WHERE u.digest = files.digest)"
        )
