"""Runs the graph: the engine's one entrance."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, cast

import anyio
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from chatbot.engine.graph import compile_graph
from chatbot.engine.models.model import Model
from chatbot.engine.old_tools import TOOLS
from chatbot.engine.run import Run
from chatbot.engine.saver import open_saver
from chatbot.engine.state import State
from chatbot.engine.tracing import start_tracing, traced_turn
from chatbot.events import Event
from chatbot.language.reading import read
from chatbot.providers import ModelChoice
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.store.records import Message, Thread
from chatbot.weather.services.hub import Services

_MOST_STEPS = 60


@dataclass(frozen=True)
class Step:
    """A checkpoint of the graph."""

    messages: int
    state: State


class Engine:
    def __init__(self, settings: Settings, store: Store) -> None:
        start_tracing(settings)
        self._services = Services(settings)
        self._settings = settings
        self._store = store
        self._graph = compile_graph(open_saver(store.db))
        self._models: dict[ModelChoice, Model] = {}

    def model(self, choice: ModelChoice) -> Model:
        """Slow the first time: it imports the provider's client."""
        if choice not in self._models:
            self._models.setdefault(choice, Model(choice, self._settings))
        return self._models[choice]

    def warm_up(self) -> None:
        """Pay now for what the libraries and the grammar build on first use."""
        anyio.run(anyio.sleep, 0)
        for tool in TOOLS:
            _ = tool.schema
        read("Will it rain in Tokyo tomorrow at 3 pm? 明日の天気", self._settings.now())

    async def prepare(
        self, thread: Thread, head: Message, choice: ModelChoice, emit: Callable[[Event], None]
    ) -> Run:
        model = self._models.get(choice) or await asyncio.to_thread(self.model, choice)
        settings = self._settings.for_visitors() if thread.public else self._settings
        return Run(settings, self._store, self._services, model, thread, head, emit)

    async def start(self, run: Run) -> None:
        """Answer the message at the head.

        The input replaces the whole state, so it does not matter which checkpoint LangGraph takes
        for the latest: neither a crash nor a clock that steps back can change what the run sees.
        """
        await self._stream(run, run.then(run.opening))

    async def replay(self, run: Run, state: State) -> None:
        """Run on from a step. Its lookups are made again, not read from the cache."""
        async with aclosing(Services(self._settings)) as run.services:
            await self._stream(run, state)

    async def resume(self, run: Run, question: Message) -> None:
        """Give the reply at the head to the interrupted graph."""
        checkpoint = run.thread.checkpoint
        if checkpoint is None:
            # After a fork, a move, an import or a crash: a used interrupt would keep its old answer.
            waiting: State = {"head": question.id, "calls": question.data["calls"], "next": "ask"}
            checkpoint = await self._stream(run, waiting)
        await self._stream(run, Command(resume=run.head.id), checkpoint)

    async def aclose(self) -> None:
        await self._services.aclose()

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
            self._store.threads.set(run.thread.id, "checkpoint", checkpoint)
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
