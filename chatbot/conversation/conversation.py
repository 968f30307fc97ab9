"""What a user can do in a thread: send, retry, rewind, fork, replay."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from chatbot.conversation.cursor import Cursor
from chatbot.events import Outcome
from chatbot.phrases import Problem, UsageProblem
from chatbot.store.ids import new_id
from chatbot.store.records import Message

if TYPE_CHECKING:
    from chatbot.engine.runner import Step

MESSAGE_BYTES = 4_000_000
Attachments = Sequence[dict[str, Any]]


class Conversation(Cursor):
    """Whatever changes a thread holds its lock, so two windows take turns."""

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
            if replies and turn[-1].status != "cancelled":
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
            self.store.fork(thread, self._turn(thread.turns if keep is None else keep)[-1].id, fork)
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


def _check_size(text: str) -> None:
    if len(text) > MESSAGE_BYTES or len(text.encode(errors="replace")) > MESSAGE_BYTES:
        raise too_large()


def too_large() -> Problem:
    return UsageProblem(
        f"The message is over the limit of {MESSAGE_BYTES // 10**6} MB. Send a part of it.",
        f"メッセージが上限の {MESSAGE_BYTES // 10**6} MB を超えています。分けて送ってください。",
    )
