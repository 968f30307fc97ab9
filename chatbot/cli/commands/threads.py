"""`chatbot threads`: the newest threads."""

from argparse import Namespace

from chatbot.cli.arguments import LIMIT, VISITORS
from chatbot.cli.migrating import opened_store
from chatbot.cli.printing import print_rows
from chatbot.events import dump_json
from chatbot.phrases import Phrase
from chatbot.settings import Settings
from chatbot.store.records import iso_time
from chatbot.terminal.listing import NO_THREADS, ROWS, thread_row

SUMMARY = Phrase("list threads, newest first", "スレッドを新しい順に一覧する")
ARGUMENTS = [LIMIT, VISITORS]


def run(settings: Settings, args: Namespace) -> int:
    limit = args.limit or (None if args.json else ROWS)
    with opened_store(settings) as store:
        threads = store.threads.newest(limit and limit + 1, visitors=args.visitors)
    if args.json:
        rows = [
            {
                "id": t.id,
                "title": t.title or "",
                "turns": t.turns,
                "updated": iso_time(t.updated),
                "waiting": t.waiting,
            }
            for t in threads[:limit]
        ]
        print(dump_json(rows))
    else:
        print_rows([f"{t.id}  {thread_row(t, settings.lang)}" for t in threads], limit, NO_THREADS, settings)
    return 0
