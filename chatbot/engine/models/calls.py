"""Tool calls, put together from however a server fragments them."""

import json
import math
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from io import StringIO
from typing import Any

from chatbot.parts import Json, ToolCall
from chatbot.plaintext import one_line, storable


@dataclass
class OpenCall:
    id: str = ""
    name: str = ""
    arguments: StringIO = field(default_factory=StringIO)
    opaque: Json = field(default_factory=dict)

    def close(self, taken: set[str]) -> ToolCall:
        """Under an ID that is not yet taken. Arguments are never repaired: that could make a call nobody meant."""
        call_id = self.id if self.id and self.id not in taken else secrets.token_hex(5)[:9]
        taken.add(call_id)
        name, text = storable(self.name), whole_characters(self.arguments.getvalue())
        if (args := _parsed("{}" if text.strip() in ("", "null") else text)) is not None:
            return ToolCall(call_id, name, args, opaque=self.opaque)
        why = f"Not run: the arguments were not a JSON object. They were: {one_line(text, 200)}"
        return ToolCall(call_id, name, {}, barred=why, opaque=self.opaque)


class Fragments:
    """Servers leave out the index, repeat the name, or give parallel calls one index and no IDs."""

    def __init__(self, offered: Collection[str]) -> None:
        self.calls: list[OpenCall] = []
        self._offered = offered
        self._by_index: dict[int, OpenCall] = {}

    def add(self, index: int | None, call_id: str, name: str, arguments: str) -> OpenCall:
        call = self._addressed(index, call_id, name)
        if call and call_id == call.id != "" and arguments.startswith("{") and _resent(call, arguments):
            return call
        if call and not name and call_id in ("", call.id) and arguments.strip():
            # A gateway may put "{}" before or after the real arguments. It is not a call of its own.
            if call.arguments.tell() == 2 and call.arguments.getvalue() == "{}":
                call.arguments = StringIO()
            elif arguments == "{}" and _parsed(call.arguments.getvalue()) is not None:
                return call
        if call is None or self._starts_another(call, call_id, name, arguments):
            self.calls.append(call := OpenCall(call_id, name or (call.name if call else "")))
        elif name != call.name:
            call.name += name
        if index is not None:
            self._by_index[index] = call
        call.id = call.id or call_id
        call.arguments.write(arguments)
        return call

    def _addressed(self, index: int | None, call_id: str, name: str) -> OpenCall | None:
        if index is not None and index not in self._by_index and (name or call_id or not self.calls):
            return None
        current = self._by_index.get(-1 if index is None else index) or (
            self.calls[-1] if self.calls else None
        )
        if current and call_id and current.id != call_id:
            return next((call for call in self.calls if call.id == call_id), current)
        return current

    def _starts_another(self, call: OpenCall, call_id: str, name: str, arguments: str) -> bool:
        if name and call.name:
            if call_id and call.id and call_id != call.id:
                return True
            if name != call.name:  # Unless the name itself comes in pieces.
                return call.name in self._offered or call.arguments.tell() > 0
        return arguments.lstrip().startswith("{") and _parsed(call.arguments.getvalue()) is not None


def whole_characters(text: str) -> str:
    """Joins the halves of an emoji that arrived apart, and replaces what cannot be stored."""
    return storable(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _resent(call: OpenCall, arguments: str) -> bool:
    """Some servers repeat the whole call in their last fragment."""
    return (args := _parsed(arguments)) is not None and args == _parsed(call.arguments.getvalue())


def _parsed(text: str) -> Json | None:
    if not text.rstrip().endswith("}"):
        return None
    try:
        args: Any = json.loads(text, parse_int=_small_int, parse_float=_finite, parse_constant=str)
    except ValueError, RecursionError:
        return None
    return args if isinstance(args, dict) else None


def _small_int(digits: str) -> int | str:
    return int(digits) if len(digits) < 19 else digits  # A checkpoint holds 64 bits.


def _finite(digits: str) -> float | str:
    return number if math.isfinite(number := float(digits)) else digits
