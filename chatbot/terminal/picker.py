"""The type-to-filter list of threads."""

from collections.abc import Sequence

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput

from chatbot.conversation import Thread, read_uuid
from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import fold
from chatbot.terminal.listing import NO_HITS, thread_row
from chatbot.terminal.session import is_quit

_VISIBLE = 10
_LABEL = Phrase("Filter: ", "絞り込み: ")
_HINT = Phrase("↑↓ choose · Enter opens · Esc leaves", "↑↓ で選択 · Enter で開く · Esc で戻る")


class _Picker:
    def __init__(self, threads: Sequence[Thread], lang: Lang) -> None:
        self._lang = lang
        self._all = [(fold(f"{thread.title} {thread.id[:8]}"), thread) for thread in threads]
        self._shown = list(threads)
        self._chosen = 0
        self.query = Buffer(multiline=False, on_text_changed=self._filter)

    def _filter(self, query: Buffer) -> None:
        words = fold(query.text).split()
        self._shown = [thread for text, thread in self._all if all(word in text for word in words)]
        self._chosen = 0

    def rows(self) -> StyleAndTextTuples:
        first = max(0, self._chosen - _VISIBLE + 1)
        rows: StyleAndTextTuples = [
            ("reverse", f"> {row}\n") if index == self._chosen else ("", f"  {row}\n")
            for index, thread in enumerate(self._shown[first : first + _VISIBLE], first)
            if (row := thread_row(thread, self._lang))
        ]
        return [*rows, ("dim", (_HINT if rows else NO_HITS).say(self._lang))]

    def keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("up")
        @keys.add("down")
        def move(event: KeyPressEvent) -> None:
            step = -1 if event.key_sequence[0].key == "up" else 1
            self._chosen = (self._chosen + step) % max(1, len(self._shown))

        @keys.add("enter")
        def choose(event: KeyPressEvent) -> None:
            typed = self.query.text
            if read_uuid(typed):
                event.app.exit(result=typed)
            elif self._shown:
                event.app.exit(result=self._shown[self._chosen].id)
            else:
                event.app.exit(result=typed if is_quit(typed) else None)

        @keys.add("escape", eager=True)
        @keys.add("c-c")
        @keys.add("c-d")
        def leave(event: KeyPressEvent) -> None:
            event.app.exit(result=None)

        return keys


async def pick_thread(threads: Sequence[Thread], lang: Lang) -> str | None:
    """A line to act on: the chosen thread's ID, or a quit word."""
    picker = _Picker(threads, lang)
    query = BufferControl(picker.query, input_processors=[BeforeInput(_LABEL.say(lang), "bold")])
    windows = [Window(query, height=1), Window(FormattedTextControl(picker.rows), dont_extend_height=True)]
    app: Application[str | None] = Application(
        Layout(HSplit(windows)),
        key_bindings=picker.keys(),
        erase_when_done=True,
    )
    app.ttimeoutlen = 0.05  # Esc alone is told from an arrow key this quickly.
    return await app.run_async(handle_sigint=False)
