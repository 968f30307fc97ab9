"""What has been learned about servers and models, kept in the home. Losing it costs only time."""

import json
import time
from contextlib import suppress
from hashlib import sha256
from typing import Any

from chatbot.settings import Settings


class Cached:
    def __init__(self, settings: Settings, kind: str, key: str) -> None:
        self._saves = settings.saves
        self._file = settings.home / "cache" / f"{kind}-{sha256(key.encode()).hexdigest()[:16]}.json"

    def read(self, max_age: float = float("inf")) -> dict[str, Any] | None:
        with suppress(OSError, ValueError, TypeError):
            if abs(time.time() - self._file.stat().st_mtime) < max_age:
                return dict(json.loads(self._file.read_bytes()))
        return None

    def write(self, facts: dict[str, Any]) -> None:
        if not self._saves:
            return
        with suppress(OSError):
            self._file.parents[1].mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            self._file.write_text(json.dumps(facts), "utf-8")
