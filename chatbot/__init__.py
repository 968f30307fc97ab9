"""A terminal chatbot on LangGraph. docs/architecture.md is the map."""

__version__ = "1.0.0"
