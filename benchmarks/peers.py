"""This product beside llm and aichat, on a pseudo-terminal: python -m benchmarks.peers

One loopback model sends every answer at once, in 20-character chunks. Questions are 100 B and answers 1 KB,
except the long ones, which mix English, Japanese, lists, code and tables. Each start has a home that one
untimed question has set up. The clients take turns, and each figure is a median. The peers are installed on
first use: llm from PyPI, and aichat from conda-forge with micromamba. The exit status is 1 if a target is missed.
"""

import argparse
import itertools
import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks import rig
from benchmarks.clients import CLIENTS, Client
from benchmarks.pseudo_terminal import PseudoTerminal
from tests.servers.loopback import LoopbackServer, Reply, Request

CHUNK = 20
TYPING_SECONDS = 2.0
PAUSE_SECONDS = 0.2  # Between the last key and Enter.
LONG_HISTORY = 300
SECTION = """
## Step {number}

{english} Mind **this part**, call `step_{number}()` and read [the guide](https://example.com/{number}).

{japanese}

- *First*, {point}
- Then, {point}

```python
def step_{number}(values: list[int]) -> str:
    # Only the large ones count.
    total = sum(value for value in values if value > {number})
    return f"total: {{total}}"
```

| Place | High | Sky |
|---|--:|---|
| 東京 | {number} | 晴れ 🌞 |
| London | 12 | Rain |
"""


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

    def handle(self, request: Request) -> Reply:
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
        question = rig.prose(self._chance, 100)
        strokes = list(question) if typing else [question]
        for keys in strokes:
            self.terminal.press(keys)
            self.terminal.idle(typing / len(strokes))
        self.terminal.idle(pause)
        entered = self.terminal.press("\r")
        first, last = self.terminal.wait_for(opening), self.terminal.wait_for(closing)
        self.terminal.wait_for(self.prompt)
        self._check_history()
        return first - entered, last - entered

    def _check_history(self) -> None:
        sent = self.model.requests[-1].json["messages"]
        answers = [message["content"] for message in sent if message["role"] == "assistant"]
        if len(answers) != self.turns - 1 or not all("Closing" in answer for answer in answers):
            sys.exit(f"At turn {self.turns} a client did not send the whole history.")


@dataclass
class Contender:
    client: Client
    model: InstantModel
    folder: Path

    def ask(self, env: rig.Env) -> float:
        self.model.prepare(rig.prose(random.Random(0), 1000) + " Closing")
        with PseudoTerminal([*self.client.ask, "What is a monad?"], env) as terminal:
            terminal.wait_for("Closing")
            return terminal.wait_for_exit() - terminal.started

    def home(self) -> rig.Env:
        env = self.client.environment(Path(tempfile.mkdtemp(dir=self.folder)), f"{self.model.url}/v1")
        self.ask(env)
        return env

    @contextmanager
    def chat(self, env: rig.Env) -> Iterator[tuple[Chat, float]]:
        """The client at its first prompt, and the seconds it took to get there."""
        with PseudoTerminal(self.client.chat, env) as terminal:
            launch = terminal.wait_for(self.client.prompt) - terminal.started
            yield Chat(terminal, self.model, self.client.prompt), launch


Timer = Callable[[], float]


def launch(contender: Contender, env: rig.Env, _: ExitStack) -> Timer:
    def timer() -> float:
        with contender.chat(env) as (_, seconds):
            return seconds

    return timer


def first_turn(contender: Contender, env: rig.Env, _: ExitStack) -> Timer:
    def timer() -> float:
        with contender.chat(env) as (chat, _):
            return chat.turn(typing=TYPING_SECONDS, pause=0)[0]

    return timer


def from_turn(number: int, contender: Contender, env: rig.Env, stack: ExitStack) -> Timer:
    chat, _ = stack.enter_context(contender.chat(env))
    for _ in range(number - 1):
        chat.turn(pause=0.01)
    return lambda: chat.turn()[0]


def long_answer(size: int, contender: Contender, env: rig.Env, _: ExitStack) -> Timer:
    answer = markdown(size)

    def timer() -> float:
        with contender.chat(env) as (chat, _):
            chat.turn()
            return chat.turn(answer)[1]

    return timer


def one_question(contender: Contender, env: rig.Env, _: ExitStack) -> Timer:
    return partial(contender.ask, env)


def markdown(size: int) -> str:
    """Whole sections, up to at least `size` characters."""
    words = partial(rig.prose, random.Random(0))
    text = ""
    for number in itertools.count(1):
        text += SECTION.format(number=number, english=words(400), japanese=words(240, "ja"), point=words(60))
        if len(text) >= size:
            break
    return text


@dataclass(frozen=True)
class Measure:
    title: str
    set_up: Callable[[Contender, rig.Env, ExitStack], Timer]
    limit: float
    against: tuple[str, ...]  # The fastest of these peers; with none, this product's own "long" row.


PEERS = ("llm", "aichat")
MEASURES = {
    "launch": Measure("Launch to prompt", launch, 0.25, ("llm",)),
    "first": Measure("Enter to first word, first turn, after 2 s of typing", first_turn, 1, ("llm",)),
    "later": Measure("Enter to first word, later turns", partial(from_turn, 2), 0.5, PEERS),
    "history": Measure(
        "The same at turn 300, whole history sent", partial(from_turn, LONG_HISTORY), 0.5, PEERS
    ),
    "long": Measure(
        "A 100 KB answer in 20-character chunks, shown", partial(long_answer, 10**5), 1.5, ("aichat",)
    ),
    # Linear is 10x; the rest allows for noise.
    "huge": Measure("The same with 1 MB", partial(long_answer, 10**6), 12, ()),
    "ask": Measure("One question, whole process", one_question, 1, ("llm",)),
}


def verdict(name: str, medians: dict[str, dict[str, float]]) -> rig.Row:
    """The cells for ratio, target and result. Without all the figures that it needs there is no result."""
    measure, row = MEASURES[name], medians[name]
    bases = [row.get(peer, 0) for peer in measure.against] or [medians.get("long", {}).get("chatbot", 0)]
    unit = "x the faster peer" if len(bases) > 1 else f"x {''.join(measure.against) or '100 KB'}"
    if "chatbot" not in row or not all(bases):
        return ()
    ratio = row["chatbot"] / min(bases)
    return f"{ratio:.2f}x", *rig.at_most(ratio, measure.limit, unit)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--clients", nargs="+", choices=CLIENTS, default=list(CLIENTS))
    parser.add_argument("--repeats", type=int, default=7, help="default: %(default)s")
    parser.add_argument(
        "--cache",
        type=Path,
        default=user_cache_path("chatbot-peers"),
        help="for the peers (default: %(default)s)",
    )
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")

    clients = {name: CLIENTS[name](args.cache.resolve()) for name in args.clients}
    medians = {}
    with tempfile.TemporaryDirectory(prefix="chatbot-benchmark-") as folder, InstantModel() as model:
        contenders = {name: Contender(client, model, Path(folder)) for name, client in clients.items()}
        for row in args.rows:
            measure = MEASURES[row]
            print(f"{measure.title}…", file=sys.stderr)
            with ExitStack() as stack:
                timers = {
                    name: measure.set_up(contender, contender.home(), stack)
                    for name, contender in contenders.items()
                    if measure.against or name == "chatbot"
                }
                medians[row] = rig.interleaved(timers, args.repeats)
    rows = [
        [
            MEASURES[row].title,
            *(rig.ms(got[name]) if name in got else "" for name in clients),
            *verdict(row, medians),
        ]
        for row, got in medians.items()
    ]
    return rig.report(["", *clients, "Ratio", "Target", "Result"], rows)


if __name__ == "__main__":
    sys.exit(main())
