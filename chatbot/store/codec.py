"""Typed values as JSON, for rows, checkpoints and exports. Fields at their defaults are left out."""

import json
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from typing import Any, get_args

from chatbot.parts import Json, Part, ToolCall, Usage
from chatbot.phrases import Phrase
from chatbot.plaintext import storable
from chatbot.store.records import NO_DETAILS, Details, Options

PARTS: dict[str, type[Part]] = {kind.type: kind for kind in get_args(Part)}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def plain(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, tuple):
        return [plain(each) for each in value]
    if value is NO_DETAILS:
        return {}
    if (defaults := _defaults(type(value))) is None:  # type: ignore[arg-type]
        return value
    found = {"type": kind} if (kind := getattr(value, "type", None)) else {}
    for name, default in defaults:
        if (given := getattr(value, name)) != default:
            found[name] = plain(given)
    return found


@cache
def _defaults(kind: Any) -> list[tuple[str, Any]] | None:
    if not is_dataclass(kind):
        return None
    return [
        (each.name, each.default if each.default_factory is MISSING else each.default_factory())
        for each in fields(kind)
        if each.compare  # Which leaves out a file's bytes.
    ]


def dump(value: Any) -> str | None:
    """None for a value with nothing in it."""
    return storable(_encode(found)) if (found := plain(value)) else None


def read_call(given: Json) -> ToolCall:
    return ToolCall(**{name: value for name, value in given.items() if name != "type"})


def read_part(given: Json) -> Part:
    kind = PARTS[given.pop("type")]
    if "call" in given:
        given["call"] = read_call(given["call"])
    if "calls" in given:
        given["calls"] = tuple(map(read_call, given["calls"]))
    if "choices" in given:
        given["choices"] = tuple(given["choices"])
    return kind(**given)


def load_parts(text: str | None) -> tuple[Part, ...]:
    return tuple(map(read_part, json.loads(text))) if text else ()


def load_details(text: str | None) -> Details:
    if not text:
        return NO_DETAILS
    given = json.loads(text)
    for name, read in (
        ("usage", lambda counts: Usage(**counts)),
        ("context", tuple),
        ("cause", Phrase._make),
    ):
        if name in given:
            given[name] = read(given[name])
    return Details(**given)


def load_options(text: str | None) -> Options:
    given: Json = json.loads(text) if text else {}
    values: Json = {name: tuple(each) if isinstance(each, list) else each for name, each in given.items()}
    return Options(**values)
