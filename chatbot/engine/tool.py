"""What a tool is, and all that the graph knows of one. Quick to import."""

import json
from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from chatbot.parts import Citation, File, Json, Question, ToolCall
from chatbot.phrases import Lang, Phrase
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.store.records import Message, Thread
from chatbot.tokens import count_tokens

Calls = Sequence[ToolCall]


class Function(NamedTuple):
    """A tool as a model is offered it. `parameters` is a JSON Schema, and is passed on whole."""

    name: str
    description: str
    parameters: Json

    @property
    def tokens(self) -> int:
        return count_tokens(json.dumps(self, ensure_ascii=False))


@dataclass(frozen=True)
class Result:
    text: str  # What the model is sent, and what `show` prints.
    answer: str = ""  # The reply in words, for when no model may word it.
    data: Json = field(default_factory=dict)  # For front ends and scripts.
    parts: tuple[File | Citation, ...] = ()  # Images for the model, and passages that it may cite.
    remember: Mapping[str, str] = field(default_factory=dict)  # Joins `memory` for the rest of the branch.


class Context(Protocol):
    """One run of the graph, as a tool sees it."""

    settings: Settings
    store: Store
    thread: Thread
    head: Message  # The newest message. `head.memory` is what tools have left on this branch.
    again: bool  # The run repeats an earlier one: /retry or /replay.
    scratch: dict[Any, Any]  # Lasts for this run and is never stored, so nothing can replay it.

    @property
    def lang(self) -> Lang:
        """The language of the user's message."""

    @property
    def guarded(self) -> bool:
        """Whether none of a model's words may be shown."""

    @property
    def interpreted(self) -> bool:
        """Whether the built-in interpreter, and not a model, chooses the calls."""

    @property
    def window(self) -> int:
        """The tokens that a request may take."""

    def turn(self) -> list[Message]:
        """The running turn so far, from the user's message on."""

    def notify(self, phrase: Phrase) -> None: ...

    def remember(self, **facts: str) -> None:
        """Add to the branch's memory."""

    def announce(self, call: ToolCall) -> None:
        """Show a call ahead of the question that it raises."""

    def cite(self, title: str, url: str = "", location: str = "", text: str = "") -> Citation:
        """A passage under the branch's next number, which the tool's text shows to the model."""

    async def consult(self, instructions: str, functions: Sequence[Function]) -> Calls | None:
        """The calls that the model makes of the thread so far. None if there is no model to ask."""


class Asker:
    """Looks at calls before they run, and may ask the user. Tools that share one are asked about together."""

    def review(self, calls: Calls, context: Context) -> Calls:
        """The calls as they should stand. Called once, when they are made. Changed calls keep their IDs."""
        return calls

    async def check(self, calls: Calls, context: Context) -> Calls | Question:
        """The calls that are to run now, or a question that holds them. Called again after each reply."""
        return calls

    async def read(
        self, question: Question, reply: str, context: Context
    ) -> Calls | Literal["new_turn", "cancel"]:
        """What a reply makes of `question.calls`. To decline one, return it with `barred` set."""
        return "new_turn"

    def is_reply(self, text: str, settings: Settings) -> bool:
        """Whether a line is a mere reply, so that files which the user has attached should wait for the next."""
        return True


@dataclass(frozen=True)
class Tool:
    function: Function
    # Raises Problem when it fails. A question from in mid-call is read by `asker`, like any other.
    run: Callable[[ToolCall, Context], Awaitable[Result | Question]]
    label: Callable[[Json], Phrase] | None = None  # The one line that shows while it runs.
    timeout: float = 30
    # It changes nothing, so it may run beside others, and once for equal calls. Any other call runs alone and
    # in order, straight after its check, and is recorded as of unknown outcome until it returns.
    repeatable: bool = False
    asker: Asker | None = None
    group: str = ""  # A name that switches it together with others, such as its server's.
    irreplaceable: bool = False  # A failure ends the turn, because a model might invent the result.
    quiet: bool = False  # Its result shows at once, so no line announces the call.
    advice: str = ""  # A sentence for the model's instructions, while the tool is on.
    recalls: bool = False  # It is offered only once older turns have left the window.
    unprompted: Callable[[str], Json] | None = None  # Its arguments for a question, when no model can choose.

    @property
    def name(self) -> str:
        return self.function.name


class Kit:
    """Tools, and the connections that they share for the life of a process."""

    name = ""
    tool_names: Sequence[str] = ()  # Those that it always has, even if the settings leave some out.
    guarded = False  # Whether the guard, and so a public server, may offer them.

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    async def offer(self, settings: Settings, thread: Thread) -> Sequence[Tool]:
        """The tools for one run. Called before every turn, so it must be quick."""
        raise NotImplementedError

    def remarks(self) -> Sequence[Phrase]:
        """What the user should hear of the last offer, such as a server that failed."""
        return ()

    def hear(self, context: Context) -> None:
        """Look at a new message, whether or not it leads to a call."""

    def warm_up(self) -> None:
        """Pay ahead for first use. Called on the loading thread while the user types."""

    def forget(self) -> None:
        """Drop cached lookups, so that a replay makes them again."""

    async def aclose(self) -> None:
        """Close whatever was opened."""


class Interpreter(Protocol):
    """Answers without a model."""

    def calls(self, context: Context, offered: Container[str]) -> Calls:
        """The calls that the turn's opening message asks for."""

    def is_sure(self, context: Context) -> bool:
        """Whether the opening message can mean nothing but its calls."""

    def words(self, context: Context) -> str:
        """The answer: the turn's results in words, or what it can do."""


class Guard(NamedTuple):
    """What the guard tells the model, and the user."""

    instructions: str
    refuse: Function
    refusal: Phrase
