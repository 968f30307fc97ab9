"""What `chatbot serve` spends on large things, at one size and at ten times it: python -m benchmarks.server"""

import json
import random
import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import httpx2

from benchmarks import rig
from benchmarks.rig import Row, ms
from tests.servers.model import Reply

SCALES = (1, 10)
BODY_BYTES = 2_100_000
TURNS = 1_000
UNUSED = {"small lists": b"[],", "empty strings": b'"",', "long strings": f'"😀{"x" * 99_990}",'.encode()}


@contextmanager
def serving(env: rig.Env) -> Iterator[tuple[httpx2.Client, int]]:
    with rig.running(env | {"CHATBOT_TOKEN": "benchmark"}, "serve", "--port", "0") as server:
        with rig.watched(server):
            url = re.findall(r"http://\S+", server.stdout.readline())[0]
        headers = {"Authorization": "Bearer benchmark", "Content-Type": "application/json"}
        with httpx2.Client(base_url=url, headers=headers, timeout=rig.PATIENCE, trust_env=False) as http:
            http.post("/ask", json={"user_input": "Hello"}).raise_for_status()  # It waits for the engine.
            yield http, server.pid


def body_cost(bench: rig.Rig, value: bytes, size: int) -> str:
    body = b'{"user_input": "Hi", "unused": [' + value * (size // len(value)) + b"0]}"
    with serving(bench.fresh()) as (http, pid):
        before = rig.peak_megabytes(pid)
        status = http.post("/ask", content=body).status_code
        return f"{rig.peak_megabytes(pid) - before:.0f} MB ({status})"


def thread_costs(bench: rig.Rig, turns: int) -> dict[str, str]:
    env, chance = bench.fresh(), random.Random(0)
    said = [{"role": role, "content": rig.prose(chance, 1000)} for role in ("user", "assistant") * turns]
    path = Path(env["HOME"], "thread.json")
    path.write_text(json.dumps({"messages": said}))
    rig.run([*rig.CHATBOT, "import", str(path)], env)
    with serving(env) as (http, _):
        short, thread = (each["id"] for each in http.get("/api/threads").json())
        address = f"/api/page/threads/{thread}"

        def view(thread: str) -> Any:
            return json.loads(http.get(f"/api/page/threads/{thread}").text.removeprefix("data:"))

        def timed(**query: Any) -> str:
            return ms(median(http.get(address, params=query).elapsed.total_seconds() for _ in range(9)))

        def delete(thread: str) -> httpx2.Response:
            return http.post("/api/page/delete", json={"thread": thread, "seen": view(thread)["head"]})

        costs = {"open it": timed(), "ask for news": timed(version=view(thread)["version"])}
        for name, request in {
            "a short thread beside it is deleted": lambda: delete(short),
            "it is exported": lambda: http.get(f"{address}/export?format=md"),
            "it is deleted": lambda: delete(thread),
        }.items():
            costs[f"pause in another answer while {name}"] = ms(longest_pause(bench, http, request))
        return costs


def longest_pause(bench: rig.Rig, http: httpx2.Client, request: Callable[[], httpx2.Response]) -> float:
    """Between two pieces of an answer that has one every 10 ms."""
    bench.model.script(Reply("x" * 12_000, chunk_size=1, delay=0.01))
    arrivals = []
    with ThreadPoolExecutor(1) as pool, http.stream("POST", "/api/chat", json={"text": "Go on"}) as answer:
        lines = answer.iter_lines()
        next(lines)
        sent = pool.submit(request)
        arrivals.append(time.perf_counter())
        for _ in lines:
            arrivals.append(time.perf_counter())
            if sent.done() and len(arrivals) > 20:
                break
        sent.result().raise_for_status()
    return max(later - earlier for earlier, later in pairwise(arrivals))


def main() -> int:
    rows: list[Row] = []
    with rig.set_up("sqlite") as bench:
        for name, value in UNUSED.items():
            costs = [body_cost(bench, value, BODY_BYTES * scale) for scale in SCALES]
            rows.append((f"Memory for a {BODY_BYTES / 1e6} MB body with unused {name}", *costs))
        small, large = (thread_costs(bench, TURNS * scale) for scale in SCALES)
        rows += [(f"A thread of {TURNS:,} turns: {name}", small[name], large[name]) for name in small]
    return rig.report(("", "1x", "10x"), rows)


if __name__ == "__main__":
    sys.exit(main())
