"""`chatbot`: the REPL on a terminal, and line mode on anything else."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import NoReturn

import chatbot.terminal.commands  # noqa: F401 (It registers them.)
from chatbot.conversation import MESSAGE_BYTES, too_large
from chatbot.phrases import Problem, UsageProblem
from chatbot.settings import Settings
from chatbot.terminal.loop import Loop
from chatbot.terminal.opening import open_conversation
from chatbot.terminal.output import choose_output
from chatbot.terminal.session import Session, is_quit
from chatbot.terminal.style import can_draw


def run_chat(settings: Settings, args: Namespace) -> int:
    typing = sys.stdin.isatty() and sys.stdout.isatty() and not args.json
    output = choose_output(settings.lang, sys.stdout, json=args.json, draw=typing and can_draw(sys.stdout))
    with open_conversation(settings, args, output) as conversation:
        session, loop = Session(conversation, output), Loop()
        output.on_closed = loop.stop
        session.greet(quietly=args.json)
        try:
            if typing:
                from chatbot.terminal.repl import run_repl

                run_repl(session, loop)
            else:
                _run_lines(session, loop)
        finally:
            output.remark(f"Thread ID: {conversation.id}")
    return 0


def _run_lines(session: Session, loop: Loop) -> None:
    session.preload()
    for line in _lines():
        if isinstance(line, Problem):
            loop.run(session.conversation.attempt(_fail(line)))
        elif is_quit(line):
            return
        elif line.strip():
            loop.run(session.handle(line))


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
