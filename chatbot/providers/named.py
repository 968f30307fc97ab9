"""chatbot.toml: the user's own providers, and settings for one model."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from chatbot.phrases import UsageProblem
from chatbot.plaintext import fold, one_line
from chatbot.providers.choice import Provider
from chatbot.providers.table import PROVIDERS
from chatbot.providers.urls import narrow, server_url
from chatbot.settings import Settings, read_text

Table = dict[str, Any]

_PROTOCOLS = ("chat", "responses", "anthropic")
_MODEL_SETTINGS = {"context_tokens": (200, 10**12), "max_tokens": (1, 10**12), "temperature": (0, 2)}


class Config(NamedTuple):
    providers: Mapping[str, Provider]
    models: Mapping[str, Table]  # By spec.


def config_file(settings: Settings) -> Path:
    return settings.home / "chatbot.toml"


def read_config(settings: Settings) -> Config:
    path = config_file(settings)
    return _parsed(path, path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else Config({}, {})


def all_providers(settings: Settings) -> dict[str, Provider]:
    return {**PROVIDERS, **read_config(settings).providers}


@lru_cache(maxsize=4)
def _parsed(path: Path, *_version: int) -> Config:
    import tomllib

    try:
        document = _fields(tomllib.loads(read_text(path).text), str(path), ("providers", "models"))
    except tomllib.TOMLDecodeError as error:
        raise UsageProblem(
            f'{path} is not valid TOML: {error}. Text needs straight quotes, as in url = "https://…".',
            f'{path} を TOML として読めません（{error}）。文字列は url = "https://…" のように半角の引用符で囲みます。',
        ) from None
    providers, models = (
        _table(document.get(name, {}), f"[{name}] in {path}") for name in ("providers", "models")
    )
    return Config(
        {fold(name): _provider(fold(name), entry, path) for name, entry in providers.items()},
        {_spec(spec, path): _model(spec, entry, path) for spec, entry in models.items()},
    )


def _provider(name: str, entry: object, path: Path) -> Provider:
    where = f"[providers.{one_line(name, 40)}] in {path}"
    if name == "builtin" or not re.fullmatch(r"[\w.-]+", name):
        raise _wrong(where, "[providers.work]")
    fields = _fields(entry, where, ("url", "key_variable", "protocol"))
    # One that takes a built-in name keeps its quirks, and gets a key only from the variable that it names.
    like = PROVIDERS.get(name)
    if like and like.adjust:
        like = None
    if not isinstance(url := fields.get("url", like and like.url), str):
        raise _wrong(where, 'url = "https://llm.example.com/v1"')
    protocol: Any = fold(str(fields.get("protocol", like.protocol if like else "chat"))).strip()
    if protocol not in _PROTOCOLS:
        raise _wrong(where, " / ".join(f'protocol = "{each}"' for each in _PROTOCOLS))
    variable = narrow(str(fields.get("key_variable", "")))
    # Anything else is probably the key itself, which a later message would print as a variable's name.
    if variable and not re.fullmatch(r"[A-Z_][A-Z\d_]{0,63}|[a-z_]{1,40}\d?[a-z_]{0,20}", variable):
        raise _wrong(where, 'key_variable = "WORK_API_KEY"')
    return (like or Provider(name, name))._replace(
        url=server_url(url, f"url of {where}"),
        urls=(),
        keys=(variable.upper(),) if variable else (),
        protocol=protocol,
        needs_key=bool(variable),
        automatic=False,
    )


def _spec(spec: str, path: Path) -> str:
    provider, _, name = (part.strip() for part in narrow(spec).partition(":"))
    if not name:
        raise _wrong(f"[models.{one_line(spec, 40)}] in {path}", '[models."PROVIDER:NAME"]')
    return f"{provider.lower()}:{name}"


def _model(spec: str, entry: object, path: Path) -> Table:
    where = f'[models."{one_line(spec, 60)}"] in {path}'
    fields = _fields(entry, where, tuple(_MODEL_SETTINGS))
    for name, value in fields.items():
        least, most = _MODEL_SETTINGS[name]
        if (
            type(value) not in ((int, float) if name == "temperature" else (int,))
            or not least <= value <= most
        ):
            raise _wrong(where, f"{name} = {0.7 if name == 'temperature' else 128000}")
    return fields


def _table(value: object, where: str) -> Table:
    if not isinstance(value, dict):
        raise _wrong(where, '[providers.NAME] / [models."PROVIDER:NAME"]')
    return value


def _fields(value: object, where: str, allowed: tuple[str, ...]) -> Table:
    """A misspelt name is refused, since skipping it could send a conversation somewhere else."""
    fields = {fold(name): each for name, each in _table(value, where).items()}
    if unknown := fields.keys() - set(allowed):
        name, names = one_line(min(unknown), 24), ", ".join(allowed)
        raise UsageProblem(
            f"{where} has an unknown setting, {name!r}. It takes: {names}.",
            f"{where} の設定 {name!r} は不明です。使える設定: {names}",
        )
    return fields


def _wrong(where: str, example: str) -> UsageProblem:
    return UsageProblem(
        f"{where} is not usable. Write it like this: {example}",
        f"{where} の書き方が正しくありません。書き方の例: {example}",
    )
