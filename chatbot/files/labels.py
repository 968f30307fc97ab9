"""The names under which the model sees files: enough of each path to tell them apart, and no more."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from chatbot.files.spelling import composed
from chatbot.plaintext import storable


class Labels:
    """Paths are relative to the current folder. Those outside it start where they stop being alike."""

    def __init__(self, named: Sequence[Path]) -> None:
        self._here = _absolute(Path())
        outside = [path.parent for path in map(_absolute, named) if not path.is_relative_to(self._here)]
        self._elsewhere = self._here
        with suppress(ValueError):  # There are none, or they are on different drives.
            self._elsewhere = Path(os.path.commonpath(outside))

    def of(self, path: Path, taken: Sequence[str] = ()) -> str:
        """A name that is `taken` by another file gains a folder in front."""
        path = _absolute(path)
        start = next(
            (each for each in (self._here, self._elsewhere) if path.is_relative_to(each)), path.parent
        )
        names = [composed(storable(path.relative_to(each).as_posix())) for each in (start, *start.parents)]
        inside = start == self._here
        return next((name for name in names if inside or name not in taken), names[-1])


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
