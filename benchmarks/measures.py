"""Each row of `benchmarks.peers`: what it times, and its target."""

import itertools
import json
import random
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from benchmarks import rig
from benchmarks.contender import Contender
from benchmarks.link import ROUND_TRIP
from benchmarks.pseudo_terminal import PseudoTerminal
from tests.servers.open_meteo import OpenMeteoServer

TYPING_SECONDS = 2.0
LONG_HISTORY = 300
LAZY_ASK_LIMIT = 0.7  # From Python 3.15.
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
Timer = Callable[[], float]


def launch(contender: Contender, _: ExitStack) -> Timer:
    def timer() -> float:
        with contender.chat() as (_, seconds):
            return seconds

    return timer


def with_env_file(
    set_up: Callable[[Contender, ExitStack], Timer], contender: Contender, stack: ExitStack
) -> Timer:
    """Reading one loads the library that tells encodings apart. The peers always read their own files."""
    (contender.home / ".env").write_text("CHATBOT_UNITS=metric\n")
    return set_up(contender, stack)


def launch_to_answer(contender: Contender, _: ExitStack) -> Timer:
    def timer() -> float:
        with contender.chat() as (chat, seconds):
            return seconds + chat.turn(pause=0)[0]

    return timer


def first_turn(contender: Contender, _: ExitStack) -> Timer:
    def timer() -> float:
        with contender.chat() as (chat, _):
            return chat.turn(typing=TYPING_SECONDS, pause=0)[0]

    return timer


def from_turn(number: int, contender: Contender, stack: ExitStack) -> Timer:
    chat, _ = stack.enter_context(contender.chat())
    for _ in range(number - 1):
        chat.turn(pause=0.01)
    return lambda: chat.turn()[0]


def after_a_pause(contender: Contender, stack: ExitStack) -> Timer:
    """The pause itself is skipped: what matters is that the server has closed the idle connection."""
    chat, _ = stack.enter_context(contender.chat())
    chat.turn()

    def timer() -> float:
        contender.link.hang_up()
        return chat.turn(typing=TYPING_SECONDS, pause=0)[0]

    return timer


def forecast(contender: Contender, stack: ExitStack) -> Timer:
    weather = stack.enter_context(OpenMeteoServer())
    far = contender.link.to(weather.port)
    contender.env |= {name: url.replace(weather.url, far) for name, url in weather.env.items()}
    contender.env["CHATBOT_MODEL"] = "builtin"

    def timer() -> float:
        with contender.chat() as (chat, _):
            chat.enter("What is the weather in Tokyo?")
            chat.terminal.wait_for("(?i)what time")
            chat.terminal.wait_for(chat.prompt)
            entered = chat.enter("3 pm tomorrow", typing=TYPING_SECONDS)
            return chat.terminal.wait_for("°C") - entered

    return timer


def long_answer(size: int, contender: Contender, _: ExitStack) -> Timer:
    answer = markdown(size)

    def timer() -> float:
        with contender.chat() as (chat, _):
            chat.turn()
            return chat.turn(answer)[1]

    return timer


def one_question(contender: Contender, _: ExitStack) -> Timer:
    return contender.ask


def through_a_server(contender: Contender, stack: ExitStack, *, idle: bool = False) -> Timer:
    """The server is on this machine, and the model far from it. A client without a server asks directly."""
    if contender.client.serve:
        server = stack.enter_context(PseudoTerminal(contender.client.serve, contender.env | _TOKEN))
        server.wait_for(r"http://\S+/\s")
        contender.env |= _TOKEN | {"CHATBOT_SERVER": server.matched.strip()}
        contender.ask()

    def timer() -> float:
        if idle:
            contender.link.hang_up()
            time.sleep(2 * ROUND_TRIP)
        return contender.ask()

    return timer


def prompt_size(contender: Contender, _: ExitStack) -> Timer:
    contender.ask("hello")
    sent = contender.model.asked
    size = sum(
        len(json.dumps(sent[part], ensure_ascii=False, separators=(",", ":")))
        for part in ("messages", "tools")
        if part in sent
    )
    return lambda: size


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
    set_up: Callable[[Contender, ExitStack], Timer]
    limit: float | None  # Of the ratio.
    against: tuple[str, ...] = ()  # The fastest of these peers. With none, the peers are not run.
    base: tuple[str, str | float] | None = None  # Or else a name, with another row or a fixed amount.
    distant: bool = False
    shown: Callable[[float], str] = rig.ms


def _distant(title: str, *details: object, **more: object) -> Measure:
    return Measure(f"Distant: {title}", *details, **more, distant=True)


_TOKEN = {"CHATBOT_TOKEN": "not-a-real-token"}
PEERS = LLM, AICHAT = "llm", "aichat"
_FIRST = "Enter to first word, first turn, after 2 s of typing"
_LATER = "Enter to first word, later turns"
_HURRIED = "Launch to first word, with no pause for typing"
MEASURES = {
    "launch": Measure("Launch to prompt", launch, 0.25, (LLM,)),
    "launch-env": Measure("The same with a `.env`", partial(with_env_file, launch), 0.25, (LLM,)),
    "hurried": Measure(_HURRIED, launch_to_answer, None, (LLM,)),
    "first": Measure(_FIRST, first_turn, 1, (LLM,)),
    "later": Measure(_LATER, partial(from_turn, 2), 0.5, PEERS),
    "history": Measure(
        "The same at turn 300, whole history sent", partial(from_turn, LONG_HISTORY), 0.5, PEERS
    ),
    "long": Measure(
        "A 100 KB answer in 20-character chunks, shown", partial(long_answer, 10**5), 1.5, (AICHAT,)
    ),
    # Linear is 10x; the rest allows for noise.
    "huge": Measure("The same with 1 MB", partial(long_answer, 10**6), 12, base=("100 KB", "long")),
    # Without lazy imports there is no target but the last release: see --baseline.
    "ask": Measure("One question, whole process", one_question, None, (LLM,)),
    "hello": Measure(
        'Messages and tools sent for "hello"',
        prompt_size,
        1,
        base=("2,000", 2000),
        shown="{:,.0f} characters".format,
    ),
    "distant-hurried": _distant(_HURRIED, launch_to_answer, None, (LLM,)),
    "distant-first": _distant(_FIRST, first_turn, 0.5, PEERS),
    "distant-pause": _distant(
        "The same after the server has closed an idle connection", after_a_pause, 0.5, PEERS
    ),
    "distant-later": _distant(_LATER, partial(from_turn, 2), 0.4, PEERS),
    "distant-forecast": _distant(
        "The forecast, after the time is given", forecast, 1, base=("a round trip", ROUND_TRIP)
    ),
    "distant-ask": _distant("One question, whole process", one_question, None, (LLM,)),
    "distant-server": _distant("The same with `--server`", through_a_server, 1, (AICHAT,)),
    "distant-server-env": _distant(
        "The same with a `.env` too", partial(with_env_file, through_a_server), 1, (AICHAT,)
    ),
    "distant-server-idle": _distant(
        "With `--server`, once its connection has been closed",
        partial(through_a_server, idle=True),
        None,
        (AICHAT,),
    ),
}
