"""What each line of Markdown is, decided without looking at the lines after it.

A library's block parser needs the whole document, so it would start again on every chunk.
"""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from chatbot.terminal.markdown.formulas import Display
from chatbot.terminal.markdown.prose import SHORTEST_PIECE

Kind = Literal["blank", "text", "heading", "rule", "verbatim", "formula", "fence", "code", "fence_end"]

_MAX_DEPTH = 10
_BULLETS = "•◦▪"
_QUOTE = re.compile(r" {0,3}> ?")
_ITEM = re.compile(r"( *)([-+*]|[0-9]{1,9}[.)])(?: {1,4}|$)(?:\[([ xX])\] +)?")
_FENCE = re.compile(r"(`{3,}+(?!.*`)|~{3,}+)\s*([\w+#.-]*)")
_HEADING = re.compile(r"(#{1,6})(?: +|$)")
_RULE = re.compile(r" *+([-*_=])(?: *+\1){2,}+ *$")


class Line(NamedTuple):
    kind: Kind
    text: str = ""  # Without block markup. For a fence, its language.
    lead: str = ""  # Bullets and quote bars for the first row.
    hang: str = ""  # The same for the rows after it.
    level: int = 0


class _Container(NamedTuple):
    """An open quote or list item."""

    hang: str
    is_quote: bool = False
    least_indent: int = 0
    indent: int = 0


class _Fence(NamedTuple):
    margin: re.Pattern[str]
    end: re.Pattern[str]


@dataclass
class BlockReader:
    _containers: tuple[_Container, ...] = ()
    _fence: _Fence | None = None
    _formula: Display | None = None
    _in_paragraph: bool = False

    def read(self, source: str) -> Line:
        line = self._classify(source)
        self._in_paragraph = line.kind == "text"
        return line

    def _classify(self, source: str) -> Line:
        if self._fence and (margin := self._fence.margin.match(source)):
            code = source[margin.end() :]
            if not self._fence.end.fullmatch(code):
                return Line("code", code)
            self._fence = None
            return Line("fence_end")
        self._fence = None

        rest = self._continue_containers(_without_tabs(source))
        lead = self._hang()
        if self._formula and self._formula.holds(rest):
            self._formula = self._formula.after(rest)
            return Line("formula", rest, lead, lead)
        self._formula = None
        # Straight after an item's text, a deep indent only continues that text.
        may_be_code = not self._containers or not self._in_paragraph
        if may_be_code and rest.startswith("    ") and rest.strip() and not _starts_block(rest.lstrip()):
            return Line("verbatim", rest if "│" in lead else source)
        rest, markers = self._open_containers(rest)
        lead, hang, text = lead + markers, self._hang(), rest.lstrip(" ")

        if not text.strip() and not markers.strip("│ "):
            return Line("blank", "", lead, hang)
        if fence := _FENCE.match(text):
            self._fence = _open_fence(source, fence[1])
            return Line("fence", fence[2], lead, hang)
        if heading := _HEADING.match(text):
            return Line("heading", _title(text[heading.end() :]), lead, hang, len(heading[1]))
        if _RULE.match(text):
            return Line("rule", "", lead, hang)
        # A longer line is laid out before it has ended, so only its start may decide what it is.
        self._formula = Display.opened_by(text, anywhere=len(text) <= SHORTEST_PIECE)
        if self._formula and self._formula.certain and text.startswith(("$$", "\\")):
            return Line("formula", text, lead, hang)
        return Line("text", text if self._containers else rest, lead, hang)

    def _hang(self) -> str:
        return "".join([container.hang for container in self._containers])

    def _continue_containers(self, rest: str) -> str:
        continued = []
        for container in self._containers:
            indent = len(rest) - len(rest.lstrip(" "))
            if container.is_quote and (quote := _QUOTE.match(rest)):
                rest = rest[quote.end() :]
            elif container.is_quote or indent < min(container.least_indent, len(rest)):
                break
            elif indent < min(container.indent, len(rest)):
                container, rest = container._replace(indent=indent), rest[indent:]
            else:
                rest = rest[container.indent :]
            continued.append(container)
        self._containers = tuple(continued)
        return rest

    def _open_containers(self, rest: str) -> tuple[str, str]:
        markers = ""
        while len(self._containers) < _MAX_DEPTH:
            if match := _QUOTE.match(rest):
                marker = "│ "
                container = _Container(marker, is_quote=True)
            elif (match := _ITEM.match(rest)) and not _RULE.match(rest):
                marker = self._marker(match[2], match[3])
                offset = len(match[1])
                # Models nest by two spaces even under "1.", where CommonMark wants three.
                container = _Container(" " * len(marker), False, offset + 2, match.end(2) + 1)
            else:
                break
            self._containers += (container,)
            markers += marker
            rest = rest[match.end() :]
        return rest, markers

    def _marker(self, written: str, tick: str | None) -> str:
        box = "" if tick is None else "☐ " if tick == " " else "☑ "
        if written[0].isdigit():
            return f"{written} {box}"
        depth = sum(not container.is_quote for container in self._containers)
        return box or f"{_BULLETS[depth % len(_BULLETS)]} "


def _without_tabs(source: str) -> str:
    text = source.lstrip(" \t")
    return source[: len(source) - len(text)].expandtabs(4) + text.replace("\t", " ")


def _starts_block(text: str) -> bool:
    return bool(_ITEM.match(text) or text.startswith(("```", "~~~")))


def _title(text: str) -> str:
    bare = text.rstrip().rstrip("#")
    return bare.rstrip() if bare.endswith(" ") else text


def _open_fence(source: str, marks: str) -> _Fence:
    """Its code loses the quote marks and as much of the fence's own indent as it has."""
    before = source[: source.index(marks)]
    margin = re.sub(r"[^>\t]+", lambda run: f" {{0,{len(run[0])}}}+", before).replace("\t", "\t?+")
    return _Fence(re.compile(margin), re.compile(rf" {{0,3}}{marks[0]}{{{len(marks)},}}+\s*"))


def code_blocks(text: str) -> list[str]:
    """The exact code of each fenced block, without a final newline."""
    reader = BlockReader()
    blocks: list[list[str]] = []
    for line in map(reader.read, text.replace("\r\n", "\n").removesuffix("\n").split("\n")):
        if line.kind == "fence":
            blocks.append([])
        elif line.kind == "code":
            blocks[-1].append(line.text)
    return ["\n".join(block) for block in blocks]
