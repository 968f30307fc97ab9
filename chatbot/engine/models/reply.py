"""A reply as it streams in. Every protocol writes to one of these, which keeps only the text itself."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal

from chatbot.engine.models.calls import Fragments, OpenCall, whole_characters
from chatbot.engine.models.think_tags import ThinkTags
from chatbot.engine.request import AnswerPart, Completion
from chatbot.events import Retraction
from chatbot.parts import Json, Reasoning, Text, Usage

Ending = Literal["complete", "length", "filtered", "cut"]
Kind = type[Text] | type[Reasoning]

# Any other reason is taken for a failure, such as DeepSeek's "insufficient_system_resource".
_WHOLE = re.compile(
    r"stop(_sequence)?|(tool|function)_(calls?|use)|eos(_token)?|end(_turn)?|completed?|finished"
)
_FILTERED = re.compile("content_filter|refusal|safety|prohibited|recitation")
_LENGTH = re.compile("length|max_(output_)?tokens|context_window_exceeded|token_limit")


@dataclass
class _Run:
    """An unbroken stretch of text or of reasoning."""

    kind: Kind
    text: bytearray = field(default_factory=bytearray)  # A list of pieces would take 60 bytes for each.
    opaque: Json = field(default_factory=dict)
    sealed: bool = False


class Reply:
    def __init__(
        self,
        on_piece: Callable[[Text | Reasoning], None],
        offered: Collection[str] = (),
        opened: bool | None = False,
    ) -> None:
        self.usage: Usage | None = None
        self.finish_reason = ""
        self.has_text = False
        self.lacked_opening_tag: bool | None = None  # None unless that was a surprise, either way.
        self._on_piece = on_piece
        self._parts: list[_Run | OpenCall] = []
        self._tags = ThinkTags(opened)
        self._fragments = Fragments(offered)
        self._halves: dict[Kind, str] = {Text: "", Reasoning: ""}

    @property
    def is_empty(self) -> bool:
        return not self._parts and not self._tags.is_holding

    @property
    def ending(self) -> Ending:
        reason = self.finish_reason.lower()
        if _FILTERED.search(reason):
            return "filtered"
        return "length" if _LENGTH.search(reason) else "complete" if _WHOLE.fullmatch(reason) else "cut"

    def add_text(self, text: str, last: bool = False) -> None:
        for kind, piece in self._tags.feed(self._whole(Text, text, last), last):
            if kind == "retract":
                if self._relabel(Text, Reasoning):
                    self.has_text, self.lacked_opening_tag = False, True
                    self._on_piece(Text("\n\n"))  # What was shown cannot be taken back, only set apart.
                    self._on_piece(Retraction())
            elif kind == "restore":
                if self.ending != "complete":  # The closing tag may have been still to come.
                    continue
                self.lacked_opening_tag = False if self._has_reasoning() else None
                for run in self._relabel(Reasoning, Text):
                    self.has_text = True
                    self._on_piece(Text(run.text.decode()))
            else:
                self._write(Text if kind == "text" else Reasoning, piece)

    def add_reasoning(self, text: str) -> None:
        if text:
            self._tags.settle()
            self._write(Reasoning, self._whole(Reasoning, text))

    def seal_reasoning(self, opaque: Json) -> None:
        """Ends the current reasoning, which may have no text, with what its server needs back."""
        run = self._run(Reasoning)
        run.opaque, run.sealed = opaque, True

    def sign(self, opaque: Json) -> None:
        """For protocols that have one signature for all of a reply's reasoning."""
        runs = (part for part in self._parts if isinstance(part, _Run) and part.kind is Reasoning)
        if (run := next(runs, None)) is None:
            self._parts.insert(0, run := _Run(Reasoning))
        run.opaque = opaque

    def add_call(self, index: int | None, call_id: str = "", name: str = "", arguments: str = "") -> OpenCall:
        before = len(self._fragments.calls)
        call = self._fragments.add(index, call_id, name, arguments)
        if len(self._fragments.calls) > before:
            self._parts.append(call)
        return call

    def flush(self) -> None:
        """Lets out what was held back in case it became a tag."""
        self.add_text("", last=True)

    def completion(self) -> Completion:
        taken: set[str] = set()
        parts: list[AnswerPart] = []
        for part in self._parts:
            if isinstance(part, OpenCall):
                parts.append(part.close(taken))
            else:
                text = part.text.decode()
                parts.append(Text(text) if part.kind is Text else Reasoning(text, part.opaque))
        return Completion(tuple(parts), self.usage)

    def _has_reasoning(self) -> bool:
        return any(isinstance(part, _Run) and part.kind is Reasoning and part.text for part in self._parts)

    def _whole(self, kind: Kind, text: str, last: bool = False) -> str:
        """Holds back the first half of a surrogate pair until its second half comes."""
        text, self._halves[kind] = self._halves[kind] + text, ""
        if not last and "\ud800" <= text[-1:] <= "\udbff":
            text, self._halves[kind] = text[:-1], text[-1]
        return whole_characters(text)

    def _write(self, kind: Kind, text: str) -> None:
        if text:
            self._run(kind).text += text.encode()
            self.has_text |= kind is Text
            self._on_piece(kind(text))

    def _run(self, kind: Kind) -> _Run:
        last = self._parts[-1] if self._parts else None
        if not isinstance(last, _Run) or last.kind is not kind or last.sealed:
            self._parts.append(last := _Run(kind))
        return last

    def _relabel(self, old: Kind, new: Kind) -> list[_Run]:
        runs = [
            part for part in self._parts if isinstance(part, _Run) and part.kind is old and not part.opaque
        ]
        for run in runs:
            run.kind = new
        return runs
