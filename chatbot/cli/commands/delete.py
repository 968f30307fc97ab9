"""`chatbot delete`: erases a thread."""

import sys
from argparse import Namespace

from chatbot.cli.arguments import ID, flag
from chatbot.events import dump_json
from chatbot.phrases import Phrase, Problem
from chatbot.settings import Settings
from chatbot.terminal.choosing import choose_output
from chatbot.terminal.listing import confirm_delete, is_yes

SUMMARY = Phrase("erase a thread", "スレッドを消去する")
ARGUMENTS = [ID, flag("-y --yes", "do not ask first", "確認しない")]


def run(settings: Settings, args: Namespace) -> int:
    import asyncio

    from chatbot.cli.opening import open_bot
    from chatbot.terminal.loop import Loop

    bot = open_bot(settings)
    try:
        thread = bot.find(args.id)
        if not args.yes:
            print(confirm_delete(thread).say(settings.lang), end=" ", file=sys.stderr, flush=True)
            if not is_yes(sys.stdin.readline()):
                raise Problem(
                    "Not deleted. Answer y, or give --yes.",
                    "消去しませんでした。y と答えるか、--yes を付けてください。",
                )
        output = choose_output(settings.lang, sys.stderr, json=False, draw=False)
        remains = Loop().run(bot.thread(thread.id, listener=output).delete())
    finally:
        asyncio.run(bot.aclose())
    said = (remains or Phrase(f"Deleted {thread.id}", f"{thread.id} を消去しました。")).say(settings.lang)
    print(dump_json({"deleted": thread.id} | ({"remains": said} if remains else {})) if args.json else said)
    return 0
