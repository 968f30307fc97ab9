"""`chatbot doctor`: where settings and data are, and whether each part works."""

import asyncio
import os
import platform
import re
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import NamedTuple

from chatbot.events import dump_json
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line, printable
from chatbot.probes import all_probes
from chatbot.providers import PROVIDERS
from chatbot.providers.named import all_providers, config_file
from chatbot.redaction import is_secret, redact
from chatbot.settings import Settings, Source
from chatbot.version import __version__

Say = Callable[[Phrase], None]

_PREFIXES = (
    "CHATBOT",
    "OPEN_METEO",
    "WIKIPEDIA",
    "TAVILY",
    "MLFLOW",
    "LANGSMITH",
    "LANGCHAIN",
    "AZURE_OPENAI",
)
_OURS = tuple(f"{prefix.upper()}_" for prefix in (*_PREFIXES, *PROVIDERS.keys() - {"azure"}))
_SOURCES: dict[Source, Phrase] = {
    "option": Phrase("option", "オプション"),
    "environment": Phrase("environment", "環境変数"),
    "file": Phrase("file", "ファイル"),
}


class _Finding(NamedTuple):
    check: str
    ok: bool
    text: Phrase


def run_doctor(settings: Settings, args: Namespace) -> int:
    def words(phrase: Phrase) -> str:
        return printable(redact(phrase.say(settings.lang), settings))

    def say(phrase: Phrase) -> None:
        print(words(phrase), flush=True)

    with redirect_stdout(sys.stderr if args.json else sys.stdout):
        print(f"chatbot {__version__}, Python {platform.python_version()}, {platform.system()}")
        _show_files(settings, say)
        print()
        if _show_settings(settings, say):
            print()
        findings = asyncio.run(_check(settings, say))
    if args.json:
        print(dump_json([finding._asdict() | {"text": words(finding.text)} for finding in findings]))
    return 0 if all(finding.ok for finding in findings) else 1


def _show_files(settings: Settings, say: Say) -> None:
    path = settings.env_file
    say(Phrase(f"Home: {settings.home}", f"ホーム: {settings.home}"))
    note = Phrase("", "")
    if not path.exists():
        note = Phrase(" (none yet; `chatbot setup` writes it)", "（未作成。`chatbot setup` で作れます）")
    elif os.name == "posix" and path.stat().st_mode & 0o044 and any(map(is_secret, settings.layers["file"])):
        note = Phrase(
            " (others can read its keys: chmod 600 it)", "（他のユーザーも読めます。chmod 600 してください）"
        )
    say(Phrase(f"Settings file: {path}{note.en}", f"設定ファイル: {path}{note.ja}"))
    for hint in filter(None, (settings.unread_env_file, settings.encoding_notice)):
        say(hint)
    if (config := config_file(settings)).exists():
        say(Phrase(f"Providers file: {config}", f"プロバイダーのファイル: {config}"))


def _show_settings(settings: Settings, say: Say) -> bool:
    keys: set[str] = set()
    with suppress(Problem):  # The first probe reports it.
        keys = {key for provider in all_providers(settings).values() for key in provider.keys}
    present = {name for layer in settings.layers.values() for name in layer}
    names = sorted(name for name in present if name.startswith(_OURS) or name in keys)
    for name in names:
        sources = [phrase for source, phrase in _SOURCES.items() if name in settings.layers[source]]
        en, ja = (" > ".join(words) for words in zip(*sources, strict=True))
        value = "***" if name in keys else _shown(name, redact(settings.get(name) or "", settings))
        say(Phrase(f"{name}={value}  ({en})", f"{name}={value}  ({ja})"))
    return bool(names)


def _shown(name: str, value: str) -> str:
    # A key on the wrong line is in no list of secrets, but it is a long unbroken word.
    if (
        is_secret(name)
        or "HEADERS" in name
        or re.fullmatch(r"[\w-]{32,}", value)
        or value.startswith(("{", "["))
    ):
        return "***"
    return one_line(re.sub(r"(?<=://).*(?=@)|(?<=\?).*", "***", value), 120)


async def _check(settings: Settings, say: Say) -> list[_Finding]:
    async with all_probes(settings) as probes:
        running = {title: asyncio.ensure_future(probe()) for title, probe in probes.items()}
        findings = []
        for title, task in running.items():
            try:
                mark, text = "ok", await task
            except Problem as problem:
                mark, text = "FAIL", problem.phrase
            say(Phrase(f"{mark:<4} {title.en}: {text.en}", f"{mark:<4} {title.ja}: {text.ja}"))
            findings.append(_Finding(title.en, mark == "ok", text))
    return findings
