"""Runs the graph: a new turn, a reply to a question, or a replay from a step."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from chatbot.engine.graph import compile_graph
from chatbot.engine.models.model import Model
from chatbot.engine.responders import Modelled, Plain
from chatbot.engine.run import Responder, Run
from chatbot.engine.saver import open_saver
from chatbot.engine.state import State
from chatbot.engine.tool import Guard, Interpreter, Kit, Tool
from chatbot.engine.toolset import available, is_on
from chatbot.engine.tracing import traced_turn
from chatbot.events import Event, Notice
from chatbot.parts import Question
from chatbot.phrases import Phrase
from chatbot.providers import ModelChoice
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.store.codec import plain
from chatbot.store.records import Message, Thread

_MOST_STEPS = 1_000  # The limit on calls ends a turn long before this.


@dataclass(frozen=True)
class Step:
    """A checkpoint of the graph."""

    messages: int
    state: State


class Engine:
    def __init__(
        self, settings: Settings, store: Store, kits: Sequence[Kit], interpreter: Interpreter, guard: Guard
    ) -> None:
        self.kits = kits
        self._settings = settings
        self._store = store
        self._guard = guard
        self._graph = compile_graph(open_saver(store.db))
        self._plain = Plain(interpreter)
        self._modelled: dict[ModelChoice, Modelled] = {}

    def load_model(self, choice: ModelChoice) -> Modelled:
        """Slow the first time: it imports the provider's client."""
        if choice not in self._modelled:
            self._modelled.setdefault(choice, Modelled(Model(choice, self._settings), self._plain))
        return self._modelled[choice]

    async def modelled(self, choice: ModelChoice) -> Modelled:
        return self._modelled.get(choice) or await asyncio.to_thread(self.load_model, choice)

    async def tools(
        self, settings: Settings, thread: Thread, notify: Callable[[Phrase], None]
    ) -> list[tuple[Tool, bool]]:
        return [
            (tool, is_on(tool, thread.options))
            for tool in await available(self.kits, settings, thread, notify)
        ]

    async def prepare(
        self,
        settings: Settings,
        thread: Thread,
        head: Message,
        choice: ModelChoice,
        emit: Callable[[Event], None],
    ) -> Run:
        """Who answers, and with which tools, is settled here for the whole run."""
        responder: Responder = self._plain if choice.builtin else await self.modelled(choice)
        settings = settings.for_visitors() if thread.public else settings
        offered = await self.tools(settings, thread, lambda said: emit(Notice(said.say(settings.lang))))
        tools = {tool.name: tool for tool, on in offered if on}
        listeners = [kit.hear for kit in self.kits]
        return Run(settings, self._store, thread, head, emit, responder, tools, self._guard, listeners)

    async def start(self, run: Run) -> None:
        """Answer the message at the head.

        The input replaces the whole state, so it does not matter which checkpoint LangGraph takes
        for the latest: neither a crash nor a clock that steps back can change what the run sees.
        """
        await self._stream(run, run.then(run.opening))

    async def replay(self, run: Run, state: State) -> None:
        """Run on from a step. Its lookups are made again, not read from a cache."""
        for kit in self.kits:
            kit.forget()
        await self._stream(run, state)

    async def resume(self, run: Run) -> None:
        """Give the reply at the head to the interrupted graph."""
        checkpoint = run.thread.checkpoint
        if checkpoint is None:
            question = self._store.messages.get(run.head.parent or 0)
            # After a fork, a move, an import or a crash: a used interrupt would keep its old answer.
            waiting: State = {
                "head": question.id,
                "calls": plain(question.of(Question)[0].calls),
                "next": "ask",
            }
            checkpoint = await self._stream(run, waiting)
        await self._stream(run, Command(resume=run.head.id), checkpoint)

    async def aclose(self) -> None:
        closing = [
            *(kit.aclose() for kit in self.kits),
            *(each.model.aclose() for each in self._modelled.values()),
        ]
        await asyncio.gather(*closing)

    async def _stream(self, run: Run, start: State | Command[Any], checkpoint: str | None = None) -> str:
        config: RunnableConfig = {
            "configurable": {"thread_id": run.thread.id}
            | ({"checkpoint_id": checkpoint} if checkpoint else {}),
            "metadata": {"turn": run.head.turn},
            "recursion_limit": _MOST_STEPS,
        }
        steps: Any = self._graph.astream(
            start, config, context=run, stream_mode="checkpoints", durability="sync"
        )
        with traced_turn(run.thread.id):
            async with aclosing(steps):
                async for step in steps:
                    checkpoint = step["config"]["configurable"]["checkpoint_id"]
        if run.head.kind == "question":
            self._store.threads.set(run.thread.id, checkpoint=checkpoint)
        return cast(str, checkpoint)

    async def steps(self, path: Sequence[Message], turn: int) -> list[Step]:
        """The checkpoints of one turn of a branch, wherever that turn was run."""
        counts = {message.id: count for count, message in enumerate(path, 1) if message.turn == turn}
        found: dict[tuple[int, str], State] = {}
        for thread in {message.thread for message in path if message.turn == turn}:
            # A reply that changes the subject opens its turn within the previous turn's run.
            for started_in in (turn - 1, turn):
                config: RunnableConfig = {"configurable": {"thread_id": thread}}
                async for snapshot in self._graph.aget_state_history(config, filter={"turn": started_in}):
                    state = cast(State, snapshot.values)
                    if (snapshot.metadata or {}).get("source") != "input" and state["head"] in counts:
                        found.setdefault((state["head"], state["next"]), state)
        # Only `check` leaves the head where it was, so its step comes first among equals.
        order = sorted(found, key=lambda key: (key[0], key[1] != "check"))
        return [Step(counts[key[0]], found[key]) for key in order]
