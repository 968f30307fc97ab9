"""Finding the records in a file of JSON or JSON Lines. Each record's own shape tells its format."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from chatbot.files.attachments import MB, decode_text, read_bytes, refusal
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.store.ids import read_uuid
from chatbot.transfer.chat import Chat, stable_id
from chatbot.transfer.chatgpt import Conversation
from chatbot.transfer.export import VERSION
from chatbot.transfer.record import MOST_NESTING, ThreadRecord, too_deep

MOST_BYTES = 1024 * MB
_SECONDS_APART = 1e-5  # Undated records count back from the file's time, so that they keep their order.


class Incoming(NamedTuple):
    record: ThreadRecord
    earlier_ids: tuple[str, ...] = ()  # What it was called, if it was imported when shorter.


@dataclass(frozen=True)
class Source:
    """One record of a file, read only when its turn comes, so that a bad one harms no other."""

    name: Phrase
    translate: Callable[[], Incoming]

    def read(self) -> Incoming:
        try:
            return self.translate()
        except ValidationError as error:
            first = error.errors()[0]
            where = one_line(".".join(map(str, first["loc"])), 100)
            cause = one_line(first["msg"].removeprefix("Value error, "), 200)
            raise Problem(f"{where}: {cause}.", f"{where} が正しくありません（{cause}）。") from None
        except json.JSONDecodeError as error:
            raise Problem(
                f"It is not JSON at column {error.colno}: {error.msg}.",
                f"{error.colno} 文字目が JSON として正しくありません（{error.msg}）。",
            ) from None
        except RecursionError:
            raise too_deep() from None
        except (ValueError, TypeError) as error:
            cause = one_line(str(error), 200)
            raise Problem(f"It cannot be decoded: {cause}.", f"読み取れません（{cause}）。") from None


def json_sources(path: Path) -> list[Source]:
    text = decode_text(read_bytes(path, MOST_BYTES), str(path))
    saved, seen = path.stat().st_mtime, Counter[str]()

    def read(record: Any, from_end: int) -> Incoming:
        return _read(record, max(0, saved - from_end * _SECONDS_APART), seen)

    def read_line(line: str, from_end: int) -> Incoming:
        return read(json.loads(line), from_end)

    try:
        records = _records(json.loads(text), str(path))
    except RecursionError:
        raise refusal(
            str(path),
            f"is nested more than {MOST_NESTING} levels deep.",
            f"は入れ子が上限の {MOST_NESTING} 段を超えています。",
        ) from None
    except ValueError as error:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        if not any(_is_record(line) for _, line in lines):
            raise _not_readable(str(path), str(error)) from None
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
        case {"messages": _} | {"mapping": _}:
            return [document]
    raise _not_readable(file, "no `messages`")


def _is_record(line: str) -> bool:
    try:
        return '"messages"' in line and isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _name(number: int, record: Any) -> Phrase:
    label = record.get("title") or record.get("id") if isinstance(record, dict) else None
    label = f" ({one_line(label, 40)})" if isinstance(label, str) else ""
    return Phrase(f"record {number}{label}", f"{number} 件目{label}")


def _read(record: Any, saved: float, seen: Counter[str]) -> Incoming:
    if not isinstance(record, dict):
        raise Problem("It is not a JSON object.", "JSON のオブジェクトではありません。")
    if "branches" in record:
        return Incoming(ThreadRecord.model_validate(record))
    if "mapping" in record:
        return Incoming(Conversation.model_validate(record).translate(saved))
    chat = Chat.model_validate(record)
    if kept := read_uuid(str(chat.id)):
        return Incoming(chat.translate(kept, saved))
    *earlier, thread = chat.content_ids() or [stable_id()]
    seen[thread] += 1
    if seen[thread] > 1:  # Two equal lines are still two threads.
        return Incoming(chat.translate(stable_id(thread, seen[thread]), saved))
    return Incoming(chat.translate(thread, saved), tuple(reversed(earlier)))


def _not_readable(file: str, cause: str) -> Problem:
    cause = one_line(cause, 120)
    return refusal(
        file,
        f"cannot be imported ({cause}). Give a whole JSON export, ChatGPT's conversations.json, "
        'a LangGraph SQLite file, or lines of {"messages": […]}.',
        f"は取り込めません（{cause}）。JSON のエクスポート、ChatGPT の conversations.json、"
        'LangGraph の SQLite ファイル、{"messages": […]} を並べた JSON Lines に対応しています。',
    )
