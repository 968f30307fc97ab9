"""Lazy imports, from Python 3.15: an import at the top of a module runs only when its name is first used."""

import sys

# Only the imports that these packages make. They load far more than one question needs, and the tests run
# them this way. Other libraries may import a module just to register it, as Pillow and python-docx do.
_PACKAGES = frozenset(
    {
        *("chatbot", "langchain_core", "langgraph", "langgraph_sdk", "langsmith"),
        *("langchain_openai", "openai", "langchain_anthropic", "anthropic"),
        *("anyio", "filelock", "httpcore2", "httpx2", "pydantic", "requests", "urllib3"),
    }
)


def import_lazily() -> None:
    """Applies to the modules that are imported from now on, in the whole process.

    It suits one question. A chat or a server loads ahead of time, which this would put off until the first turn.
    """
    if sys.version_info >= (3, 15):
        sys.set_lazy_imports_filter(_is_lazy)
        sys.set_lazy_imports("all")


def _is_lazy(importer: str | None, imported: str, names: tuple[str, ...] | None) -> bool:
    package, _, module = imported.rpartition(".")
    # In a package's own __init__, a lazy `from .card import card` would leave the module under that name.
    clashes = package == importer and module in (names or ())
    return (importer or "").partition(".")[0] in _PACKAGES and not clashes
