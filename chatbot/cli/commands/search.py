"""`chatbot search`: words in every thread and branch."""

import sys
from argparse import Namespace

from chatbot.cli.arguments import LIMIT, VISITORS, arg
from chatbot.cli.migrating import opened_store
from chatbot.cli.printing import print_rows
from chatbot.events import dump_json
from chatbot.parts import Json
from chatbot.phrases import Phrase, UsageProblem
from chatbot.settings import Settings
from chatbot.store.records import Hit, iso_time
from chatbot.terminal.listing import NO_HITS, ROWS, hit_rows
from chatbot.terminal.style import Style

SUMMARY = Phrase("find words in every thread", "すべてのスレッドを検索する")
ARGUMENTS = [arg("text", "what to find", "検索する語", nargs="+", metavar="TEXT"), LIMIT, VISITORS]


def run(settings: Settings, args: Namespace) -> int:
    text, limit = " ".join(args.text), args.limit or ROWS
    if not text.strip():
        raise UsageProblem("Give some text to search for.", "検索する語を指定してください。")
    with opened_store(settings) as store:
        hits = store.search.everywhere(text, limit + 1, visitors=args.visitors)
    if args.json:
        print(dump_json([*map(_as_data, hits[:limit])]))
    else:
        print_rows([*hit_rows(hits, settings.lang, Style(sys.stdout))], limit, NO_HITS, settings)
    return 0


def _as_data(hit: Hit) -> Json:
    when = iso_time(hit.created)
    return {"thread": hit.thread, "turn": hit.turn, "snippet": hit.snippet, "title": hit.title, "time": when}
