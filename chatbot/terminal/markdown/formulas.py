"""Where TeX formulas begin and end. A terminal cannot typeset them, so they are shown exactly as written."""

import re
from typing import NamedTuple, Self

INLINE = re.compile(
    r"""
      \$\$ [^`]{1,2000}? \$\$
    | \\\( [^`]{1,2000}? \\\)
    | \\\[ (?!\w[\w ]*+\\\]) [^`]{1,2000}? \\\]  # Not \[1\], which is Markdown for plain brackets.
    | \$ (?: (?!\s) [^$`]++ (?<![\s\\])   # Prices and shell variables have a space before the next dollar,
           | \s (?=[^$`]*[\\^_]) [^$`]++ )
      \$ (?![0-9A-Z{(])                   # or a number or a name after it.
    """,
    re.VERBOSE,
)
_OPENER = re.compile(r"(?<![\\$])(?:\$\$(?!\$)|\\\[|\\begin\{([A-Za-z*]+)\})")
_TEX = re.compile(r"\\[A-Za-z|]|[\^_=]")
_CODE = re.compile("`[^`]*`")
_UNCLOSED = re.compile(r"\\[(\[]|\$(?![0-9])|\$.{0,200}$")


class Display(NamedTuple):
    """A formula that goes on over several lines."""

    closer: str
    certain: bool  # A `$$` that ends a sentence may be a restaurant's price: the next line tells.
    spans_blanks: bool
    empty: bool

    @classmethod
    def opened_by(cls, text: str, *, anywhere: bool) -> Self | None:
        """The formula that this line leaves open, at its start or, if allowed, further on."""
        if "$$" not in text and "\\" not in text:
            return None
        text, position = _CODE.sub("x", text.strip()), 0
        while opener := _OPENER.search(text, position) if anywhere else _OPENER.match(text):
            closer = {"$$": "$$", "\\[": "\\]"}.get(opener[0]) or f"\\end{{{opener[1]}}}"
            if (end := text.find(closer, opener.end())) < 0:
                rest = text[opener.end() :]
                certain = opener.start() == 0 or bool(_TEX.search(rest) if rest else closer != "$$")
                if not certain and rest:
                    return None
                return cls(closer, certain, opener[0] == text != "$$", empty=text == "$$")
            if not anywhere:
                break
            position = end + len(closer)
        return None

    def holds(self, text: str) -> bool:
        """Whether the next line is part of it. One that is never closed ends at a blank line or a fence."""
        if not text.strip():
            return self.spans_blanks or self.empty
        return not text.lstrip().startswith("```") and (self.certain or bool(_TEX.search(text)))

    def after(self, text: str) -> Self | None:
        if self.closer in text:
            return None
        return self._replace(certain=True, spans_blanks=self.spans_blanks or not text.strip(), empty=False)


def may_be_open(text: str) -> bool:
    """Whether a formula could be under way at the end of the text, from which whole ones have been taken."""
    return _UNCLOSED.search(text) is not None
