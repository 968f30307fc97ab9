"""The thread that `show` or `export` is given."""

from argparse import Namespace

from chatbot.phrases import UsageProblem
from chatbot.store import Store
from chatbot.store.records import Thread
from chatbot.terminal.listing import NO_THREADS


def named_thread(store: Store, args: Namespace) -> Thread | None:
    """By its ID, or the latest with -c. None if neither is given."""
    if not args.latest:
        return None if args.id is None else store.threads.find(args.id)
    if args.id is not None:
        raise UsageProblem("Give an ID or -c, not both.", "ID と -c は同時に指定できません。")
    if not (newest := store.threads.newest(1)):
        raise UsageProblem(*NO_THREADS)
    return newest[0]
