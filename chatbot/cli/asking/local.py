"""Runs the turn in this process."""

import asyncio
import sys
from argparse import Namespace

from chatbot.cli.asking.question import Question
from chatbot.cli.opening import open_conversation
from chatbot.conversation import Conversation
from chatbot.conversation.errands import exit_status, run_errand
from chatbot.errand import Errand
from chatbot.events import Outcome
from chatbot.phrases import Problem
from chatbot.settings import Settings
from chatbot.terminal.output import Output


def ask(question: Question, settings: Settings, args: Namespace, output: Output) -> int:
    with open_conversation(settings, args, output) as (_, conversation, loop):
        try:
            outcome = loop.run(conversation.attempt(_send(conversation, question, output)))
        finally:
            if not args.no_save:
                output.write(f"Thread ID: {conversation.id}\n", sys.stderr)
        return exit_status(conversation, outcome)


async def _send(conversation: Conversation, question: Question, output: Output) -> Outcome:
    try:
        errand = await _errand(conversation, question)
    except Problem, asyncio.CancelledError:
        await run_errand(conversation, Errand("keep", question.text))
        raise
    output.begin_turn()
    return await run_errand(conversation, errand)


async def _errand(conversation: Conversation, question: Question) -> Errand:
    if not question.has_files:
        return question.errand()
    sees, room = await conversation.room()
    return await asyncio.to_thread(
        question.errand, sees=sees, room=room
    )  # So that Ctrl-C can stop a download.
