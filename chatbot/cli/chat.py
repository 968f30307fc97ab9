"""`chatbot` with no command: the REPL on a terminal, and line mode on anything else."""

import sys
from argparse import Namespace

from chatbot.cli.lazy import import_clients_lazily
from chatbot.cli.opening import open_conversation
from chatbot.settings import Settings
from chatbot.terminal.choosing import choose_output
from chatbot.terminal.lines import run_lines
from chatbot.terminal.session import Session
from chatbot.terminal.style import can_draw


def run_chat(settings: Settings, args: Namespace) -> int:
    import_clients_lazily()
    typing = sys.stdin.isatty() and sys.stdout.isatty() and not args.json
    output = choose_output(settings.lang, sys.stdout, json=args.json, draw=typing and can_draw(sys.stdout))
    with open_conversation(settings, args, output) as (bot, conversation, loop):
        session = Session(bot, conversation, output)
        session.greet(quietly=args.json)
        try:
            if typing:
                from chatbot.terminal.repl import run_repl

                run_repl(session, loop)
            else:
                run_lines(session, loop)
        finally:
            if not args.no_save:
                output.remark(f"Thread ID: {conversation.id}")
    return 0
