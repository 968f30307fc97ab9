"""The read, answer, print loop on a terminal."""

import os
import signal
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import Input
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import Output
from prompt_toolkit.output.plain_text import PlainTextOutput

from chatbot.conversation import StoreFault, read_uuid
from chatbot.terminal.dispatch import handle
from chatbot.terminal.loop import Loop
from chatbot.terminal.picker import pick_thread
from chatbot.terminal.prompt import Prompt
from chatbot.terminal.registry import find_command
from chatbot.terminal.session import Session, is_quit
from chatbot.terminal.style import can_draw
from chatbot.terminal.typeahead import Typeahead


def run_repl(session: Session, loop: Loop) -> None:
    if can_draw(sys.stdout):
        session.pick = lambda threads: pick_thread(threads, session.lang)
    with create_app_session(output=None if can_draw(sys.stdout) else PlainTextOutput(sys.stdout)):
        _converse(session, Prompt(session), loop)


class _Line(NamedTuple):
    text: str
    literal: bool
    held: int | None  # Its unsent copy, if it was typed ahead.


def _converse(session: Session, prompt: Prompt, loop: Loop) -> None:
    typeahead = Typeahead(session.conversation)
    returned: deque[_Line] = deque()  # Messages that the database failed, each to be offered again.

    async def answer(line: _Line) -> None:
        with _keeping_keys(prompt.input, loop, typeahead), _bracketed_paste(prompt.output):
            await handle(session, line.text, literal=line.literal)

    # Raw from start to end, so that no key is ever echoed into an answer.
    with prompt.input.raw_mode(), suppress(EOFError):
        while True:
            try:
                busy = session.follow or _has_typeahead(prompt.input)
                offered = returned.popleft() if returned and not busy else None
                line = _Line(*loop.run(prompt.read(offered.text if offered else "")), typeahead.take())
                line = offered if offered and offered.text == line.text else line
                session.held = line.held
                if is_quit(line.text):
                    with suppress(StoreFault):
                        session.discard_held()
                    return
                if not line.text.strip():
                    session.follow = None
                    continue
                follow = session.follow
                loop.run(answer(line))
                if isinstance(session.conversation.problem, StoreFault) and not follow and _is_message(line):
                    returned.insert(0 if offered else len(returned), line._replace(held=session.held))
                    session.say(
                        "Your message is back at the prompt: Enter sends it again, and Ctrl-C clears it.",
                        "メッセージを入力欄に戻します。Enter で再送、Ctrl-C で消去できます。",
                    )
            except KeyboardInterrupt:
                session.follow = None


def _is_message(line: _Line) -> bool:
    return not read_uuid(line.text) and (line.literal or not find_command(line.text))


def _has_typeahead(keyboard: Input) -> bool:
    store_typeahead(keyboard, keys := get_typeahead(keyboard))  # Reading them takes them.
    return bool(keys)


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
