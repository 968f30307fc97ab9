"""What git ignores. Its files are read here, because git itself runs commands that a repository names."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from chatbot.files.spelling import composed

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Rules(NamedTuple):
    """The ignore files that bear on one folder, the strongest first, each with the folder that it starts from."""

    files: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()

    @classmethod
    def above(cls, folder: Path) -> "Rules":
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

    def within(self, folder: Path) -> "Rules":
        rules = self
        if os.path.lexists(git := folder / ".git"):
            rules = rules._with(folder, _personal_file())._with(folder, _shared_folder(git) / "info/exclude")
        return rules._with(folder, folder / ".gitignore")

    def ignore(self, path: str, *, is_folder: bool) -> bool:
        for start, spec in self.files:
            verdict = spec.check_file(composed(path[len(start) :]) + "/" * is_folder).include
            if verdict is not None:
                return verdict
        return False

    def _with(self, start: Path, file: Path) -> "Rules":
        try:
            lines = (
                os.fsdecode(file.read_bytes()).removeprefix("\ufeff").splitlines() if file.is_file() else []
            )
        except OSError:
            return self
        if not lines:
            return self
        from pathspec import GitIgnoreSpec
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        patterns = []
        for line in lines:
            with suppress(ValueError):  # Git, too, passes over a line that it cannot read.
                patterns.append(GitIgnoreSpecPattern(composed(line)))
        return Rules(((str(start).rstrip(os.sep) + os.sep, GitIgnoreSpec(patterns)), *self.files))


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
