"""Another program's LangGraph checkpoint file. LangGraph never opens it: its saver writes, and may run code."""

import json
import sqlite3
from datetime import datetime
from functools import partial
from typing import Any

import ormsgpack
from pydantic import BaseModel

from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.store.ids import read_uuid
from chatbot.transfer.chat import Chat, stable_id
from chatbot.transfer.sources import Incoming, Source

_MOST_WRAPPINGS = 8
_DELTA_SNAPSHOT = 7  # The one msgpack extension that holds a bare value.


class _Checkpoint(BaseModel):
    ts: datetime
    channel_values: dict[Any, Any]


class Checkpoints:
    def __init__(self, connection: sqlite3.Connection, tables: set[str]) -> None:
        self._query = connection.execute
        columns = {row[1] for row in self._query("PRAGMA table_info(checkpoints)")}
        # Until August 2024 the columns had other names, and every value was JSON or a pickle.
        early = "thread_ts" in columns
        self._has_writes = "writes" in tables and not early
        self._checkpoints = (
            "(SELECT thread_id, thread_ts id, parent_ts parent, 'json' type, checkpoint FROM checkpoints)"
            if early
            else "(SELECT thread_id, checkpoint_id id, parent_checkpoint_id parent, type, checkpoint "
            "FROM checkpoints WHERE checkpoint_ns = '')"
        )

    def sources(self) -> list[Source]:
        sql = f"SELECT thread_id, min(id), max(id) FROM {self._checkpoints} GROUP BY thread_id ORDER BY 3"
        sources = []
        for thread, first, last in self._query(sql).fetchall():
            name, read = one_line(str(thread), 60), partial(self._read, thread, first, last)
            sources.append(Source(Phrase(f'thread "{name}"', f"スレッド「{name}」"), read))
        return sources

    def _read(self, thread: Any, first: Any, last: Any) -> Incoming:
        time, messages = self._messages(thread, last)
        # Every tutorial calls its thread "1", but no two share a first checkpoint.
        kept = read_uuid(str(thread)) or stable_id(str(thread), str(first))
        return Chat.model_validate({"messages": messages}).translate(kept, time)

    def _messages(self, thread: Any, checkpoint: Any) -> tuple[float, list[Any]]:
        """The last list that was stored whole, and the writes since: a DeltaChannel stores little else."""
        time, whole = None, None
        writes: dict[Any, list[Any]] = {}
        while whole is None and checkpoint not in writes:
            sql = f"SELECT parent, type, checkpoint FROM {self._checkpoints} WHERE thread_id = ? AND id = ?"
            if (row := self._query(sql, (thread, checkpoint)).fetchone()) is None:
                break
            saved = _Checkpoint.model_validate(_decode(*row[1:]))
            time, whole = time or saved.ts.timestamp(), saved.channel_values.get("messages")
            writes[checkpoint], checkpoint = self._writes(thread, checkpoint), row[0]
        updates = [whole or [], *(update for step in reversed(writes.values()) for update in step)]
        if whole is None and len(updates) == 1:
            raise Problem("It has no `messages` channel.", "`messages` チャネルがありません。")
        return time or 0, _add_messages(updates)

    def _writes(self, thread: Any, checkpoint: Any) -> list[Any]:
        sql = (
            "SELECT type, value FROM writes WHERE thread_id = ? AND checkpoint_ns = '' AND checkpoint_id = ? "
            "AND channel = 'messages' ORDER BY rowid"
        )
        return [_decode(*row) for row in self._query(sql, (thread, checkpoint))] if self._has_writes else []


def _add_messages(updates: list[Any]) -> list[Any]:
    """LangGraph's reducer on plain data: a later write replaces or removes the message with its ID."""
    messages: dict[object, Any] = {}
    for step, update in enumerate(updates):
        match update:
            case {"__overwrite__": update} | {"value": list(update)}:
                messages.clear()
            case [str("user" | "human" | "assistant" | "ai" | "system"), _]:
                update = [update]  # A tuple, which was stored as a list.
        for message in update if isinstance(update, list) else [update]:
            match message:
                case {"type": "remove", "id": "__remove_all__"}:
                    messages.clear()
                case {"type": "remove", "id": str(key)}:
                    messages.pop(key, None)
                case {"id": str(key)} if step or key not in messages:
                    messages[key] = message
                case _ if message is not None:
                    messages[object()] = message
    return [*messages.values()]


def _decode(kind: Any, blob: Any) -> Any:
    """Each stored object becomes the data that it would be built from. Nothing is imported or called."""
    if kind == "msgpack":
        return _unpack(blob, 0)
    if kind == "null":
        return None
    if kind == "json" and blob[:1] != b"\x80":
        return json.loads(blob, object_hook=_constructor_arguments)
    raise Problem(
        "It is pickled or encrypted, and is not opened: a pickle can run code.",
        "pickle 形式か暗号化されているため開きません（pickle はコードを実行できます）。",
    )


def _unpack(data: bytes, depth: int) -> Any:
    def unwrap(code: int, inner: bytes) -> Any:
        if depth >= _MOST_WRAPPINGS:
            raise ValueError("nested too deeply")
        match _unpack(inner, depth + 1):
            case [_module, _name, arguments, *_] if code != _DELTA_SNAPSHOT:
                return arguments
            case value:
                return value

    return ormsgpack.unpackb(data, ext_hook=unwrap, option=ormsgpack.OPT_NON_STR_KEYS)


def _constructor_arguments(value: dict[str, Any]) -> Any:
    match value:
        case {"lc": _, "type": "constructor", "id": [*_, str(name)], "kwargs": dict(arguments)}:
            return {"type": name.removesuffix("Message").lower()} | arguments
    return value
