"""The other tools: Wikipedia, the web, recall, documents and MCP servers."""
