"""`chatbot show`: a thread, read without loading the engine."""

import sys
from argparse import Namespace

from chatbot.cli.arguments import ID, flag
from chatbot.cli.migrating import opened_store
from chatbot.events import dump_json
from chatbot.phrases import Phrase
from chatbot.settings import Settings
from chatbot.store.transcript import all_entries, entries
from chatbot.terminal.choosing import choose_output
from chatbot.terminal.style import can_draw

SUMMARY = Phrase("print a thread", "スレッドを表示する")
ARGUMENTS = [ID, flag("--all", "every branch", "すべてのブランチ")]


def run(settings: Settings, args: Namespace) -> int:
    with opened_store(settings) as store:
        found = (all_entries if args.all else entries)(store, store.threads.find(args.id))
    if args.json:
        # Row numbers differ between databases; scripts have no use for them.
        print(dump_json([{key: value for key, value in entry.items() if key != "id"} for entry in found]))
    else:
        choose_output(settings.lang, sys.stderr, json=False, draw=can_draw(sys.stdout)).transcript(found)
    return 0
