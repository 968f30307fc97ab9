"""One module for each subcommand, with a SUMMARY, ARGUMENTS and `run(settings, args) -> int`."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

# `import` is a keyword, so its module ends in an underscore.
_MODULES = {path.stem.rstrip("_"): path.stem for path in Path(__file__).parent.glob("[a-z]*.py")}
NAMES = sorted(_MODULES)


def load(name: str) -> ModuleType:
    return import_module(f"{__name__}.{_MODULES[name]}")
