"""Writing an export to a file."""

from pathlib import Path

from chatbot.phrases import Lang, UsageProblem
from chatbot.plaintext import one_line
from chatbot.store import Store
from chatbot.store.records import Thread
from chatbot.transfer.export import export
from chatbot.transfer.target import Target

_SUFFIXES = {".md": "md", ".markdown": "md", ".json": "json", ".csv": "csv"}


def export_to_file(
    store: Store, threads: list[Thread], path: Path, format: str | None, *, overwrite: bool, lang: Lang
) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    # A mistyped --db opens an empty database, whose export must not replace a good one.
    if overwrite and not threads and path.is_file() and path.stat().st_size:
        name = one_line(str(path), 400)
        raise UsageProblem(
            f"There are no threads to export, so {name} is left as it is. Check --db and CHATBOT_DB.",
            f"書き出すスレッドがないため、{name} はそのままにします。--db と CHATBOT_DB を確認してください。",
        )
    with Target(path, store, "export", overwrite=overwrite).draft() as file:
        file.writelines(map(str.encode, export(store, threads, format or format_of(path) or "md", lang)))


def format_of(path: Path | None) -> str | None:
    return _SUFFIXES.get(path.suffix.lower()) if path else None
