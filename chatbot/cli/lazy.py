"""Lazy imports, from Python 3.15: an import at the top of a module runs only when its name is first used.

Each function applies to the modules that are imported from then on, in the whole process.
"""

import sys
from collections.abc import Callable

# Generated clients, of whose hundreds of modules a chat uses a few.
_CLIENTS = frozenset({"openai", "anthropic", "langsmith"})
# These load far more than one question needs, and the tests run them this way. Other libraries may import a module
# just to register it, as Pillow and python-docx do.
_PACKAGES = _CLIENTS | {
    *("chatbot", "langchain_core", "langgraph", "langgraph_sdk", "langchain_openai", "langchain_anthropic"),
    *("anyio", "filelock", "httpcore2", "httpx2", "pydantic", "requests", "urllib3"),
}


def import_lazily() -> None:
    """For one question."""
    _put_off(lambda importer, _: importer in _PACKAGES)


def import_clients_lazily() -> None:
    """For a chat, which loads all else while the user types: what is put off would delay its first turn."""
    _put_off(lambda importer, imported: importer == imported and importer in _CLIENTS)


def _put_off(between_packages: Callable[[str, str], bool]) -> None:
    def is_lazy(importer: str | None, imported: str, names: tuple[str, ...] | None) -> bool:
        package, _, module = imported.rpartition(".")
        # In a package's own __init__, a lazy `from .card import card` would leave the module under that name.
        clashes = package == importer and module in (names or ())
        return (
            between_packages((importer or "").partition(".")[0], imported.partition(".")[0]) and not clashes
        )

    if sys.version_info >= (3, 15):
        sys.set_lazy_imports_filter(is_lazy)
        sys.set_lazy_imports("all")
