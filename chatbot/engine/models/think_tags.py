"""Reasoning that a server leaves inside the answer, between <think> and </think>, split anywhere."""

import re
from collections.abc import Iterator
from typing import Literal

from chatbot.providers import ModelChoice
from chatbot.providers.cache import Cached
from chatbot.settings import Settings

# "retract" means that all the text so far was reasoning. "restore" means that all the reasoning was text.
Piece = tuple[Literal["text", "reasoning", "retract", "restore"], str]

_OPEN, _CLOSE = "<think>", "</think>"
_MARKS = re.compile(r"`+|~{3,}|\n|</?think>")
# What may yet grow into one of those marks.
_UNFINISHED = re.compile(r"(`+|~+|</?(t(h(i(nk?)?)?)?)?|</think>)\Z")
_BEFORE_A_MENTION = " \"'`“‘「『（("
_BEFORE_AN_END = "\n.!?。！？"


# Models whose chat templates write the opening tag.
_OPENED_BY_TEMPLATE = re.compile(r"deepseek.?r1|qwq|qwen3.*thinking", re.IGNORECASE)
_HOSTED = re.compile(r"(^|/|databricks-)(claude|gemini|gpt-\d)", re.IGNORECASE)


class OpeningTag:
    """Whether a model's answers lack the opening tag. No stream shows that in time, so the home remembers it."""

    def __init__(self, choice: ModelChoice, settings: Settings) -> None:
        self._cached = Cached(settings, "think-tags", f"{choice.url} {choice.name}")
        self.is_left_out: bool | None = None  # None for a model that never reasons in its text.
        if choice.protocol in ("chat", "watsonx") and not _HOSTED.search(choice.name):
            by_name = _OPENED_BY_TEMPLATE.search(choice.name)
            self.is_left_out = bool((self._cached.read() or {}).get("left_out", by_name))

    def learn(self, is_left_out: bool) -> None:
        self.is_left_out = is_left_out
        self._cached.write({"left_out": is_left_out})


class ThinkTags:
    """Only a tag that opens the answer starts reasoning. Tags in code, and tags that prose mentions, stay text.

    Some chat templates write the opening tag into the prompt, so the answer has only the closing one.
    `opened` says to expect that, and None rules it out.
    """

    def __init__(self, opened: bool | None = False) -> None:
        self._state: Literal["start", "reasoning", "unsure", "text"] = "start"
        self._presumed = bool(opened)
        self._may_retract = opened is not None
        self._held = ""
        self._skip_space = False
        self._last = "\n"  # The character before `_held`.
        self._line = ""  # How the current line starts.
        self._code = ""  # The backticks or tildes that opened the current code.
        self._fenced = False

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def settle(self) -> None:
        """The server sends reasoning in a field of its own, so no tag was left out."""
        if self._state == "start":
            self._presumed = self._may_retract = False

    def feed(self, text: str, last: bool = False) -> Iterator[Piece]:
        text, self._held = self._held + text, ""
        if self._state == "start":
            opening = text.lstrip()
            if not last and _OPEN.startswith(opening) and opening != _OPEN:
                self._held = text
                return
            if opening.startswith(_OPEN):
                text, self._presumed = opening.removeprefix(_OPEN), False
                self._state, self._skip_space = "reasoning", True
            else:
                self._state = "reasoning" if self._presumed else "unsure" if self._may_retract else "text"
        if self._state != "text" and not last and (tail := _UNFINISHED.search(text, max(0, len(text) - 16))):
            text, self._held = text[: tail.start()], tail[0]
        if self._state != "text" and (end := self._closing(text)) is not None:
            if self._state == "unsure":
                yield "retract", ""
            yield from self._piece("reasoning", text[:end])
            text, self._held = text[end + len(_CLOSE) :] + self._held, ""
            self._state, self._skip_space, self._presumed = "text", True, False
        yield from self._piece("reasoning" if self._state == "reasoning" else "text", text)
        if self._state == "text" and self._held:
            yield from self.feed("")
        if last and self._presumed:
            yield "restore", ""

    def _piece(self, kind: Literal["text", "reasoning"], text: str) -> Iterator[Piece]:
        if self._skip_space:
            text = text.lstrip()
        if text:
            self._skip_space = False
            yield kind, text

    def _closing(self, text: str) -> int | None:
        """Where reasoning ends in this text, if it does."""
        line_start = 0
        for mark in _MARKS.finditer(text):
            start, found = mark.start(), mark[0]
            before = text[start - 1] if start else self._last
            after = (text[mark.end() : mark.end() + 1] or self._held)[:1]
            line = self._line + text[line_start : min(start, line_start + 8)]
            if found == "\n":
                self._line, line_start = "", mark.end()
                self._code = self._code if self._fenced else ""
            elif found == _CLOSE:
                # Where none is expected, only a tag at the end of a line or a sentence counts.
                inside = before in _BEFORE_A_MENTION if self._presumed else before not in _BEFORE_AN_END
                mentioned = inside and after != "\n"
                if self._state == "reasoning" and not self._presumed:
                    if (
                        not before == after == "`"
                    ):  # Reasoning's own code may be left open, so it is not followed.
                        return start
                elif not (self._code or mentioned or line.startswith(("    ", "\t"))):
                    return start
            elif found == _OPEN:
                if self._state == "unsure":  # The answer is about these tags.
                    self._state = "text"
                    return None
            elif not self._code:
                self._code, self._fenced = found, len(found) >= 3
            elif found.startswith(self._code):
                self._code, self._fenced = "", False
        self._line = (self._line + text[line_start : line_start + 8])[:8]
        self._last = text[-1:] or self._last
        return None
