"""Optional packages."""

import sys
from importlib.util import find_spec
from pathlib import Path

from chatbot.phrases import UsageProblem


def require_extra(extra: str, module: str) -> None:
    """The command names a path, because the name `chatbot` on a package index is not this project."""
    if find_spec(module):
        return
    checkout = Path(__file__).resolve().parent.parent
    source = checkout if (checkout / "pyproject.toml").is_file() else "PATH/TO/CHECKOUT"
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    command = f'{installer} "{source}[{extra}]"'
    raise UsageProblem(
        f"This needs the {extra} extra. Install it with: {command}",
        f"追加パッケージ {extra} が必要です。インストール方法: {command}",
    )
