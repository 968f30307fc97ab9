"""Text from a conversation, made safe to set in a Markdown file. A parser says which parts of it are code."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import TYPE_CHECKING

from chatbot.plaintext import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# An image counts as a tag: a viewer would fetch its address, and whatever a model has put into that.
_TAG = re.compile(r"(?:\\\\)+|(?P<tag>\\?(?:<(?=[A-Za-z/!?])(?!https?://[^\s<>`]+>)|!(?=\[)))")
_ESCAPES = {"<": "&lt;", "!": "&#33;"}
_MARK = re.compile("\x01([0-9]+)\x02")  # No printable text has these.
_BLOCKS = ("fence", "code_block")


def fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{printable(text)}\n{fence}"


def contained(markdown: str) -> str:
    """Whole lines, with HTML as text and images as links, and with the code block closed that a cut answer left open."""
    markdown = printable(markdown)
    if ("<" in markdown or "![" in markdown) and _TAG.search(markdown):
        markdown = _without_html(markdown)
    if "```" in markdown or "~~~" in markdown:
        # The heading that follows ends a list or a quote, and with it any code block inside.
        last = _parser(tables=False, inline=False).parse(f"{markdown}\n\n# next")[-1]
        if last.type == "fence":
            markdown += f"\n{last.markup}"
    return markdown


def _without_html(markdown: str) -> str:
    """Each tag is numbered, to see where the parser puts it. It stays only where every reading has it as code."""
    numbers = count()
    marked = _TAG.sub(lambda found: f"\x01{next(numbers)}\x02" if found["tag"] else found[0], markdown)
    readings = [_parser(tables=tables) for tables in {False, "|" in markdown}]
    parsed = [[*_flat(parser.parse(marked))] for parser in readings]

    def escaped_outside(*kinds: str) -> str:
        codes = ("".join(token.content for token in tokens if token.type in kinds) for tokens in parsed)
        kept, tags = set.intersection(*({*_MARK.findall(code)} for code in codes)), map(str, count())
        return _TAG.sub(
            lambda found: found[0] if not found["tag"] or next(tags) in kept else _ESCAPES[found[0][-1]],
            markdown,
        )

    safe = escaped_outside(*_BLOCKS, "code_inline")
    # A tag that starts a line can break out of a code span, and become a block of its own.
    if safe != (safer := escaped_outside(*_BLOCKS)) and any(
        token.type.startswith(("html", "image")) for parser in readings for token in _flat(parser.parse(safe))
    ):
        return safer
    return safe


def _flat(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _flat(token.children or [])


@cache
def _parser(*, tables: bool, inline: bool = True) -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table"] * tables).disable([] if inline else ["inline"])
