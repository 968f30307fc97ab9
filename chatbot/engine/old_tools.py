"""The tools that a model may call. To add one, write a `Tool` and list it here."""

from typing import Any

from chatbot.engine.old_tool import Tool
from chatbot.settings import Settings
from chatbot.tools.recall import RECALL
from chatbot.tools.search import WEB, WIKIPEDIA
from chatbot.weather.tools import DATES, WEATHER

TOOLS: tuple[Tool[Any], ...] = (WEATHER, DATES, WIKIPEDIA, WEB, RECALL)
# Their arguments are held to the user's words, and they are all that the guard allows.
GROUNDED: dict[str, Tool[Any]] = {tool.name: tool for tool in (WEATHER, DATES)}


def enabled(settings: Settings, *, guarded: bool) -> dict[str, Tool[Any]]:
    names = settings.get("CHATBOT_DISABLED_TOOLS") or ""
    off = set(names.casefold().replace(",", " ").split())
    if off - {tool.name for tool in TOOLS}:
        raise settings.invalid("CHATBOT_DISABLED_TOOLS", ", ".join(tool.name for tool in TOOLS))
    return {
        tool.name: tool
        for tool in (GROUNDED.values() if guarded else TOOLS)
        if tool.name not in off and (tool.needs is None or settings.get(tool.needs))
    }
