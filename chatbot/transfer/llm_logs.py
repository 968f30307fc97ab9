"""The logs.db of the `llm` command. It has a tree of messages, and in older tables a row for each response."""

import base64
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from chatbot.parts import Json
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line
from chatbot.transfer.chat import Node, Translation, stable_id
from chatbot.transfer.said import Block, Said, text_file
from chatbot.transfer.sources import Incoming, Source


class Logs:
    def __init__(self, connection: sqlite3.Connection, tables: set[str]) -> None:
        connection.row_factory = sqlite3.Row
        self._query = connection.execute
        self._tables = tables
        self._row_ids = cache(self._row_ids_by)

    def sources(self) -> list[Source]:
        names: dict[str, str | None] = {}
        for table in ("threads", "conversations"):  # In both, the older name is the first question.
            if table in self._tables:
                names |= {str(row["id"]): row["name"] for row in self._query(f"SELECT id, name FROM {table}")}
        sources = []
        for key, name in sorted(names.items()):  # IDs are ULIDs, so this is the order of time.
            shown = one_line(key, 40)
            read = partial(self._read, key, name)
            sources.append(Source(Phrase(f"conversation {shown}", f"会話 {shown}"), read))
        return sources

    def _read(self, key: str, name: str | None) -> Incoming:
        """A conversation that llm continued after its upgrade is in both sets of tables, and whole in the tree."""
        tips = [thread["tip_message_hash"] for thread in self._rows("threads", "id", key)]
        nodes = self._tree(key) if any(tips) else dict(self._responses(key))
        translation = Translation()
        positions = translation.add_tree(nodes)
        updated = max((node.created for node in nodes.values()), default=0)
        current = positions.get(tips[0]) if any(tips) else None
        return translation.finish(stable_id("llm", key), name, updated, current)

    def _tree(self, key: str) -> dict[str, Node]:
        """Messages have no time of their own: each gets that of the first turn that holds it."""
        turns = sorted(self._rows("turns", "thread_id", key), key=lambda turn: turn["id"])
        [thread] = self._rows("threads", "id", key)
        nodes: dict[str, Node] = {}
        for end in (*turns, thread):
            message = end["tip_message_hash"]
            while message and message not in nodes:
                [row] = self._query("SELECT * FROM messages WHERE hash = ?", (message,))
                parts = self._query(
                    "SELECT * FROM parts WHERE message_hash = ? ORDER BY position", (message,)
                )
                blocks = [block for part in parts.fetchall() for block in self._blocks(part)]
                role = "user" if row["role"] == "tool" else row["role"]  # Each result says what it is.
                nodes[message] = Node(row["parent_hash"], _said(role, blocks), _time(end))
                message = row["parent_hash"]
        return nodes

    def _blocks(self, part: sqlite3.Row) -> list[Block]:
        fields = json.loads(part["payload"] or "{}")
        match part["type"]:
            case "text" if "text_ref" in fields:
                pieces = fields["text_ref"]
                typed = "".join(piece["literal"] for piece in pieces if "literal" in piece).strip()
                return [
                    typed,
                    *(self._fragment(piece["fragment"]) for piece in pieces if "fragment" in piece),
                ]
            case "text":
                return [part["text"] or fields.get("text") or ""]
            case "tool_call":
                return [_call(fields)]
            case "tool_result":
                return [
                    _result(fields, [self._attachment(each["id"]) for each in fields.get("attachments", ())])
                ]
            case "attachment" if "attachment" in fields:
                return [self._attachment(fields["attachment"]["id"])]
        return [{"type": part["type"]}]

    def _responses(self, key: str) -> Iterator[tuple[str, Node]]:
        last = None
        for row in sorted(self._rows("responses", "conversation_id", key), key=lambda row: row["id"]):
            belonging = partial(self._rows, column="response_id", value=row["id"])
            system = [self._fragment(each["fragment_id"]) for each in belonging("system_fragments")]
            asked = [
                *(_result(dict(result), []) for result in belonging("tool_results")),
                *(self._fragment(each["fragment_id"]) for each in belonging("prompt_fragments")),
                *(self._attachment(each["attachment_id"]) for each in belonging("prompt_attachments")),
            ]
            answered = [_call(dict(call)) for call in belonging("tool_calls")]
            answered += [{"type": "reasoning"}] if dict(row).get("reasoning") else []
            for role, blocks in (
                ("system", [row["system"], *system]),
                ("user", [*asked, row["prompt"]]),
                ("assistant", [row["response"], *answered]),
            ):
                yield (node := f"{row['id']} {role}"), Node(last, _said(role, blocks), _time(row))
                last = node

    def _fragment(self, key: int) -> Json:
        [row] = self._query("SELECT content, source FROM fragments WHERE id = ?", (key,))
        return text_file(row["source"] or "fragment", row["content"])

    def _attachment(self, key: str) -> Json:
        """llm keeps only the name of one that came from a path or a URL, and neither is opened here."""
        [row] = self._query("SELECT * FROM attachments WHERE id = ?", (key,))
        kind = str(row["type"])
        block: Json = {
            "type": "image" if kind.startswith("image/") else "file",
            "title": row["url"] or row["path"],
        }
        if isinstance(row["content"], bytes):
            block["source"] = {"media_type": kind, "data": base64.b64encode(row["content"]).decode()}
        return block

    def _rows(self, table: str, column: str, value: str) -> list[sqlite3.Row]:
        """None, if this version of llm had no such table."""
        found = self._row_ids(table, column).get(value, ()) if table in self._tables else ()
        return [self._query(f"SELECT * FROM {table} WHERE rowid = ?", (row,)).fetchone() for row in found]

    def _row_ids_by(self, table: str, column: str) -> dict[str, list[int]]:
        """The index that llm lacks: without it, each conversation would scan all the others."""
        index = defaultdict(list)
        for row, value in self._query(f"SELECT rowid, {column} FROM {table} ORDER BY rowid"):
            index[value].append(row)
        return index


def _said(role: str, blocks: list[Any]) -> Said:
    return Said.model_validate({"role": role, "content": [*filter(None, blocks)]})


def _call(fields: Json) -> Json:
    return {
        "type": "tool_use",
        "id": fields.get("tool_call_id"),
        "name": fields["name"],
        "input": fields["arguments"],
    }


def _result(fields: Json, files: list[Json]) -> Json:
    return {
        "type": "tool_result",
        "tool_use_id": fields.get("tool_call_id"),
        "name": fields["name"],
        "content": [fields["output"] or "", *files],
        "is_error": bool(fields.get("exception")),
    }


def _time(row: sqlite3.Row) -> float:
    time = datetime.fromisoformat(row["datetime_utc"])
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
