"""One frozen value, read once. Options beat the environment, which beats the home's .env."""

import locale
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import lru_cache
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from chatbot.decoding import Decoded, decode
from chatbot.phrases import Lang, Phrase, UsageProblem
from chatbot.plaintext import fold

if TYPE_CHECKING:
    from dotenv.parser import Binding

Source = Literal["option", "environment", "file"]

_SWITCH = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "false", "no", "off"), False),
}


@dataclass(frozen=True)
class Settings:
    home: Path
    env_file: Path
    layers: Mapping[Source, Mapping[str, str]] = field(repr=False)  # Strongest first. Holds keys.
    env_encoding: str | None = None  # Unless it is UTF-8.

    def with_options(self, options: Mapping[str, str | None]) -> Settings:
        """These on top, as if typed on the command line. A blank value changes nothing."""
        return replace(self, layers={**self.layers, "option": {**self.layers["option"], **_filled(options)}})

    def source(self, name: str) -> Source | None:
        return next((source for source, values in self.layers.items() if name in values), None)

    def get(self, name: str) -> str | None:
        source = self.source(name)
        return self.layers[source][name] if source else None

    def first_set(self, *names: str) -> str:
        """The first of these variables that has a value, or else the first of all."""
        return next(filter(self.get, names), names[0])

    def key_for(self, key: str, *endpoints: str, default: str = "") -> str | None:
        """The key that may go to the URL which `endpoints` name, or to `default` if none is set.

        A saved key goes only to the URL that it was saved with, and a saved URL gets no exported key.
        """
        endpoint, saved = self.first_set(*endpoints), self.layers["file"]
        if self.source(endpoint) != "file" and self.source(key) != "file":
            return self.get(key)
        saved_with = next(filter(None, map(saved.get, endpoints)), default)
        return (
            saved.get(key) if saved_with.rstrip("/") == (self.get(endpoint) or default).rstrip("/") else None
        )

    def choice(self, name: str, *allowed: str) -> str | None:
        value = self.get(name)
        if value and fold(value) not in allowed:
            raise self.invalid(name, " / ".join(allowed))
        return value and fold(value)

    def switch(self, name: str, default: bool = False) -> bool:
        value = self.choice(name, *_SWITCH)
        return _SWITCH[value] if value else default

    def count(self, name: str, least: int = 1) -> int | None:
        if (value := self.get(name)) is None:
            return None
        digits = fold(value).replace(",", "").replace("_", "")
        if not digits.isdecimal() or len(digits) > 12 or int(digits) < least:
            raise self.invalid(name, f"{least}, {least + 1}, …")
        return int(digits)

    def number(self, name: str, least: float, most: float) -> float | None:
        if (value := self.get(name)) is None:
            return None
        with suppress(ValueError):
            if least <= (number := float(fold(value))) <= most:
                return number
        raise self.invalid(name, f"{least} – {most}")

    def invalid(self, name: str, expected: str) -> UsageProblem:
        return UsageProblem(
            f"{name} cannot be {self.get(name)!r}. Expected: {expected}",
            f"{name} の値 {self.get(name)!r} は使えません。指定できる値: {expected}",
        )

    @property
    def unread_env_file(self) -> Phrase | None:
        """A hint for someone who expects the current folder's .env to count."""
        if not Path(".env").is_file() or Path(".env").resolve() == self.env_file.resolve():
            return None
        return Phrase(
            "The .env in this folder is read only with --env-file .env",
            "このフォルダの .env を読むには --env-file .env を付けてください。",
        )

    @property
    def encoding_notice(self) -> Phrase | None:
        """A guessed encoding may be the wrong one, so the user is told of it."""
        if not self.env_encoding:
            return None
        return Phrase(
            f"{self.env_file} was read as {self.env_encoding}. Save it as UTF-8 to be sure of its text.",
            f"{self.env_file} を {self.env_encoding} として読みました。確実に読ませるには UTF-8 で保存してください。",
        )

    @property
    def db(self) -> str:
        """A URL or an absolute path. A relative path counts from the home, unless typed as an option."""
        value = self.get("CHATBOT_DB") or "checkpoints/chatbot.sqlite"
        if "://" in value or value == ":memory:":
            return value
        base = Path.cwd() if self.source("CHATBOT_DB") == "option" else self.home
        return str(base / user_path(value))

    @property
    def saves(self) -> bool:
        """False under --no-save, when not even a cache may be written."""
        return self.db != ":memory:"

    @property
    def lang(self) -> Lang:
        names = ("CHATBOT_LANG", "LC_ALL", "LC_MESSAGES", "LANG")
        name = next(filter(None, map(self.get, names)), None) or locale.getlocale()[0] or ""
        return "ja" if fold(name).startswith("ja") else "en"

    @property
    def location(self) -> str | None:
        return self.get("CHATBOT_LOCATION")

    @property
    def imperial(self) -> bool:
        return self.choice("CHATBOT_UNITS", "metric", "imperial") == "imperial"

    @property
    def guard(self) -> bool:
        return self.switch("CHATBOT_GUARD")

    @property
    def context_tokens(self) -> int | None:
        return self.count("CHATBOT_CONTEXT_TOKENS", least=200)

    def for_visitors(self) -> Settings:
        """Without the home town and the locale, which would tell where the owner is."""
        layers = {
            source: {name: value for name, value in values.items() if name != "CHATBOT_LOCATION"}
            for source, values in self.layers.items()
        }
        layers["option"] |= {"CHATBOT_LANG": self.lang, "LC_ALL": "C"}
        return replace(self, layers=layers)

    @property
    def timezone(self) -> tzinfo | None:
        """None stands for the machine's own."""
        if (name := self.get("CHATBOT_TIMEZONE")) is None:
            return None
        if zone := _zone(name):
            return zone
        raise self.invalid("CHATBOT_TIMEZONE", "Asia/Tokyo, America/New_York, UTC")

    def now(self) -> datetime:
        """The user's time, with its offset."""
        zone = self.timezone
        if (fixed := self.get("CHATBOT_NOW")) is None:
            return datetime.now(zone) if zone else datetime.now().astimezone()
        try:
            moment = datetime.fromisoformat(fold(fixed).upper().replace("/", "-"))
        except ValueError:
            raise self.invalid("CHATBOT_NOW", "2027-01-02T15:00, 2027-01-02T15:00+09:00") from None
        if zone:
            return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        return moment if moment.tzinfo else moment.astimezone()

    def check(self) -> None:
        """Raise now for any value that would otherwise fail in the middle of a chat."""
        _ = self.imperial, self.guard, self.context_tokens, self.now()
        if not fold(self.get("CHATBOT_LANG") or "en").startswith(("en", "ja")):
            raise self.invalid("CHATBOT_LANG", "en / ja")


def load_settings(
    options: Mapping[str, str | None] | None = None,
    env_file: Path | None = None,
    environ: Mapping[str, str] = os.environ,
) -> Settings:
    """`options` are keyed by the variable that each overrides."""
    home = _home(environ)
    path = env_file or home / ".env"
    text, encoding = read_text(path) if env_file or path.exists() else ("", None)
    statements = parse_env(text, path) if text else []
    layers: dict[Source, Mapping[str, str]] = {
        "option": _filled(options or {}),
        "environment": _filled(environ),
        "file": _filled({each.key: each.value for each in statements if each.key}),
    }
    return Settings(home, path, layers, encoding)


def user_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises on an unknown ~name.)


def _home(environ: Mapping[str, str]) -> Path:
    if chosen := environ.get("CHATBOT_HOME", "").strip():
        return user_path(chosen).absolute()
    checkout = Path(__file__).resolve().parent.parent
    if (checkout / "pyproject.toml").is_file() and (checkout / "checkpoints").is_dir():
        return checkout
    from platformdirs import user_data_path

    return user_data_path("chatbot", appauthor=False)


def read_text(path: Path) -> Decoded:
    """One of the user's settings files, in whichever encoding it was saved."""
    try:
        decoded = decode(path.read_bytes())
    except OSError as error:
        raise UsageProblem(
            f"Cannot read {path}: {error.strerror}.", f"{path} を読めません: {error.strerror}"
        ) from None
    if decoded is None:
        raise UsageProblem(
            f"{path} is not text. Save it as UTF-8.",
            f"{path} がテキストではありません。UTF-8 で保存してください。",
        )
    return decoded


def parse_env(text: str, path: Path) -> list[Binding]:
    """Its statements in order. ${NAME} is not expanded: a file could send an exported key to its own URL."""
    from dotenv.parser import parse_stream  # It brings in logging, which nothing else at launch needs.

    statements = list(parse_stream(StringIO(text)))
    for statement in statements:
        # Skipping the line could pass for "no model configured". It is not shown, as it may hold a key.
        if statement.error or (statement.value is None and not (statement.key or "_").isidentifier()):
            text, line = statement.original
            line += text.count("\n", 0, len(text) - len(text.lstrip()))
            raise UsageProblem(
                f"Line {line} of {path} is not NAME=value. Check its = and its quotes.",
                f"{path} の {line} 行目が「名前=値」の形ではありません。= と引用符を確認してください。",
            )
    return [each._replace(key=each.key and fold(each.key).upper()) for each in statements]


@lru_cache(maxsize=64)
def _zone(name: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo, available_timezones

    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(name)
    wanted = fold(name).replace(" ", "_")
    return next((ZoneInfo(each) for each in available_timezones() if each.lower() == wanted), None)


def _filled(values: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in values.items() if value and value.strip()}
