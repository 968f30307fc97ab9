"""Keeping text as text: safe to store, safe to print, and comparable."""

import re
import unicodedata

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# C0 and C1 controls except tab and newline, and the overrides that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Normalising a run of combining marks is quadratic, so it goes in pieces that keep a letter's marks with it.
_PIECES = re.compile(".{1,256}[\u0300-\u036f\u3099\u309a\uff9e\uff9f]{0,4}", re.DOTALL)


def storable(text: str) -> str:
    """Replace NUL, which PostgreSQL refuses, and lone surrogates, which UTF-8 cannot hold."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Drop control characters. It keeps no state, so a sequence split over chunks is disarmed too."""
    return _CONTROLS.sub("", text)


def fold(text: str) -> str:
    """The form in which case and width do not matter."""
    if text.isascii():
        return text.lower()
    return "".join([unicodedata.normalize("NFKC", piece) for piece in _PIECES.findall(text)]).casefold()


def one_line(text: str, limit: int) -> str:
    line = " ".join(printable(text.lstrip()[: limit * 4]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
