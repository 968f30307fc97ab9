"""A terminal chatbot on LangGraph. docs/python.md shows this API, and docs/architecture.md is the map."""

from chatbot.version import __version__

TYPE_CHECKING = False  # Importing `typing` would be most of this module's cost.
if TYPE_CHECKING:
    from chatbot.conversation import Chatbot

__all__ = ["Chatbot", "__version__"]


def __getattr__(name: str) -> object:
    if name == "Chatbot":
        from chatbot.conversation import Chatbot

        return Chatbot
    raise AttributeError(name)
