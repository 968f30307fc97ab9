from datetime import datetime
from types import SimpleNamespace

import pytest

from chatbot import service as client
from chatbot.parts import Citation, ToolCall
from chatbot.settings import load_settings
from chatbot.store.records import Thread
from chatbot.tools.search import SearchKit
from chatbot.weather.tools import WeatherKit


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(client, "PAUSES", (0, 0))


class Tools:
    """The tools on real clients, as the graph runs them."""

    def __init__(self, env):
        self.settings = load_settings(environ=env)
        self.kits = WeatherKit(self.settings), SearchKit(self.settings)
        self.services = self.kits[0].services

    async def run(self, tool, lang="en", **args):
        offered = {
            each.name: each for kit in self.kits for each in await kit.offer(self.settings, Thread(""))
        }
        context = SimpleNamespace(
            settings=self.settings, lang=lang, cite=lambda *a, **k: Citation(1, *a, **k)
        )
        return await offered[tool].run(ToolCall("call", tool, args), context)


@pytest.fixture
async def open_tools(env, weather, search):
    """`now` sets the clocks of both the product and the weather service. A setting of "" is unset."""
    opened = []

    def open_(now=None, **settings):
        if now:
            weather.now = datetime.fromisoformat(now)
        opened.append(Tools(env | weather.env | search.env | settings))
        return opened[-1]

    yield open_
    for tools in opened:
        for kit in tools.kits:
            await kit.aclose()


@pytest.fixture
def tools(open_tools):
    return open_tools()
