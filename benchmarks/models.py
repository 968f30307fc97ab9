"""What the model clients cost on this machine: `python -m benchmarks.models`.

The stand-ins run in another process, so the figures are the client's own processor time and memory.
"""

import asyncio
import multiprocessing
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Mapping

from chatbot.engine.models.model import Model
from chatbot.engine.request import Request, Utterance
from chatbot.parts import Text
from chatbot.providers import choose_model
from chatbot.settings import load_settings
from tests.servers.claude import ClaudeServer
from tests.servers.model import ModelServer, Reply

CHUNKS = 10_000
LONG = Request("", [Utterance("user", (Text("long"),))])


def serve(found: multiprocessing.Queue[dict[str, dict[str, str]]]) -> None:
    with ModelServer() as openai, ClaudeServer() as claude:
        for server in (openai, claude):
            server.responder = lambda said, _: Reply(
                "word" * (CHUNKS if said[-1]["content"] == "long" else 1), chunk_size=4
            )
        responses = openai.env | {"CHATBOT_API": "responses"}
        found.put({"chat": openai.env, "responses": responses, "anthropic": claude.env})
        time.sleep(600)


async def seconds(model: Model, request: Request) -> float:
    started = time.process_time()
    await model.complete(request, None)
    return time.process_time() - started


async def measure(env: Mapping[str, str]) -> str:
    with tempfile.TemporaryDirectory() as home:
        settings = load_settings(environ={"CHATBOT_HOME": home, **env})
        model = Model(choose_model(settings), settings)
    await model.preconnect()
    turn = [Utterance("user", (Text("question " * 10),)), Utterance("assistant", (Text("answer " * 80),))]
    first = await seconds(model, Request("", turn[:1]))
    by_length = [
        statistics.median([await seconds(model, Request("", [*turn * turns, turn[0]])) for _ in range(9)])
        for turns in (0, 100, 1000)
    ]
    chunk = await seconds(model, LONG) / CHUNKS
    tracemalloc.start()
    await model.complete(LONG, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    await model.aclose()
    requests = " / ".join(f"{each * 1000:.1f}" for each in by_length)
    return (
        f"first request {first * 1000:.0f} ms; with 0 / 100 / 1,000 turns {requests} ms; "
        f"a chunk {chunk * 1000:.2f} ms; peak {peak / 1000:.0f} KB for {CHUNKS:,} chunks"
    )


def main() -> None:
    found: multiprocessing.Queue[dict[str, dict[str, str]]] = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=(found,), daemon=True).start()
    for name, env in found.get().items():
        print(f"{name}: {asyncio.run(measure(env))}", flush=True)


if __name__ == "__main__":
    main()
