"""Tab completes commands, their arguments, and a path after @."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from chatbot.files.spelling import as_saved, composed
from chatbot.phrases import Problem
from chatbot.plaintext import printable
from chatbot.terminal.registry import COMMANDS, available
from chatbot.terminal.session import Session


class CommandCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        from chatbot.files.naming import unfinished_mention, unfinished_name

        text = document.text_before_cursor
        name, space, typed = text[1:].partition(" ")
        if (mention := unfinished_mention(text)) is not None:
            yield from _paths(mention)
            return
        if not text.startswith("/") or "\n" in text:
            return
        if not space:
            typed = text
            choices = [(f"/{c.name}", c.summary.say(self._session.lang)) for c in available(self._session)]
        elif name not in COMMANDS or (source := COMMANDS[name].choices) is None:
            return
        elif source == "path":
            yield from _paths(unfinished_name(typed))
            return
        else:
            try:
                choices = list(source(self._session))
            except Problem:  # The database may be down. The command itself will say so.
                return
        for value, description in choices:
            if value.casefold().startswith(typed.casefold()):
                yield Completion(value, -len(typed), display_meta=description)


def _paths(typed: str) -> Iterator[Completion]:
    """A space is escaped, unless the name is in quotes. Hidden files are offered only after their dot."""
    quoted, start = typed.startswith('"'), typed.removeprefix('"').replace("\\ ", " ")
    folder, begun = os.path.split(composed(start))
    with suppress(OSError, ValueError):
        for name, path in sorted((composed(each.name), each) for each in as_saved(folder).iterdir()):
            if name.startswith(begun) and (begun or not name.startswith(".")) and name == printable(name):
                rest, slash = name[len(begun) :], "/" * os.path.isdir(path)  # noqa: PTH112 (Path's own may raise.)
                rest = rest if quoted else re.sub(r"\s", r"\\\g<0>", rest)
                yield Completion(rest + (slash or '"' * quoted), display=name + slash)
