"""Lines entered during an answer. They wait for the next prompt, and are on disk meanwhile."""

from collections import deque
from contextlib import suppress

from prompt_toolkit.document import Document
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from chatbot.conversation import Conversation, read_uuid
from chatbot.phrases import Problem
from chatbot.terminal.registry import COMMANDS
from chatbot.terminal.session import is_quit


class Typeahead:
    """Follows typing, pasting and the keys that edit a line. The prompt itself replays every key exactly."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._before: list[str] = []  # In pieces, so that a paste which arrives as keys is not quadratic.
        self._after = ""
        self._escaped = False
        self._held: deque[int | None] = deque()

    def press(self, key: KeyPress) -> None:
        escaped, self._escaped = self._escaped, key.key == Keys.Escape
        match key.key:
            case Keys.ControlM | Keys.ControlJ if not escaped:
                self._enter()
            case Keys.ControlM | Keys.BracketedPaste:
                self._before.append(key.data.replace("\r\n", "\n").replace("\r", "\n"))
            case typed if not (escaped or isinstance(typed, Keys)):
                self._before.append(typed)
            case _:
                self._edit(key.key, escaped=escaped)

    def take(self) -> int | None:
        """The unsent copy of the line that the prompt has just given, if it was typed ahead."""
        if self._held:
            return self._held.popleft()
        self._before, self._after = (
            [],
            "",
        )  # What was begun during the answer has been finished at the prompt.
        return None

    def _edit(self, key: Keys | str, *, escaped: bool) -> None:
        before = "".join(self._before)
        text, cursor = before + self._after, len(before)
        distance, erases = _reach(Document(text, cursor), key, escaped=escaped)
        start, end = sorted((cursor, max(0, cursor + distance)))
        if erases:
            self._before, self._after = [text[:start]], text[end:]
        else:
            cursor = start if distance < 0 else end
            self._before, self._after = [text[:cursor]], text[cursor:]

    def _enter(self) -> None:
        text, held = "".join(self._before) + self._after, None
        self._before, self._after = [], ""
        if _has_words(text):
            with suppress(Problem):  # It is still in the keyboard's queue, and sending it names the fault.
                held = self._conversation.hold(text)
        self._held.append(held)


def _reach(line: Document, key: Keys | str, *, escaped: bool) -> tuple[int, bool]:
    """How far from the cursor a key acts, and whether it erases that much or only moves there."""
    match key, escaped:
        case ("b" | Keys.Left | Keys.Backspace, True) | (Keys.ControlLeft, _):
            return line.find_previous_word_beginning() or 0, key == Keys.Backspace
        case ("f" | "d" | Keys.Right, True) | (Keys.ControlRight, _):
            return line.find_next_word_ending() or 0, key == "d"
        case Keys.ControlW, _:
            return line.find_start_of_previous_word(WORD=True) or -line.cursor_position, True
        case Keys.Backspace, _:
            return -1, True
        case Keys.Delete | Keys.ControlD, _:
            return 1, True
        case Keys.Left | Keys.ControlB, _:
            return line.get_cursor_left_position(), False
        case Keys.Right | Keys.ControlF, _:
            return line.get_cursor_right_position(), False
        case Keys.Home | Keys.ControlA | Keys.ControlU, _:
            return line.get_start_of_line_position(), key == Keys.ControlU
        case Keys.End | Keys.ControlE | Keys.ControlK, _:
            return line.get_end_of_line_position(), key == Keys.ControlK
    return 0, False


def _has_words(line: str) -> bool:
    """A bare command, a thread's ID or `quit` would only pass for a message that was never sent."""
    line = line.strip()
    return bool(line) and not (is_quit(line) or read_uuid(line) or (line[0] == "/" and line[1:] in COMMANDS))
