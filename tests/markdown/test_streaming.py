import os
import re

import pyte
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot.terminal.markdown import MarkdownStream, render


class Terminal:
    def __init__(self, columns=40, lines=12, color=True):
        self.screen = pyte.HistoryScreen(columns, lines, history=10_000)
        self.parser = pyte.Stream(self.screen)
        self.writes = []
        self.stream = MarkdownStream(self.write, self.size, color)

    def size(self):
        return os.terminal_size((self.screen.columns, self.screen.lines))

    def write(self, text):
        self.writes.append(text)
        self.parser.feed(text)

    def show(self, text, step=7):
        for start in range(0, len(text), step):
            self.stream.feed(text[start : start + step])
            self.stream.paint()
        return self

    def cells(self):
        """Scrollback and the screen down to the cursor, with their styles."""
        rows = [*self.screen.history.top, *(self.screen.buffer[y] for y in range(self.screen.cursor.y))]
        return [[row[x] for x in range(self.screen.columns)] for row in rows]

    def visible(self):
        return "\n".join(row.rstrip() for row in self.screen.display).rstrip()

    def finish(self):
        self.stream.close()
        assert self.screen.cursor.x == 0
        assert not "".join(self.screen.display[self.screen.cursor.y :]).strip()
        return ["".join(cell.data for cell in row).rstrip() for row in self.cells()]


FRAGMENTS = [
    *["\n", "\n", "\n\n", " ", "  ", "\t", "# ", "- ", "1. ", "> ", "- [x] ", "---", "\\", "&amp;"],
    *["*", "**", "_", "`", "~~", "[", "](a.test)", "|", "word", "天気。", "「雨」", "🌂"],
    *["\n```python\n", "\n```\n", '"""', "if x:", "\n| a | 都市 |\n|--|--:|\n", "| 1 | 東京 |\n"],
    *["some **bold words** here " * 9, "長い文章、" * 45, "x" * 210, "https://a.test/" + "p/" * 30],
]


@settings(derandomize=True, deadline=None, max_examples=120, database=None)
@given(
    st.lists(st.sampled_from(FRAGMENTS), min_size=8, max_size=30).map("".join),
    st.lists(st.tuples(st.integers(1, 60), st.booleans()), min_size=1),
    st.sampled_from([20, 40, 81]),
)
def test_the_final_screen_does_not_depend_on_chunks_or_paints(text, rhythm, columns):
    streamed = Terminal(columns)
    rest = text
    while rest:
        for length, paints in rhythm:
            streamed.stream.feed(rest[:length])
            rest = rest[length:]
            if paints:
                streamed.stream.paint()
    streamed.finish()

    whole = Terminal(columns)
    whole.stream.feed(text)
    whole.finish()
    assert streamed.cells() == whole.cells()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Hel", "Hel"),
        ("a **bold wo", "a bold wo"),
        ("- `cod", "• cod"),
        ("```py\nx = 1", "─── py\nx = 1"),
        ("|a|b|\n|-|-|\n|1|晴", "a │ b\n──┼───\n1 │ 晴"),
    ],
)
def test_text_appears_before_its_line_ends(text, shown):
    assert Terminal().show(text, step=1).visible() == shown


WORDS = [f"w{number:04}" for number in range(900)]
TALL = {
    "paragraph": " ".join(WORDS),
    "unclosed bold": "**" + " ".join(WORDS),
    "unbroken word": "".join(WORDS),
    "heading": "# " + " ".join(WORDS),
    "code line": "```js\n" + "".join(WORDS),
    "table": "|a|b|\n|-|-|\n" + "\n".join(f"|x|{word}" for word in WORDS),
}


@pytest.mark.parametrize("text", TALL.values(), ids=TALL)
def test_what_is_taller_than_the_screen_streams_and_is_in_scrollback_once(text):
    terminal = Terminal().show(text, step=150)
    assert WORDS[-1] in terminal.visible().replace("\n", "")
    assert re.findall(r"w\d{4}", "".join(terminal.finish())) == WORDS


@pytest.mark.parametrize("text", TALL.values(), ids=TALL)
def test_a_paint_does_not_rewrite_what_came_long_before(text):
    terminal = Terminal().show(text, step=1000).show("z")
    assert len(terminal.writes[-1]) < 500


@pytest.mark.parametrize("columns", [30, 100])
def test_a_resize_in_mid_paragraph_loses_and_repeats_nothing(columns):
    terminal = Terminal(60, 30).show("Earlier line\n" + " ".join(WORDS[:25]))
    terminal.screen.resize(columns=columns)
    terminal.stream.paint()
    rows = terminal.show(" " + " ".join(WORDS[25:90])).finish()
    assert " ".join(rows).split() == ["Earlier", "line", *WORDS[:90]]
    assert columns - 6 <= len(rows[1]) <= columns


def test_a_stored_answer_looks_as_it_did_when_it_streamed():
    text = "# 天気\n\n- **a** " + "word " * 60 + "\n\n|a|b|\n|-|-|\n|1|2|\n```c\nint x;\n```\n"
    assert Terminal().show(text).finish() == [row.rstrip() for row in render(text, 40, False).split("\n")]


def test_without_colour_no_style_code_is_written():
    terminal = Terminal(color=False).show("# a\n> **b** `c`\n```python\nif x: 1\n```\n|a|b|\n|-|-|\n")
    terminal.finish()
    assert not re.search(r"\x1b\[[\d;]*m", "".join(terminal.writes))


def test_only_a_paint_with_something_new_writes_and_it_writes_once():
    terminal = Terminal()
    terminal.stream.feed("one\ntwo\nthr")
    assert terminal.writes == []
    terminal.stream.paint()
    terminal.stream.paint()
    assert len(terminal.writes) == 1
