"""The one list of tools, and the engine that is made from it. To add a tool, write a `Kit` and list it here."""

from collections.abc import Callable, Sequence
from typing import Any

from chatbot.builtin import Builtin
from chatbot.engine.engine import Engine
from chatbot.engine.tool import Kit, Tool
from chatbot.engine.toolset import FixedKit
from chatbot.engine.typed import from_functions
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.tools.documents import DocumentsKit
from chatbot.tools.mcp import McpKit
from chatbot.tools.recall import RecallKit
from chatbot.tools.search import SearchKit
from chatbot.weather.tools import GUARD, WeatherKit

KITS: tuple[type[Kit], ...] = (WeatherKit, SearchKit, DocumentsKit, RecallKit, McpKit)


def build_engine(settings: Settings, store: Store, extra: Sequence[Tool | Callable[..., Any]] = ()) -> Engine:
    own = FixedKit(settings, from_functions(extra))
    return Engine(settings, store, [*(kit(settings) for kit in KITS), own], Builtin(), GUARD)
