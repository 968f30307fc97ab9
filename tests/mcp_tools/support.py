import asyncio
import json
import os
import sys
from pathlib import Path

from tests.drivers import PATIENCE
from tests.servers import mcp_stdio
from tests.servers.model import Reply


def configure(env, **servers):
    path = Path(env["CHATBOT_HOME"], "mcp.json")
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"mcpServers": servers}))


class Notes:
    def __init__(self, folder, env, model):
        folder.mkdir()
        self.folder, self.env, self.model = folder, env, model
        self.entry = {"command": sys.executable, "args": ["-IS", mcp_stdio.__file__, str(folder)]}

    def configure(self, others=None, **changes):
        configure(self.env, notes=self.entry | changes, **others or {})

    def offer(self, *tools):
        (self.folder / "tools.json").write_text(json.dumps(tools))

    def will_call(self, tool="add", /, **args):
        self.model.script(Reply(calls=[(f"notes__{tool}", args)]))

    def logged(self, key):
        log = self.folder / "log"
        return [e for e in map(json.loads, log.read_text().splitlines()) if key in e] if log.exists() else []

    @property
    def calls(self):
        return [event["args"] for event in self.logged("call")]

    @property
    def told(self):
        """The latest result, as the model was sent it."""
        return [message for message in self.model.prompts[-1] if message["role"] == "tool"][-1]["content"]

    @property
    def offered(self):
        functions = [tool.get("function", tool) for tool in self.model.requests[-1].json.get("tools", [])]
        return {each["name"]: each for each in functions if "__" in each["name"]}


def asks(events):
    [question] = events.of("question")
    assert events.status == "waiting"
    return question["missing"]


def is_running(pid):
    try:
        os.kill(pid, 0)
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except ProcessLookupError:
        return False
    except FileNotFoundError:
        return not Path("/proc/self").exists()


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.01)
