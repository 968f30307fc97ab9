"""`chatbot delete`: erases a thread."""

import sys
from argparse import Namespace
from contextlib import closing

from chatbot.cli.arguments import ID, flag
from chatbot.events import dump_json
from chatbot.phrases import Phrase, Problem
from chatbot.settings import Settings
from chatbot.store import open_store
from chatbot.terminal.listing import confirm_delete, is_yes
from chatbot.terminal.output import choose_output

SUMMARY = Phrase("erase a thread", "スレッドを消去する")
ARGUMENTS = [ID, flag("-y --yes", "do not ask first", "確認しない")]


def run(settings: Settings, args: Namespace) -> int:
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
