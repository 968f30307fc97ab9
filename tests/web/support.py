"""A running `chatbot serve`, and a client for it."""

import json
import re
import time

import httpx2

from tests.drivers import PATIENCE, Events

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

    def stop(self):
        """As a service manager does. Returns all that it printed after its first line."""
        self.process.terminate()
        self.process.wait(PATIENCE)
        return self.process.stdout.read() + self.process.stderr.read()

    def kill(self):
        self.http.close()
        self.process.kill()
        self.process.communicate()


def read_events(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
