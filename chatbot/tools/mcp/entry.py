"""One server's entry in mcp.json, checked and with its variables filled in."""

import hashlib
import json
import os
import re
import shlex
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chatbot.parts import Json
from chatbot.phrases import UsageProblem
from chatbot.plaintext import one_line
from chatbot.redaction import is_secret
from chatbot.settings import Settings, parse_env, read_text, user_path
from chatbot.tools.mcp.config import ConfigFile

CALL_SECONDS = 300.0
START_SECONDS = 20.0
URL_KEYS = ("url", "serverUrl", "httpUrl")  # Each program has its own.

_VARIABLE = re.compile(r"\$\{(?:(env|input):)?([^{}:]+)(?::-([^{}]*))?\}")
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:(\S+)@")
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".jar")


@dataclass(frozen=True)
class Entry:
    name: str
    command: tuple[str, ...] = field(repr=False)  # With its arguments. Empty for a remote server.
    env: dict[str, str] = field(repr=False)
    cwd: Path
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    oauth: dict[str, str] = field(repr=False)
    sse: bool  # It speaks the transport that came before Streamable HTTP.
    timeout: float
    start_timeout: float
    secrets: tuple[str, ...] = field(repr=False)  # Struck from whatever it says of a failure.

    @property
    def fingerprint(self) -> str:
        """Of all that decides which program answers. A renewed token leaves it as it was."""
        env, headers = (
            {name: None if _is_credential(name) else value for name, value in table.items()}
            for table in (self.env, self.headers)
        )
        return digest(self.name, self.command, str(self.cwd), env, self.url, headers)

    @property
    def program(self) -> str | None:
        """Where the command is, if it exists."""
        word = self.command[0]
        return shutil.which(
            str(self.cwd / word) if "/" in word or os.sep in word else word, path=self.env.get("PATH")
        )

    def edition(self) -> str:
        """Changes also when the program or its script is edited or upgraded, as its tools then may."""
        files = (
            [self.program, *(word for word in self.command if word.endswith(_SCRIPTS))]
            if self.command
            else []
        )
        times = []
        for name in filter(None, files):
            with suppress(OSError):
                times.append((self.cwd / name).stat().st_mtime_ns)
        return digest(self.fingerprint, times)


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _is_credential(name: str) -> bool:
    """`name` is a variable's or a header's."""
    return is_secret(name) or name.lower().endswith(("authorization", "cookie"))


def input_variable(server: str, identifier: str) -> str:
    """Stands in for VS Code's ${input:ID}. The prefix keeps it from ever naming one of our own keys."""
    return re.sub(r"[^A-Z0-9]+", "_", f"MCP_{server}_{identifier}".upper())


def is_disabled(written: Any) -> bool:
    switches = {("disabled", "true"), ("enabled", "false")}
    return isinstance(written, dict) and any(str(written.get(key)).lower() == off for key, off in switches)


def read_entry(name: str, written: Any, file: ConfigFile, settings: Settings) -> Entry:
    """Raises Problem, which concerns this server alone."""
    return _Reader(name, written if isinstance(written, dict) else {}, file, settings).entry()


@dataclass
class _Reader:
    name: str
    written: Json
    file: ConfigFile
    settings: Settings
    secrets: list[str] = field(default_factory=list)

    def entry(self) -> Entry:
        url = next(filter(None, map(self._text, URL_KEYS)), "")
        command = self._command()
        if bool(url) == bool(command):
            raise self._wrong(
                'needs either "command" or "url"', "には command か url のどちらか一方が必要です"
            )
        if url and not re.fullmatch(r"(?i)https?://[^\s/]+\S*", url):
            raise self._wrong(
                'needs a "url" that starts with http:// or https://',
                "の url は http:// か https:// で始めてください",
            )
        env, headers, oauth = (
            self._env_file() | self._table("env"),
            self._table("headers"),
            self._table("oauth"),
        )
        if not all(re.fullmatch(r"[!-9;-~]+:[ -~]*", f"{key}:{value}") for key, value in headers.items()):
            raise self._wrong(
                "has a header that is not plain ASCII", "のヘッダーに ASCII 以外の文字があります"
            )
        self.secrets += [value for key, value in env.items() if is_secret(key)]
        self.secrets += [value.split()[-1] for value in headers.values() if value.strip()]
        self.secrets += _URL_PASSWORD.findall(" ".join([url, *command, *env.values()]))
        return Entry(
            self.name,
            command,
            env,
            self._cwd(command),
            url,
            {key: value.strip() for key, value in headers.items()},
            oauth,
            sse=str(self.written.get("type", self.written.get("transport"))).lower() == "sse",
            timeout=self._seconds("timeout", CALL_SECONDS),
            start_timeout=self._seconds("startTimeout", START_SECONDS),
            secrets=(*self.secrets, oauth.get("clientSecret", "")),
        )

    def _command(self) -> tuple[str, ...]:
        program, args = self._text("command"), self.written.get("args") or []
        if not isinstance(args, list):
            raise self._wrong('needs a list as "args"', "の args はリストにしてください")
        words = [program, *(self._fill("args", each) for each in args)] if program else []
        if len(words) == 1 and not (self.file.project / user_path(program)).exists() and os.name == "posix":
            with suppress(ValueError):  # Some programs take a whole command line here.
                words = shlex.split(program)
        return tuple(str(user_path(word)) if word == "~" or word.startswith("~/") else word for word in words)

    def _cwd(self, command: tuple[str, ...]) -> Path:
        """Never the current folder, whose files `npx` or `python -m` would run, and seldom where our .env is."""
        project = self.file.project
        if chosen := self._text("cwd"):
            return project / user_path(chosen)
        beside = any(not os.path.isabs(word) and os.path.isfile(project / word) for word in command)  # noqa: PTH113, PTH117 (Path's raise on a long word.)
        return project if self.file.named or beside else user_path(self.settings.get("HOME") or "~")

    def _env_file(self) -> dict[str, str]:
        path = self._text("envFile")
        file = self.file.project / user_path(path or "")
        statements = parse_env(read_text(file).text, file) if path else []
        return {each.key: each.value for each in statements if each.key and each.value is not None}

    def _text(self, key: str) -> str:
        return self._fill(key, self.written.get(key) or "").strip()

    def _table(self, key: str) -> dict[str, str]:
        table = self.written.get(key) or {}
        if not isinstance(table, dict):
            raise self._wrong(f'needs names and values as "{key}"', f"の {key} は名前と値の組にしてください")
        return {name: self._fill(key, value) for name, value in table.items() if value is not None}

    def _seconds(self, key: str, default: float) -> float:
        if self.written.get(key) is None:
            return default
        with suppress(TypeError, ValueError, OverflowError):
            if (seconds := float(self.written[key])) > 0:
                return seconds
        raise self._wrong(f'needs a number of seconds as "{key}"', f"の {key} は秒数にしてください")

    def _fill(self, key: str, value: Any) -> str:
        if isinstance(value, int | float):
            return json.dumps(value)
        if not isinstance(value, str) or "\0" in value:
            raise self._wrong(f'needs text in "{key}"', f"の {key} には文字列を書いてください")
        return _VARIABLE.sub(self._variable, value)

    def _variable(self, found: re.Match[str]) -> str:
        kind, name, default = found.groups()
        if not kind and name in (places := places_of(self.file)):
            return places[name]
        name = input_variable(self.name, name) if kind == "input" else name
        if (value := self.settings.get(name) or default) is None:
            name, path = one_line(name, 80), self.settings.env_file
            raise UsageProblem(
                f"{name} is not set. Export it, or add it to {path}",
                f"{name} が設定されていません。環境変数にするか、{path} に追加してください。",
            )
        self.secrets += [value] if is_secret(name) or kind == "input" else []
        return value

    def _wrong(self, en: str, ja: str) -> UsageProblem:
        return UsageProblem(
            f"Its entry {en}. Mend {self.file.path}", f"設定{ja}。{self.file.path} を直してください。"
        )


def places_of(file: ConfigFile) -> dict[str, str]:
    """The variables that editors define."""
    project = file.project
    folders = {"workspaceFolder": str(project), "workspaceFolderBasename": project.name}
    return folders | {"userHome": str(user_path("~")), "pathSeparator": os.sep, "/": os.sep}
