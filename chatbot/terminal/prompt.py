"""The line editor: its status, keys and history."""

import asyncio
import re
from collections.abc import Callable, Iterable

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app_session
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import History
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.utils import get_cwidth

from chatbot.plaintext import one_line
from chatbot.store import Store
from chatbot.store.ids import read_uuid
from chatbot.terminal.completion import CommandCompleter
from chatbot.terminal.session import Session
from chatbot.terminal.style import shorten

_HISTORY_LINES = 2_000
_TYPED_COMMAND = re.compile(r"/\w+ ")


class _StoredHistory(History):
    """Reads the database and writes nothing, so a deleted thread leaves no copy."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store

    def load_history_strings(self) -> Iterable[str]:
        return dict.fromkeys(filter(None, self._store.messages.typed(_HISTORY_LINES)))

    def store_string(self, string: str) -> None:
        pass


class Prompt:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.input = get_app_session().input
        self.output = get_app_session().output
        if isinstance(self.output, Vt100_Output):
            self.output.enable_cpr = (
                False  # Nothing here needs it, and each query is a round trip to wait for.
            )
        self._command_was_typed = False
        self._deletions = session.store.threads.deletions
        self._editor = self._new_editor()

    async def read(self) -> tuple[str, bool]:
        """A line, and whether it is literal: many lines are a command only after one that was typed."""
        session = self._session
        if self._deletions != session.store.threads.deletions:
            self._deletions = session.store.threads.deletions
            self._editor = self._new_editor()
        prefill, session.prefill = session.prefill, ""
        self._command_was_typed = False
        self._editor.message = self._message(self._status())
        text = await self._editor.prompt_async(
            default=prefill,
            pre_run=self._preload_once_drawn,
            handle_sigint=False,
        )
        return text, ("\n" in text.strip() and not self._command_was_typed) or bool(
            prefill and text == prefill
        )

    def _preload_once_drawn(self) -> None:
        asyncio.get_running_loop().call_soon(self._session.preload)

    def _new_editor(self) -> PromptSession[str]:
        return PromptSession(
            history=_StoredHistory(self._session.store),
            completer=CommandCompleter(self._session),
            complete_while_typing=False,
            key_bindings=self._keys(),
            multiline=True,
            prompt_continuation="",
            enable_suspend=True,
            tempfile_suffix=".md",
        )

    def _status(self) -> list[str]:
        session, conversation = self._session, self._session.conversation
        use = conversation.context_use()
        files = f"+{len(session.attachments)}" if session.attachments else ""
        title = one_line(conversation.thread.title or "", 40)
        return [*filter(None, (session.model_name(), use and f"{use[0] / use[1]:.0%}", files, title))]

    def _message(self, status: list[str]) -> Callable[[], StyleAndTextTuples]:
        thread = self._session.conversation.id

        def message() -> StyleAndTextTuples:
            if self._editor.app.is_done:  # The status is not left behind in the scrollback.
                return [("bold", "User: ")]
            columns = self.output.get_size().columns - 1
            rows = [f"Thread ID: {thread}"] if columns >= 47 else ["Thread ID:", thread]
            details = " · ".join(status)
            if get_cwidth(rows[-1] + details) + 3 <= columns:
                rows[-1] += f" · {details}"
            else:
                rows.append(shorten(details, columns))
            return [("dim" if self._session.style.color else "", "\n".join(rows) + "\n"), ("bold", "User: ")]

        return message

    def _keys(self) -> KeyBindings:
        keys, editing = KeyBindings(), has_focus("DEFAULT_BUFFER")

        def insert_lines(event: KeyPressEvent, text: str) -> None:
            self._command_was_typed |= bool(
                _TYPED_COMMAND.match(event.current_buffer.text.split("\n")[0])
            ) and ("\n" not in event.current_buffer.text)
            event.current_buffer.insert_text(text)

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
            event.current_buffer.open_in_editor()  # The text comes back to the prompt, unsent.

        return keys
