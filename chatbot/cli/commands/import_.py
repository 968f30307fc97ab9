"""`chatbot import`: threads from other files."""

import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.cli.arguments import arg
from chatbot.cli.migrating import opened_store
from chatbot.cli.printing import count, remark
from chatbot.cli.signals import exiting_on_signals
from chatbot.events import dump_json
from chatbot.phrases import Lang, Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.terminal.style import can_draw

if TYPE_CHECKING:
    from chatbot.transfer.inputs import Input
    from chatbot.transfer.merge import Imported, Skipped

SUMMARY = Phrase("read threads from files", "ファイルからスレッドを取り込む")
ARGUMENTS = [
    arg(
        "paths",
        "files, folders or ZIPs: an export of chatbot, ChatGPT or Claude, llm's logs.db, LangGraph, JSON Lines",
        "ファイル、フォルダ、ZIP（chatbot・ChatGPT・Claude のエクスポート、llm の logs.db、LangGraph、JSON Lines）",
        type=Path,
        nargs="+",
        metavar="PATH",
    )
]
_PROGRESS_SECONDS = 1
_KINDS_IN_JAPANESE = {"image": "画像", "file": "ファイル", "reasoning": "推論"}


def run(settings: Settings, args: Namespace) -> int:
    from chatbot.transfer.inputs import Inputs
    from chatbot.transfer.merge import Imported, Skipped

    lang = settings.lang
    with exiting_on_signals(), Inputs() as inputs:
        for path in args.paths:
            inputs.add(path)
        with opened_store(settings) as store:
            several = len(inputs.files) > 1
            outcomes = [each for file in inputs.files for each in _import(store, file, lang, several=several)]
    imported = [each for each in outcomes if isinstance(each, Imported)]
    skipped = [each for each in outcomes if isinstance(each, Skipped)]
    (_report_as_json if args.json else _report)(imported, skipped, lang)
    for phrase in (*inputs.remarks, *_left_out(imported)):
        remark(phrase, lang)
    for each in skipped:
        source, cause = each.source, each.cause
        remark(Phrase(f"Skipped {source.en}: {cause.en}", f"{source.ja}は取り込めません: {cause.ja}"), lang)
    return 1 if skipped else 0


def _import(store: Store, file: Input, lang: Lang, *, several: bool) -> Iterator[Imported | Skipped]:
    """One bad file among several is skipped, as a bad record is."""
    from chatbot.transfer.merge import Skipped, import_sources

    name = one_line(Path(file.name).name, 100)
    with ExitStack() as stack:
        try:
            sources, remarks = stack.enter_context(file.open())
        except Problem as problem:
            if not several:
                raise
            yield Skipped(Phrase(name, f"{name} "), problem.phrase)
            return
        for phrase in remarks:
            remark(phrase, lang)
        for outcome in _with_progress(import_sources(store, sources), len(sources), lang):
            source = Phrase(f"{name}, {outcome.source.en}", f"{name} の {outcome.source.ja}")
            yield replace(outcome, source=source) if several else outcome


def _left_out(imported: Sequence[Imported]) -> Iterator[Phrase]:
    if kinds := sum((Counter(each.left_out) for each in imported), Counter[str]()).most_common(8):
        en = ", ".join(f"{kind} ({number:,})" for kind, number in kinds)
        ja = "、".join(f"{_KINDS_IN_JAPANESE.get(kind, kind)} {number:,} 件" for kind, number in kinds)
        yield Phrase(
            f"Not kept: {en}. --json tells from which threads.",
            f"取り込めなかったもの: {ja}。どのスレッドかは --json で確認できます。",
        )


def _with_progress(
    outcomes: Iterable[Imported | Skipped], total: int, lang: Lang
) -> Iterator[Imported | Skipped]:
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


def _report(imported: Sequence[Imported], skipped: Sequence[Skipped], lang: Lang) -> None:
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


def _report_as_json(imported: Sequence[Imported], skipped: Sequence[Skipped], lang: Lang) -> None:
    threads = [
        {
            "id": each.thread,
            "source": each.source.en,
            "title": each.title,
            "added": each.added,
            "new": each.new,
            "left_out": dict(each.left_out),
        }
        for each in imported
    ]
    faults = [{"source": each.source.en, "cause": each.cause.say(lang)} for each in skipped]
    print(dump_json({"threads": threads, "skipped": faults}), flush=True)
