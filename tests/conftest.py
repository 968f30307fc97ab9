import os
from datetime import datetime
from pathlib import Path

import pytest

import tests.offline.sitecustomize  # noqa: F401
from tests.drivers import Chat, Command
from tests.servers.model import ModelServer
from tests.servers.open_meteo import OpenMeteoServer
from tests.servers.search import SearchServer

pytest_plugins = ["tests.databases"]

NOW = "2027-01-15T10:00:00+09:00"  # A Friday.


@pytest.fixture
def weather():
    with OpenMeteoServer(now=datetime.fromisoformat(NOW)) as server:
        yield server


@pytest.fixture
def search():
    with SearchServer() as server:
        yield server


def environment(folder):
    """A new home, with nothing of the developer's own settings."""
    return {
        **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ},
        "PYTHONPATH": str(Path(__file__).parent / "offline"),
        "LANG": "C.UTF-8",
        "TZ": "Asia/Tokyo",
        "HOME": str(folder),
        "CHATBOT_HOME": str(folder / "home"),
        "CHATBOT_NOW": NOW,
    }


@pytest.fixture
def env(tmp_path, weather):
    return environment(tmp_path) | weather.env


@pytest.fixture
def model(env):
    """A loopback model. A test that does not ask for it gets `builtin`."""
    with ModelServer() as server:
        env.update(server.env)
        yield server


@pytest.fixture
def chatbot(env):
    command = Command(env)
    yield command
    for terminal in command.terminals:
        terminal.process.close(force=True)


@pytest.fixture
async def open_chat(env):
    """Opens a chat in this process. Calling it again is a restart, or a second window."""
    chats = []

    def open_(thread=None, tools=(), **settings):
        chats.append(Chat(env | settings, thread, tools))
        return chats[-1]

    yield open_
    for chat in chats:
        await chat.close()
