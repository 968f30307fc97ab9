"""One sitting at the terminal: its thread, its output, and what commands leave for the lines after them."""

import sys
from collections.abc import Awaitable, Callable, Sequence

from chatbot.conversation import Chatbot, Conversation, Hit, Thread
from chatbot.events import Outcome
from chatbot.parts import File
from chatbot.phrases import Phrase
from chatbot.plaintext import fold
from chatbot.terminal.output import JsonOutput, Output
from chatbot.terminal.style import Style

Follow = Callable[[str], Awaitable[Outcome | None]]
_RECAP_TURNS = 3


def is_quit(line: str) -> bool:
    return len(line) < 40 and fold(line).strip() in ("quit", "exit", "q", "/quit", "/exit", "/q")


class Session:
    def __init__(self, bot: Chatbot, conversation: Conversation, output: Output) -> None:
        self.conversation = conversation
        self.bot = bot
        self.lang = conversation.settings.lang
        self.output = output
        self.style = Style(sys.stdout)
        self.style.color &= not isinstance(output, JsonOutput)
        # Only where someone is typing:
        self.pick: Callable[[Sequence[Thread]], Awaitable[str | None]] | None = None
        # What commands leave for the lines after them:
        self.follow: Follow | None = None  # Takes the next message instead of the model.
        self.prefill = ""
        self.attachments: list[File] = []
        self.pasted: list[str] = []  # The parts of the line in hand that were not typed.
        self.held: int | None = None  # The unsent copy of the line in hand, if it was typed ahead.
        self.hits: list[Hit] = []
        self.steps_turn: int | None = None

    def say(self, en: str, ja: str) -> None:
        self.output.say(Phrase(en, ja).say(self.lang))

    def preload(self) -> None:
        self.conversation.preload(self.output.warm_up)

    def greet(self, *, quietly: bool) -> None:
        if not quietly:
            model = self.conversation.preferences.model_name
            self.say(
                f"Model: {model}. /help lists the commands; quit leaves.",
                f"モデル: {model}。/help でコマンド一覧、quit で終了します。",
            )
            self.recap()
        self.conversation.remind()

    async def send(self, text: str) -> Outcome:
        conversation, self.steps_turn = self.conversation, None
        files = self.attachments
        if files and await conversation.is_reply(text):
            files = []
            self.remind_of_attachments()
        self.output.begin_turn()
        try:
            return await conversation.send(text, files, held=self.held)
        finally:
            if conversation.stored:  # Otherwise the files wait for the message to be sent again.
                self.attachments, self.held = [] if files else self.attachments, None

    def discard_held(self) -> None:
        """The line in hand turns out to be no message, so its unsent copy goes."""
        held, self.held = self.held, None
        if held:
            self.conversation.discard(held)

    def remind_of_attachments(self) -> None:
        self.say(
            "What you attached will go with your next message. /cancel drops it.",
            "添付したファイルは次のメッセージと一緒に送られます。/cancel で取り消せます。",
        )

    def switch(self, thread: str, showing: int | None = None) -> Outcome:
        previous = self.conversation.id
        self.conversation.open(thread)
        self.recap(showing)
        if self.bot.get(thread) is None and thread != previous:
            self.say(
                f"No thread had this ID, so this is a new, empty one. To go back, paste {previous}",
                f"この ID のスレッドはなかったため、新しい空のスレッドです。戻るには {previous} を貼り付けてください。",
            )
        self.conversation.remind()
        return "ok"

    def recap(self, showing: int | None = None) -> None:
        """The thread's ID and last turns, after turn `showing`. A waiting question is left to be asked again."""
        self.steps_turn = None
        self.output.say(f"Thread ID: {self.conversation.id}")
        thread = self.conversation.thread
        first = thread.turns - _RECAP_TURNS + 1
        recent = self.conversation.history.entries(thread.turns - min(first, showing or first) + 1)
        if recent := [
            e for e in recent if e["status"] != "waiting" and (e["turn"] >= first or e["turn"] == showing)
        ]:
            self.output.transcript(recent, brief=True)
