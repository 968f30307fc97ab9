"""The read, answer, print loop on a terminal."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import Input
from prompt_toolkit.input.typeahead import store_typeahead
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import Output
from prompt_toolkit.output.plain_text import PlainTextOutput

from chatbot.terminal.dispatch import handle
from chatbot.terminal.loop import Loop
from chatbot.terminal.picker import pick_thread
from chatbot.terminal.prompt import Prompt
from chatbot.terminal.session import Session, is_quit
from chatbot.terminal.style import can_draw
from chatbot.terminal.typeahead import Typeahead


def run_repl(session: Session, loop: Loop) -> None:
    if can_draw(sys.stdout):
        session.pick = lambda threads: pick_thread(threads, session.lang)
    with create_app_session(output=None if can_draw(sys.stdout) else PlainTextOutput(sys.stdout)):
        _converse(session, Prompt(session), loop)


def _converse(session: Session, prompt: Prompt, loop: Loop) -> None:
    typeahead = Typeahead(session.conversation)

    async def answer(line: str, literal: bool) -> None:
        with _keeping_keys(prompt.input, loop, typeahead), _bracketed_paste(prompt.output):
            await handle(session, line, literal=literal)

    # Raw from start to end, so that no key is ever echoed into an answer.
    with prompt.input.raw_mode(), suppress(EOFError):
        while True:
            try:
                line, literal = loop.run(prompt.read())
                session.held = typeahead.take()
                if is_quit(line):
                    session.discard_held()
                    return
                if line.strip():
                    loop.run(answer(line, literal))
                else:
                    session.follow = None
            except KeyboardInterrupt:
                session.follow = None


@contextmanager
def _bracketed_paste(screen: Output) -> Iterator[None]:
    """So that a paste during an answer is still one message."""
    screen.enable_bracketed_paste()
    screen.flush()
    try:
        yield
    finally:
        with suppress(OSError):  # The terminal may be gone.
            screen.disable_bracketed_paste()
            screen.flush()


@contextmanager
def _keeping_keys(keyboard: Input, loop: Loop, typeahead: Typeahead) -> Iterator[None]:
    """Keys typed during an answer wait for the next prompt, but Ctrl-C and Ctrl-Z act at once."""

    def read() -> None:
        for key in keyboard.read_keys():
            if key.key == Keys.ControlC:
                loop.interrupt()
            elif key.key == Keys.ControlZ and hasattr(signal, "SIGTSTP"):
                with keyboard.cooked_mode():
                    os.kill(0, signal.SIGTSTP)
            else:
                store_typeahead(keyboard, [key])
                typeahead.press(key)
        if keyboard.closed:
            loop.stop()

    with keyboard.attach(read):
        yield
