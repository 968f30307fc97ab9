"""The files of a folder, less those that nobody means to send. No file is opened, so a walk is quick."""

# ruff: noqa: PTH112, PTH113, PTH114
# These tests in os.path answer False for a path that is too long or forbidden, where those of Path raise.

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from chatbot.files.ignoring import Rules
from chatbot.files.refusals import BINARY, UNREADABLE
from chatbot.phrases import Phrase

IGNORED = Phrase("ignored by git", "git の無視対象")
HIDDEN = Phrase("hidden", "隠しファイル")
KEY = Phrase("may hold keys", "鍵を含むおそれ")
OUTSIDE = Phrase("link that leads outside", "外部へのリンク")
LINKED_FOLDER = Phrase("link to a folder", "フォルダへのリンク")

_KEY_NAMES = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*|_netrc|kubeconfig"
    r"|.*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfstate(\.backup)?)"
    r"|(.*[._-])?(credentials?|secrets?|api[_-]?keys?)(\.(json|ya?ml|toml|ini|txt|csv|xml|properties))?"
    r"|(client_secret|service[_-]?account).*\.json|tokens?\.(json|txt)|.*accesskeys\.csv",
    re.IGNORECASE,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n|[\w-]+: .*\n){1,9}[A-Za-z0-9+/]{20}"
)
_BINARY_NAMES = re.compile(
    r".*\.(py[cod]|[oa]|so|dylib|dll|exe|class|jar|wasm|bin|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|whl|iso|dmg"
    r"|mp[34]|m4a|wav|flac|ogg|mov|avi|mkv|webm|ico|ttf|otf|woff2?|sqlite3?|npy|pkl|parquet|gguf|safetensors)"
    r"|~\$.*",  # The last is the lock that Office keeps beside an open file.
    re.IGNORECASE,
)


class Entry(NamedTuple):
    path: Path
    left_out: Phrase | None = None  # The reason. A folder that is left out is one entry.


def walk(folder: Path, pattern: Sequence[str] = ("**",)) -> Iterator[Entry]:
    """Everything under the folder that matches the parts of a glob, by name. A folder that matches goes whole."""
    root = folder.resolve()
    return _Walk(root, (*pattern, "**")).through(folder, root, Rules.above(root), {0})


def screen(paths: Sequence[Path]) -> Iterator[Entry]:
    """Judges paths as a walk of their folders would. They come from a glob that the shell has expanded."""
    folders = {folder: folder.resolve() for folder in {path.parent for path in paths}}
    rules = {real: Rules.above(real).within(real) for real in folders.values()}
    for path in paths:
        real = folders[path.parent]
        place = str(real / path.name)
        reason = None if path.name in ("", "..") else _reason(place, os.path.isdir(place), rules[real])
        yield Entry(path, reason or (_link_reason(place, real) if os.path.islink(place) else None))


def holds_key(text: str) -> bool:
    """Whether there is a private key in the text of a file whose name gave no sign of it."""
    return _PRIVATE_KEY.search(text) is not None


class _Walk(NamedTuple):
    root: Path
    pattern: tuple[str, ...]

    def through(self, folder: Path, real: Path, rules: Rules, steps: set[int]) -> Iterator[Entry]:
        """`steps` are the parts of the pattern that a name in this folder may match."""
        try:
            with os.scandir(real) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            yield Entry(folder, UNREADABLE)
            return
        rules, last = rules.within(real), len(self.pattern) - 1
        for entry in entries:
            following = steps if steps == {last} else self._after(entry.name, steps)
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (last in following or (is_folder and following)):
                continue
            reason = _reason(entry.path, is_folder, rules)
            if entry.is_symlink():
                reason = reason or _link_reason(entry.path, self.root)
            elif not (is_folder or entry.is_file()):
                reason = reason or UNREADABLE
            if is_folder and not reason:
                yield from self.through(folder / entry.name, Path(entry.path), rules, following)
            else:
                yield Entry(folder / entry.name, reason)

    def _after(self, name: str, steps: set[int]) -> set[int]:
        following = set()
        for step in steps:
            while step < len(self.pattern) and self.pattern[step] == "**":
                following.add(step)
                step += 1
            if step < len(self.pattern) and fnmatch(name, self.pattern[step]):
                following.add(step + 1)
        return following


def _reason(path: str, is_folder: bool, rules: Rules) -> Phrase | None:
    name = path.rpartition(os.sep)[2]
    if name.startswith("."):
        return HIDDEN
    if name.lower() in ("secrets", "credentials") if is_folder else _KEY_NAMES.fullmatch(name):
        return KEY
    if rules.ignore(path, is_folder=is_folder):
        return IGNORED
    return BINARY if not is_folder and _BINARY_NAMES.fullmatch(name) else None


def _link_reason(link: str, root: Path) -> Phrase | None:
    """A link is no way round the rules: each step from the root to its target must pass them too."""
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(root):
        return OUTSIDE
    if not os.path.isfile(target):
        return LINKED_FOLDER if os.path.isdir(target) else UNREADABLE
    return reason_below(root, target)


def reason_below(root: Path, target: Path) -> Phrase | None:
    """Why a walk of the root would not reach the target, which lies under it. Both are resolved paths."""
    rules, place = Rules.above(root), root
    for part in target.relative_to(root).parts:
        rules, place = rules.within(place), place / part
        if reason := _reason(str(place), place.is_dir(), rules):
            return reason
    return None
