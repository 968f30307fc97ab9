"""What a checkpoint holds. The conversation itself is in the store, so a checkpoint stays small."""

from typing import Any, Literal, NotRequired, TypedDict

Node = Literal["guard", "model", "check", "ask", "tools", "__end__"]


class Call(TypedDict):
    name: str
    args: dict[str, Any]
    said: NotRequired[str]  # The words that its date came from, to read again on the place's clock.
    impossible: NotRequired[str]  # The words of a date or time that cannot exist.
    named_day: NotRequired[list[str]]  # A day's name, and the date to look for it from.
    unsaid_span: NotRequired[bool]  # The span is the model's idea, so it does not spare the time question.
    malformed: NotRequired[bool]  # The model's arguments were not a JSON object.


class State(TypedDict):
    head: int  # The newest message.
    calls: list[Call]  # Tool calls that have not run yet.
    next: Node
