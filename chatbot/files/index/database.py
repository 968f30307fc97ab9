"""One set's index: a SQLite file of passages, their terms and their vectors. It holds nothing irreplaceable."""

import os
import sqlite3
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from chatbot.files.index.passages import Passage
from chatbot.files.index.terms import TOKENIZER, index_terms

# A passage leaves the word index only when given the very terms that it entered with. So an index is rebuilt
# when the Unicode tables change, or this number: raise it with any change to the schema, terms or passages.
_VERSION = 1
_FORMAT = zlib.crc32(f"{_VERSION} {unicodedata.unidata_version}".encode()) >> 1
_SCHEMA = (
    "CREATE TABLE files (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL)",
    # IDs are never used again, so a vector that arrives late cannot land on another passage.
    "CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL,"
    " location TEXT NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL)",
    "CREATE INDEX passages_of_file ON passages (file)",
    f"CREATE VIRTUAL TABLE words USING fts5 (terms, content = '', tokenize = '{TOKENIZER}')",
    "CREATE TABLE vectors (passage INTEGER PRIMARY KEY, vector BLOB NOT NULL)",
    "CREATE TABLE embedder (model TEXT NOT NULL)",
    f"PRAGMA user_version = {_FORMAT}",
)
_WAIT_SECONDS = 60


class OtherFormatError(sqlite3.DatabaseError):
    """Another version of the program wrote the index."""


class Reading(NamedTuple):
    """A file as it was read. One that could not be read has no passages, and waits until it changes."""

    path: str
    stamp: str
    passages: Sequence[Passage]


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator[Index]:
        if not path.exists():  # Closing a file drops the locks that this process holds on it.
            path.touch(mode=0o600)
        db = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
        try:
            index = cls(db)
            index._prepare()
            yield index
        finally:
            db.close()

    def stamps(self) -> dict[str, str]:
        return {os.fsdecode(path): stamp for path, stamp in self._db.execute("SELECT path, stamp FROM files")}

    def size(self) -> tuple[int, int]:
        """How many files have passages, and how many passages there are."""
        files, passages = self._db.execute("SELECT count(DISTINCT file), count(*) FROM passages").fetchone()
        return files, passages

    def store(self, readings: Sequence[Reading]) -> None:
        with self._transaction():
            for path, stamp, passages in readings:
                row = (self._file(path), os.fsencode(path), stamp)
                file = self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", row).lastrowid
                self._set_passages(file, passages)

    def forget(self, paths: Sequence[str]) -> None:
        with self._transaction():
            for file in map(self._file, paths):
                self._set_passages(file, ())
                self._db.execute("DELETE FROM files WHERE id = ?", (file,))

    def matching(self, query: str, limit: int) -> list[int]:
        """The passages that best match an FTS5 query, by BM25."""
        sql = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words), rowid LIMIT ?"
        return [row[0] for row in self._db.execute(sql, (query, limit))] if query else []

    def passage(self, passage: int) -> tuple[str, Passage] | None:
        """The passage with its file's path, unless another process has just removed it."""
        sql = "SELECT path, location, heading, text FROM passages JOIN files ON files.id = file WHERE passages.id = ?"
        row = self._db.execute(sql, (passage,)).fetchone()
        return (os.fsdecode(row[0]), Passage(*row[1:])) if row else None

    def without_vectors(self, model: str, size: int | None) -> list[int]:
        """The passages that lack a vector of this model, and of this many bytes if that is known."""
        if not self._holds(model, size):
            return [row[0] for row in self._db.execute("SELECT id FROM passages")]
        sql = "SELECT id FROM passages INDEXED BY passages_of_file WHERE id NOT IN (SELECT passage FROM vectors)"
        return [row[0] for row in self._db.execute(sql)]

    def store_vectors(self, model: str, vectors: Sequence[tuple[int, bytes]]) -> None:
        """Any other model's vectors go in the same transaction, so two are never mixed."""
        with self._transaction():
            if not self._holds(model, len(vectors[0][1])):
                self._db.execute("DELETE FROM vectors")
                self._db.execute("DELETE FROM embedder")
                self._db.execute("INSERT INTO embedder VALUES (?)", (model,))
            sql = "INSERT OR REPLACE INTO vectors SELECT id, ?2 FROM passages WHERE id = ?1"
            self._db.executemany(sql, vectors)

    def vectors(self, model: str, size: int) -> Iterator[list[tuple[int, bytes]]]:
        """The model's vectors, a few at a time."""
        sql = "SELECT passage, vector FROM vectors, embedder WHERE model = ? AND length(vector) = ?"
        rows = self._db.execute(sql, (model, size))
        while some := rows.fetchmany(1024):
            yield some

    def _file(self, path: str) -> int | None:
        row = self._db.execute("SELECT id FROM files WHERE path = ?", (os.fsencode(path),)).fetchone()
        return row[0] if row else None

    def _holds(self, model: str, size: int | None) -> bool:
        held = self._db.execute("SELECT model, length(vector) FROM embedder, vectors LIMIT 1").fetchone()
        return held is not None and held[0] == model and size in (None, held[1])

    def _set_passages(self, file: int | None, passages: Sequence[Passage]) -> None:
        """A passage whose words are the same is kept, and so is its vector, which may have cost money."""
        old: dict[str, list[int]] = {}
        sql = "SELECT id, location, heading, text FROM passages WHERE file = ? ORDER BY id DESC"
        for id_, *columns in self._db.execute(sql, (file,)).fetchall():
            old.setdefault(Passage(*columns).searched, []).append(id_)
        for passage in passages:
            if same := old.get(passage.searched):
                self._db.execute(
                    "UPDATE passages SET location = ? WHERE id = ?", (passage.location, same.pop())
                )
                continue
            added = self._db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", (file, *passage))
            terms = index_terms(passage.searched)
            self._db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (added.lastrowid, terms))
        for searched, ids in old.items():
            for id_ in ids:
                sql = "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)"
                self._db.execute(sql, (id_, index_terms(searched)))
                self._db.execute("DELETE FROM passages WHERE id = ?", (id_,))
                self._db.execute("DELETE FROM vectors WHERE passage = ?", (id_,))

    def _prepare(self) -> None:
        self._db.execute("PRAGMA secure_delete = ON")
        if not self._format():
            with self._transaction():
                for statement in () if self._format() else _SCHEMA:  # Another process may have come first.
                    self._db.execute(statement)
        if self._format() != _FORMAT:
            raise OtherFormatError

    def _format(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield
