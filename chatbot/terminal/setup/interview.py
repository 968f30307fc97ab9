"""`chatbot setup`: a few questions, one trial request, and the answers saved in the home."""

import asyncio
import re
from argparse import Namespace
from dataclasses import replace
from itertools import count
from urllib.parse import urlsplit

from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import fold, printable
from chatbot.providers import PROVIDERS, ModelChoice, Provider, choose_model
from chatbot.providers.endpoints import key_variable, locate, recognised
from chatbot.providers.hosts import OPENAI_MODEL
from chatbot.providers.listing import list_models, server_of
from chatbot.providers.named import all_providers, config_file
from chatbot.providers.urls import server_url
from chatbot.redaction import redact
from chatbot.settings import Settings
from chatbot.terminal.setup.console import Console
from chatbot.terminal.setup.saving import add_providers, save_variables

_OPENAI = PROVIDERS["openai"]
_FIRST = ("openai", "azure", "ollama", "compatible")
_NO_PROVIDER = {
    "compatible": Phrase("Any OpenAI-compatible server", "OpenAI 互換のサーバー"),
    "builtin": Phrase("No model: weather, dates and lookups only", "モデルなし（天気・日付・検索のみ）"),
}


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
    path, config = settings.env_file, config_file(settings)
    add_providers(config, interview.added)
    save_variables(path, interview.answers)
    for provider in interview.added:
        url, name = provider.url, provider.name
        interview.say(
            Phrase(
                f"{url} is the provider {name}, in {config}: -m {name}:NAME",
                f"{url} をプロバイダー {name} として {config} に保存しました: -m {name}:名前",
            )
        )
    interview.say(
        Phrase(
            f"Saved in {path}. Start with `chatbot`; `chatbot models` lists every model.",
            f"{path} に保存しました。`chatbot` で始められます。モデルの一覧は `chatbot models` です。",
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
        self.added: list[Provider] = []  # For chatbot.toml.
        self._saved = settings
        self._console = Console(settings)
        self._providers = all_providers(settings)
        self._chosen: Provider | None = None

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
        kinds = list(dict.fromkeys((*_FIRST, *self._providers, "builtin")))
        labels = [f"{kind:<11} {self._title(kind)}" for kind in kinds]
        while (
            kind := fold(self._console.pick(Phrase("Provider", "プロバイダー"), kinds, labels, kinds[0]))
        ) not in kinds:
            self.say(Phrase("Type a number or a name from the list.", "一覧の番号か名前を入力してください。"))
        self._keep_last_provider()
        if kind == "builtin":
            self.answers["CHATBOT_MODEL"] = kind
            return
        provider = self._ask_compatible() if kind == "compatible" else self._ask_server(self._providers[kind])
        if provider.keys:
            self._ask_key(provider, optional=kind == "compatible" or not provider.needs_key)
        if provider in self.added and not self.answers.get(provider.keys[0]):
            provider = self.added[-1] = provider._replace(keys=(), needs_key=False)
        if kind == "watsonx" and not self._saved.get("WATSONX_SPACE_ID"):
            question = Phrase("Project ID", "プロジェクト ID")
            self.answers["WATSONX_PROJECT_ID"] = self._console.ask(
                question, self._saved.get("WATSONX_PROJECT_ID")
            )
        name = self._ask_name(provider, OPENAI_MODEL if kind == "openai" else "")
        self.answers["CHATBOT_MODEL"] = f"{provider.name}:{name.removeprefix(f'{provider.name}:')}"
        self._chosen = provider

    def ask_home_town(self) -> None:
        question = Phrase("Home town, for the weather (optional)", "天気に使う地域（省略可）")
        if town := self._console.ask(question, self._saved.location, required=False):
            self.answers["CHATBOT_LOCATION"] = town

    def try_model(self) -> bool:
        from chatbot.probes import probe_model

        try:
            choice = self._choice()
            if not choice.builtin:
                self.say(Phrase(f"Trying {choice.spec}…", f"{choice.spec} に接続しています…"))
                self.say(asyncio.run(probe_model(choice, self.settings)))
        except Problem as problem:
            self.say(problem.phrase)
            return False
        return True

    def confirm(self, question: Phrase) -> bool:
        return fold(self._console.read(f"{question.say(self._saved.lang)} [y/N] ")) in ("y", "yes", "はい")

    def say(self, phrase: Phrase) -> None:
        print(printable(redact(phrase.say(self._saved.lang), self.settings)), flush=True)

    def _choice(self) -> ModelChoice:
        if self._chosen and self._chosen in self.added:  # It is not in chatbot.toml yet.
            return locate(self._chosen, self.settings, self.answers["CHATBOT_MODEL"].partition(":")[2])
        return choose_model(self.settings)

    def _title(self, kind: str) -> str:
        if kind in _NO_PROVIDER:
            return _NO_PROVIDER[kind].say(self._saved.lang)
        return self._providers[kind].title if self._providers[kind].urls else self._providers[kind].url

    def _url_of(self, provider: Provider) -> str | None:
        return next(filter(None, map(self._saved.get, provider.urls)), None)

    def _keep_last_provider(self) -> None:
        """A local server that only CHATBOT_MODEL names would drop out of `chatbot models`."""
        last = self._providers.get(
            fold(self._saved.layers["file"].get("CHATBOT_MODEL", "")).partition(":")[0]
        )
        if last and last.urls and not last.needs_key and not self._url_of(last):
            self.answers[last.urls[0]] = last.url.removesuffix("/v1")

    def _ask_server(self, provider: Provider) -> Provider:
        url = self._url_of(provider)
        # A new key must not go unasked to a URL that is already set.
        if provider.keys and provider.urls and (url or not provider.url or not provider.needs_key):
            default = provider.url if provider is _OPENAI else url or provider.url
            self._move(
                provider, self._console.ask(Phrase("URL", "URL"), default, example=provider.example_url)
            )
        return provider

    def _ask_compatible(self) -> Provider:
        """OpenAI's variables serve the first such server. Any further one gets a name in chatbot.toml."""
        now = self._url_of(_OPENAI)
        typed = self._console.ask(Phrase("URL", "URL"), now, example="http://localhost:1234/v1")
        url = server_url(typed, "URL")
        if known := next(
            (each for each in self._providers.values() if not each.urls and each.url == url), None
        ):
            return known
        if any(map(self._saved.get, _OPENAI.variables)) and url != (now or "").rstrip("/"):
            return self._add(url)
        self._move(_OPENAI, typed)
        return _OPENAI

    def _move(self, provider: Provider, url: str) -> None:
        """Saves the URL beside the key, which then goes nowhere else."""
        file = self._saved.layers["file"]
        old = next(filter(None, map(file.get, provider.urls)), provider.url)
        if url.rstrip("/") != old.rstrip("/"):
            if provider is _OPENAI and old != provider.url:
                kept = self._add(server_url(old, provider.urls[0]))
                if key := file.get(provider.keys[0]):
                    self.answers[kept.keys[0]] = key
                else:
                    self.added[-1] = kept._replace(keys=(), needs_key=False)
            self.answers |= {name: "" for name in provider.keys if name in file}  # They are the old server's.
        self.answers[provider.urls[0]] = url

    def _add(self, url: str) -> Provider:
        """Named after its host: api.together.xyz gives `together`."""
        labels = re.findall(r"[a-z][a-z\d]*", ".".join((urlsplit(url).hostname or "").split(".")[:-1]))
        like = recognised(url)
        stem = like.name if like else next((each for each in reversed(labels) if len(each) > 3), "local")
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        name = next(
            n for n in names if n not in self._providers and not self._saved.get(f"{n.upper()}_API_KEY")
        )
        self.added.append(Provider(name, name, url, keys=(f"{name.upper()}_API_KEY",)))
        return self.added[-1]

    def _ask_key(self, provider: Provider, optional: bool) -> None:
        variable, usable = provider.keys[0], key_variable(provider, self.settings)
        same_url = provider.urls and self.settings.get(provider.urls[0]) == (
            self._url_of(provider) or provider.url
        )
        exported = key_variable(provider, self._saved) if same_url and not usable else None
        hint = Phrase("hidden", "表示されません")
        if usable or exported:
            hint = Phrase("hidden; Enter keeps the present one", "表示されません。Enter で今のキーを使用")
        elif optional:
            hint = Phrase("hidden; Enter for none", "表示されません。不要なら Enter")
        while not (key := self._console.read(f"{variable} ({hint.say(self._saved.lang)}): ", hidden=True)):
            if exported:  # Then the URL stays exported too, and the two remain a pair.
                for name in provider.variables:
                    self.answers.pop(name, None)
            if usable or exported or optional:
                return
        self.answers[variable] = key

    def _ask_name(self, provider: Provider, usual: str) -> str:
        names: list[str] = []
        try:
            names = list(list_models(server_of(provider, self.settings), self.settings))
            if not names and provider.quirks.local == "ollama":
                raise Problem(
                    "Ollama has no model yet. Run `ollama pull NAME`.",
                    "Ollama にモデルがありません。`ollama pull 名前` を実行してください。",
                )
        except Problem as problem:
            self.say(problem.phrase)
        prefix, _, current = (self._saved.get("CHATBOT_MODEL") or "").partition(":")
        moved = provider.urls and self.settings.get(provider.urls[0]) != self._url_of(provider)
        default = (current if prefix == provider.name and not moved else "") or usual or "".join(names[:1])
        question = (
            Phrase("Deployment name", "デプロイ名") if provider.name == "azure" else Phrase("Model", "モデル")
        )
        return self._console.pick(question, names, names, default)
