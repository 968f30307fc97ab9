"""Which tools a thread has on, and the options that switch them by name or by server."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from chatbot.phrases import UsageProblem
from chatbot.plaintext import fold, one_line
from chatbot.tokens import count_tokens


class Switch(NamedTuple):
    name: str
    group: str
    description: str
    offered_as: object  # All that the model is sent about the tool.
    on: bool

    @property
    def tokens(self) -> int:
        return count_tokens(json.dumps(self.offered_as, ensure_ascii=False))


@dataclass(frozen=True)
class Switchboard:
    switches: Sequence[Switch]
    servers: Sequence[str]  # One that has failed, or has never been started, has no tools yet.
    only: tuple[str, ...] | None  # What a persona limits the thread to.
    off: tuple[str, ...]

    def of(self, name: str) -> list[Switch]:
        return [each for each in self.switches if name in (each.name, each.group)]

    def wants(self, name: str) -> bool:
        return name not in self.off and (self.only is None or name in self.only)

    def named(self, typed: str) -> list[str]:
        """The tools and groups that these words stand for. A group that is among them stands for its tools."""
        groups = [*self.servers, *(each.group for each in self.switches if each.group)]
        found = matching(typed, [*groups, *(each.name for each in self.switches)])
        covered = {each.name for each in self.switches if each.group in found and each.group != each.name}
        return [name for name in found if name not in covered]

    def switched(self, names: Sequence[str], *, on: bool) -> dict[str, Any]:
        """The thread's new options."""
        if not on:
            return {"tools_off": tuple(dict.fromkeys([*self.off, *names]))}
        wanted = [each for name in names for each in self.of(name)]
        # When one tool of a server that is off comes on, the others stay off by their own names.
        opened = {each.group for each in wanted} & {*self.off}
        off = [*self.off, *(each.name for each in self.switches if each.group in opened)]
        freed = {*names, *opened, *(each.name for each in wanted)}
        return {
            "tools": None if self.only is None else tuple(dict.fromkeys([*self.only, *names])),
            "tools_off": tuple(name for name in dict.fromkeys(off) if name not in freed),
        }


def matching(typed: str, known: Sequence[str]) -> list[str]:
    """Each word is a name, a pattern such as git__*, or "all". Case and width do not matter."""
    known = list(dict.fromkeys(known))
    if whole := [name for name in known if name == typed] or [n for n in known if fold(n) == fold(typed)]:
        return whole  # A server's name may hold a space.
    found: list[str] = []
    for word in re.findall(r"[^\s,、]+", fold(typed)) or [typed]:
        pattern = "*" if word in ("all", "すべて", "全部") else word
        if not (names := [name for name in known if fnmatchcase(fold(name), pattern)]):
            word, choices = one_line(word, 70), one_line(", ".join(known), 400) or "-"
            raise UsageProblem(
                f"Nothing here is named {word}. There are: {choices}",
                f"{word} という名前はありません。指定できる名前: {choices}",
            )
        found += names
    return list(dict.fromkeys(found))
