"""What git ignores. Its files are read here, because git itself runs commands that a repository names."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from chatbot.files.spelling import composed


class _Rule(NamedTuple):
    """One line. It speaks of a path itself, and not of what is under it: a walk never enters an ignored folder."""

    pattern: re.Pattern[str]
    ignores: bool  # False for a line that starts with "!".
    folders_only: bool
    by_name: bool  # Without a slash, it matches a name at any depth.


class Rules(NamedTuple):
    """The ignore files that bear on one folder, the strongest first, each with the folder that it starts from."""

    files: tuple[tuple[str, tuple[_Rule, ...]], ...] = ()

    @classmethod
    def above(cls, folder: Path) -> Rules:
        """Those from the rest of the folder's repository. None apply to an ignored folder that is asked for."""
        rules = cls()
        top = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)
        if top is None:
            return rules
        for part in folder.relative_to(top).parts:
            rules, top = rules.within(top), top / part
            if rules.ignore(str(top), is_folder=True):
                return cls()
        return rules

    def within(self, folder: Path) -> Rules:
        rules = self
        if os.path.lexists(git := folder / ".git"):
            rules = rules._with(folder, _personal_file())._with(folder, _shared_folder(git) / "info/exclude")
        return rules._with(folder, folder / ".gitignore")

    def ignore(self, path: str, *, is_folder: bool) -> bool:
        for start, rules in self.files:
            relative = composed(path[len(start) :]).replace(os.sep, "/")
            name = relative.rpartition("/")[2]
            for pattern, ignores, folders_only, by_name in rules:
                if (is_folder or not folders_only) and pattern.match(name if by_name else relative):
                    return ignores
        return False

    def _with(self, start: Path, file: Path) -> Rules:
        try:
            lines = (
                os.fsdecode(file.read_bytes()).removeprefix("\ufeff").splitlines() if file.is_file() else []
            )
        except OSError:
            return self
        if not lines:
            return self
        return Rules(((str(start).rstrip(os.sep) + os.sep, tuple(_rules(lines[::-1]))), *self.files))


def _rules(lines: list[str]) -> Iterator[_Rule]:
    from wcmatch import glob

    for line in lines:
        line = re.sub(r"(?<![\\ ]) +$", "", composed(line))
        body = line.removeprefix("!").removesuffix("/")
        if body.strip("/") and not line.startswith("#"):
            with suppress(re.error, IndexError):  # Git, too, passes over a line that it cannot read.
                pattern = glob.translate(
                    body.removeprefix("/"), flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
                )[0][0]
                yield _Rule(re.compile(pattern), line[0] != "!", line[-1] == "/", "/" not in body)


def _shared_folder(git: Path) -> Path:
    """In a submodule or a second work tree, `.git` is a file that names git's folder."""
    with suppress(OSError, ValueError):
        if git.is_file():
            git = git.parent / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
        if (common := git / "commondir").is_file():
            git /= os.fsdecode(common.read_bytes()).strip()
    return git


def _personal_file() -> Path:
    command = ["git", "config", "--global", "--includes", "--path", "core.excludesFile"]
    with suppress(OSError, subprocess.SubprocessError):
        if named := subprocess.run(command, capture_output=True, timeout=5).stdout.strip():
            return Path(os.fsdecode(named))
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
