"""A running `chatbot serve`, and a client for it."""

import asyncio
import json
import os
import re
import shutil
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack
from datetime import datetime

import httpx2
import pytest

from chatbot import Chatbot
from chatbot.settings import load_settings
from chatbot.web.policy import read_policy
from chatbot.web.server import _listen, _Server
from tests.conftest import NOW, environment
from tests.drivers import PATIENCE, Command, Events
from tests.servers.model import ANSWER, ModelServer
from tests.servers.open_meteo import OpenMeteoServer
from tests.servers.search import SearchServer

UNKNOWN = "00000000-0000-4000-8000-000000000000"
_HOST = "127.0.0.1"


class Client:
    def __init__(self, url, token):
        self.url, self.token = url, token
        self.link = f"{url}/#token={token}" if token else f"{url}/"
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx2.Client(base_url=url, headers=headers, timeout=PATIENCE, trust_env=False)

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


class ServerProcess(Client):
    """The real command."""

    def __init__(self, process, token=None):
        self.process = process
        self.banner = process.stdout.readline()
        found = re.search(r"(http://[^/]+)/(?:#token=(\S+))?", self.banner)
        assert found, process.communicate()
        super().__init__(found[1], found[2] or token)
        self.link = found[0]

    def stop(self):
        """As a service manager does. Returns all that it printed after its first line."""
        self.process.terminate()
        self.process.wait(PATIENCE)
        return self.process.stdout.read() + self.process.stderr.read()

    def close(self):
        self.http.close()
        self.process.kill()
        self.process.communicate()


class Server(Client):
    """The same server on a thread of this process, which saves the seconds that its imports take."""

    def __init__(self, env, *, public=False, origins=(), model=None, port=0):
        settings = load_settings({"CHATBOT_MODEL": model}, environ=env)
        policy, listener = read_policy(settings, _HOST, public, origins), _listen(_HOST, port)
        self.port, self._server = listener.getsockname()[1], Future()
        super().__init__(f"http://{_HOST}:{self.port}", None if public else policy.token)

        async def serve():
            async with Chatbot(settings=settings) as bot:
                self._server.set_result(server := _Server(bot, policy))
                await server.serve([listener])

        self._thread = threading.Thread(target=asyncio.run, args=[serve()], daemon=True)
        self._thread.start()
        self._server.result(PATIENCE)

    def stop(self):
        self._server.result().should_exit = True
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()

    def close(self):
        self.http.close()
        self.stop()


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
        super().__init__(self.chatbot.env)

    def close(self):
        super().close()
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
