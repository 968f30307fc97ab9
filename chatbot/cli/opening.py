"""The start and the end that `chatbot`, `chatbot ask` and `chatbot serve` share."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from chatbot.cli.migrating import migration_progress
from chatbot.cli.process import loading_engine
from chatbot.conversation import Chatbot, Conversation
from chatbot.settings import Settings
from chatbot.terminal.loop import Loop
from chatbot.terminal.output import Output


def open_bot(settings: Settings) -> Chatbot:
    around = partial(loading_engine, settings)
    return Chatbot(settings=settings, progress=migration_progress(settings.lang), around_loading=around)


@contextmanager
def open_conversation(
    settings: Settings, args: Namespace, output: Output
) -> Iterator[tuple[Chatbot, Conversation, Loop]]:
    """Whichever way the block is left, the chatbot is closed."""
    bot, loop = open_bot(settings), Loop()
    output.on_closed = loop.stop
    try:
        latest = bot.threads(1) if args.latest else []
        thread = bot.find(args.thread).id if args.thread is not None else latest[0].id if latest else None
        conversation = bot.thread(thread, listener=output)
        remarks = conversation.preferences.choose(args.persona, args.system, args.effort, args.docs)
        # A thread that has its own model needs no default, and an answer to it must not wait on one.
        has_own = conversation.thread.server and settings.source("CHATBOT_MODEL") != "option"
        unconfigured = not has_own and conversation.preferences.default_model.builtin
        hint = settings.unread_env_file if unconfigured and not settings.get("CHATBOT_MODEL") else None
        for remark in filter(None, (settings.encoding_notice, hint, *remarks)):
            output.remark(remark.say(settings.lang))
        yield bot, conversation, loop
    finally:
        loop.run(bot.aclose())
        if output.full:
            raise output.full
