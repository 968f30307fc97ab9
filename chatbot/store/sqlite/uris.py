"""A file's address for SQLite. `Path.as_uri` would import an HTTP client at every launch."""

import os
from pathlib import Path
from urllib.parse import quote


def uri_of(absolute: Path) -> str:
    return "file:///" + quote(os.fsencode(absolute.as_posix().removeprefix("/")), safe="/:")
