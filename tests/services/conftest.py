from datetime import datetime

import pytest

from chatbot import service as client
from chatbot.engine.old_tool import ToolContext
from chatbot.settings import load_settings
from chatbot.weather.services.hub import Services


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(client, "PAUSES", (0, 0))


class Tools:
    """The tools on real clients, as the graph runs them."""

    def __init__(self, env):
        self.settings = load_settings(environ=env)
        self.services = Services(self.settings)

    async def run(self, tool, lang="en", **args):
        context = ToolContext(self.settings, self.services, lang, search_branch=lambda _: [])
        return await tool.run(tool.args.model_validate(args), context)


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
        await tools.services.aclose()


@pytest.fixture
def tools(open_tools):
    return open_tools()
