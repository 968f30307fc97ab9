"""Lines entered during an answer. They wait for the next prompt, and are on disk meanwhile."""

from collections import deque
from contextlib import suppress

from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from chatbot.conversation import Conversation
from chatbot.phrases import Problem


class Typeahead:
    """Follows plain typing, pasting and rubbing out. The prompt itself replays every key exactly."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._line: list[str] = []
        self._previous: Keys | str = ""
        self._held: deque[int | None] = deque()

    def press(self, key: KeyPress) -> None:
        match key.key:
            case Keys.ControlM | Keys.ControlJ if self._previous != Keys.Escape:
                self._enter()
            case Keys.ControlM | Keys.BracketedPaste:
                self._line.append(key.data.replace("\r\n", "\n").replace("\r", "\n"))
            case Keys.Backspace if self._line:
                self._line += filter(None, [self._line.pop()[:-1]])
            case Keys.ControlU:
                self._line.clear()
            case typed if not isinstance(typed, Keys):
                self._line.append(typed)
        self._previous = key.key

    def take(self) -> int | None:
        """The unsent copy of the line that the prompt has just given, if it was typed ahead."""
        if self._held:
            return self._held.popleft()
        self._line.clear()  # What was begun during the answer has been finished at the prompt.
        return None

    def _enter(self) -> None:
        text, held = "".join(self._line), None
        self._line.clear()
        if text.strip():
            with suppress(Problem):  # It is still in the keyboard's queue, and sending it names the fault.
                held = self._conversation.hold(text)
        self._held.append(held)
