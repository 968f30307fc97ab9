"""Line mode: a chat read from a pipe or a file."""

import sys
from collections.abc import Iterator
from typing import NoReturn

from chatbot.conversation import MESSAGE_BYTES, too_large
from chatbot.phrases import Problem, UsageProblem
from chatbot.terminal.dispatch import handle
from chatbot.terminal.loop import Loop
from chatbot.terminal.session import Session, is_quit


def run_lines(session: Session, loop: Loop) -> None:
    session.preload()
    for line in _lines():
        if isinstance(line, Problem):
            loop.run(session.conversation.attempt(_fail(line)))
        elif is_quit(line):
            return
        elif line.strip():
            loop.run(handle(session, line))


def _lines() -> Iterator[str | Problem]:
    while data := sys.stdin.buffer.readline(MESSAGE_BYTES + 3):
        if len(data.rstrip(b"\r\n")) > MESSAGE_BYTES:
            while data and not data.endswith(b"\n"):
                data = sys.stdin.buffer.readline(MESSAGE_BYTES)
            yield too_large()
            continue
        try:
            yield data.decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            yield UsageProblem(
                "This line is not UTF-8. Convert the input to UTF-8.",
                "この行は UTF-8 ではありません。入力を UTF-8 に変換してください。",
            )


async def _fail(problem: Problem) -> NoReturn:
    raise problem
