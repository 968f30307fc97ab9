"""Putting off the libraries' packages of generated types, which import hundreds of classes where a few are used.

Such a package's `__init__` runs only once a name is asked of it. Its modules can be imported without that.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from threading import RLock
from types import ModuleType
from typing import Any

_PACKAGES = {"langsmith.types", "openai.types", "openai.types.graders", "openai.types.responses"}


def defer_generated_types() -> None:
    """Applies to the whole process. Python 3.15 has lazy imports of its own."""
    if sys.version_info < (3, 15) and _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _PACKAGES else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Deferred(name, spec.loader.path)
        return spec


class _Deferred(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        lock, run, pending = RLock(), super().exec_module, True

        def missing(name: str) -> Any:
            nonlocal pending
            with lock:
                # Tools that inspect every module ask for special names. Only a star import needs the contents.
                if pending and (name == "__all__" or not name.startswith("__")):
                    pending = False
                    run(module)
            if name in vars(module):
                return vars(module)[name]
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = missing
