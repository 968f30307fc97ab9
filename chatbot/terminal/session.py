"""What a typed line means: a switch, a command or a message. The REPL and line mode share it."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from chatbot.conversation import Conversation
from chatbot.events import Outcome
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import fold
from chatbot.store.ids import read_uuid
from chatbot.store.records import Hit, Thread
from chatbot.store.transcript import entries
from chatbot.terminal.output import JsonOutput, Output
from chatbot.terminal.registry import find_command, unescape
from chatbot.terminal.style import Style

Follow = Callable[[str], Awaitable[Outcome | None]]
_RECAP_TURNS = 3


def is_quit(line: str) -> bool:
    return len(line) < 40 and fold(line).strip() in ("quit", "exit", "q", "/quit", "/exit", "/q")


class Session:
    def __init__(self, conversation: Conversation, output: Output) -> None:
        self.conversation = conversation
        self.store = conversation.store
        self.lang = conversation.settings.lang
        self.output = output
        self.style = Style(sys.stdout)
        self.style.color &= not isinstance(output, JsonOutput)
        # Only where someone is typing:
        self.pick: Callable[[Sequence[Thread]], Awaitable[str | None]] | None = None
        # What commands leave for the lines after them:
        self.follow: Follow | None = None  # Takes the next message instead of the model.
        self.prefill = ""
        self.attachments: list[dict[str, Any]] = []
        self.hits: list[Hit] = []
        self.steps_turn: int | None = None

    def say(self, en: str, ja: str) -> None:
        self.output.say(Phrase(en, ja).say(self.lang))

    def preload(self) -> None:
        with suppress(Problem):  # The first turn reports it.
            self.conversation.core.preload(self.conversation.model, self.output.warm_up)

    def greet(self, *, quietly: bool) -> None:
        if not quietly:
            model = self.model_name()
            self.say(
                f"Model: {model}. /help lists the commands; quit leaves.",
                f"モデル: {model}。/help でコマンド一覧、quit で終了します。",
            )
            self.recap()
        self.conversation.raise_question()

    def model_name(self) -> str:
        try:
            return self.conversation.model.spec
        except Problem:  # The thread's own model, which is not set up here.
            return f"{self.conversation.thread.model} (?)"

    async def handle(self, line: str, *, literal: bool = False) -> Outcome:
        """`literal` text is never a command."""
        return await self.conversation.attempt(self._carrying_files(line, literal))

    async def _carrying_files(self, line: str, literal: bool) -> Outcome | None:
        """Files not yet sent follow a change of thread, and the user is told."""
        thread = self.conversation.id
        outcome = await self.interpret(line, literal=literal)
        if self.attachments and self.conversation.id != thread:
            self._remind_of_attachments()
        return outcome

    async def interpret(self, line: str, *, literal: bool = False) -> Outcome | None:
        follow, self.follow = self.follow, None
        if is_quit(line):  # From the picker; the loops see to every other.
            raise SystemExit(0)
        if thread := read_uuid(line):
            return self.switch(thread)
        if not literal and (found := find_command(line)):
            command, argument = found
            return await command.run(self, argument)
        if follow:
            return await follow(line)
        return await self.send(line if literal else unescape(line))

    async def send(self, text: str) -> Outcome:
        self.steps_turn = None
        attachments: list[dict[str, Any]] = []
        if self.attachments and self._answers_the_question(text):
            self._remind_of_attachments()
        else:
            attachments, self.attachments = self.attachments, []
        self.output.begin_turn()
        return await self.conversation.send(text, attachments)

    def _answers_the_question(self, text: str) -> bool:
        """A file would make a new turn of a mere time or place."""
        from chatbot.language.reading import read

        return self.conversation.thread.waiting and read(text, self.conversation.settings.now()).fragment

    def _remind_of_attachments(self) -> None:
        self.say(
            "What you attached will go with your next message. /cancel drops it.",
            "添付したファイルは次のメッセージと一緒に送られます。/cancel で取り消せます。",
        )

    def switch(self, thread: str, showing: int | None = None) -> Outcome:
        previous = self.conversation.id
        self.conversation.open(thread)
        self.recap(showing)
        if self.store.threads.get(thread) is None and thread != previous:
            self.say(
                f"No thread had this ID, so this is a new, empty one. To go back, paste {previous}",
                f"この ID のスレッドはなかったため、新しい空のスレッドです。戻るには {previous} を貼り付けてください。",
            )
        self.conversation.raise_question()
        return "ok"

    def recap(self, showing: int | None = None) -> None:
        """The thread's ID and last turns, after turn `showing`. A waiting question is left to be asked again."""
        self.steps_turn = None
        self.output.say(f"Thread ID: {self.conversation.id}")
        thread = self.conversation.thread
        first = thread.turns - _RECAP_TURNS + 1
        recent = entries(self.store, thread, thread.turns - min(first, showing or first) + 1)
        if recent := [
            e for e in recent if e["status"] != "waiting" and (e["turn"] >= first or e["turn"] == showing)
        ]:
            self.output.transcript(recent, brief=True)
