"""Where other branches part from the current one: the other wordings of a message, and other tries at an answer."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import dropwhile

from chatbot.conversation.history import History


@dataclass(frozen=True)
class Versions:
    branches: tuple[int, ...]  # One for each version, oldest first.
    shown: int  # The index of the current branch among them.


@dataclass(frozen=True)
class Alternatives:
    versions: dict[int, Versions] = field(default_factory=dict)  # By the first entry that differs.
    onward: int | None = None  # After a rewind, the branch that holds the later turns.


def alternatives(history: History, first_turn: int = 1) -> Alternatives:
    store, thread = history.store, history.thread
    others = [branch for branch in store.threads.branches(thread.id) if branch.number != thread.branch]
    if not others:
        return Alternatives()
    path = store.messages.path(thread.head, after_turn=first_turn - 1)
    own = {message.id for message in path}
    shared = {thread.head, *(message.parent for message in path)}
    # For each message at which branches part: what follows it on each, and the newest branch that goes that way.
    ways: defaultdict[int | None, dict[int, int]] = defaultdict(dict)
    for branch in others:
        for message in store.messages.back_from(branch.head):
            if message.id in own or message.turn < first_turn:
                break
            if message.parent in shared:
                ways[message.parent][message.id] = branch.number
                break

    versions = {}
    for index, message in enumerate(path):
        if message.parent not in ways:
            continue
        if entry := next(dropwhile(lambda each: not each.visible, path[index:]), None):
            branches = tuple(
                dict(sorted((ways[message.parent] | {message.id: thread.branch}).items())).values()
            )
            versions[entry.id] = Versions(branches, branches.index(thread.branch))
    return Alternatives(versions, max(ways[thread.head].values(), default=None))
