"""A running `chatbot serve`, and a client for it."""

import json
import os
import re
import shutil
import time
from contextlib import ExitStack
from datetime import datetime

import httpx2
import pytest

from tests.conftest import NOW, environment
from tests.drivers import PATIENCE, Command, Events
from tests.servers.model import ANSWER, ModelServer
from tests.servers.open_meteo import OpenMeteoServer
from tests.servers.search import SearchServer

UNKNOWN = "00000000-0000-4000-8000-000000000000"


class Server:
    def __init__(self, process):
        self.process = process
        self.http = httpx2.Client(timeout=PATIENCE, trust_env=False)

    def wait_until_listening(self, token=None):
        self.banner = self.process.stdout.readline()
        found = re.search(r"(http://[^/]+)/(?:#token=(\S+))?", self.banner)
        assert found, self.process.communicate()
        self.link, self.url, self.token = found[0], found[1], found[2] or token
        self.http.base_url = self.url
        if self.token:
            self.http.headers["Authorization"] = f"Bearer {self.token}"
        return self

    def ask(self, text, session_id=None, **options):
        return self.http.post("/ask", json={"session_id": session_id, "user_input": text}, **options)

    def reply(self, session_id, text):
        return self.http.post("/continue", json={"session_id": session_id, "additional_input": text})

    def stream(self, text, thread=None):
        return self.http.stream("POST", "/api/chat", json={"text": text, "thread": thread})

    def chat(self, text, thread=None):
        with self.stream(text, thread) as response:
            return Events(read_events(response))

    def shown(self, thread):
        entries = self.http.get(f"/api/threads/{thread}").json()["entries"]
        return [(entry["content"], entry["status"]) for entry in entries]

    def view(self, thread):
        """What the page is first sent."""
        with self.http.stream("GET", f"/api/page/threads/{thread}") as response:
            return next(read_events(response))

    def act(self, action, thread=None, **fields):
        """As a page that is up to date does."""
        seen = thread and self.view(thread)["head"]
        return self.http.post(f"/api/page/{action}", json={"thread": thread, "seen": seen, **fields})

    def wait_for_rest(self, thread):
        eventually(lambda: not self.view(thread)["busy"])

    def stop(self):
        """As a service manager does. Returns all that it printed after its first line."""
        self.process.terminate()
        self.process.wait(PATIENCE)
        return self.process.stdout.read() + self.process.stderr.read()

    def kill(self):
        self.http.close()
        self.process.kill()
        self.process.communicate()


class _Model(ModelServer):
    def clear(self):
        self.prompts.clear()
        self._replies.clear()
        self.responder = lambda messages, body: ANSWER


class Site(Server):
    """A server with its own home and loopback services, for one test after another."""

    def __init__(self, folder, builtin=False):
        self._services = ExitStack()
        self.model, self.search, weather = map(
            self._services.enter_context,
            (_Model(), SearchServer(), OpenMeteoServer(now=datetime.fromisoformat(NOW))),
        )
        self.home = folder / "home"
        self.chatbot = Command(
            environment(folder) | weather.env | ({} if builtin else self.model.env | self.search.env)
        )
        super().__init__(self.chatbot.start("serve", "--port", 0))

    def __enter__(self):
        return self.wait_until_listening()

    def __exit__(self, *_):
        self.kill()
        self._services.close()

    def cleared(self):
        for listed in self.http.get("/api/threads?limit=1000").json():
            for action in ("stop", "delete"):
                self.act(action, listed["id"]).raise_for_status()
        self.model.clear()
        return self


def read_events(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def program(*names):
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up(f"The page's tests need `{names[0]}` on PATH.")
    return path
