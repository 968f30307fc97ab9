"""Questions that work on a terminal, and with answers piped in one to a line."""

import sys
from collections.abc import Sequence
from getpass import getpass

from prompt_toolkit import prompt as edit_line
from prompt_toolkit.completion import WordCompleter

from chatbot.phrases import Phrase
from chatbot.plaintext import fold, one_line, printable
from chatbot.redaction import redact
from chatbot.settings import Settings

_MOST_LISTED = 30


class Console:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def pick(self, question: Phrase, names: Sequence[str], labels: Sequence[str], default: str) -> str:
        """The name with the typed number, or else what was typed."""
        for number, label in enumerate(labels[:_MOST_LISTED], 1):
            print(f"{number:>3}. {printable(label)}")
        if (more := len(labels) - _MOST_LISTED) > 0:
            rest = Phrase(
                f"…and {more} more. Type part of a name to see them.",
                f"…ほか {more} 件。名前の一部を入力すると候補が出ます。",
            )
            print(rest.say(self._settings.lang))
        typed = self.ask(question, default, choices=names)
        return {str(number): name for number, name in enumerate(names, 1)}.get(fold(typed).rstrip("."), typed)

    def ask(
        self,
        question: Phrase,
        default: str | None = None,
        *,
        example: str = "",
        required: bool = True,
        choices: Sequence[str] = (),
    ) -> str:
        prompt = question.say(self._settings.lang)
        if default:
            prompt += f" [{one_line(redact(default, self._settings), 100)}]"
        elif example:
            prompt += Phrase(f" (such as {example})", f"（例: {example}）").say(self._settings.lang)
        while not (answer := self.read(f"{prompt}: ", choices=choices) or default or "") and required:
            pass
        return answer

    def read(self, prompt: str, *, hidden: bool = False, choices: Sequence[str] = ()) -> str:
        if not sys.stdin.isatty():
            typed = input(prompt)
            print()
        elif hidden:
            typed = getpass(prompt)
        else:
            completer = WordCompleter(list(choices), ignore_case=True, match_middle=True, sentence=True)
            typed = edit_line(prompt, completer=completer if choices else None)
        return printable(typed).strip().lstrip("\ufeff").strip("\"'")
