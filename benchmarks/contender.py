"""A terminal client at work against a model that answers at once."""

import json
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks import rig
from benchmarks.clients import Client
from benchmarks.link import DistantLink
from benchmarks.pseudo_terminal import PseudoTerminal
from tests.servers.loopback import LoopbackServer, Reply, Request

CHUNK = 20
PAUSE_SECONDS = 0.2  # Between the last key and Enter.


class InstantModel(LoopbackServer):
    """Its reply is encoded beforehand and the request is not parsed, so it adds next to nothing to a timing."""

    def __init__(self) -> None:
        super().__init__()
        self._stream = b""

    def prepare(self, answer: str) -> None:
        deltas = [{"content": answer[start : start + CHUNK]} for start in range(0, len(answer), CHUNK)]
        deltas[0]["role"] = "assistant"
        choices = [
            {"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}
            for delta in [*deltas, {}]
        ]
        head = {"id": "bench", "object": "chat.completion.chunk", "created": 0, "model": "bench"}
        events = [*(json.dumps(head | {"choices": [choice]}) for choice in choices), "[DONE]"]
        self._stream = "".join(f"data: {event}\n\n" for event in events).encode()
        self.requests.clear()

    @property
    def asked(self) -> dict[str, Any]:
        return next(request for request in reversed(self.requests) if request.method == "POST").json

    def handle(self, request: Request) -> Reply:
        if request.method != "POST":  # A client that only opens its connection.
            return Reply(status=404)
        return Reply(self._stream, headers={"Content-Type": "text/event-stream"})


@dataclass
class Chat:
    """A running client. Each answer opens and closes with a word of its own, which is watched for."""

    terminal: PseudoTerminal
    model: InstantModel
    prompt: str
    turns: int = 0
    _chance: random.Random = field(default_factory=lambda: random.Random(0))

    def turn(
        self, answer: str = "", *, typing: float = 0, pause: float = PAUSE_SECONDS
    ) -> tuple[float, float]:
        """The seconds from Enter to the first word, and to the last."""
        self.turns += 1
        opening, closing = f"Opening{self.turns}x", f"Closing{self.turns}x"
        self.model.prepare(f"{opening} {answer or rig.prose(self._chance, 1000)}\n\n{closing}")
        entered = self.enter(rig.prose(self._chance, 100), typing=typing, pause=pause)
        first, last = self.terminal.wait_for(opening), self.terminal.wait_for(closing)
        self.terminal.wait_for(self.prompt)
        self._check_history()
        return first - entered, last - entered

    def enter(self, line: str, *, typing: float = 0, pause: float = 0) -> float:
        """Types the line over `typing` seconds, and gives the moment of Enter."""
        strokes = list(line) if typing else [line]
        for keys in strokes:
            self.terminal.press(keys)
            self.terminal.idle(typing / len(strokes))
        self.terminal.idle(pause)
        return self.terminal.press("\r")

    def _check_history(self) -> None:
        sent = self.model.asked["messages"]
        answers = [message["content"] for message in sent if message["role"] == "assistant"]
        if len(answers) != self.turns - 1 or not all("Closing" in answer for answer in answers):
            sys.exit(f"At turn {self.turns} a client did not send the whole history.")


@dataclass
class Contender:
    """A client with a home of its own, which one untimed question has set up."""

    client: Client
    model: InstantModel
    home: Path
    link: DistantLink | None  # Between the client and the model.

    def __post_init__(self) -> None:
        url = self.link.to(self.model.port) if self.link else self.model.url
        self.env = self.client.environment(self.home, f"{url}/v1")
        self.env |= self.link.env if self.link else {}
        self.ask()

    def ask(self, *words: str) -> float:
        """The seconds that the whole process takes."""
        self.model.prepare(rig.prose(random.Random(0), 1000) + " Closing")
        with PseudoTerminal([*self.client.ask, *(words or ["What is a monad?"])], self.env) as terminal:
            terminal.wait_for("Closing")
            return terminal.wait_for_exit() - terminal.started

    @contextmanager
    def chat(self) -> Iterator[tuple[Chat, float]]:
        """The client at its first prompt, and the seconds it took to get there."""
        with PseudoTerminal(self.client.chat, self.env) as terminal:
            launch = terminal.wait_for(self.client.prompt) - terminal.started
            yield Chat(terminal, self.model, self.client.prompt), launch
