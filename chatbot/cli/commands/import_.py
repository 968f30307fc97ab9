"""`chatbot import`: threads from other files."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.cli.arguments import arg
from chatbot.cli.migrating import opened_store
from chatbot.cli.printing import count, remark
from chatbot.events import dump_json
from chatbot.files.attachments import read_bytes, refusal
from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.terminal.style import can_draw

if TYPE_CHECKING:
    from chatbot.transfer.merge import Imported, Skipped
    from chatbot.transfer.sources import Source

SUMMARY = Phrase("read threads from a file", "ファイルからスレッドを取り込む")
ARGUMENTS = [
    arg(
        "file",
        "an export, LangGraph, ChatGPT or JSON Lines file",
        "エクスポート、LangGraph、ChatGPT、JSON Lines のファイル",
        type=Path,
        metavar="FILE",
    )
]
_PROGRESS_SECONDS = 1


def run(settings: Settings, args: Namespace) -> int:
    from chatbot.transfer.merge import Imported, import_sources

    lang = settings.lang
    imported: list[Imported] = []
    skipped: list[Skipped] = []
    with _open_sources(args.file) as sources, opened_store(settings) as store:
        for outcome in _with_progress(import_sources(store, sources), len(sources), lang):
            if isinstance(outcome, Imported):
                imported.append(outcome)
            else:
                skipped.append(outcome)
    (_report_as_json if args.json else _report)(imported, skipped, lang)
    for each in skipped:
        source, cause = each.source, each.cause
        remark(Phrase(f"Skipped {source.en}: {cause.en}", f"{source.ja}は取り込めません: {cause.ja}"), lang)
    return 1 if skipped else 0


def _open_sources(path: Path) -> AbstractContextManager[list["Source"]]:
    from chatbot.transfer.langgraph import foreign_sources
    from chatbot.transfer.sources import json_sources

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
        f"Added {count(messages, 'message')}. Threads: {new:,} new, {grown:,} grown, {same:,} unchanged, {bad:,} skipped.",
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
