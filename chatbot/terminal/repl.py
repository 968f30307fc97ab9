"""The read, answer, print loop on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from prompt_toolkit.input import Input
from prompt_toolkit.input.typeahead import store_typeahead
from prompt_toolkit.keys import Keys

from chatbot.terminal.loop import Loop
from chatbot.terminal.picker import pick_thread
from chatbot.terminal.prompt import Prompt
from chatbot.terminal.session import Session, is_quit


def run_repl(session: Session, loop: Loop) -> None:
    prompt = Prompt(session)
    session.pick = lambda threads: pick_thread(threads, session.lang, prompt.input, prompt.output)

    async def handle(line: str, literal: bool) -> None:
        with _keeping_keys(prompt.input, loop), prompt.bracketed_paste():
            await session.handle(line, literal=literal)

    # Raw from start to end, so that no key is ever echoed into an answer.
    with prompt.input.raw_mode(), suppress(EOFError):
        while True:
            try:
                line, literal = loop.run(prompt.read())
                if is_quit(line):
                    return
                if line.strip():
                    loop.run(handle(line, literal))
                else:
                    session.follow = None
            except KeyboardInterrupt:
                session.follow = None


@contextmanager
def _keeping_keys(keyboard: Input, loop: Loop) -> Iterator[None]:
    """Keys typed during an answer wait for the next prompt, but Ctrl-C acts at once."""

    def read() -> None:
        for key in keyboard.read_keys():
            if key.key == Keys.ControlC:
                loop.interrupt()
            else:
                store_typeahead(keyboard, [key])
        if keyboard.closed:
            loop.stop()

    with keyboard.attach(read):
        yield
