"""The files of a folder, less those that nobody means to send. No file is opened, so a walk is quick."""

# ruff: noqa: PTH110, PTH112, PTH113, PTH114
# These tests in os.path answer False for a path that is too long or forbidden, where those of Path raise.

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from chatbot.files.ignoring import Rules
from chatbot.files.refusals import BINARY, UNREADABLE
from chatbot.files.spelling import composed
from chatbot.phrases import Phrase

IGNORED = Phrase("ignored by git", "git の無視対象")
HIDDEN = Phrase("hidden", "隠しファイル")
KEY = Phrase("may hold keys", "鍵を含むおそれ")
OUTSIDE = Phrase("link that leads outside", "外部へのリンク")
LINKED_FOLDER = Phrase("link to a folder", "フォルダへのリンク")

_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_KEY_NAMES = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*|_netrc|kubeconfig"
    r"|.*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfstate(\.backup)?)"
    r"|(.*[._-])?(credentials?|secrets?|api[_-]?keys?)(\.(json|ya?ml|toml|ini|txt|csv|xml|properties))?"
    r"|(client_secret|service[_-]?account).*\.json|tokens?\.(json|txt)|.*accesskeys\.csv",
    re.IGNORECASE,
)
# Between the header and the key may lie indentation, quotes, comment marks and the fields of an encrypted one.
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.{1,200}?[A-Za-z0-9+/]{32}", re.DOTALL)
_BINARY_NAMES = re.compile(
    r".*\.(py[cod]|[oa]|so|dylib|dll|exe|class|jar|wasm|bin|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|whl|iso|dmg"
    r"|mp[34]|m4a|wav|flac|ogg|mov|avi|mkv|webm|ico|ttf|otf|woff2?|sqlite3?|npy|pkl|parquet|gguf|safetensors)"
    r"|~\$.*",  # The last is the lock that Office keeps beside an open file.
    re.IGNORECASE,
)


class Entry(NamedTuple):
    place: str  # Making a Path for each file would double the time of a walk.
    left_out: Phrase | None = None  # The reason. A folder that is left out is one entry.

    @property
    def path(self) -> Path:
        return Path(self.place)


def walk(folder: Path, pattern: Sequence[str] = ("**",)) -> Iterator[Entry]:
    """Everything under the folder that matches the parts of a glob, by name. A folder that matches goes whole."""
    tree = Tree(folder)
    return tree.entries(str(folder), tree.root, (*pattern, "**"), {0})


def split_glob(source: str) -> tuple[Path, tuple[str, ...]]:
    """Where a walk starts, and the pattern that it follows from there. What exists, like `[id].tsx`, is no pattern."""
    parts = Path(source).parts
    for at, part in enumerate(parts):
        if (re.search(r"[*?[]", part) or _BRACES.search(part)) and not os.path.lexists(
            Path(*parts[: at + 1])
        ):
            return Path(*parts[:at]), parts[at:]
    return Path(source), ()


def screen(paths: Sequence[Path]) -> Iterator[Entry]:
    """Judges the paths of a glob that the shell has expanded, as a walk of the folder that they share would."""
    here = Path.cwd()
    places = [path.parent.resolve() / path.name for path in paths]
    trees = {}
    for inside in {place.is_relative_to(here) for place in places}:
        folders = [place.parent for place in places if place.is_relative_to(here) == inside]
        trees[inside] = Tree(Path(os.path.commonpath(folders)))
    for path, place in zip(paths, places, strict=True):
        whole = path.name in ("", "..")
        yield Entry(str(path), None if whole else trees[place.is_relative_to(here)].reason_against(place))


def holds_key(text: str) -> bool:
    """Whether there is a private key in the text of a file whose name gave no sign of it."""
    return _PRIVATE_KEY.search(text) is not None


class Tree:
    """A folder that the user asked for. It is never left out itself, whatever its name."""

    def __init__(self, folder: Path) -> None:
        self.root = folder.resolve()
        self._rules = {self.root: Rules.above(self.root).within(self.root)}

    def reason_against(self, place: Path) -> Phrase | None:
        """Why a walk would not take this path, of which only the last part may be a link."""
        if not place.is_relative_to(self.root):
            return OUTSIDE
        folder = self.root
        for name in place.relative_to(self.root).parts:
            if reason := _reason(str(folder / name), os.path.isdir(folder / name), self._rules_in(folder)):
                return reason
            folder /= name
        return self._reason_against_link(str(place)) if os.path.islink(place) else None

    def entries(self, shown: str, folder: Path, pattern: Sequence[str], steps: set[int]) -> Iterator[Entry]:
        """`steps` are the parts of the pattern that a name in this folder may match."""
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            yield Entry(shown, UNREADABLE)
            return
        rules, last = self._rules_in(folder), len(pattern) - 1
        prefix = "" if shown == "." else shown.rstrip(os.sep) + os.sep
        for entry in entries:
            following = steps if last in steps else _steps_after(entry.name, pattern, steps)
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (last in following or (is_folder and following)):
                continue
            reason = _reason(entry.path, is_folder, rules)
            if entry.is_symlink():
                reason = reason or self._reason_against_link(entry.path)
            elif not (is_folder or entry.is_file()):
                reason = reason or UNREADABLE
            if is_folder and not reason:
                yield from self.entries(prefix + entry.name, Path(entry.path), pattern, following)
            else:
                yield Entry(prefix + entry.name, reason)

    def _rules_in(self, folder: Path) -> Rules:
        if folder not in self._rules:
            self._rules[folder] = self._rules_in(folder.parent).within(folder)
        return self._rules[folder]

    def _reason_against_link(self, link: str) -> Phrase | None:
        """A link is no way round the rules: its target must pass them too."""
        target = Path(os.path.realpath(link))
        if not os.path.exists(target):
            return UNREADABLE
        return self.reason_against(target) or (None if os.path.isfile(target) else LINKED_FOLDER)


def _steps_after(name: str, pattern: Sequence[str], steps: set[int]) -> set[int]:
    following = set()
    for step in steps:
        while step < len(pattern) and pattern[step] == "**":
            following.add(step)
            step += 1
        if step < len(pattern) and _matches(composed(name), composed(pattern[step])):
            following.add(step + 1)
    return following


def _matches(name: str, part: str) -> bool:
    if not (braces := _BRACES.search(part)):
        return fnmatch(name, part)
    before, after = part[: braces.start()], part[braces.end() :]
    # The test of the start keeps many pairs of braces from multiplying.
    return fnmatch(name, f"{before}*") and any(
        _matches(name, before + choice + after) for choice in braces[1].split(",")
    )


def _reason(path: str, is_folder: bool, rules: Rules) -> Phrase | None:
    name = path.rpartition(os.sep)[2]
    if name.startswith("."):
        return HIDDEN
    if name.lower() in ("secrets", "credentials") if is_folder else _KEY_NAMES.fullmatch(name):
        return KEY
    if rules.ignore(path, is_folder=is_folder):
        return IGNORED
    return BINARY if not is_folder and _BINARY_NAMES.fullmatch(name) else None
