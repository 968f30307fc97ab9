"""A server of the 2026 revision, on the official SDK. It asks before it acts, and then expects the call again."""

import sys
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("modern")


class Guest(BaseModel):
    name: str


def ask_name() -> Elicit[Guest]:
    return Elicit("Who is it for?", Guest)


@server.tool()
def invite(guest: Annotated[Guest, Resolve(ask_name)]) -> str:
    with Path(sys.argv[1]).open("a", encoding="utf-8") as file:
        file.write(guest.name + "\n")
    return f"Invited {guest.name}."


if __name__ == "__main__":
    server.run()
