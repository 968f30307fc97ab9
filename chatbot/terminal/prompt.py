"""The line editor: its status, keys and history."""

import asyncio
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app_session
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, has_focus, is_done
from prompt_toolkit.history import History
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Window
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.utils import get_cwidth

from chatbot.conversation import Chatbot, StoreFault, read_uuid
from chatbot.plaintext import one_line
from chatbot.terminal.completion import CommandCompleter
from chatbot.terminal.pastes import Folds, read_pastes_whole
from chatbot.terminal.session import Session
from chatbot.terminal.style import can_draw, shorten

_HISTORY_LINES = 2_000
_TYPED_COMMAND = re.compile(r"/\w+ ")


class _StoredHistory(History):
    """Reads the database and writes nothing, so a deleted thread leaves no copy."""

    def __init__(self, bot: Chatbot, fold: Callable[[str], str]) -> None:
        super().__init__()
        self._bot = bot
        self._fold = fold

    def load_history_strings(self) -> Iterable[str]:
        with suppress(StoreFault):
            return map(self._fold, dict.fromkeys(filter(None, self._bot.typed(_HISTORY_LINES))))
        return ()

    def store_string(self, string: str) -> None:
        pass


class Prompt:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.input = get_app_session().input
        self.output = get_app_session().output
        if isinstance(self.output, Vt100_Output):
            self.output.enable_cpr = False  # Each query is a round trip, and nothing here needs one.
        read_pastes_whole(self.input)
        self._status = ""
        self._command_was_typed = False
        self._pasted_in: dict[int, list[str]] = {}  # By the hash of each line of this sitting.
        self._deletions = session.bot.deletions
        self._folds = Folds(session.lang)
        self._editor = self._new_editor()

    async def read(self, offered: str = "") -> tuple[str, bool]:
        """A line, and whether it is literal: many lines are a command only after one that was typed."""
        session = self._session
        if self._deletions != session.bot.deletions:
            self._deletions = session.bot.deletions
            self._folds = Folds(session.lang)
            self._editor = self._new_editor()
        prefill, session.prefill = session.prefill, ""
        self._command_was_typed = False
        if not prefill:
            session.pasted = [*self._pasted_in.get(hash(offered), [])] if offered else []
        with suppress(StoreFault):  # Sending will name the fault.
            self._status = self._details()
        if not can_draw(sys.stdout):
            session.output.say(self._status_rows())
        text = await self._editor.prompt_async(
            default=self._folds.fold(prefill or offered),
            pre_run=self._preload_once_drawn,
            handle_sigint=False,
        )
        text = self._folds.unfold(text)
        self._pasted_in[hash(text)] = session.pasted
        pasted_lines = "\n" in text.strip() and not self._command_was_typed
        # An edit is text, unless a lone word such as /cancel has replaced it.
        return text, pasted_lines or bool(prefill and (text == prefill or len(text.split()) > 1))

    def _preload_once_drawn(self) -> None:
        asyncio.get_running_loop().call_soon(self._session.preload)

    def _new_editor(self) -> PromptSession[str]:
        editor: PromptSession[str] = PromptSession(
            [("bold", "User: ")],
            history=_StoredHistory(self._session.bot, self._folds.fold),
            input_processors=[self._folds],
            completer=CommandCompleter(self._session),
            complete_while_typing=False,
            key_bindings=self._keys(),
            multiline=True,
            prompt_continuation="",
            enable_suspend=True,
        )
        editor.default_buffer.on_text_changed += self._on_change
        # Below the cursor, where a resize that rewraps it cannot make the next redraw erase the answer.
        style = "dim" if self._session.style.color else ""
        status = Window(FormattedTextControl(self._status_rows), dont_extend_height=True, style=style)
        editor.layout.container = HSplit([editor.layout.container, ConditionalContainer(status, ~is_done)])
        return editor

    def _on_change(self, buffer: Buffer) -> None:
        self._session.conversation.preconnect()
        if buffer.history.get_strings()[buffer.working_index :][:1] == [buffer.text]:
            # A recalled line. Nothing says who wrote one from an earlier sitting, so all of it counts as pasted.
            text = self._folds.unfold(buffer.text)
            self._session.pasted += self._pasted_in.get(hash(text), [text])

    def _details(self) -> str:
        session, conversation = self._session, self._session.conversation
        use = conversation.history.context_use()
        files = f"+{len(session.attachments)}" if session.attachments else ""
        title = one_line(conversation.thread.title or "", 40)
        return " · ".join(
            filter(
                None,
                (
                    conversation.preferences.model_name,
                    one_line(conversation.thread.options.persona, 20),
                    use and f"{use[0] / use[1]:.0%}",
                    files,
                    title,
                ),
            )
        )

    def _status_rows(self) -> str:
        thread, columns = self._session.conversation.id, self.output.get_size().columns - 1
        label = f"Thread ID: {thread}" if columns >= 47 else f"Thread ID:\n{thread}"
        one_row = f"{label} · {self._status}"
        return one_row if get_cwidth(one_row) <= columns else f"{label}\n{shorten(self._status, columns)}"

    def _keys(self) -> KeyBindings:
        keys, editing = KeyBindings(), has_focus("DEFAULT_BUFFER")

        def insert_lines(event: KeyPressEvent, text: str) -> None:
            self._command_was_typed |= bool(
                _TYPED_COMMAND.match(event.current_buffer.text.split("\n")[0])
            ) and ("\n" not in event.current_buffer.text)
            event.current_buffer.insert_text(self._folds.fold(text))

        @keys.add("enter", filter=editing)
        @keys.add("c-j", filter=editing)
        def send(event: KeyPressEvent) -> None:
            event.current_buffer.validate_and_handle()

        @keys.add("escape", "enter", filter=editing)
        def add_line(event: KeyPressEvent) -> None:
            insert_lines(event, "\n")

        @keys.add(Keys.BracketedPaste, filter=editing)
        def paste(event: KeyPressEvent) -> None:
            text = event.data.replace("\r\n", "\n").replace("\r", "\n")
            self._session.pasted.append(text)
            if not event.current_buffer.text and text.endswith("\n") and read_uuid(text):
                event.current_buffer.insert_text(text.strip())
                send(event)
            else:
                insert_lines(event, text)

        @keys.add("c-c", filter=editing & Condition(lambda: self._session.follow is None))
        def clear(event: KeyPressEvent) -> None:
            event.current_buffer.reset()

        @keys.add("c-x", "c-e", filter=editing)
        def edit(event: KeyPressEvent) -> None:
            def take_back(_: object) -> None:  # The text comes back to the prompt, unsent.
                shown.document = Document(self._folds.fold(whole.text))

            shown = event.current_buffer
            whole = Buffer(document=Document(self._folds.unfold(shown.text)), tempfile_suffix=".md")
            whole.open_in_editor().add_done_callback(take_back)

        return keys
