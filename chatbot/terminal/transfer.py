"""`export`, `import`, `inspect` and `graph`."""

import os
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chatbot.events import dump_json
from chatbot.phrases import Lang, Phrase, Problem
from chatbot.plaintext import one_line, printable
from chatbot.settings import Settings
from chatbot.store import Store, open_store
from chatbot.store.attachments import read_bytes, refusal
from chatbot.store.records import Thread
from chatbot.store.transfer.export import csv_lines, export
from chatbot.terminal.style import can_draw

if TYPE_CHECKING:
    from chatbot.store.transfer.merge import Imported, Skipped
    from chatbot.store.transfer.sources import Source

_SUFFIXES = {".md": "md", ".markdown": "md", ".json": "json", ".csv": "csv"}
_PROGRESS_SECONDS = 1
_INSPECT_COLUMNS = ("checkpoint", "time", "turn", "step", "kind", "channel", "value")


# Export


def run_export(settings: Settings, args: Namespace) -> int:
    path: Path | None = None if str(args.output) == "-" else args.output
    format = args.format or _format_of(path) or ("json" if args.json else "md")
    with closing(open_store(settings)) as store:
        threads = (
            [store.threads.find(args.id)]
            if args.id is not None
            else store.threads.newest(visitors=args.visitors)
        )
        if path is None:
            _print_pieces(export(store, threads, format, settings.lang))
        else:
            export_to_file(store, threads, path, format, overwrite=args.force, lang=settings.lang)
            name, count = one_line(str(path), 400), len(threads)
            _remark(
                Phrase(
                    f"Saved {_count(count, 'thread')} to {name}",
                    f"{count:,} 件のスレッドを {name} に保存しました。",
                ),
                settings.lang,
            )
    return 0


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
                file.writelines(export(store, threads, format or _format_of(path) or "md", lang))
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


def _format_of(path: Path | None) -> str | None:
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


# Import


def run_import(settings: Settings, args: Namespace) -> int:
    from chatbot.store.transfer.merge import Imported, import_sources

    lang = settings.lang
    imported: list[Imported] = []
    skipped: list[Skipped] = []
    with _open_sources(args.file) as sources, closing(open_store(settings)) as store:
        for outcome in _with_progress(import_sources(store, sources), len(sources), lang):
            if isinstance(outcome, Imported):
                imported.append(outcome)
            else:
                skipped.append(outcome)
    (_report_as_json if args.json else _report)(imported, skipped, lang)
    for each in skipped:
        source, cause = each.source, each.cause
        _remark(Phrase(f"Skipped {source.en}: {cause.en}", f"{source.ja}は取り込めません: {cause.ja}"), lang)
    return 1 if skipped else 0


def _open_sources(path: Path) -> AbstractContextManager[list["Source"]]:
    from chatbot.engine.checkpoints import foreign_sources
    from chatbot.store.transfer.sources import json_sources

    start = read_bytes(path, sys.maxsize, first=16)
    if start == b"SQLite format 3\0":
        return foreign_sources(path)
    if start.startswith(b"PK\3\4"):
        raise refusal(
            str(path),
            "is a ZIP archive. Unpack it, and import the conversations.json inside.",
            "は ZIP ファイルです。展開して、中の conversations.json を取り込んでください。",
        )
    return nullcontext(json_sources(path))


def _with_progress(
    outcomes: Iterable["Imported | Skipped"], total: int, lang: Lang
) -> Iterator["Imported | Skipped"]:
    in_place, due = can_draw(sys.stderr), time.monotonic() + _PROGRESS_SECONDS
    try:
        for done, outcome in enumerate(outcomes, 1):
            if time.monotonic() >= due:
                due = time.monotonic() + _PROGRESS_SECONDS / (5 if in_place else 1)
                line = Phrase(f"Importing: {done:,} of {total:,}", f"取り込み中: {done:,} / {total:,}")
                print(line.say(lang), end="\r" if in_place else "\n", file=sys.stderr, flush=True)
            yield outcome
    finally:
        print("\x1b[K" * in_place, end="", file=sys.stderr, flush=True)


def _report(imported: Sequence["Imported"], skipped: Sequence["Skipped"], lang: Lang) -> None:
    for each in imported:
        source = "" if each.thread in each.source.en.lower() else f"  ← {each.source.say(lang)}"
        print(f"{each.thread}  +{each.added:<4} {one_line(each.title or '', 40)}{source}")
    new, messages = sum(each.new for each in imported), sum(each.added for each in imported)
    grown = sum(bool(each.added) and not each.new for each in imported)
    same, bad = len(imported) - new - grown, len(skipped)
    summary = Phrase(
        f"Added {_count(messages, 'message')}. Threads: {new:,} new, {grown:,} grown, {same:,} unchanged, {bad:,} skipped.",
        f"メッセージを {messages:,} 件追加しました。スレッド: 新規 {new:,}、追記 {grown:,}、変更なし {same:,}、失敗 {bad:,}",
    )
    print(summary.say(lang), flush=True)


def _report_as_json(imported: Sequence["Imported"], skipped: Sequence["Skipped"], lang: Lang) -> None:
    threads = [
        {
            "id": each.thread,
            "source": each.source.en,
            "title": each.title,
            "added": each.added,
            "new": each.new,
        }
        for each in imported
    ]
    faults = [{"source": each.source.en, "cause": each.cause.say(lang)} for each in skipped]
    print(dump_json({"threads": threads, "skipped": faults}), flush=True)


# The graph and its checkpoints


def run_inspect(settings: Settings, args: Namespace) -> int:
    from chatbot.engine.checkpoints import own_checkpoints

    with closing(open_store(settings)) as store:
        thread = store.threads.find(args.id)
        checkpoints = own_checkpoints(store.db, thread.id)
        for checkpoint in checkpoints:
            # The state only points at a message, which means little without its words.
            if head := checkpoint["values"].get("head"):
                message = store.messages.get(head)
                checkpoint["message"] = {"kind": message.kind, "content": message.content}
    format = args.format or ("json" if args.json else "table")
    rows = [_INSPECT_COLUMNS, *(row for checkpoint in checkpoints for row in _checkpoint_rows(checkpoint))]
    if format == "json":
        print(dump_json(checkpoints))
    elif format == "csv":
        _print_pieces(csv_lines(rows))
    elif checkpoints:
        widths = [max(len(row[column]) for row in rows) for column in range(len(_INSPECT_COLUMNS) - 1)]
        _print_pieces(
            "  ".join([*map(str.ljust, row, widths), one_line(row[-1], 160)]) + "\n" for row in rows
        )
    if not checkpoints:
        none = Phrase(
            "This thread has no checkpoints: the graph has not run in it here.",
            "このスレッドではまだグラフを実行していないため、チェックポイントはありません。",
        )
        _remark(none, settings.lang)
    return 0


def _checkpoint_rows(checkpoint: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    which = (checkpoint["id"], checkpoint["time"][:19], str(checkpoint["turn"]), str(checkpoint["step"]))
    if message := checkpoint.get("message"):
        yield *which, "message", message["kind"], message["content"]
    for channel, value in checkpoint["values"].items():
        yield *which, "state", channel, dump_json(value)
    for write in checkpoint["writes"]:
        yield *which, "write", write["channel"], dump_json(write["value"])


def run_graph(settings: Settings, args: Namespace) -> int:
    from chatbot.engine.graph import compile_graph

    print(compile_graph().get_graph().draw_mermaid().rstrip())
    return 0


def _print_pieces(pieces: Iterable[str]) -> None:
    # As bytes, or Windows would double the carriage returns of a CSV.
    sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
    sys.stdout.buffer.flush()


def _remark(phrase: Phrase, lang: Lang) -> None:
    print(printable(phrase.say(lang)), file=sys.stderr)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
