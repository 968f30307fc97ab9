"""Thread IDs, as people paste them."""

import re
import uuid

from chatbot.plaintext import fold

_WRAPPING = r"""[\s"'`“”‘’「」『』<>()\[\]{}.。\u200b\ufeff]*"""
_PASTED = re.compile(
    rf"{_WRAPPING}(?:(?:thread|スレッド)[ _]?id\s*:?{_WRAPPING})?"
    rf"([0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}){_WRAPPING}"
    r"(?:· \w+(?::\S+)?(?: · .*)?)?"  # The rest of the status line, which a triple click copies too.
)
# An input method turns a typed hyphen into any of these.
_HYPHENS = str.maketrans(dict.fromkeys("‐‑‒–—―−ー", "-"))


def new_id() -> str:
    return str(uuid.uuid4())


def read_uuid(line: str) -> str | None:
    """The ID, if the line is nothing but one."""
    line = line.strip()
    match = _PASTED.fullmatch(fold(line).translate(_HYPHENS)) if len(line) < 300 else None
    return match[1] if match else None
