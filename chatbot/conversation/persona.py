"""Named instructions: personas/NAME.md in the home, with optional front matter."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from chatbot.decoding import decode
from chatbot.files.refusals import MB, refusal
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import fold, one_line
from chatbot.providers import EFFORTS, choose_model
from chatbot.settings import Settings
from chatbot.store.records import Thread

DEFAULT = "default"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_UNCLOSED = re.compile(r"\s*---\s*\n\w+ *[:：]", re.ASCII)
_KEYS = {"model": "model", "effort": "effort", "tools": "tools", "docs": "docs", "documents": "docs"}
_DESCRIPTIVE = ("name", "title", "description")


def personas(settings: Settings) -> dict[str, Path]:
    """By name, in which case and width do not matter."""
    files = sorted((settings.home / "personas").glob("*"))
    return {fold(path.stem): path for path in files if path.suffix.lower() == ".md" and path.stem[0] != "."}


def with_persona(
    thread: Thread, name: str, settings: Settings, *, keep_model: bool
) -> tuple[Thread, tuple[Phrase, ...]]:
    """The thread with a copy of the persona, and what the user should know of its file."""
    from chatbot.files.disk import read_bytes

    known = personas(settings)
    if (path := known.get(fold(name).strip().removesuffix(".md"))) is None:
        shown, folder, names = one_line(name, 60), settings.home / "personas", ", ".join(known) or "-"
        raise UsageProblem(
            f"There is no persona {shown}. Write {folder / shown}.md, or choose from: {names}",
            f"ペルソナ {shown} はありません。{folder / shown}.md を作るか、次から選んでください: {names}",
        )
    decoded = decode(read_bytes(path, MB) if path.stat().st_size else b"\n")
    if decoded is None:
        raise refusal(str(path), "is not text.", "はテキストではありません。")
    found = _FRONT_MATTER.match(decoded.text)
    if not found and _UNCLOSED.match(decoded.text):  # Its model would be ignored, and the default one used.
        raise refusal(
            str(path),
            "has front matter with no `---` line after it.",
            "の冒頭の設定の後に `---` の行がありません。",
        )
    given = _front_matter(found[1], str(path)) if found else {}
    if keep_model:
        given.pop("model", None)
    try:
        thread = _configured(thread, path.stem, given, settings)
    except UsageProblem as problem:  # Nobody typed these values, and default.md was not even named.
        raise UsageProblem(*(f"{path}: {text}" for text in problem.phrase)) from None
    instructions = decoded.text[found.end() if found else 0 :].strip()
    return replace(thread, system=instructions or None), decoded.remarks(path.name)


def _configured(thread: Thread, name: str, given: dict[str, Any], settings: Settings) -> Thread:
    options = replace(
        thread.options,
        persona=name,
        effort=effort_level(given["effort"]) if given.get("effort") else "",
        tools=_tools(given.get("tools", "all")),
        docs=document_sets(_names(given.get("docs", "")), settings),
    )
    if given.get("model"):
        choice = choose_model(settings, str(given["model"]))
        # A thread that is tied to a server stays tied to one, or other settings could move its history.
        thread = replace(thread, model=choice.spec, server=(thread.server and choice.url) or None)
    return replace(thread, options=options)


def document_sets(names: Sequence[str], settings: Settings) -> tuple[str, ...]:
    from chatbot.files.index.sets import chosen_sets

    return chosen_sets(settings, names)


def effort_level(typed: object) -> str:
    if (level := fold(str(typed)).strip()) not in EFFORTS:
        shown, levels = one_line(str(typed), 40), ", ".join(EFFORTS)
        raise UsageProblem(
            f"The effort cannot be {shown!r}. Choose from: {levels}",
            f"effort に {shown!r} は指定できません。指定できる値: {levels}",
        )
    return level


def _front_matter(text: str, file: str) -> dict[str, Any]:
    import yaml

    try:
        # BaseLoader leaves every value as text, so that `effort: off` is not False.
        given = yaml.load(re.sub("：[ \u3000]*", ": ", text), yaml.BaseLoader) or {}
    except yaml.YAMLError, RecursionError:
        given = None
    if not isinstance(given, dict):
        raise refusal(
            file,
            "has front matter that is not lines of `name: value`.",
            "の冒頭の設定が「名前: 値」の形ではありません。",
        )
    values = {fold(str(key)).strip(): value for key, value in given.items()}
    if unknown := values.keys() - {*_KEYS, *_DESCRIPTIVE}:
        key = one_line(min(unknown), 40)
        raise refusal(
            file,
            f"sets {key}, which is not one of: model, effort, tools, docs.",
            f"の {key} は使えません。設定できるのは model、effort、tools、docs です。",
        )
    return {_KEYS[key]: value for key, value in values.items() if key in _KEYS}


def _tools(given: object) -> tuple[str, ...] | None:
    """None stands for all of them."""
    return None if fold(str(given)).strip() in ("all", "true", "on", "yes") else _names(given)


def _names(given: object) -> tuple[str, ...]:
    names = map(str, given) if isinstance(given, list) else re.split(r"\s*[,，、]\s*", str(given).strip())
    return tuple(name for name in names if fold(name) not in ("", "none", "false", "off", "no"))
