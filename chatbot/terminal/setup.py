"""`chatbot setup`: a few questions, one trial request, and the answers saved in the .env."""

import asyncio
import os
import re
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace
from getpass import getpass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from prompt_toolkit import prompt as edit_line

from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import fold, one_line, printable
from chatbot.providers import OPENAI_MODEL, OPENAI_URL, PROVIDERS, choose_model, key_variable
from chatbot.redaction import is_secret, redact
from chatbot.settings import Settings, read_env_file


class _Entry(NamedTuple):
    title: Phrase
    example_url: str = ""
    default_model: str = ""


_MENU = {
    "openai": _Entry(Phrase("OpenAI", "OpenAI"), OPENAI_URL, OPENAI_MODEL),
    "azure": _Entry(Phrase("Azure OpenAI", "Azure OpenAI"), "https://NAME.openai.azure.com"),
    "ollama": _Entry(Phrase("Ollama, on this computer", "Ollama（このコンピューター上）")),
    "compatible": _Entry(
        Phrase("Any OpenAI-compatible server", "OpenAI 互換のサーバー"), "http://localhost:1234/v1"
    ),
    "databricks": _Entry(Phrase("Databricks", "Databricks"), "https://NAME.cloud.databricks.com"),
    "watsonx": _Entry(Phrase("IBM watsonx.ai", "IBM watsonx.ai"), "https://jp-tok.ml.cloud.ibm.com"),
    "builtin": _Entry(
        Phrase("No model: weather, dates and lookups only", "モデルなし（天気・日付・検索のみ）")
    ),
}
_MODEL = Phrase("Model", "モデル")


def run_setup(settings: Settings, _: Namespace) -> int:
    interview = _Interview(settings)
    try:
        interview.ask_model()
        interview.ask_home_town()
        works = interview.try_model()
        if not works and not interview.confirm(Phrase("Save anyway?", "このまま保存しますか？")):
            raise Problem("Nothing was saved.", "何も保存していません。")
    except EOFError:
        raise Problem(
            "The answers ended early, so nothing was saved.",
            "入力が途中で終わったため、何も保存していません。",
        ) from None
    path = settings.env_file
    _save(path, interview.answers)
    interview.say(
        Phrase(
            f"Saved in {path}. Start with `chatbot`.", f"{path} に保存しました。`chatbot` で始められます。"
        )
    )
    for name, value in interview.answers.items():
        if settings.source(name) == "environment" and settings.get(name) != value:
            interview.say(
                Phrase(
                    f"{name} is also exported, which beats the file. Unset it.",
                    f"{name} は環境変数にもあり、そちらが優先されます。環境変数を解除してください。",
                )
            )
    return 0 if works else 1


class _Interview:
    def __init__(self, settings: Settings) -> None:
        self.answers: dict[str, str] = {}
        self._saved = settings

    @property
    def settings(self) -> Settings:
        """As they will be once the answers are saved, and are not overridden."""
        layers = {
            source: {name: value for name, value in values.items() if name not in self.answers}
            for source, values in self._saved.layers.items()
        }
        layers["file"] |= {name: value for name, value in self.answers.items() if value}
        return replace(self._saved, layers=layers)

    def ask_model(self) -> None:
        labels = [f"{name:<11} {entry.title.say(self._saved.lang)}" for name, entry in _MENU.items()]
        while (
            kind := fold(self._pick(Phrase("Provider", "プロバイダー"), list(_MENU), labels))
        ) not in _MENU:
            self.say(Phrase("Type a number or a name from the list.", "一覧の番号か名前を入力してください。"))
        if kind == "builtin":
            self.answers["CHATBOT_MODEL"] = kind
        elif kind == "ollama":
            self.answers["CHATBOT_MODEL"] = f"ollama:{self._ollama_model()}"
        else:
            self._ask_hosted(kind)

    def ask_home_town(self) -> None:
        question = Phrase("Home town, for the weather (optional)", "天気に使う地域（省略可）")
        if town := self._ask(question, self._saved.location, required=False):
            self.answers["CHATBOT_LOCATION"] = town

    def try_model(self) -> bool:
        from chatbot.engine.probes import probe_model

        try:
            choice = choose_model(self.settings)
            if not choice.builtin:
                self.say(Phrase(f"Trying {choice.spec}…", f"{choice.spec} に接続しています…"))
                self.say(asyncio.run(probe_model(choice)))
        except Problem as problem:
            self.say(problem.phrase)
            return False
        return True

    def confirm(self, question: Phrase) -> bool:
        return fold(self._read(f"{question.say(self._saved.lang)} [y/N] ")) in ("y", "yes", "はい")

    def say(self, phrase: Phrase) -> None:
        print(printable(redact(phrase.say(self._saved.lang), self.settings)), flush=True)

    def _ask_hosted(self, kind: str) -> None:
        name = "openai" if kind == "compatible" else kind
        provider, entry = PROVIDERS[name], _MENU[kind]
        url = next(filter(None, map(self._saved.get, provider.urls)), None)
        if kind != "openai" or url:  # A new OpenAI key must not go unasked to a URL that is already set.
            default = entry.example_url if kind == "openai" else url
            typed = self._ask(Phrase("URL", "URL"), default, example=entry.example_url)
            if typed != url:
                # The old key belongs to the old server.
                self.answers |= {provider.urls[0]: typed, **dict.fromkeys(provider.keys, "")}
        self._ask_key(provider.keys[0], bool(key_variable(provider, self.settings)), kind == "compatible")
        if kind == "watsonx" and not self._saved.get("WATSONX_SPACE_ID"):
            project = self._ask(
                Phrase("Project ID", "プロジェクト ID"), self._saved.get("WATSONX_PROJECT_ID")
            )
            self.answers["WATSONX_PROJECT_ID"] = project
        prefix, _, current = (self._saved.get("CHATBOT_MODEL") or "").partition(":")
        same_server = prefix == name and provider.urls[0] not in self.answers
        default = current if current and same_server else entry.default_model
        question = Phrase("Deployment name", "デプロイ名") if kind == "azure" else _MODEL
        self.answers["CHATBOT_MODEL"] = f"{name}:{self._ask(question, default).removeprefix(f'{name}:')}"

    def _ask_key(self, variable: str, has_one: bool, optional: bool) -> None:
        hint = Phrase("hidden", "表示されません")
        if has_one:
            hint = Phrase("hidden; Enter keeps the present one", "表示されません。Enter で今のキーを使用")
        elif optional:
            hint = Phrase("hidden; Enter for none", "表示されません。不要なら Enter")
        while not (key := self._read(f"{variable} ({hint.say(self._saved.lang)}): ", hidden=True)):
            if has_one or optional:
                return
        self.answers[variable] = key

    def _ollama_model(self) -> str:
        from chatbot.engine.probes import ollama_models

        try:
            names = ollama_models(self._saved)
        except Problem as problem:
            self.say(problem.phrase)
            return self._ask(_MODEL)
        return self._pick(_MODEL, names, names)

    def _pick(self, question: Phrase, names: Sequence[str], labels: Sequence[str]) -> str:
        """The name with the typed number, or else what was typed."""
        for number, label in enumerate(labels, 1):
            print(f"  {number}. {printable(label)}")
        typed = self._ask(question, names[0])
        return {str(number): name for number, name in enumerate(names, 1)}.get(fold(typed).rstrip("."), typed)

    def _ask(
        self, question: Phrase, default: str | None = None, *, example: str = "", required: bool = True
    ) -> str:
        prompt = question.say(self._saved.lang)
        if default:
            prompt += f" [{one_line(redact(default, self._saved), 100)}]"
        elif example:
            prompt += Phrase(f" (such as {example})", f"（例: {example}）").say(self._saved.lang)
        while not (answer := self._read(f"{prompt}: ") or default or "") and required:
            pass
        return answer

    def _read(self, prompt: str, *, hidden: bool = False) -> str:
        if not sys.stdin.isatty():
            typed = input(prompt)
            print()
        else:
            typed = getpass(prompt) if hidden else edit_line(prompt)
        return printable(typed).strip().lstrip("\ufeff").strip("\"'")


def _save(path: Path, answers: Mapping[str, str]) -> None:
    """Every other line stays as it is. A key that is replaced stays as a comment: it may be the only copy."""
    statements = read_env_file(path) if path.exists() else []
    lines = []
    for statement in statements:
        name, text = statement.key or "", statement.original.string
        if name in answers and answers[name] != statement.value:
            blank_lines = text[: len(text) - len(text.lstrip())]
            retired = (
                re.sub(r"(?m)^(?=.)", "# ", text.strip()) + "\n"
                if is_secret(name) and statement.value
                else ""
            )
            text = blank_lines + retired + _line(name, answers[name])
        lines.append(text if text.endswith("\n") else text + "\n")
    present = {statement.key for statement in statements}
    lines += [_line(name, value) for name, value in answers.items() if name not in present]
    try:
        target = path.resolve()
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A temporary file is born with mode 0600, and replaces the old one whole or not at all.
        with NamedTemporaryFile(
            "w", encoding="utf-8", dir=target.parent, prefix=".env.", delete=False
        ) as draft:
            draft.writelines(lines)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(target)
    except OSError as error:
        raise Problem(
            f"Cannot write {path}: {error.strerror}. Set CHATBOT_HOME to a folder that you can write to.",
            f"{path} に書き込めません（{error.strerror}）。CHATBOT_HOME に書き込めるフォルダを指定してください。",
        ) from None


def _line(name: str, value: str) -> str:
    if not re.fullmatch(r"[\w./:@+=,-]*", value):
        value = "'" + re.sub(r"(['\\])", r"\\\1", value) + "'"
    return f"{name}={value}\n" if value else ""
