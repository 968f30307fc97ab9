"""What a checkpoint holds. The conversation itself is in the store, so a checkpoint stays small."""

from typing import Literal, TypedDict

from chatbot.parts import Json, ToolCall
from chatbot.store.codec import read_call
from chatbot.store.version1 import upgrade_call

Node = Literal["guard", "model", "check", "ask", "tools", "__end__"]


class State(TypedDict):
    head: int  # The newest message.
    calls: list[Json]  # Tool calls that have not run yet, as plain data: a checkpoint may name no class.
    next: Node


def pending(state: State) -> list[ToolCall]:
    return [read_call(call) if "id" in call else upgrade_call(call) for call in state["calls"]]
