"""Threads as JSON, Markdown or CSV. Each is written a piece at a time, with one thread in memory."""

import base64
import csv
import io
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from chatbot.events import dump_json
from chatbot.parts import File, Json, Part
from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import fold, one_line, printable
from chatbot.store import Store
from chatbot.store.codec import plain
from chatbot.store.records import ROLES, Branch, Message, Thread, iso_time
from chatbot.store.transcript import entries, unsent_entries
from chatbot.transcript import SPEAKERS, notes
from chatbot.transfer.markdown import contained, fenced
from chatbot.transfer.tree import holders

VERSION = 2
# Excel holds 32,767 UTF-16 units in a cell, and reads any more as a row of their own, formulas and all.
CELL_LENGTH = 16_000
_COLUMNS = ("thread", "title", "turn", "time", "role", "content", "status", "attachments")


def export(store: Store, threads: Sequence[Thread], format: str, lang: Lang) -> Iterator[str]:
    # In the order of their first own message, which puts a thread before its forks.
    first = "SELECT min(id) FROM messages WHERE thread = ?"
    threads = sorted(threads, key=lambda t: (store.db.query(first, t.id)[0][0] or float("inf"), t.id))
    if format == "json":
        return _json(store, threads)
    if format == "csv":
        return csv_lines(chain([_COLUMNS], (row for thread in threads for row in _rows(store, thread))))
    return (piece for thread in threads for piece in _markdown(store, thread, lang))


def whole_tree(store: Store, thread: str, branches: Sequence[Branch]) -> list[Message]:
    """The messages of every branch, inherited ones too, each after its parent."""
    found = {
        m.id: m for m in (*store.messages.written_in(thread), *store.messages.back_from(branches[0].base))
    }
    # A running turn may have added more since the branches were read.
    reached = holders({m.id: m.parent for m in found.values()}, (branch.head for branch in branches))
    return [found[message] for message in sorted(reached)]


# JSON


def _json(store: Store, threads: Sequence[Thread]) -> Iterator[str]:
    yield f'{{"format": "chatbot", "version": {VERSION}, "threads": ['
    written: set[str] = set()
    for thread in threads:
        if branches := store.threads.branches(thread.id):  # None, if it was deleted a moment ago.
            yield (",\n" if written else "\n") + dump_json(_record(store, thread, branches, written))
            written.add(thread.id)
    yield "\n]}\n"


def _record(store: Store, thread: Thread, branches: list[Branch], written: Container[str]) -> dict[str, Any]:
    messages = whole_tree(store, thread.id, branches)
    index: dict[int | None, int | None] = {None: None} | {m.id: n for n, m in enumerate(messages)}
    unsent = [
        {"created": m.created, "parts": [_part(store, part) for part in m.parts]}
        for m in store.messages.unsent(thread.id)
    ]
    return {
        **{name: getattr(thread, name) for name in ("id", "title", "model", "server", "system")},
        "options": plain(thread.options),
        "public": thread.public,
        "updated": thread.updated,
        "branch": thread.branch,
        "branches": [{"parent": b.parent, "base": index[b.base], "head": index[b.head]} for b in branches],
        "messages": [
            {"parent": index[m.parent], "kind": m.kind, "status": m.status, "created": m.created}
            | ({"origin": m.thread} if m.thread in written else {})
            | ({"memory": m.memory} if m.memory else {})
            | ({"details": details} if (details := plain(m.details)) else {})
            | {"parts": [_part(store, part) for part in m.parts]}
            for m in messages
        ],
    } | ({"unsent": unsent} if unsent else {})


def _part(store: Store, part: Part) -> Json:
    if not isinstance(part, File):
        return dict(plain(part))
    file = {"type": part.type, "name": part.name, "media_type": part.media_type}
    if part.is_image:
        return file | {"base64": base64.b64encode(store.files.read(part).data).decode()}
    return file | {"text": store.files.text(part)}


# CSV


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """For a spreadsheet: marked as UTF-8, and with no cell that it would run or spill."""
    yield "\ufeff"
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    for row in rows:
        cells = [printable(str(cell)) for cell in row]
        for start in range(0, max(map(len, cells)), CELL_LENGTH):
            # A long cell goes on in further rows, beside the short ones that tell whose it is.
            writer.writerow(
                _inert(cell[start : start + CELL_LENGTH] if len(cell) > CELL_LENGTH else cell)
                for cell in cells
            )
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def _inert(cell: str) -> str:
    return f"'{cell}" if cell.startswith("\t") or fold(cell.lstrip()[:1]).startswith(tuple("=+-@")) else cell


def _rows(store: Store, thread: Thread) -> Iterator[Sequence[object]]:
    for m in (*store.messages.path(thread.head), *store.messages.unsent(thread.id)):
        if m.visible:
            files = "\n".join(file.name for file in m.of(File))
            status: str = "waiting" if thread.waiting and m.id == thread.head else m.status
            turn, role, status = (
                ("", "user", "unsent") if m.kind == "unsent" else (m.turn, ROLES[m.kind], status)
            )
            yield thread.id, thread.title or "", turn, iso_time(m.created), role, m.content, status, files


# Markdown


def _markdown(store: Store, thread: Thread, lang: Lang) -> Iterator[str]:
    yield f"# {contained(one_line(thread.title or thread.id, 200))}\n\n"
    yield f"Thread ID: `{thread.id}` · {iso_time(thread.updated)}\n\n"
    if thread.system:
        yield f"## {Phrase('Instructions', '指示').say(lang)}\n\n{contained(thread.system)}\n\n"
    for entry in (*entries(store, thread), *unsent_entries(store, thread)):
        speaker, content = SPEAKERS[entry["role"]], entry["content"]
        if entry["role"] == "tool":
            yield f"### {speaker}: {entry['name']}\n\n{fenced(content)}\n\n"
        else:
            yield f"## [{entry['turn']}] {speaker}\n\n" if entry["role"] == "user" else f"### {speaker}\n\n"
            yield f"{contained(content)}\n\n" if content else ""
        if marks := notes(entry, lang):
            yield f"*{contained(marks)}*\n\n"
