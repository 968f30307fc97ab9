"""What a server offers. It is kept on disk, so that no server has to start until it is called."""

import json
import re
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from chatbot.parts import Json
from chatbot.tools.mcp.config import write_privately
from chatbot.tools.mcp.entry import digest

_LONGEST_NAME = 64
_BEFORE_HASH = _LONGEST_NAME - 9
_NOT_AT_THE_TOP = ("oneOf", "anyOf", "allOf", "not", "enum")  # OpenAI and Anthropic refuse the whole request.


@dataclass(frozen=True)
class Catalog:
    """Tools and prompts are in the protocol's own form."""

    protocol: str = ""  # The revision that the server speaks. Empty if it has never answered.
    tools: list[Json] = field(default_factory=list)
    rejected: dict[str, str] = field(default_factory=dict)  # Why each tool that is left out cannot be used.
    prompts: list[Json] = field(default_factory=list)
    has_resources: bool = False
    made: float = field(default_factory=time.time, compare=False)

    @property
    def age(self) -> float:
        return abs(time.time() - self.made)

    @staticmethod
    def load(path: Path, edition: str) -> Catalog | None:
        with suppress(OSError, ValueError, TypeError, KeyError):
            return Catalog(**json.loads(path.read_bytes())[edition])
        return None

    def save(self, path: Path, edition: str) -> None:
        with suppress(OSError):  # It is only a cache.
            write_privately(path, json.dumps({edition: asdict(self)}).encode())


def model_names(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """SERVER__TOOL for each server and tool, distinct and in a form that every provider takes."""
    exact = [f"{_in_ascii(server, 'mcp')}__{_in_ascii(tool, 'tool')}" for server, tool in pairs]
    plain = list(map(_valid, exact))
    uses, exact_uses = Counter(plain), Counter(exact)

    def keeps(name: str, written: str) -> bool:
        alone = exact_uses[name] == 1 if name == written else uses[name] == 1
        return alone and len(name) <= _LONGEST_NAME

    return [
        name if keeps(name, written) else f"{name[:_BEFORE_HASH]}_{digest(*pair)[:8]}"
        for name, written, pair in zip(plain, exact, pairs, strict=True)
    ]


def name_prefix(server: str) -> str:
    """What the name of each of its tools starts with. It is known without the server's list."""
    return _valid(f"{_in_ascii(server, 'mcp')}__")[:_BEFORE_HASH]


def _valid(name: str) -> str:
    return re.sub(r"^(?=[^A-Za-z_])", "_", re.sub(r"[^A-Za-z0-9_-]", "_", name))


def _in_ascii(name: str, kind: str) -> str:
    """A Japanese name would otherwise become a row of underscores."""
    return (
        name
        if name.isascii()
        else "_".join([*(re.findall("[A-Za-z0-9]+", name) or [kind]), digest(name)[:4]])
    )


def model_schema(schema: Json) -> Json:
    """The schema whole, with what some providers insist on spelled out, and what they refuse put in words."""
    rules = {key: schema[key] for key in _NOT_AT_THE_TOP if key in schema}
    kept: Json = {"properties": {}} | {key: value for key, value in schema.items() if key not in rules}
    if rules:
        said = f"The arguments must also fit: {json.dumps(rules, ensure_ascii=False)}"
        kept["description"] = f"{schema.get('description', '')} {said}".strip()
    whole: Json = json.loads(json.dumps(kept), object_hook=_with_items)
    return whole


def _with_items(node: Json) -> Json:
    return node | {"items": {}} if node.get("type") == "array" and "items" not in node else node
