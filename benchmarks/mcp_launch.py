"""What six configured MCP servers add to a launch, and to an `ask` that calls none of them.

python -m benchmarks.mcp_launch [ROUNDS]

TEST_MCP_SERVERS names the folder in which .ci/run installs the reference servers.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.mcp_tools.support import configure
from tests.servers.model import ModelServer

COMMAND = [sys.executable, "-m", "chatbot"]
PROGRAMS = ["bin/mcp-server-time", "bin/mcp-server-git", "node_modules/.bin/mcp-server-filesystem"]


def cost(args: list[str], env: dict[str, str]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    start, before = time.perf_counter(), os.times()
    subprocess.run([*COMMAND, *args], input=b"", env=env, capture_output=True, check=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def main(rounds: int) -> None:
    programs = [Path(os.environ["TEST_MCP_SERVERS"], name) for name in PROGRAMS] * 2
    with TemporaryDirectory() as bare, TemporaryDirectory() as six, ModelServer() as model:
        envs = [
            {"PATH": os.environ["PATH"], "HOME": home, "CHATBOT_HOME": home, **model.env}
            for home in (bare, six)
        ]
        configure(
            envs[1], **{f"server{number}": {"command": str(path)} for number, path in enumerate(programs)}
        )
        listed = subprocess.run([*COMMAND, "mcp"], env=envs[1], capture_output=True, text=True).stdout
        assert "FAIL" not in listed, listed
        print(f"6 servers, {listed.count('__')} tools")
        for name, args in (("launch and quit", []), ("ask", ["ask", "Hello"])):
            pairs = [[cost(args, env) for env in envs] for _ in range(rounds + 1)][1:]
            clock, cpu = (
                median(with_six[kind] / without[kind] for without, with_six in pairs) for kind in (0, 1)
            )
            print(f"{name}: {clock:.2f}x on the clock, {cpu:.2f}x in CPU time")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 15)
