"""`chatbot sources`: the passages that a thread has cited."""

import sys
from argparse import Namespace

from chatbot.cli.arguments import ID, arg, positive
from chatbot.cli.migrating import opened_store
from chatbot.events import dump_json
from chatbot.parts import Citation
from chatbot.phrases import Phrase
from chatbot.settings import Settings
from chatbot.terminal.sources import draw_source, find_sources
from chatbot.terminal.style import Style

SUMMARY = Phrase("print the passages that an answer cited", "回答が引用した文章を表示する")
ARGUMENTS = [
    ID,
    arg(
        "number",
        "a citation's number; by default, those last cited",
        "出典の番号（省略時は直前の引用すべて）",
        nargs="?",
        type=positive,
        metavar="N",
    ),
]


def run(settings: Settings, args: Namespace) -> int:
    with opened_store(settings) as store:
        messages = store.messages.back_from(store.threads.find(args.id).head)
        found = find_sources((each.of(Citation) for each in messages), args.number)
    if args.json:
        print(dump_json([vars(each) for each in found]))
    else:
        print("\n".join(draw_source(each, Style(sys.stdout)) for each in found))
    return 0
