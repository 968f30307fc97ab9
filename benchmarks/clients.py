"""How each terminal client is installed, pointed at a model and started."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.rig import ROOT, Env

LLM_VERSION, AICHAT_VERSION = "0.38", "0.30.0"
_MODEL = "bench"
_KEY = "not-a-real-key"
_NO_LIMIT = 10_000_000  # Tokens, so that no client trims or summarises the history.
_INSTALL_SECONDS = 900


@dataclass(frozen=True)
class Client:
    chat: list[str]
    ask: list[str]
    prompt: str  # A pattern for the raw output.
    configure: Callable[[Path, str], Env]  # From an empty home and the model's URL.
    serve: list[str] | None = None  # Starts a server that `ask` can use.

    def environment(self, home: Path, url: str) -> Env:
        """Built from nothing, which leaves out real keys, proxies and Python's own switches."""
        plain = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "TERM": "xterm-256color"}
        return plain | self.configure(home, url)


@dataclass(frozen=True)
class Installer:
    """Gives each Python client an environment of its own, since a library loads more when others are present."""

    cache: Path
    python: str = sys.executable

    @cached_property
    def version(self) -> tuple[int, ...]:
        shown = subprocess.check_output([self.python, "-c", "import sys; print(*sys.version_info[:2])"])
        return tuple(map(int, shown.split()))

    def programs(self, name: str, *requirements: str, wanted: str = "") -> Path:
        """Their folder. They are installed again whenever `wanted` changes."""
        folder = self.cache / f"{name}-py{'.'.join(map(str, self.version))}"
        if not (stamp := folder / "installed").exists() or stamp.read_text() != wanted:
            _install(self.python, "-m", "venv", str(folder))
            _install(str(folder / "bin" / "pip"), "install", "--quiet", "--compile", *requirements)
            stamp.write_text(wanted)
        return folder / "bin"


def chatbot(installer: Installer, root: Path = ROOT) -> Client:
    """This product as it is in `root`, with the libraries that this checkout installs for `chatbot serve`."""

    def configure(home: Path, url: str) -> Env:
        return {
            "PYTHONPATH": str(root),
            "CHATBOT_HOME": str(home),
            "CHATBOT_MODEL": f"openai:{_MODEL}",
            "CHATBOT_CONTEXT_TOKENS": str(_NO_LIMIT),
            "OPENAI_BASE_URL": url,
            "OPENAI_API_KEY": _KEY,
        }

    pins = ROOT / "constraints.txt"
    wanted = pins.read_text() + (ROOT / "pyproject.toml").read_text()
    python = str(installer.programs("chatbot", "-c", str(pins), f"{ROOT}[web]", wanted=wanted) / "python")
    subprocess.run([python, "-m", "compileall", "-q", root / "chatbot"], check=True)
    program = [python, "-P", "-m", "chatbot"]  # -P, or the current folder's copy would run.
    return Client(program, [*program, "ask"], "User:", configure, [*program, "serve", "--port", "0"])


def llm(installer: Installer) -> Client:
    def configure(home: Path, url: str) -> Env:
        models = [{"model_id": _MODEL, "model_name": _MODEL, "api_base": url}]
        (home / "extra-openai-models.yaml").write_text(json.dumps(models))
        return {"LLM_USER_PATH": str(home)}

    program = installer.programs(f"llm-{LLM_VERSION}", f"llm=={LLM_VERSION}") / "llm"
    return Client([str(program), "chat", "-m", _MODEL], [str(program), "-m", _MODEL], r"\n> ", configure)


def aichat(installer: Installer) -> Client:
    def configure(home: Path, url: str) -> Env:
        server = {"type": "openai-compatible", "name": "local", "api_base": url, "models": [{"name": _MODEL}]}
        config = {"model": f"local:{_MODEL}", "compress_threshold": _NO_LIMIT, "clients": [server]}
        (home / "config.yaml").write_text(json.dumps(config))
        return {"AICHAT_CONFIG_DIR": str(home)}

    folder = installer.cache / f"aichat-{AICHAT_VERSION}"
    program = folder / "bin" / "aichat"
    if not program.exists():
        _install(
            "micromamba", "create", "-qy", "-p", str(folder), "-c", "conda-forge", f"aichat={AICHAT_VERSION}"
        )
    # Outside a session it sends no history.
    return Client([str(program), "--session"], [str(program)], r"temp.{0,30}\)", configure)


CLIENTS = {"chatbot": chatbot, "llm": llm, "aichat": aichat}


def _install(*argv: str) -> None:
    if not shutil.which(argv[0]):
        sys.exit(f"{argv[0]} is not installed. Install it, or leave a client out with --clients.")
    print("Installing:", *argv, file=sys.stderr)
    if subprocess.run(argv, stdout=sys.stderr, timeout=_INSTALL_SECONDS).returncode:
        sys.exit("The installation failed. Fix the fault above, or leave a client out with --clients.")
