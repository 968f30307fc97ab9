"""Another program's SQLite file, read without being changed."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from chatbot.files.refusals import refusal
from chatbot.plaintext import one_line
from chatbot.transfer.langgraph import Checkpoints
from chatbot.transfer.llm_logs import Logs
from chatbot.transfer.sources import Contents, Source

_COPY_ATTEMPTS = 5


@contextmanager
def database_contents(path: Path) -> Iterator[Contents]:
    with ExitStack() as stack:
        try:
            sources = _sources(stack.enter_context(_untouched(path.resolve())), str(path))
        except (sqlite3.Error, OSError) as error:
            cause = one_line(str(error), 120)
            raise refusal(str(path), f"cannot be read: {cause}.", f"を読み込めません（{cause}）。") from error
        yield Contents(sources)


def _sources(connection: sqlite3.Connection, name: str) -> list[Source]:
    tables = {table for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if "chatbot_schema" in tables:
        raise refusal(
            name,
            "is a chatbot database. Write it out with `chatbot export --db FILE -o threads.json`, and import that.",
            "は chatbot のデータベースです。`chatbot export --db FILE -o threads.json` で書き出してから取り込んでください。",
        )
    if "checkpoints" in tables:
        return Checkpoints(connection, tables).sources()
    if {"conversations", "responses"} <= tables:
        return Logs(connection, tables).sources()
    raise refusal(
        name,
        "is a database, but holds no LangGraph checkpoints and no logs of llm.",
        "には LangGraph のチェックポイントも llm のログもありません。",
    )


@contextmanager
def _untouched(path: Path) -> Iterator[sqlite3.Connection]:
    """Even a read-only connection writes beside a file with a log, so that kind is read from a copy."""
    logs = [
        log for end in ("-wal", "-journal") if (log := Path(f"{path}{end}")).is_file() and log.stat().st_size
    ]
    with TemporaryDirectory() as folder:
        address = f"{path.as_uri()}?immutable=1"
        if logs:
            _copy_at_rest([path, *logs], folder)
            address = Path(folder, path.name).as_uri()
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.text_factory = partial(bytes.decode, errors="replace")
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection


def _copy_at_rest(files: list[Path], folder: str) -> None:
    def stamps() -> list[tuple[int, int]]:
        return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]

    for _ in range(_COPY_ATTEMPTS):
        before = stamps()
        for file in files:
            shutil.copyfile(file, Path(folder, file.name))
        if stamps() == before:
            return
    raise refusal(
        str(files[0]),
        "keeps changing. Stop the program that writes it, and try again.",
        "は書き込み中です。使っているプログラムを止めてからやり直してください。",
    )
