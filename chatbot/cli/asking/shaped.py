"""The output of `--schema` and `--code`: one part of the whole answer, or nothing."""

import sys
from collections.abc import Callable
from dataclasses import replace

from chatbot.events import (
    Done,
    Error,
    Event,
    Notice,
    Question,
    Refused,
    Retraction,
    Text,
    ToolCall,
    ToolResult,
    to_json,
)
from chatbot.phrases import Lang, Problem
from chatbot.terminal.output import Output

# Given what the model said before each round of tool calls and, last, after them all. Raises Problem.
Shape = Callable[[list[str]], str]


class ShapedOutput(Output):
    def __init__(self, lang: Lang, shape: Shape, *, json: bool) -> None:
        super().__init__(lang, sys.stderr)
        self.misshapen = False
        self._shape = shape
        self._json = json
        self._said: list[list[str]] = [[]]

    def __call__(self, event: Event) -> None:
        match event:
            case Text(text):
                self._said[-1].append(text)
            case Retraction():
                self._said[-1].clear()
            case ToolCall():
                self._said.append([])
                self._show(event)
            case Done(status="answered"):
                self._finish(event)
            case Question(text=text) | Refused(text) if not self._json:
                self._show(Notice(text))  # Off standard output, where it would pass for the result.
            case ToolResult(data={"card": _}) if not self._json:
                pass
            case _:
                self._show(event)

    def _finish(self, done: Done) -> None:
        try:
            self._show(Text(self._shape(["".join(pieces) for pieces in self._said])))
        except Problem as problem:
            self.misshapen = True
            self._show(Error(problem.phrase.say(self.lang)))
        self._show(replace(done, status="failed") if self.misshapen else done)

    def _show(self, event: Event) -> None:
        if self._json:
            self.write(to_json(event) + "\n")
        else:
            super().__call__(event)
