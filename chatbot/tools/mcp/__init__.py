"""The user's own tools, from MCP servers. The SDK is imported only when a server has to start."""

from chatbot.tools.mcp.kit import McpKit

__all__ = ["McpKit"]
