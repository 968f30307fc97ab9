"""`chatbot inspect`: a thread's checkpoints."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from chatbot.cli.arguments import ID, arg
from chatbot.cli.migrating import opened_store
from chatbot.cli.printing import print_pieces, remark
from chatbot.events import dump_json
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.transfer.export import csv_lines

SUMMARY = Phrase("print a thread's checkpoints", "チェックポイントを表示する")
ARGUMENTS = [
    ID,
    arg(
        "-f --format",
        "by default, a table",
        "省略時は表",
        type=str.lower,
        choices=("table", "json", "csv"),
    ),
]
_INSPECT_COLUMNS = ("checkpoint", "time", "turn", "step", "kind", "channel", "value")


def run(settings: Settings, args: Namespace) -> int:
    from chatbot.engine.checkpoints import own_checkpoints

    with opened_store(settings) as store:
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
        print_pieces(csv_lines(rows))
    elif checkpoints:
        widths = [max(len(row[column]) for row in rows) for column in range(len(_INSPECT_COLUMNS) - 1)]
        print_pieces(
            "  ".join([*map(str.ljust, row, widths, strict=False), one_line(row[-1], 160)]) + "\n"
            for row in rows
        )
    if not checkpoints:
        none = Phrase(
            "This thread has no checkpoints: the graph has not run in it here.",
            "このスレッドではまだグラフを実行していないため、チェックポイントはありません。",
        )
        remark(none, settings.lang)
    return 0


def _checkpoint_rows(checkpoint: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    which = (checkpoint["id"], checkpoint["time"][:19], str(checkpoint["turn"]), str(checkpoint["step"]))
    if message := checkpoint.get("message"):
        yield *which, "message", message["kind"], message["content"]
    for channel, value in checkpoint["values"].items():
        yield *which, "state", channel, dump_json(value)
    for write in checkpoint["writes"]:
        yield *which, "write", write["channel"], dump_json(write["value"])
