"""Slash commands. Each module here registers its own as it is imported."""

from importlib import import_module
from pathlib import Path


def register_all() -> None:
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        import_module(f"{__name__}.{path.stem}")
