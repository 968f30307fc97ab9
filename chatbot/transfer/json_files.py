"""Finding the records in a file of JSON or JSON Lines. Each record's own shape tells its format."""

import json
from collections import Counter
from functools import partial
from typing import Any

from chatbot.decoding import decode
from chatbot.files.refusals import refusal
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.store.ids import read_uuid
from chatbot.transfer import chatgpt, claude
from chatbot.transfer.chat import Chat, stable_id
from chatbot.transfer.export import VERSION
from chatbot.transfer.record import MOST_NESTING, ThreadRecord
from chatbot.transfer.sources import Contents, Incoming, Source

_SECONDS_APART = 1e-5  # Undated records count back from the file's time, so that they keep their order.
_MESSAGE_KEYS = ("messages", "mapping", "chat_messages")


def json_contents(data: bytes, file: str, saved: float) -> Contents:
    """`saved` is the file's time."""
    if (decoded := decode(data)) is None:
        raise _not_readable(file, "binary")
    del data
    return Contents(_sources(decoded.text, file, saved), decoded.remarks(file))


def _sources(text: str, file: str, saved: float) -> list[Source]:
    seen = Counter[str]()

    def read(record: Any, from_end: int) -> Incoming:
        return _read(record, max(0, saved - from_end * _SECONDS_APART), seen)

    def read_line(line: str, from_end: int) -> Incoming:
        return read(json.loads(line), from_end)

    try:
        records = _records(json.loads(text), file)
    except RecursionError:
        raise refusal(
            file,
            f"is nested more than {MOST_NESTING} levels deep.",
            f"は入れ子が上限の {MOST_NESTING} 段を超えています。",
        ) from None
    except ValueError as error:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        if not any(_is_record(line) for _, line in lines):
            raise _not_readable(file, str(error)) from None
        return [
            Source(Phrase(f"line {n}", f"{n} 行目"), partial(read_line, line, lines[-1][0] - n))
            for n, line in lines
        ]
    return [
        Source(_name(n, record), partial(read, record, len(records) - n))
        for n, record in enumerate(records, 1)
    ]


def _records(document: Any, file: str) -> list[Any]:
    match document:
        case {"format": "chatbot", "version": int(version)} if version > VERSION:
            raise refusal(
                file,
                "was written by a newer chatbot. Upgrade chatbot to import it.",
                "は新しい版の chatbot のものです。chatbot を更新してください。",
            )
        case {"format": "chatbot", "threads": list(records)}:
            return records
        case [{"role": _}, *_]:
            return [{"messages": document}]
        case list():
            return document
        case dict() if any(key in document for key in _MESSAGE_KEYS):
            return [document]
    raise _not_readable(file, "no `messages`")


def _is_record(line: str) -> bool:
    try:
        return any(f'"{key}"' in line for key in _MESSAGE_KEYS) and isinstance(json.loads(line), dict)
    except ValueError, RecursionError:
        return False


def _name(number: int, record: Any) -> Phrase:
    label = (
        record.get("title") or record.get("name") or record.get("id") if isinstance(record, dict) else None
    )
    label = f" ({one_line(label, 40)})" if isinstance(label, str) else ""
    return Phrase(f"record {number}{label}", f"{number} 件目{label}")


def _read(record: Any, saved: float, seen: Counter[str]) -> Incoming:
    if not isinstance(record, dict):
        raise Problem("It is not a JSON object.", "JSON のオブジェクトではありません。")
    if "branches" in record:
        return Incoming(ThreadRecord.model_validate(record))
    if "mapping" in record:
        return chatgpt.Conversation.model_validate(record).translate(saved)
    if "chat_messages" in record:
        return claude.Conversation.model_validate(record).translate(saved)
    chat = Chat.model_validate(record)
    if kept := read_uuid(str(chat.id)):
        return chat.translate(kept, saved)
    *earlier, thread = chat.content_ids()
    seen[thread] += 1
    if seen[thread] > 1:  # Two equal lines are still two threads.
        return chat.translate(stable_id(thread, seen[thread]), saved)
    first_release_id = chat.content_ids(labelled=False)[-1] if chat.title or chat.system else None
    return chat.translate(thread, saved)._replace(earlier_ids=tuple(earlier[::-1]), namesake=first_release_id)


def _not_readable(file: str, cause: str) -> Problem:
    cause = one_line(cause, 120)
    return refusal(
        file,
        f"cannot be imported ({cause}). Give a whole export of this program, ChatGPT or Claude, "
        'a database of llm or LangGraph, or lines of {"messages": […]}.',
        f"は取り込めません（{cause}）。このプログラム、ChatGPT、Claude のエクスポート、"
        'llm と LangGraph のデータベース、{"messages": […]} を並べた JSON Lines に対応しています。',
    )
