"""Bytes into text, for every file and pipe that users bring."""

import re
from typing import NamedTuple

from chatbot.phrases import Phrase
from chatbot.plaintext import one_line

_UTF_8 = ("utf-8", "utf-8-sig", "ascii")
_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Those of Japanese and English. Given all that it knows, chardet takes "25°C and £5" for Icelandic.
_ENCODINGS = (*_UTF_8, *_WIDE, "cp932", "euc_jp", "iso2022_jp", "cp1252")
_NAMES = {"CP932": "Shift_JIS", "euc_jis_2004": "EUC-JP"}  # As editors call them.
_PLAIN_LINES = re.compile(rb"^(?:[\t\r -~]*+(?:\n|\Z))++", re.MULTILINE)


class Decoded(NamedTuple):
    text: str
    encoding: str | None  # Its name, for the user, unless it is UTF-8.

    def remarks(self, name: str) -> tuple[Phrase, ...]:
        """What the user should know about the way in which the file of this name was read."""
        name, said = one_line(name, 200), []
        if self.encoding:
            said.append(
                Phrase(
                    f"{name} was read as {self.encoding}.", f"{name} は {self.encoding} として読みました。"
                )
            )
        if "\ufffd" in self.text:
            said.append(
                Phrase(
                    f"{name} has cut or damaged characters, shown as \ufffd.",
                    f"{name} には欠けた文字があります（\ufffd で示します）。",
                )
            )
        return tuple(said)


def decode(data: bytes) -> Decoded | None:
    """The text, without its byte order mark and with Unix line ends. None if it is binary."""
    from chardet import detect

    # chardet weighs only the first 16 KB that it is given, and lines of plain ASCII would drown the evidence.
    # It forgives a cut character only at the very end, so the last line break goes too.
    found = detect(
        _PLAIN_LINES.sub(b"", data).rstrip(b"\r\n"),
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS,
        no_match_encoding="utf-8",
    )
    encoding = found["encoding"] or "utf-8"  # It names none for a log with colour codes.
    text = data.decode(encoding, errors="replace").removeprefix("\ufeff")
    if "\0" in text:
        return None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, None if encoding.lower() in _UTF_8 else _NAMES.get(encoding, encoding))
