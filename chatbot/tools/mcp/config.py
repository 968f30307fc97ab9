"""mcp.json, and the files like it that other programs keep."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chatbot.decoding import decode
from chatbot.parts import Json
from chatbot.phrases import UsageProblem
from chatbot.plaintext import one_line
from chatbot.settings import Settings, user_path

_LARGEST = 20_000_000


@dataclass(frozen=True)
class ConfigFile:
    path: Path
    named: bool = True  # By the user. Only the home's own file may be absent.

    @classmethod
    def of(cls, settings: Settings) -> ConfigFile:
        if (named := settings.get("CHATBOT_MCP_CONFIG")) is None:
            return cls(settings.home / "mcp.json", named=False)
        base = Path.cwd() if settings.source("CHATBOT_MCP_CONFIG") == "option" else settings.home
        return cls(base / user_path(named))

    @property
    def project(self) -> Path:
        """The folder that its relative paths count from."""
        folder = self.path.absolute().parent
        return folder.parent if folder.name in (".vscode", ".cursor") else folder

    def servers(self) -> Json:
        """Each server's entry, as it is written."""
        return self._servers(self._read()[0]) if self.named or self.path.exists() else {}

    @contextmanager
    def editing(self) -> Iterator[Json]:
        """The entries, which are saved when the block ends. A file with comments is first copied to .bak."""
        from filelock import FileLock

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock"):
                document, commented = self._read() if self.path.exists() else ({}, False)
                yield self._servers(document)
                if commented:
                    write_privately(Path(f"{self.path}.bak"), self.path.read_bytes())
                text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
                write_privately(self.path.resolve(), text.encode(errors="backslashreplace"))
        except OSError as error:
            raise self._problem(
                f"cannot be written: {error.strerror}.", f"に書き込めません: {error.strerror}"
            ) from None

    def _read(self) -> tuple[Any, bool]:
        """The document, and whether it holds more than JSON can keep."""
        try:
            with self.path.open("rb") as file:
                data = file.read(_LARGEST + 1)
        except OSError as error:
            raise self._problem(
                f"cannot be read: {error.strerror}.", f"を読めません: {error.strerror}"
            ) from None
        if len(data) > _LARGEST:
            raise self._problem(
                "is over 20 MB. Name another file.",
                "は 20 MB を超えています。別のファイルを指定してください。",
            )
        with suppress(
            ValueError, RecursionError
        ):  # Read at every launch, and json5 is a hundred times slower.
            return json.loads(data.strip() or "{}", object_pairs_hook=self._object), False
        import json5

        try:
            decoded = decode(data)
            return json5.loads(decoded.text if decoded else "", object_pairs_hook=self._object), True
        except (ValueError, RecursionError) as error:
            cause = one_line(str(error).replace("<string>:", "line "), 200)
            raise self._problem(
                f"is not valid JSON ({cause}). Check its commas and quotes.",
                f"は正しい JSON ではありません（{cause}）。カンマと引用符を確認してください。",
            ) from None

    def _object(self, pairs: Any) -> Json:
        found: Json = {}
        for key, value in pairs:
            if found.setdefault(key, value) is not value and found[key] != value:
                key = one_line(key, 60)
                raise self._problem(
                    f'has "{key}" twice. Remove one.', f"に「{key}」が 2 回あります。片方を消してください。"
                )
        return found

    def _servers(self, document: Any) -> Json:
        if isinstance(document, dict):
            holder = (
                document["mcp"] if isinstance(document.get("mcp"), dict) else document
            )  # VS Code's settings.
            if not document:
                document["mcpServers"] = {}
            if isinstance(servers := holder.get("mcpServers", holder.get("servers")), dict):
                return servers
        shape = '{"mcpServers": {"NAME": {"command": …}}}'
        raise self._problem(
            f"lists no MCP servers. Expected: {shape}", f"に MCP サーバーがありません。形式: {shape}"
        )

    def _problem(self, en: str, ja: str) -> UsageProblem:
        return UsageProblem(f"{self.path} {en}", f"{self.path} {ja}")


def write_privately(path: Path, data: bytes) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
