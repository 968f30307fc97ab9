"""`chatbot show`: a thread, read without loading the engine."""

import sys
from argparse import Namespace

from chatbot.cli.arguments import LATEST, arg, flag
from chatbot.cli.migrating import opened_store
from chatbot.cli.threads import named_thread
from chatbot.events import dump_json
from chatbot.phrases import Phrase, UsageProblem
from chatbot.settings import Settings
from chatbot.store.transcript import all_entries, entries, unsent_entries
from chatbot.terminal.choosing import choose_output
from chatbot.terminal.style import can_draw

SUMMARY = Phrase("print a thread", "スレッドを表示する")
ARGUMENTS = [
    arg(
        "id",
        "a thread's ID, or the start of it",
        "スレッドの ID（先頭の一部でも可）",
        nargs="?",
        metavar="ID",
    ),
    LATEST,
    flag("--all", "every branch", "すべてのブランチ"),
]


def run(settings: Settings, args: Namespace) -> int:
    with opened_store(settings) as store:
        if (thread := named_thread(store, args)) is None:
            raise UsageProblem(
                "Give a thread's ID, or -c for the latest. `chatbot threads` lists them.",
                "スレッドの ID か、最新なら -c を指定してください。一覧は `chatbot threads` です。",
            )
        found = (all_entries if args.all else entries)(store, thread)
        if args.all or not args.json:  # A script takes the last entry for the end of the branch.
            branch = {"branch": thread.branch} if args.all else {}
            found += [entry | branch for entry in unsent_entries(store, thread)]
    if args.json:
        # Row numbers differ between databases; scripts have no use for them.
        print(dump_json([{key: value for key, value in entry.items() if key != "id"} for entry in found]))
    else:
        choose_output(settings.lang, sys.stderr, json=False, draw=can_draw(sys.stdout)).transcript(found)
    return 0
