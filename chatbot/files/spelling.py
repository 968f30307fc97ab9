"""Names that look alike are one name. A Mac saves が as か and a mark, where a keyboard types one character."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path

from chatbot.settings import user_path


def composed(name: str) -> str:
    """The name as it would be typed."""
    return unicodedata.normalize("NFC", name)


def as_saved(typed: str) -> Path:
    """The path as the disk spells it, as far as it exists."""
    path = user_path(typed)
    if unicodedata.normalize("NFD", typed) == composed(typed) or os.path.lexists(path):
        return path
    saved = Path()
    for part in path.parts:
        saved /= part if os.path.lexists(saved / part) else _namesake(saved, part)
    return saved


def _namesake(folder: Path, name: str) -> str:
    wanted = composed(name)
    with suppress(OSError, ValueError):
        return next((each.name for each in folder.iterdir() if composed(each.name) == wanted), name)
    return name
