"""Colours for code, a line at a time."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from chatbot.terminal.markdown.spans import BOLD, CYAN, DIM, GREEN, MAGENTA, PLAIN, RED, Row, Style

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Some lexers take quadratic time on a long line.
_LONGEST_LINE = 500
# By Pygments token type; the first that matches applies.
_STYLES = {
    "Comment.Preproc": MAGENTA,
    "Comment": DIM,
    "Literal.String": GREEN,
    "Literal.Number": RED,
    "Keyword.Type": CYAN,
    "Keyword": MAGENTA,
    "Operator.Word": MAGENTA,
    "Name.Builtin": CYAN,
    "Name.Tag": CYAN,
    "Name.Decorator": CYAN,
    "Name.Function": BOLD,
    "Name.Class": BOLD,
    "Generic.Inserted": GREEN,
    "Generic.Deleted": RED,
    "Generic.Heading": BOLD,
    "Generic.Subheading": CYAN,
    "Generic.Prompt": DIM,
}


class _Pair(NamedTuple):
    """Delimiters that in some languages enclose several lines."""

    opener: str
    closer: str
    style: Style

    def may_be_open(self, line: str) -> bool:
        if self.opener == self.closer:
            return line.count(self.opener) % 2 == 1
        return line.rfind(self.opener) > line.rfind(self.closer)


_PAIRS = (
    _Pair('"""', '"""', GREEN),
    _Pair("'''", "'''", GREEN),
    _Pair("/*", "*/", DIM),
    _Pair("<!--", "-->", DIM),
    _Pair("`", "`", GREEN),
    _Pair('"', '"', GREEN),
)
_OPENER = re.compile("|".join(re.escape(pair.opener) for pair in _PAIRS))


@dataclass
class Highlighter:
    """Pygments cannot resume where it stopped, so a string or comment left open is remembered here."""

    language: str = ""
    _inside: _Pair | None = None

    def line(self, code: str) -> Row:
        lexer = _lexer(self.language.lower()) if self.language else None
        if lexer is None or not code:
            return [(code, PLAIN)]
        row: Row = []
        if self._inside:
            closer = re.match(rf"(?:\\.|[^\\])*?{re.escape(self._inside.closer)}", code)
            if closer is None:
                return [(code, self._inside.style)]
            row, code, self._inside = [(closer[0], self._inside.style)], code[closer.end() :], None
        return row + (self._lex(lexer, code) if len(code) <= _LONGEST_LINE else [(code, PLAIN)])

    def _lex(self, lexer: Lexer, code: str) -> Row:
        for pair in _PAIRS if _OPENER.search(code) else ():
            if pair.may_be_open(code):
                # The lexer decides: with the closer on a next line, is the line break inside the pair?
                *row, (last, style) = _spans(lexer, f"{code}\n{pair.closer}")
                if style == pair.style and "\n" in last:
                    self._inside = pair
                    return [*row, (last.partition("\n")[0], style)]
        return _spans(lexer, code)


def _spans(lexer: Lexer, code: str) -> Row:
    row: Row = []
    left = len(code)
    for _, token, text in lexer.get_tokens_unprocessed(code + "\n"):
        text, style = text[:left], _style(token)
        left -= len(text)
        if row and row[-1][1] == style:
            row[-1] = (row[-1][0] + text, style)
        elif text:
            row.append((text, style))
    # A few lexers drop or rewrite text, and the code matters more than its colours.
    return row if "".join([text for text, _ in row]) == code else [(code, PLAIN)]


@cache
def _style(token: tuple[str, ...]) -> Style:
    name = ".".join(token)
    return next((style for prefix, style in _STYLES.items() if name.startswith(prefix)), PLAIN)


@lru_cache(maxsize=64)
def _lexer(language: str) -> Lexer | None:
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asked for an unknown name, Pygments would search every installed package for plugins.
    for _, aliases, patterns, _ in sorted(
        get_all_lexers(plugins=False), key=lambda it: language not in it[1]
    ):
        if aliases and (language in aliases or f"*.{language}" in patterns):
            return get_lexer_by_name(aliases[0], startinline=True)
    return None
