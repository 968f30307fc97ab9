"""Tab completes commands, and their arguments."""

from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from chatbot.terminal.registry import COMMANDS
from chatbot.terminal.session import Session


class CommandCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        if not text.startswith("/") or "\n" in text:
            return
        name, space, typed = text[1:].partition(" ")
        if not space:
            typed = text.lower()
            choices = [(f"/{c.name}", c.summary.say(self._session.lang)) for c in COMMANDS.values()]
        elif name not in COMMANDS or (source := COMMANDS[name].choices) is None:
            return
        elif source == "path":
            yield from PathCompleter(expanduser=True).get_completions(Document(typed), complete_event)
            return
        else:
            choices = list(source(self._session))
        for value, description in choices:
            if value.startswith(typed):
                yield Completion(value, -len(typed), display_meta=description)
