"""What a Markdown viewer makes of exported text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from chatbot.transfer.markdown import contained

TAG = "<img src=x onerror=alert(1)>"
VIEWERS = [MarkdownIt("commonmark"), MarkdownIt("commonmark").enable("table")]
PIECES = [
    TAG,
    "<div>",
    "![x](https://example.com/x.png)",
    "\n",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "> ",
    "  ",
    "    ",
    "```",
    "~~~",
    "`",
    "``",
    "\\",
    "|",
]


def assert_harmless(text):
    for viewer in VIEWERS:
        page = viewer.render(contained(text) + "\n\n## Next\n")
        assert "<img" not in page and "<div" not in page
        assert page.endswith("<h2>Next</h2>\n")


@pytest.mark.parametrize(
    "text",
    [
        f"- ```\n  code\n  ```\n{TAG}",
        f"- a\n  ```\n  code\n{TAG}",
        f"> ```\n{TAG}",
        f"    ```\n{TAG}",
        f"`a\n<div>{TAG}`",
        f"| a | b |\n|-|-|\n| `x | {TAG}` |",
        f"\\\\{TAG}",
        f"<https://a.test/`> `{TAG}`",
        "````\n```",
        "![a](https://a.test/?secret) ![b]\n\n[b]: https://a.test/",
    ],
)
def test_no_tag_is_live_and_no_block_stays_open(text):
    assert_harmless(text)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from([*PIECES, "\n|-|-|\n"]), max_size=16).map("".join))
def test_nor_in_any_mixture(text):
    assert_harmless(text)


@pytest.mark.parametrize(
    "text",
    [
        "Code:\n\n    List<String> a;",
        "- ```html\n  <b>\n  ```",
        "> ~~~\n> <b>\n> ~~~",
        "`vec![1]` and\n\n    vec![2]",
        "```a <b>``` and `<i>\nx`, <https://a.test>, 1 < 2",
    ],
)
def test_code_is_left_as_it_is(text):
    assert contained(text) == text
