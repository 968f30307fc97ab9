"""Writing the .env and chatbot.toml. Every other line stays as it is."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from chatbot.phrases import Problem
from chatbot.providers import Provider
from chatbot.redaction import is_secret
from chatbot.settings import parse_env, read_text


def save_variables(path: Path, answers: Mapping[str, str]) -> None:
    """A key that is replaced stays as a comment, since it may be the only copy."""
    statements = parse_env(_text_of(path), path)
    lines = []
    for statement in statements:
        name, text = statement.key or "", statement.original.string
        if name in answers and answers[name] != statement.value:
            blank_lines = text[: len(text) - len(text.lstrip())]
            retired = (
                re.sub(r"(?m)^(?=.)", "# ", text.strip()) + "\n"
                if is_secret(name) and statement.value
                else ""
            )
            text = blank_lines + retired + _line(name, answers[name])
        lines.append(text if text.endswith("\n") else text + "\n")
    present = {statement.key for statement in statements}
    lines += [_line(name, value) for name, value in answers.items() if name not in present]
    _replace(path, "".join(lines))


def add_providers(path: Path, providers: Sequence[Provider]) -> None:
    tables = [
        f"[providers.{each.name}]\nurl = {json.dumps(each.url)}"
        + "".join(f'\nkey_variable = "{key}"' for key in each.keys)
        for each in providers
    ]
    if tables:
        _replace(path, "\n\n".join([_text_of(path).rstrip(), *tables]).lstrip("\n") + "\n")


def _text_of(path: Path) -> str:
    return read_text(path).text if path.exists() else ""


def _line(name: str, value: str) -> str:
    if not re.fullmatch(r"[\w./:@+=,-]*", value):
        value = "'" + re.sub(r"(['\\])", r"\\\1", value) + "'"
    return f"{name}={value}\n" if value else ""


def _replace(path: Path, text: str) -> None:
    """Whole or not at all, and for its owner's eyes only. A failure leaves no draft behind."""
    try:
        target = path.resolve()
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".env.") as folder:
            draft = Path(folder, target.name)
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8") as stream:
                stream.write(text)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
    except OSError as error:
        raise Problem(
            f"Cannot write {path}: {error.strerror}. Free some space, or set CHATBOT_HOME to a folder that you can write to.",
            f"{path} に書き込めません（{error.strerror}）。空きを作るか、CHATBOT_HOME に書き込めるフォルダを指定してください。",
        ) from None
