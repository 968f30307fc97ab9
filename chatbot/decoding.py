"""Bytes into text, for every file and pipe that users bring."""

from typing import NamedTuple


class Decoded(NamedTuple):
    text: str
    encoding: str | None  # Its name, for the user, unless it is UTF-8.


def decode(data: bytes) -> Decoded | None:
    """The text, without its byte order mark and with Unix line ends. None if it is binary."""
    from chardet import detect

    if (encoding := detect(data)["encoding"]) is None:
        return None
    text = data.decode(encoding, errors="replace").removeprefix("\ufeff")
    plain = encoding.lower() in ("ascii", "utf-8", "utf-8-sig")
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), None if plain else encoding)
