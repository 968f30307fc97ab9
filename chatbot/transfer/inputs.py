"""From the paths that a user names to the files that hold conversations, in folders and ZIP archives too."""

import io
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, NamedTuple

from chatbot.files.disk import read_bytes
from chatbot.files.refusals import MB, about, check_size, damaged, encrypted, refusal
from chatbot.phrases import Phrase
from chatbot.transfer.databases import database_contents
from chatbot.transfer.json_files import json_contents
from chatbot.transfer.sources import Contents

MOST_BYTES = 1024 * MB  # Of one JSON file, which is read whole.
MOST_UNPACKED_BYTES = 4096 * MB  # Of what is read from one archive.
MOST_PACKING = 200  # Conversations shrink about tenfold. This limit starts at _SMALL_BYTES.
_SMALL_BYTES = 100 * MB
_EXPORTED = re.compile(r"conversations(-[0-9]+)?( ?\([0-9]+\))?\.json", re.IGNORECASE)
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".zip")
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")


class Input(NamedTuple):
    """One file, opened only when its turn comes."""

    name: str
    open: Callable[[], AbstractContextManager[Contents]]


class Inputs(ExitStack):
    """Archives stay open until this is closed. Nothing is ever unpacked onto the disk."""

    def __init__(self) -> None:
        super().__init__()
        self.files: list[Input] = []
        self.remarks: list[Phrase] = []
        self._unpacked = 0

    def add(self, path: Path) -> None:
        if not path.is_dir():
            self._add_file(path)
            return
        for file in self._choose([*_files_below(path)], str(path), (*_SUFFIXES, *_DATABASE_SUFFIXES)):
            if file.suffix.lower() == ".zip":
                self._add_file(file)
            else:
                self.files.append(Input(str(file), partial(_open, file)))

    def _add_file(self, path: Path) -> None:
        if read_bytes(path, sys.maxsize, first=4) in (b"PK\3\4", b"PK\5\6"):
            self._unpacked = 0
            self._add_archive(path, str(path), path.stat().st_mtime)
        else:
            self.files.append(Input(str(path), partial(_open, path)))

    def _add_archive(self, file: Path | IO[bytes], name: str, saved: float) -> None:
        """An archive may hold archives, as ChatGPT's privacy portal sends them, but those may not."""
        with _unpacking(name):
            archive = self.enter_context(zipfile.ZipFile(file))
        members = {PurePosixPath(each.filename): each for each in archive.infolist() if not each.is_dir()}
        suffixes = _SUFFIXES if isinstance(file, Path) else _SUFFIXES[:-1]
        for path in self._choose([*members], name, suffixes):
            member, inner = members[path], f"{name}/{path}"
            self._check(member, name)
            if path.suffix.lower() == ".zip":
                self._add_archive(io.BytesIO(_unpack(archive, member, inner)), inner, saved)
            else:
                self.files.append(Input(inner, partial(_open_member, archive, member, inner, saved)))

    def _check(self, member: zipfile.ZipInfo, archive: str) -> None:
        if member.flag_bits & 1:
            raise encrypted(archive)
        check_size(f"{archive}/{member.filename}", member.file_size, MOST_BYTES)
        self._unpacked += member.file_size
        bomb = member.file_size > max(_SMALL_BYTES, MOST_PACKING * member.compress_size)
        if bomb or self._unpacked > MOST_UNPACKED_BYTES:
            most = f"{MOST_UNPACKED_BYTES // MB:,} MB"
            raise refusal(
                archive,
                f"unpacks to too much: the limit is {most}, and {MOST_PACKING} times the packed size. "
                "If you trust it, unpack it and import the folder.",
                f"は展開後が大きすぎます（上限 {most}、圧縮時の {MOST_PACKING} 倍）。"
                "信頼できるものなら、展開してフォルダを取り込んでください。",
            )
        if member.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):  # Others unpack without limit.
            raise refusal(
                archive,
                "is packed by an unusual method. Unpack it and import the folder.",
                "は特殊な方式で圧縮されています。展開してフォルダを取り込んでください。",
            )

    def _choose[P: PurePath](self, paths: Sequence[P], where: str, suffixes: Iterable[str]) -> list[P]:
        """Beside an export's conversations.json, other JSON files hold the account and its settings."""
        paths = sorted(path for path in paths if not path.name.startswith("."))
        exports = {path.parent for path in paths if _EXPORTED.fullmatch(path.name)}
        chosen, others = list[P](), list[P]()
        for path in paths:
            suffix = path.suffix.lower()
            aside = suffix != ".jsonl" and not exports.isdisjoint(path.parents)
            wanted = _EXPORTED.fullmatch(path.name) or (suffix in suffixes and not aside)
            (chosen if wanted else others).append(path)
        if not chosen:
            raise refusal(
                where,
                "holds no conversations: no conversations.json, and no other JSON or JSON Lines file.",
                "には会話がありません。conversations.json も、ほかの JSON や JSON Lines もありません。",
            )
        if others:
            names = ", ".join(path.name for path in others[:3]) + ", …" * (len(others) > 3)
            self.remarks.append(
                about(
                    where,
                    f"also holds {len(others):,} other file{'s' * (len(others) > 1)}, not imported: {names}",
                    f"のほかのファイル {len(others):,} 件は取り込んでいません: {names}",
                )
            )
        return chosen


def _files_below(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in files)


def _open(path: Path) -> AbstractContextManager[Contents]:
    if read_bytes(path, sys.maxsize, first=16) == b"SQLite format 3\0":
        return database_contents(path)
    return nullcontext(json_contents(read_bytes(path, MOST_BYTES), str(path), path.stat().st_mtime))


def _open_member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, saved: float
) -> AbstractContextManager[Contents]:
    return nullcontext(json_contents(_unpack(archive, member, name), name, saved))


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    with _unpacking(name), archive.open(member) as file:
        return file.read(member.file_size)  # Never more than it declares.


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError) as error:
        raise damaged(name, "ZIP") from error
