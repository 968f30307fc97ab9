"""Slash commands. Importing a module here registers its commands."""

from chatbot.terminal.commands import chatting, finding, travel
from chatbot.terminal.commands.registry import COMMANDS, find_command, unescape

__all__ = ["COMMANDS", "chatting", "find_command", "finding", "travel", "unescape"]
