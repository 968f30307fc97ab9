"""One user's place in a thread: send, retry, rewind, fork, replay."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

from chatbot.conversation.core import Core
from chatbot.engine.outcome import Unanswered
from chatbot.events import Done, Error, Event, Notice, Outcome, Question
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.plaintext import one_line
from chatbot.providers import ModelChoice, choose_model, redact
from chatbot.store.ids import new_id
from chatbot.store.records import Message, Status, Thread
from chatbot.store.transcript import as_text, entries

if TYPE_CHECKING:
    from chatbot.engine.runner import Step
    from chatbot.engine.state import State

MESSAGE_BYTES = 4_000_000
Attachments = Sequence[dict[str, Any]]


class Conversation:
    """Methods raise Problem; `attempt` turns that into events. Whatever changes a thread holds its lock."""

    def __init__(
        self, core: Core, emit: Callable[[Event], None], thread: str | None = None, *, public: bool = False
    ) -> None:
        self.core = core
        self.store = core.store
        self.settings = core.settings
        self.emit = emit
        self.problem: Problem | None = None  # Why the last attempt failed.
        self._public = public
        # A model chosen in this sitting outranks the one that a thread was left with.
        chosen = self.settings.source("CHATBOT_MODEL") == "option"
        self._model = self.settings.get("CHATBOT_MODEL") if chosen else None
        self.open(thread or new_id())

    def open(self, thread: str) -> None:
        self.id = thread
        self._seen = self.thread.head

    @property
    def thread(self) -> Thread:
        return self.store.threads.get(self.id) or Thread(self.id, public=self._public)

    @property
    def head(self) -> Message | None:
        head = self.thread.head
        return self.store.messages.get(head) if head else None

    @property
    def model(self) -> ModelChoice:
        return choose_model(self.settings, self._model or self.thread.model)

    def set(self, field: Literal["title", "model", "system"], value: str | None) -> None:
        if field == "model":
            value = self._model = choose_model(self.settings, value).spec
        self.store.threads.create(self.id, public=self._public)
        self.store.threads.set(self.id, field, value)

    def context_use(self) -> tuple[int, int] | None:
        """The tokens that the last request took, and those it could have."""
        for message in islice(self.store.messages.back_from(self.thread.head), 8):
            if "context" in message.data:
                return tuple(message.data["context"])
        return None

    def notify(self, phrase: Phrase) -> None:
        self.emit(Notice(phrase.say(self.settings.lang)))

    def raise_question(self) -> Outcome:
        """Ask again whatever this thread is waiting for."""
        if (head := self.head) is None or head.kind != "question":
            return "ok"
        self.emit(Question(head.data["missing"], head.content, tuple(head.data["choices"])))
        return "waiting"

    async def attempt(self, action: Awaitable[Outcome | None]) -> Outcome:
        """Run one input to its end, which is always exactly one Done."""
        outcome: Outcome = "failed"
        self.problem = None
        try:
            outcome = await action or "ok"
        except asyncio.CancelledError:
            self.notify(Phrase("Interrupted.", "中断しました。"))
            raise
        except Exception as error:
            self.problem = error if isinstance(error, Problem) else _unexpected(error)
            self.emit(Error(redact(self.problem.phrase.say(self.settings.lang), self.settings)))
        finally:
            self.emit(Done(self.id, outcome))
        return outcome

    # Turns

    async def send(self, text: str, attachments: Attachments = ()) -> Outcome:
        """A new message, or the reply if the thread is waiting for one."""
        _check_size(text)
        async with self._locked():
            head = self.head
            if head and head.kind == "question" and not attachments:
                return await self._reply(head, text)
            return await self._run(self._add_prompt(head, text, attachments))

    async def keep(self, text: str) -> None:
        """Store a question that cannot be sent."""
        _check_size(text)
        async with self._locked():
            self._add_prompt(self.head, text, ())
            self._close_turn("rejected")

    async def cancel(self) -> bool:
        """Whether a question was waiting."""
        async with self._locked():
            if (head := self.head) is None or head.kind != "question":
                return False
            self.store.append(self.id, head, "answer", "", status="cancelled")
            return True

    async def retry(self) -> Outcome:
        """Run the last turn again, on a new branch. A time or place already given is not asked again."""
        async with self._locked():
            thread = self.thread
            turn = self._turn(thread.turns)
            replies = [message for message in turn if message.kind == "reply"]
            if replies and not thread.waiting and turn[-1].status != "cancelled":
                question = turn[turn.index(replies[-1]) - 1]
                self.store.threads.branch_off(thread, question.id)
                return await self._reply(question, replies[-1].content)
            if len(turn) > 1:
                self.store.threads.branch_off(thread, turn[0].id)
            return await self._run(turn[0])

    # Time travel: each of these moves a head, and destroys nothing.

    async def edit(self, number: int, text: str) -> Outcome:
        _check_size(text)
        async with self._locked():
            old = self._turn(number)[0]
            with self.store.db.transaction():
                self.store.threads.branch_off(self.thread, old.parent)
                prompt = self._add_prompt(self.head, text, old.data.get("attachments", ()))
            return await self._run(prompt)

    async def rewind(self, keep: int | None = None) -> None:
        """Keep turns 1 to `keep`, or all but the last."""
        async with self._locked():
            thread = self.thread
            if keep and keep == thread.turns:
                raise UsageProblem(
                    f"Turn {keep} is already the last one.", f"ターン {keep} はすでに最後のターンです。"
                )
            first_dropped = self._turn(thread.turns if keep is None else keep + 1, named=keep)[0]
            self.store.threads.branch_off(thread, first_dropped.parent)

    async def move_to_branch(self, number: int) -> None:
        async with self._locked():
            if number not in (branch.number for branch in self.store.threads.branches(self.id)):
                raise UsageProblem(
                    f"There is no branch {number}. /branches lists them.",
                    f"ブランチ {number} はありません。/branches で一覧を表示できます。",
                )
            self.store.threads.move_to(self.id, number)

    async def fork(self, keep: int | None = None) -> None:
        """Continue from turn `keep`, or from here, in a new thread."""
        async with self._locked():
            thread, fork = self.thread, new_id()
            self.store.threads.fork(thread, self._turn(thread.turns if keep is None else keep)[-1].id, fork)
        self.open(fork)

    async def steps(self, turn: int | None = None) -> "list[Step]":
        number = self.thread.turns if turn is None else turn
        path = self.store.messages.path(self._turn(number)[-1].id)
        return await (await self.core.engine()).steps(path, number)

    async def replay(self, step: int, turn: int | None = None) -> Outcome:
        async with self._locked():
            steps = await self.steps(turn)
            if not 1 <= step <= len(steps) or (state := steps[step - 1].state)["next"] == "__end__":
                raise UsageProblem(
                    f"There is nothing to run from step {step}. /steps lists the steps.",
                    f"ステップ {step} から実行できるものはありません。/steps で一覧を表示できます。",
                )
            self.store.threads.branch_off(self.thread, state["head"])
            return await self._run(self.store.messages.get(state["head"]), state=state)

    async def delete(self) -> None:
        async with self._locked():
            self.store.threads.delete(self.id)
        self.open(new_id())

    def prompt_of(self, turn: int) -> str:
        return self._turn(turn)[0].content

    # The parts of a turn

    def _turn(self, number: int, named: int | None = None) -> list[Message]:
        thread = self.thread
        if not thread.turns:
            raise UsageProblem("This thread has no turns yet.", "このスレッドにはまだターンがありません。")
        if not 1 <= number <= thread.turns:
            raise UsageProblem(
                f"There is no turn {named or number}: this branch has turns 1 to {thread.turns}.",
                f"ターン {named or number} はありません。このブランチはターン 1〜{thread.turns} です。",
            )
        return [m for m in self.store.messages.path(thread.head, after_turn=number - 1) if m.turn == number]

    def _add_prompt(self, head: Message | None, text: str, attachments: Attachments) -> Message:
        with self.store.db.transaction():
            if head is None:
                self.store.threads.create(self.id, public=self._public)
            data = {"attachments": list(attachments)} if attachments else None
            return self.store.append(self.id, head, "prompt", text, data=data)

    async def _reply(self, question: Message, text: str) -> Outcome:
        waiting = self.thread  # Read first: storing the reply uses up its checkpoint.
        reply = self.store.append(self.id, question, "reply", text)
        return await self._run(reply, waiting=(waiting, question))

    async def _run(
        self, head: Message, *, state: "State | None" = None, waiting: tuple[Thread, Message] | None = None
    ) -> Outcome:
        """The user's words are already on disk, so nothing that goes wrong here can lose them."""
        try:
            model = self.model
            engine = await self.core.engine(model)
            run = await engine.prepare(waiting[0] if waiting else self.thread, head, model, self.emit)
            if waiting:
                await engine.resume(run, waiting[1])
            else:
                await (engine.replay(run, state) if state else engine.start(run))
        except BaseException as error:
            status: Status = "failed" if isinstance(error, Exception) else "interrupted"
            with suppress(Problem):  # A full disk is reported by the error that is on its way.
                self._close_turn(error.status if isinstance(error, Unanswered) else status)
            raise
        if run.head.kind == "question":
            return self.raise_question()
        return "refused" if run.head.status == "refused" else "answered"

    def _close_turn(self, status: Status) -> None:
        head = self.head
        if head is None or head.kind == "question":
            return
        if head.status == "unfinished":
            self.store.messages.rewrite(head._replace(status=status))
        elif head.kind != "answer" or "calls" in head.data:
            self.store.append(self.id, head, "answer", "", status=status)

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        if (release := self.store.db.try_lock(self.id)) is None:
            self.notify(
                Phrase(
                    "Another window is answering in this thread. Waiting for it to finish…",
                    "別のウィンドウがこのスレッドで応答中です。終わるまで待ちます…",
                )
            )
            while (release := self.store.db.try_lock(self.id)) is None:
                await asyncio.sleep(0.03)
        try:
            self._catch_up()
            yield
        finally:
            try:
                self._seen = self.thread.head
            finally:
                release()

    def _catch_up(self) -> None:
        """Show what another window has added since this one last looked."""
        thread = self.thread
        if thread.head != self._seen and (added := entries(self.store, thread, last_turns=3)):
            added = [entry for entry in added if entry["id"] > (self._seen or 0)] or added[-2:]
            text = as_text(added, self.settings.lang, brief=True)
            self.notify(Phrase(f"Meanwhile, in another window:\n{text}", f"別のウィンドウでの会話:\n{text}"))


def _check_size(text: str) -> None:
    if len(text) > MESSAGE_BYTES or len(text.encode(errors="replace")) > MESSAGE_BYTES:
        raise too_large()


def too_large() -> Problem:
    return UsageProblem(
        f"The message is over the limit of {MESSAGE_BYTES // 10**6} MB. Send a part of it.",
        f"メッセージが上限の {MESSAGE_BYTES // 10**6} MB を超えています。分けて送ってください。",
    )


def _unexpected(error: Exception) -> Problem:
    cause = one_line(f"{type(error).__name__}: {error}", 200)
    return Problem(
        f"Something went wrong ({cause}). `chatbot doctor` checks the set-up.",
        f"予期しないエラーが起きました（{cause}）。`chatbot doctor` で設定を確認できます。",
    )
