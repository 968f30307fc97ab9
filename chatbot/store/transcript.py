"""A thread's messages as entries: the form that `show --json` and the page share."""

from chatbot.parts import Citation, File, Footer, Reasoning
from chatbot.store import Store
from chatbot.store.records import ROLES, Message, Thread
from chatbot.transcript import Entry


def entries(store: Store, thread: Thread, last_turns: int | None = None) -> list[Entry]:
    """The current branch, oldest first."""
    path = store.messages.path(thread.head, after_turn=thread.turns - last_turns if last_turns else 0)
    return [_entry(message, message.id == thread.head) for message in path if message.visible]


def all_entries(store: Store, thread: Thread) -> list[Entry]:
    """Every branch. A message appears once, under the first branch that holds it."""
    branches = store.threads.branches(thread.id)
    heads = {branch.head for branch in branches}
    seen: set[int] = set()
    found: list[Entry] = []
    for branch in branches:
        own = []
        for message in store.messages.back_from(branch.head):
            if message.id in seen:
                break
            seen.add(message.id)
            if message.visible:
                own.append(_entry(message, message.id in heads) | {"branch": branch.number})
        found += reversed(own)
    return found


def unsent_entries(store: Store, thread: Thread) -> list[Entry]:
    """Messages that were entered but never sent, each as the turn that it would open."""
    waiting = {"turn": thread.turns + 1, "status": "unsent"}
    return [_entry(m._replace(kind="prompt"), False) | waiting for m in store.messages.unsent(thread.id)]


def branch_holding(store: Store, thread: Thread, message: int) -> int:
    """The current branch if the message is on it, else the first that it is on."""
    for branch in sorted(store.threads.branches(thread.id), key=lambda b: b.number != thread.branch):
        reached = next((m.id for m in store.messages.back_from(branch.head) if m.id <= message), None)
        if reached == message:
            return branch.number
    return thread.branch


def _entry(message: Message, is_head: bool) -> Entry:
    entry: Entry = {
        "id": message.id,
        "turn": message.turn,
        "role": ROLES[message.kind],
        "content": message.content,
        "status": "waiting" if is_head and message.kind == "question" else message.status,
    }
    if result := message.result:
        entry |= {"name": result.name, "args": result.call.args, "data": result.data}
    elif files := message.of(File):
        entry["attachments"] = [file.name for file in files]
    elif message.kind == "answer":
        entry["model"] = message.details.model or None
        if reasoning := "\n\n".join(filter(None, (part.text for part in message.of(Reasoning)))):
            entry["reasoning"] = reasoning
        if cited := message.of(Citation):
            entry["citations"] = [vars(citation) for citation in cited]
        if footer := message.of(Footer):
            entry["footer"] = footer[0].text
        if cause := message.details.cause:
            entry["cause"] = cause._asdict()
    return entry
