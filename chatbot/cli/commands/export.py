"""`chatbot export`: threads as Markdown, JSON or CSV."""

from argparse import Namespace
from pathlib import Path

from chatbot.cli.arguments import LATEST, VISITORS, arg, flag
from chatbot.cli.migrating import opened_store
from chatbot.cli.printing import count, print_pieces, remark
from chatbot.cli.signals import exiting_on_signals
from chatbot.cli.threads import named_thread
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.transfer.export import export
from chatbot.transfer.saving import export_to_file, format_of

SUMMARY = Phrase("write threads as Markdown, JSON or CSV", "Markdown、JSON、CSV で書き出す")
ARGUMENTS = [
    arg(
        "id",
        "one thread; without it, all",
        "スレッドの ID（省略するとすべて）",
        nargs="?",
        metavar="ID",
    ),
    LATEST,
    arg(
        "-f --format",
        "by default, from the file's name",
        "省略時はファイル名から判断",
        type=str.lower,
        choices=("md", "json", "csv"),
    ),
    arg(
        "-o --output",
        "a file, instead of standard output",
        "出力先のファイル",
        type=Path,
        metavar="FILE",
    ),
    flag("--force", "overwrite the file", "ファイルを上書きする"),
    VISITORS,
]


def run(settings: Settings, args: Namespace) -> int:
    path: Path | None = None if str(args.output) == "-" else args.output
    format = args.format or format_of(path) or ("json" if args.json else "md")
    with opened_store(settings) as store:
        thread = named_thread(store, args)
        threads = [thread] if thread else store.threads.newest(visitors=args.visitors, empty=True)
        if path is None:
            print_pieces(export(store, threads, format, settings.lang))
        else:
            with exiting_on_signals():
                export_to_file(store, threads, path, format, overwrite=args.force, lang=settings.lang)
            name, saved = one_line(str(path), 400), len(threads)
            remark(
                Phrase(
                    f"Saved {count(saved, 'thread')} to {name}",
                    f"{saved:,} 件のスレッドを {name} に保存しました。",
                ),
                settings.lang,
            )
    return 0
