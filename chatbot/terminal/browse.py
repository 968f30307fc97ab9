"""`show`, `threads`, `search` and `delete`: plain SQL, so none of them loads the engine."""

import sys
from argparse import Namespace
from contextlib import closing

from chatbot.events import dump_json
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.settings import Settings
from chatbot.store import open_store
from chatbot.store.records import iso_time
from chatbot.store.transcript import all_entries, entries
from chatbot.terminal.listing import NO_HITS, NO_THREADS, ROWS, confirm_delete, hit_rows, is_yes, thread_row
from chatbot.terminal.output import choose_output
from chatbot.terminal.style import Style, can_draw

_MORE = Phrase("There are more: raise --limit.", "続きがあります。--limit を増やしてください。")


def run_show(settings: Settings, args: Namespace) -> int:
    with closing(open_store(settings)) as store:
        found = (all_entries if args.all else entries)(store, store.threads.find(args.id))
    if args.json:
        # Row numbers differ between databases; scripts have no use for them.
        print(dump_json([{key: value for key, value in entry.items() if key != "id"} for entry in found]))
    else:
        choose_output(settings.lang, sys.stderr, json=False, draw=can_draw(sys.stdout)).transcript(found)
    return 0


def run_threads(settings: Settings, args: Namespace) -> int:
    limit = args.limit or (None if args.json else ROWS)
    with closing(open_store(settings)) as store:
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
        _print_rows([f"{t.id}  {thread_row(t, settings.lang)}" for t in threads], limit, NO_THREADS, settings)
    return 0


def run_search(settings: Settings, args: Namespace) -> int:
    text, limit = " ".join(args.text), args.limit or ROWS
    if not text.strip():
        raise UsageProblem("Give some text to search for.", "検索する語を指定してください。")
    with closing(open_store(settings)) as store:
        hits = store.search.everywhere(text, limit + 1, visitors=args.visitors)
    if args.json:
        print(dump_json([{"thread": h.thread, "turn": h.turn, "snippet": h.snippet} for h in hits[:limit]]))
    else:
        _print_rows([*hit_rows(hits, settings.lang, Style(sys.stdout))], limit, NO_HITS, settings)
    return 0


def run_delete(settings: Settings, args: Namespace) -> int:
    from chatbot.conversation import Conversation, Core
    from chatbot.terminal.loop import Loop

    with closing(open_store(settings)) as store:
        thread = store.threads.find(args.id)
        if not args.yes:
            print(confirm_delete(thread).say(settings.lang), end=" ", file=sys.stderr, flush=True)
            if not is_yes(sys.stdin.readline()):
                raise Problem(
                    "Not deleted. Answer y, or give --yes.",
                    "消去しませんでした。y と答えるか、--yes を付けてください。",
                )
        output = choose_output(settings.lang, sys.stderr, json=False, draw=False)
        Loop().run(Conversation(Core(settings, store), output, thread.id).delete())
    done = Phrase(f"Deleted {thread.id}", f"{thread.id} を消去しました。").say(settings.lang)
    print(dump_json({"deleted": thread.id}) if args.json else done)
    return 0


def _print_rows(rows: list[str], limit: int | None, empty: Phrase, settings: Settings) -> None:
    sys.stdout.writelines(row + "\n" for row in rows[:limit])
    sys.stdout.flush()
    if not rows or len(rows) > (limit or len(rows)):
        print((_MORE if rows else empty).say(settings.lang), file=sys.stderr)
