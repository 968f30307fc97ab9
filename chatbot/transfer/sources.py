"""What every kind of file is read into: a list of records, each of which becomes a thread."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from pydantic import ValidationError

from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.transfer.record import ThreadRecord, too_deep


class Incoming(NamedTuple):
    record: ThreadRecord
    left_out: Mapping[str, int] = MappingProxyType({})  # How many things of each kind could not be kept.
    earlier_ids: tuple[str, ...] = ()  # What it was called, if it was imported when shorter.
    namesake: str | None = None  # A thread with the same words, which is this one if its title is too.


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
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            raise Problem(
                f"It is not JSON at column {error.colno}: {cause}.",
                f"{error.colno} 文字目が JSON として正しくありません（{cause}）。",
            ) from None
        except RecursionError:
            raise too_deep() from None
        except (ValueError, TypeError, LookupError, sqlite3.Error) as error:
            cause = one_line(str(error), 200)
            raise Problem(f"It cannot be decoded: {cause}.", f"読み取れません（{cause}）。") from None


class Contents(NamedTuple):
    """A file, opened."""

    sources: list[Source]
    remarks: tuple[Phrase, ...] = ()  # What the user should know about the way in which it was read.
