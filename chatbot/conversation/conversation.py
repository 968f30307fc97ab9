"""What a user can do in a thread: send, retry, rewind, fork, replay."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.conversation.history import History
from chatbot.conversation.holding import Hold
from chatbot.conversation.loading import Loader, WarmUp
from chatbot.conversation.persona import DEFAULT, personas, with_persona
from chatbot.conversation.preferences import Preferences
from chatbot.conversation.reporting import Listener, Reporter
from chatbot.conversation.runner import Runner
from chatbot.conversation.turn import streamed
from chatbot.events import Outcome
from chatbot.limits import check_size
from chatbot.parts import File, Json, Text
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.store.ids import new_id
from chatbot.store.records import Thread

if TYPE_CHECKING:
    from chatbot.engine.engine import Step
    from chatbot.engine.tool import Tool


class Conversation:
    """One window on a thread. Whatever changes the thread holds its lock, so two windows take turns."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        loader: Loader,
        thread: str,
        listener: Listener | None,
        public: bool,
    ) -> None:
        self.settings = settings
        self._reporter = Reporter(settings, listener, lambda: self.id)
        self.notify, self.attempt = self._reporter.notify, self._reporter.attempt
        self.start_task, self.until_closed = loader.start_task, loader.until_closed
        self.stored = False  # Whether the last message is on disk, whatever became of its answer.
        self._store = store
        self._loader = loader
        self._public = public
        self._connecting: asyncio.Task[None] | None = None
        self.preferences = Preferences(settings, History(self._store, Thread(thread)))
        self.open(thread)

    def open(self, thread: str) -> None:
        """Move to another thread. One that does not exist yet starts with the default persona."""
        blank = Thread(thread, public=self._public)
        if not (self._public or self._store.threads.get(thread)) and DEFAULT in personas(self.settings):
            blank, _ = with_persona(blank, DEFAULT, self.settings, keep_model=self.preferences.is_chosen)
        self.id = thread
        self.history = self.preferences.history = History(self._store, blank)
        self._hold = Hold(self.history, self.notify, self.settings.lang)
        self._runner = Runner(self.settings, self._loader, self.preferences, self._hold, self._reporter)

    @property
    def thread(self) -> Thread:
        return self.history.thread

    @property
    def problem(self) -> Problem | None:
        """Why the last attempt failed."""
        return self._reporter.problem

    # Turns

    @streamed
    async def send(
        self, text: str, files: Sequence[File] = (), *, schema: Json | None = None, held: int | None = None
    ) -> Outcome:
        """A new message, or the reply if the thread is waiting for one. `held` is its unsent copy, if it has one."""
        self.stored = False
        check_size(text)
        if not (files or text.strip()):
            raise UsageProblem("The message is empty.", "メッセージが空です。")
        if files:
            from chatbot.files.attachments import check_fit

            check_fit(files)
        typed_ahead = held

        def keep_safe() -> None:
            nonlocal held
            held = held or self.hold(text, files)
            self.stored = True

        seen = self._hold.seen
        async with self._hold.locked(keep_safe):
            waiting, head = self.thread, self.history.head
            question = head.question if head and not files else None
            unseen = head and (head.id != seen or (typed_ahead or head.id) < head.id)
            if question and question.once and unseen:
                keep_safe()
                self.notify(_NOT_A_REPLY)
                return self.raise_question()
            message = self._runner.add("reply" if question else "prompt", head, (Text(text), *files), held)
            self.stored = True
            return await self._runner.run(message, waiting=waiting if question else None, schema=schema)

    @streamed
    async def retry(self, *, schema: Json | None = None) -> Outcome:
        """Run the last turn again, on a new branch. A time or place is not asked again; an approval is."""
        async with self._hold.locked():
            thread = self.thread
            turn = self.history.turn(thread.turns)
            reusable = [
                (asking, reply)
                for asking, reply in pairwise(turn)
                if reply.kind == "reply" and asking.question and not asking.question.once
            ]
            if reusable and turn[-1].status != "cancelled":
                asking, reply = reusable[-1]
                self._store.threads.branch_off(thread, asking.id)
                waiting = self.thread
                return await self._runner.run(
                    self._runner.add("reply", asking, reply.parts), waiting, schema=schema, again=True
                )
            if len(turn) > 1:
                self._store.threads.branch_off(thread, turn[0].id)
            return await self._runner.run(turn[0], schema=schema, again=True)

    async def cancel(self) -> bool:
        """Drop the waiting question, and say whether there was one."""
        async with self._hold.locked():
            if (head := self.history.head) is None or head.kind != "question":
                return False
            self._store.append(self.id, head, "answer", status="cancelled")
            return True

    async def keep(self, text: str) -> None:
        """Store a message that cannot be sent. A waiting question goes on waiting."""
        check_size(text)
        if self.thread.waiting or self._hold.taken:
            self.hold(text)
            return
        async with self._hold.locked():
            self._runner.add("prompt", self.history.head, (Text(text),))
            self.preferences.bind()
            self._hold.close_turn("rejected")

    def hold(self, text: str, files: Sequence[File] = ()) -> int:
        """Put a message on disk as unsent, at once and whoever has the thread."""
        with self._store.db.transaction():
            self._store.threads.create(self.history.blank)
            return self._store.messages.insert(self.id, None, "unsent", (Text(text), *files)).id

    def discard(self, held: int) -> None:
        self._runner.discard(held)

    # Time travel: each of these moves a head, and destroys nothing.

    @streamed
    async def edit(self, number: int, text: str) -> Outcome:
        self.stored = False
        check_size(text)
        held: list[int] = []
        async with self._hold.locked(lambda: held.append(self.hold(text))):
            old = self.history.turn(number)[0]
            with self._store.db.transaction():
                self._store.threads.branch_off(self.thread, old.parent)
                prompt = self._runner.add("prompt", self.history.head, (Text(text), *old.of(File)), *held)
            self.stored = True
            return await self._runner.run(prompt, again=True)

    async def rewind(self, keep: int | None = None) -> None:
        """Keep turns 1 to `keep`, or all but the last."""
        async with self._hold.locked():
            thread = self.thread
            if keep and keep == thread.turns:
                raise UsageProblem(
                    f"Turn {keep} is already the last one.", f"ターン {keep} はすでに最後のターンです。"
                )
            first_dropped = self.history.turn(thread.turns if keep is None else keep + 1, named=keep)[0]
            self._store.threads.branch_off(thread, first_dropped.parent)

    async def move_to_branch(self, number: int) -> None:
        async with self._hold.locked():
            if number not in (branch.number for branch in self._store.threads.branches(self.id)):
                raise UsageProblem(
                    f"There is no branch {number}. /branches lists them.",
                    f"ブランチ {number} はありません。/branches で一覧を表示できます。",
                )
            self._store.threads.move_to(self.id, number)

    async def fork(self, keep: int | None = None) -> None:
        """Continue from turn `keep`, or from here, in a new thread."""
        async with self._hold.locked():
            thread, fork = self.thread, new_id()
            self._store.fork(thread, self.history.turn(thread.turns if keep is None else keep)[-1].id, fork)
        self.open(fork)

    async def steps(self, turn: int | None = None) -> list[Step]:
        number = self.thread.turns if turn is None else turn
        path = self._store.messages.path(self.history.turn(number)[-1].id)
        return await (await self._loader.engine()).steps(path, number)

    @streamed
    async def replay(self, step: int, turn: int | None = None) -> Outcome:
        async with self._hold.locked():
            steps = await self.steps(turn)
            if not 1 <= step <= len(steps) or (state := steps[step - 1].state)["next"] == "__end__":
                raise UsageProblem(
                    f"There is nothing to run from step {step}. /steps lists the steps.",
                    f"ステップ {step} から実行できるものはありません。/steps で一覧を表示できます。",
                )
            self._store.threads.branch_off(self.thread, state["head"])
            return await self._runner.run(self._store.messages.get(state["head"]), state=state, again=True)

    async def delete(self) -> Phrase | None:
        """Erase the thread and move to a new one. Gives what to say in place of "Deleted", if any text remains."""
        async with self._hold.locked():
            self._store.threads.delete(self.id)
        self.open(new_id())
        return await asyncio.to_thread(self._store.db.scrub)

    # For front ends

    def expect(self, head: int | None) -> None:
        """From now on, raise `Moved` rather than act on a thread whose newest message is another."""
        self._hold.seen, self._hold.strict = head, True

    def answering(self) -> bool:
        return self._hold.taken

    def ask_to_stop(self) -> None:
        """Leave word for whichever process is answering, which must poll `asked_to_stop`."""
        self._store.threads.set_stopping(self.id, True)

    def asked_to_stop(self) -> bool:
        return self._store.threads.stopping(self.id)

    def preload(self, warm_up: WarmUp = lambda: None) -> None:
        """Start loading the engine in the background, so that the user can type meanwhile."""
        with suppress(Problem):  # The first turn reports it.
            self._loader.start(self.preferences.model, warm_up)

    def preconnect(self) -> None:
        """Open the connection to the model while the user types. It sends no text, and returns at once."""

        async def connect() -> None:
            with suppress(Exception):  # The turn meets the same fault, and reports it.
                if not (choice := self.preferences.model).builtin:
                    await (await self._loader.model(choice)).preconnect()
            await asyncio.sleep(1)  # So that a burst of keys costs one look.

        if self._connecting is None or self._connecting.done():
            self._connecting = self.start_task(connect())

    def export(self, path: Path) -> None:
        """Save the thread in the format that the file's name asks for. It never overwrites."""
        from chatbot.transfer.saving import export_to_file

        export_to_file(self._store, [self.thread], path, None, overwrite=False, lang=self.settings.lang)

    def exported(self, format: str) -> Iterator[str]:
        """The same in pieces, with nothing written to disk."""
        from chatbot.transfer.export import export

        return export(self._store, [self.thread], format, self.settings.lang)

    async def tools(self) -> list[tuple[Tool, bool]]:
        """Every tool that the settings allow, and whether this thread has it on."""
        return await (await self._loader.engine()).tools(self.settings, self.thread, self.notify)

    async def room(self) -> tuple[bool, int | None]:
        """Whether the model reads images, and the tokens that a request to it may take."""
        if (choice := self.preferences.model).builtin:
            return False, None
        model = await self._loader.model(choice)
        return model.takes_images, model.budget

    async def is_reply(self, text: str) -> bool:
        """Whether a line would merely answer the waiting question, so that attached files should wait."""
        question = head.question if (head := self.history.head) else None
        tools = await self.tools() if question else []
        askers = (tool.asker for tool, _ in tools if question and tool.name == question.tool)
        return any(asker.is_reply(text, self.settings) for asker in askers if asker)

    def raise_question(self) -> Outcome:
        """Ask again whatever this thread is waiting for."""
        return self._runner.raise_question()

    def remind(self) -> Outcome:
        """Say what was left open in this thread: a call that never returned, unsent messages, a question."""
        return self._runner.remind()


_NOT_A_REPLY = Phrase(
    "That was typed before this question came, so it is not taken as the answer. /unsent has it.",
    "この質問より前に入力された行なので、回答としては扱いません。/unsent に残してあります。",
)
