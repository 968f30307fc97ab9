"""Adding a file's threads to the store. What is there already is recognised, and never changed."""

import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from chatbot.parts import File, ToolCall
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import storable
from chatbot.store import Store
from chatbot.store.codec import dump
from chatbot.store.records import Branch, Message, Thread, content_of
from chatbot.transfer.export import whole_tree
from chatbot.transfer.record import MessageRecord, ThreadRecord
from chatbot.transfer.sources import Incoming, Source
from chatbot.transfer.tree import climb, holders

# A batch is one transaction: long enough to share a sync to disk, too short for a running chat to notice.
_BATCH_MESSAGES = 1_000
_BATCH_THREADS = 100

Placed = dict[int, Message]  # By position in the record.


@dataclass(frozen=True)
class Imported:
    source: Phrase
    thread: str
    title: str | None
    added: int  # Messages.
    new: bool
    left_out: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Skipped:
    source: Phrase
    cause: Phrase


def import_sources(store: Store, sources: Iterable[Source]) -> Iterator[Imported | Skipped]:
    """What became of each record, once that is on disk."""
    importer = _Importer(store)
    batch: list[tuple[Phrase, Incoming]] = []
    size = 0
    for source in sources:
        try:
            incoming = source.read()
        except Problem as problem:
            yield Skipped(source.name, problem.phrase)
            continue
        batch.append((source.name, incoming))
        size += len(incoming.record.messages)
        if size >= _BATCH_MESSAGES or len(batch) >= _BATCH_THREADS:
            yield from importer.commit(batch)
            batch, size = [], 0
    yield from importer.commit(batch)


class _Importer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._done: set[str] = set()
        self._locked: set[str] = set()

    def commit(self, batch: list[tuple[Phrase, Incoming]]) -> list[Imported | Skipped]:
        self._locked.clear()
        with ExitStack() as locks, self._store.db.transaction():
            return [self._import(name, incoming, locks) for name, incoming in batch]

    def _import(self, name: Phrase, incoming: Incoming, locks: ExitStack) -> Imported | Skipped:
        record, get = incoming.record, self._store.threads.get
        known_as = (record.id, *(each for each in incoming.earlier_ids if each not in self._done))
        thread = next(filter(None, map(get, known_as)), None)
        if thread is None and incoming.namesake and incoming.namesake not in self._done:
            namesake = get(incoming.namesake)
            thread = namesake if namesake and namesake.title == record.title else None
        self._done.add(thread.id if thread else record.id)
        if thread is None:
            return Imported(name, record.id, record.title, self._create(record), True, incoming.left_out)
        tree = whole_tree(self._store, thread.id, self._store.threads.branches(thread.id))
        if len(_recognise(record, tree)) == len(record.messages):
            return Imported(name, thread.id, thread.title, 0, new=False)
        if thread.id not in self._locked:
            if (release := self._store.db.try_lock(thread.id)) is None:
                cause = Phrase(
                    f"Another window is answering in {thread.id}. Import again when it has finished.",
                    f"{thread.id} は別のウィンドウが応答中です。終わってから取り込み直してください。",
                )
                return Skipped(name, cause)
            locks.callback(release)
            self._locked.add(thread.id)
        added = self._extend(get(thread.id) or thread, record)
        return Imported(name, thread.id, thread.title, added, False, incoming.left_out)

    def _create(self, record: ThreadRecord) -> int:
        origins = {message.origin for message in record.messages if message.origin}
        shared = [message for origin in origins for message in self._store.messages.written_in(origin)]
        placed = _recognise(record, sorted(shared, key=lambda message: message.id), shared_only=True)
        added = self._insert(record.id, record, placed)
        self._store.db.query(
            "INSERT INTO threads (id, title, model, server, system, options, public, branch) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(record.id, record.title, record.model, record.server, record.system),
            *(dump(record.options), int(record.public), record.branch),
        )
        for number, branch in enumerate(record.branches, 1):
            base, head = _id(placed, branch.base), _id(placed, branch.head)
            self._save(record.id, Branch(number, branch.parent, base, head))
        if record.messages:
            self._date(record.id, record.updated)
        # Only into a new thread: one that is here already may have sent or dropped them since.
        for unsent in record.unsent:
            self._store.messages.insert(record.id, None, "unsent", unsent.parts, created=unsent.created)
        return added + len(record.unsent)

    def _extend(self, thread: Thread, record: ThreadRecord) -> int:
        """New messages lengthen a branch that ends where they begin, and otherwise start a branch."""
        branches = self._store.threads.branches(thread.id)
        tree = whole_tree(self._store, thread.id, branches)
        placed = _recognise(record, tree)
        current = branches[thread.branch - 1]
        # Whoever has added turns here, or rewound, keeps their place.
        may_move = len(placed) == len(tree) and current.head != current.base
        added = self._insert(thread.id, record, placed)

        parents = {message.id: message.parent for message in (*tree, *placed.values())}
        holder = holders(parents, (branch.head for branch in branches))
        ending_at = {branch.head: branch for branch in branches if branch.head != branch.base}
        for number, theirs in enumerate(record.branches, 1):
            head = _id(placed, theirs.head)
            own, base = climb(parents, head, holder)
            if not own:
                continue
            twin = branches[number - 1] if number <= len(branches) else None
            if ours := ending_at.pop(base, None) or (twin if twin and twin.head == base else None):
                branch = branches[ours.number - 1] = replace(ours, head=head)
            else:
                branch = Branch(len(branches) + 1, holder[base] if base else 1, base, head)
                branches.append(branch)
            holder |= dict.fromkeys(own, branch.number)
            self._save(thread.id, branch)
            if branch.number == thread.branch or (may_move and number == record.branch):
                self._store.threads.move_to(thread.id, branch.number)  # Which also ends a stale wait.
        self._date(thread.id, record.updated)
        return added

    def _insert(self, thread: str, record: ThreadRecord, placed: Placed) -> int:
        missing = [(index, message) for index, message in enumerate(record.messages) if index not in placed]
        for index, message in missing:
            placed[index] = self._store.messages.insert(
                thread,
                None if message.parent is None else placed[message.parent],
                message.kind,
                message.parts,
                status=message.status,
                details=message.details,
                remember=message.memory,
                created=message.created,
            )
        return len(missing)

    def _save(self, thread: str, branch: Branch) -> None:
        self._store.db.query(
            "INSERT INTO branches VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (thread, number) DO UPDATE SET head = excluded.head",
            *(thread, branch.number, branch.parent, branch.base, branch.head),
        )

    def _date(self, thread: str, updated: float) -> None:
        # A time in the future would hold the thread at the top of the list, and `-c` on it.
        updated = min(updated, time.time())
        recency = int(updated * 1e6)
        self._store.db.query(
            "UPDATE threads SET updated = ?, recency = ? WHERE id = ? AND (recency IS NULL OR recency < ?)",
            *(updated, recency, thread, recency),
        )


def _recognise(record: ThreadRecord, stored: list[Message], *, shared_only: bool = False) -> Placed:
    """The record's messages that are stored: those that say the same, after the same."""
    candidates: dict[tuple[object, ...], deque[Message]] = defaultdict(deque)
    for each in stored:
        candidates[each.parent, *_essence(each)].append(each)
    placed: Placed = {}
    for index, message in enumerate(record.messages):
        if (message.origin or not shared_only) and (message.parent is None or message.parent in placed):
            equals = candidates.get((_id(placed, message.parent), *_essence(message)))
            if equals:
                # A retry may give the same words again; then their times tell them apart.
                placed[index] = next((each for each in equals if each.created == message.created), equals[0])
                equals.remove(placed[index])
    return placed


def _essence(message: Message | MessageRecord) -> tuple[str, ...]:
    """What version 1 kept too, so that a thread that it imported is still recognised."""
    files = (part.digest for part in message.parts if isinstance(part, File))
    calls = (part.name for part in message.parts if isinstance(part, ToolCall))
    return message.kind, message.status, storable(content_of(message.parts)), *files, *calls


def _id(placed: Placed, index: int | None) -> int | None:
    return None if index is None else placed[index].id
