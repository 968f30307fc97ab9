"""The start that `chatbot` and `chatbot ask` share."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from chatbot.conversation import Conversation, Core
from chatbot.phrases import UsageProblem
from chatbot.providers import choose_model
from chatbot.settings import Settings
from chatbot.store import open_store
from chatbot.terminal.output import Output


@contextmanager
def open_conversation(settings: Settings, args: Namespace, output: Output) -> Iterator[Conversation]:
    settings.check()
    if args.thread is not None and args.latest:
        raise UsageProblem("Give -t or -c, not both.", "-t と -c は同時に指定できません。")
    unconfigured = choose_model(settings).builtin and not settings.get("CHATBOT_MODEL")
    if unconfigured and (hint := settings.unread_env_file):
        output.remark(hint.say(settings.lang))
    with closing(open_store(settings)) as store:
        thread = None
        if args.thread is not None:
            thread = store.threads.find(args.thread).id
        elif args.latest:
            thread = next((latest.id for latest in store.threads.newest(1)), None)
        conversation = Conversation(Core(settings, store), output, thread)
        if args.system is not None:
            conversation.set("system", args.system.strip() or None)
        try:
            yield conversation
        finally:
            if output.full:
                raise output.full
