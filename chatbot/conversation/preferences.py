"""What the user has chosen for a thread: its model, instructions, persona, effort, tools and documents."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from chatbot.conversation.history import History
from chatbot.conversation.persona import document_sets, effort_level, with_persona
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.plaintext import one_line
from chatbot.providers import ModelChoice, choose_model, choose_on_server
from chatbot.settings import Settings
from chatbot.store.records import Options, Thread

_UNSEARCHED = Phrase(
    "Documents are not searched under --guard or --no-tools.",
    "--guard や --no-tools のときはドキュメントを検索しません。",
)


class Preferences:
    def __init__(self, settings: Settings, history: History) -> None:
        self.history = history
        self._settings = settings
        # -m outranks a thread's own model, until /model is used. That carries over only to threads that have none.
        self._option = settings.get("CHATBOT_MODEL") if settings.source("CHATBOT_MODEL") == "option" else None
        self._last_chosen: str | None = None

    @property
    def model(self) -> ModelChoice:
        """Raises Problem where the thread's history would go to a server that nobody chose for it."""
        thread = self.history.thread
        if self._option or not thread.server:
            return choose_model(self._settings, self._spec)
        if choice := choose_on_server(self._settings, thread.model or self.default_model.spec, thread.server):
            return choice
        model = one_line(f"{thread.model} ({thread.server})" if thread.model else thread.server, 280)
        raise UsageProblem(
            f"This thread uses {model}, which these settings do not reach. "
            "Start with the same settings, or move it with -m or /model and then /retry.",
            f"このスレッドは {model} を使いますが、今の設定では接続できません。"
            "同じ設定で起動するか、-m か /model でモデルを選んでから /retry してください。",
        )

    @property
    def is_chosen(self) -> bool:
        """Whether -m or /model has named a model, which then outranks the default persona's."""
        return bool(self._option or self._last_chosen)

    @property
    def _spec(self) -> str | None:
        return self._option or self.history.thread.model or self._last_chosen

    @property
    def default_model(self) -> ModelChoice:
        return choose_model(self._settings)

    @property
    def model_name(self) -> str:
        try:
            return self.model.spec
        except Problem:  # The thread's own model, which is not set up here.
            return f"{self._spec or self._settings.get('CHATBOT_MODEL')} (?)"

    def choose(
        self, persona: str | None, system: str | None, effort: str | None, docs: Sequence[str]
    ) -> tuple[Phrase, ...]:
        """Apply whichever of a command's options were given, all or none. The others outrank the persona."""
        if persona is system is effort is None and not docs:
            return ()
        with self.history.store.db.transaction():
            remarks = () if persona is None else self.set_persona(persona)
            if system is not None:
                self.set_system(system.strip() or None)
            if effort is not None:
                self.set_effort(effort)
            if docs:
                self.set_docs(docs)
        unsearched = self._settings.guard or self._settings.switch("CHATBOT_NO_TOOLS")
        return (*remarks, _UNSEARCHED) if unsearched and self.history.thread.options.docs else remarks

    def set_model(self, spec: str) -> None:
        choice = choose_model(self._settings, spec)
        self._set(model=choice.spec, server=choice.url or None)
        self._option, self._last_chosen = None, choice.spec

    def bind(self) -> None:
        """Record a chosen model before it answers, or the retry of a failed turn would go to the default.

        A default is not recorded until it answers, so that correcting the settings is enough. One from --env-file,
        or a local one from the environment, may be meant for this run alone.
        """
        settings = self._settings
        with suppress(UsageProblem):  # The turn reports it.
            if (self.history.thread.server and not self.is_chosen) or (choice := self.model).builtin:
                return
            exported = choice.quirks.local and settings.source("CHATBOT_MODEL") == "environment"
            if self.is_chosen:
                self.answered_by(choice)
            elif exported or settings.env_file != settings.home / ".env":
                self._set(server=choice.url)  # The model's name may yet be corrected.

    def answered_by(self, choice: ModelChoice) -> None:
        thread = self.history.thread
        if (thread.model, thread.server) != (choice.spec, choice.url):
            self._set(model=choice.spec, server=choice.url)

    def set_title(self, title: str) -> None:
        self._set(title=one_line(title, 180))

    def set_system(self, instructions: str | None) -> None:
        self._set(system=instructions)

    def set_persona(self, name: str | None) -> tuple[Phrase, ...]:
        """None removes it. Gives what the user should know of its file."""
        # A thread that is still to be stored keeps nothing of the default persona.
        old = self.history.thread if self.history.exists else Thread(self.history.blank.id)
        remarks: tuple[Phrase, ...] = ()
        if name is None:
            new = replace(old, system=None, options=Options(tools_off=old.options.tools_off))
        else:
            new, remarks = with_persona(old, name, self._settings, keep_model=bool(self._option))
        self._set(system=new.system, options=new.options, model=new.model, server=new.server)
        if old.server and new.server != old.server:
            model = one_line(new.model or "", 80)
            moved = Phrase(
                f"The persona moves this thread, with its history, to {model}.",
                f"ペルソナの指定により、このスレッドは履歴ごと {model} に移ります。",
            )
            return (*remarks, moved)
        return remarks

    def set_effort(self, level: str | None) -> None:
        """None leaves it to the provider."""
        self.set_options(effort=effort_level(level) if level else "")

    def set_docs(self, names: Sequence[str]) -> None:
        self.set_options(docs=document_sets(names, self._settings))

    def set_options(self, **changes: Any) -> None:
        """Change fields of `Options`, such as `docs` or `tools_off`."""
        self._set(options=replace(self.history.thread.options, **changes))

    def _set(self, **fields: str | Options | None) -> None:
        store, thread = self.history.store, self.history.blank
        with store.db.transaction():
            store.threads.create(thread)
            store.threads.set(thread.id, **fields)
