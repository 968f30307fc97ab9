"""Emphasis, code spans and links, read by markdown-it with a few departures that keep text from vanishing."""

import re
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_inline.state_inline import Scanned, StateInline
from markdown_it.token import Token

from chatbot.plaintext import printable
from chatbot.terminal.markdown import formulas
from chatbot.terminal.markdown.spans import BOLD, CYAN, DIM, ITALIC, STRUCK, UNDERLINE, Row, Span, Style

_STYLES = {"strong": BOLD, "em": ITALIC, "s": STRUCK, "a": CYAN + UNDERLINE}
_CJK = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]")
_PRODUCT = re.compile(r"(?<=[0-9A-Za-z)])\*(?=[0-9A-Za-z(])|(?<=[0-9])\*\*(?=[0-9])|(?<=\^)\*|(?<=[\^_]\{)\*")
_DUNDER = re.compile(r"__[a-z][a-z_]*__\b")
_IN_URL = re.compile(r"https?://[!-'+-~]*\Z")
# A backslash that escapes no markup belongs to a path or a formula: C:\me\.ssh, \\server, \(x\).
_OWN_BACKSLASH = re.compile(r"(?<!\d)\\\.|\\[\\(){},;:%]|\\\[\s*$")
_ADDRESS = re.compile(r"[./:#]")


class _Parser(MarkdownIt):
    """Addresses are only shown, so they stay as written."""

    def validateLink(self, url: str) -> bool:
        return bool(_ADDRESS.search(url))  # Not so in handlers[name](event).

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


class _State(StateInline):
    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:
        scanned = super().scanDelims(start, canSplitWord)
        if _PRODUCT.match(self.src, start) or _DUNDER.match(self.src, start):
            return Scanned(False, False, scanned.length)
        if not canSplitWord and _IN_URL.search(self.src, max(0, start - 500), start):
            return Scanned(False, scanned.can_close, scanned.length)
        end = start + scanned.length
        before, after = self.src[start - 1 : start] or " ", self.src[end : end + 1] or " "
        if canSplitWord and _CJK.search(before + after):
            # CommonMark wants a space outside **「…」**, and Japanese has none.
            return Scanned(not after.isspace(), not before.isspace(), scanned.length)
        return scanned


# HTML stays off, so that List<String> is text.
_PARSER = _Parser("zero", {"maxNesting": 5}).enable(
    ["escape", "backticks", "strikethrough", "emphasis", "link", "image", "autolink", "entity"]
)


def _as_written(state: StateInline, silent: bool) -> bool:
    where = state.src, state.pos, state.posMax
    if found := formulas.INLINE.match(*where) or _OWN_BACKSLASH.match(*where):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return found is not None


_PARSER.inline.ruler.before("escape", "as_written", _as_written)


def parse(text: str, style: Style) -> Row:
    state = _State(text, _PARSER, {}, [])
    _PARSER.inline.tokenize(state)
    for rule in _PARSER.inline.ruler2.getRules(""):
        rule(state)
    return list(_spans(state.tokens, style))


def _spans(tokens: Iterable[Token], base: Style) -> Iterator[Span]:
    styles = [base]
    address = label = ""
    for token in tokens:
        if token.nesting > 0:
            styles.append(styles[-1] + _STYLES[token.tag])
            if token.tag == "a":
                address, label = str(token.attrs["href"]), ""
        elif token.nesting < 0:
            styles.pop()
            if token.tag == "a" and address not in (label, f"mailto:{label}"):
                yield _address(address)
        elif token.content:
            label += token.content
            yield _harmless(token.content), styles[-1] + (CYAN if token.type == "code_inline" else "")
        if token.type == "image":
            yield _address(str(token.attrs["src"]))


def _address(address: str) -> Span:
    return f" ({_harmless(address)})", DIM


def _harmless(text: str) -> str:
    """An entity can spell a control character."""
    return text if text.isprintable() else printable(text).replace("\n", " ").replace("\t", " ")
