"""The one graph that every turn goes through."""

from collections.abc import Awaitable, Callable

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from chatbot.engine.nodes import ask, check, guard, model, tools
from chatbot.engine.run import Run
from chatbot.engine.state import State

Graph = CompiledStateGraph[State, Run, State, State]
Action = Callable[[Run, State], Awaitable[State]]

# Each node, and where it may lead.
NODES: dict[Action, list[str]] = {
    guard: ["check", END],  # Under --guard: an allowed call, or a refusal.
    model: ["check", END],  # Streams an answer, or calls tools.
    check: ["ask", "tools"],  # Has a tool a question about the next calls?
    ask: ["check", "guard", "model", END],  # interrupt(), then the tool reads the reply.
    tools: ["model", "check", "ask"],  # Runs those calls. More may wait, or one may ask in mid-call.
}


def compile_graph(saver: BaseCheckpointSaver[str] | None = None) -> Graph:
    builder = StateGraph(State, context_schema=Run)
    # A new message starts at the guard or the model; a replay starts anywhere.
    builder.add_conditional_edges(START, _next, [action.__name__ for action in NODES])
    for action, destinations in NODES.items():
        builder.add_node(action.__name__, _node(action))  # type: ignore[call-overload]
        builder.add_conditional_edges(action.__name__, _next, destinations)
    return builder.compile(saver, name="chatbot")


def _node(action: Action) -> Callable[[State, Runtime[Run]], Awaitable[State]]:
    async def node(state: State, runtime: Runtime[Run]) -> State:
        return await action(runtime.context, state)

    return node


async def _next(state: State) -> str:
    return state["next"]
