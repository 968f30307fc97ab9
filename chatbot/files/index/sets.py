"""Named sets of documents. Each is a list of paths in the home, beside an index that is built from them."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from chatbot.files.spelling import composed
from chatbot.files.walking import split_glob
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.plaintext import fold, one_line, storable
from chatbot.settings import Settings

NO_SETS = Phrase(
    "There are no sets of documents yet. Make one with `chatbot docs add NAME PATH`.",
    "文書セットはまだありません。`chatbot docs add NAME PATH` で作成できます。",
)
_NAME = re.compile(r"\w[\w.-]{0,49}")


@dataclass(frozen=True)
class DocumentSet:
    folder: Path
    name: str
    paths: tuple[str, ...] = ()  # Absolute: files, folders and globs.

    @property
    def listing(self) -> Path:
        return self.folder / f"{self.name}.json"

    @property
    def index(self) -> Path:
        return self.folder / f"{self.name}.sqlite"

    def with_paths(self, paths: Iterable[str]) -> DocumentSet:
        """Save the set with these paths in place of its own."""
        import tempfile

        changed = replace(self, paths=tuple(dict.fromkeys(paths)))
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as draft:
            json.dump({"paths": changed.paths}, draft, indent=2)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(self.listing)
        return changed

    def relative(self, path: str) -> str:
        """A file's path from the set's folders on, which is all that a model needs to know of it."""
        file, roots = Path(path), [split_glob(each)[0] for each in self.paths]
        root = min((each for each in roots if file.is_relative_to(each)), default=file)
        namesakes = [each.parent for each in roots if each.name == root.name]
        start = os.path.commonpath([root.parent, *namesakes])
        return composed(storable(file.relative_to(start).as_posix()))

    def discard_index(self) -> None:
        for path in (self.index, Path(f"{self.index}-journal")):
            path.unlink(missing_ok=True)

    def remove(self) -> None:
        self.discard_index()
        self.listing.unlink(missing_ok=True)


def set_names(settings: Settings) -> list[str]:
    return sorted(path.stem for path in _folder(settings).glob("*.json") if _NAME.fullmatch(path.stem))


def named_set(settings: Settings, name: str) -> DocumentSet:
    """The set of this name, whether or not it exists, without its paths."""
    if not _NAME.fullmatch(folded := fold(name).strip()):
        shown = one_line(name, 60)
        raise UsageProblem(
            f'"{shown}" cannot name a set of documents. Use up to 50 letters, digits, - and _, as in '
            "`chatbot docs add notes ~/notes`.",
            f"「{shown}」は文書セットの名前に使えません。文字、数字、-、_ を 50 字まで使えます"
            "（例: `chatbot docs add notes ~/notes`）。",
        )
    return DocumentSet(_folder(settings), folded)


def existing_set(settings: Settings, name: str) -> DocumentSet:
    """The set of this name, without its paths."""
    if (found := named_set(settings, name)).listing.exists():
        return found
    others = ", ".join(set_names(settings))
    raise UsageProblem(
        f'There is no set of documents named "{found.name}". Make it with `chatbot docs add {found.name} PATH`'
        + (f", or choose from: {others}" if others else "."),
        f"文書セット「{found.name}」はありません。`chatbot docs add {found.name} PATH` で作成できます。"
        + (f"今あるセット: {others}" if others else ""),
    )


def load_set(settings: Settings, name: str) -> DocumentSet:
    found = existing_set(settings, name)
    try:
        paths = json.loads(found.listing.read_bytes())["paths"]
        if isinstance(paths, list) and all(Path(each).is_absolute() for each in paths):
            return replace(found, paths=tuple(paths))
    except OSError, ValueError, LookupError, TypeError:
        pass
    raise Problem(
        f"{found.listing} cannot be read. Run `chatbot docs remove {found.name}`, and add its folders again.",
        f"{found.listing} を読めません。`chatbot docs remove {found.name}` のあと、フォルダを追加し直してください。",
    )


def chosen_sets(settings: Settings, typed: Iterable[str]) -> tuple[str, ...]:
    """The names of sets that exist, from names as people list them: with spaces or commas between."""
    names = [name for text in typed for name in re.findall(r"[^\s,、]+", fold(text))]
    return tuple(dict.fromkeys(existing_set(settings, name).name for name in names))


def _folder(settings: Settings) -> Path:
    return settings.home / "documents"
