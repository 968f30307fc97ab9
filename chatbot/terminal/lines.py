"""Line mode: a chat read from a pipe or a file."""

import sys
from collections.abc import Iterator
from typing import NoReturn

from chatbot.conversation import MESSAGE_BYTES, too_large
from chatbot.decoding import Decoded, decode
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.terminal.dispatch import handle
from chatbot.terminal.loop import Loop
from chatbot.terminal.session import Session, is_quit


def run_lines(session: Session, loop: Loop) -> None:
    session.preload()
    conversation, told = session.conversation, set[Phrase]()
    for line in _lines():
        if isinstance(line, Problem):
            loop.run(conversation.attempt(_fail(line)))
            continue
        for remark in line.remarks("stdin"):
            if remark not in told:
                told.add(remark)
                conversation.notify(remark)
        if is_quit(line.text):
            return
        if line.text.strip():
            loop.run(handle(session, line.text))


def _lines() -> Iterator[Decoded | Problem]:
    """Each line is decoded by itself, since the next may not have been written yet."""
    while data := sys.stdin.buffer.readline(MESSAGE_BYTES + 3):
        if len(data.rstrip(b"\r\n")) > MESSAGE_BYTES:
            while data and not data.endswith(b"\n"):
                data = sys.stdin.buffer.readline(MESSAGE_BYTES)
            yield too_large()
        elif b"\0" in data or (line := decode(data.rstrip(b"\r\n"))) is None:
            yield UsageProblem(
                "This line is binary, or UTF-16. Convert the input to UTF-8.",
                "この行はバイナリか UTF-16 です。入力を UTF-8 に変換してください。",
            )
        else:
            yield line


async def _fail(problem: Problem) -> NoReturn:
    raise problem
