"""A server's resources: documents that the user can attach to a message."""

import asyncio
import base64
from typing import NamedTuple

from chatbot.files.attachments import Attached, from_bytes
from chatbot.parts import File, Json
from chatbot.phrases import Problem
from chatbot.plaintext import one_line, storable
from chatbot.tools.mcp.failures import blame
from chatbot.tools.mcp.server import Server


class Resource(NamedTuple):
    server: Server
    uri: str  # Or a template, whose {parts} the user fills in.
    title: str


async def list_resources(server: Server) -> list[Resource]:
    if not (server.catalog and server.catalog.has_resources):
        return []
    listed = await server.request(lambda connection: connection.list_resources())
    return [
        Resource(server, each.get("uri") or each["uriTemplate"], each.get("title") or each["name"])
        for each in listed
    ]


async def read_resource(server: Server, uri: str, *, sees: bool) -> Attached:
    """`sees` is whether the model takes images."""
    reply = await server.request(lambda connection: connection.read_resource(uri))
    try:
        read = await asyncio.to_thread(lambda: [_read(each, sees) for each in reply["contents"]])
    except ValueError:  # Not base64.
        read = []
    if not read:
        uri = one_line(uri, 200)
        raise blame(server.name, Problem(f"{uri} has nothing to read.", f"{uri} に読める内容がありません。"))
    files = tuple(file for each in read for file in each.files)
    return Attached(files, tuple(remark for each in read for remark in each.remarks))


def _read(contents: Json, sees: bool) -> Attached:
    name = one_line(contents["uri"], 200)
    if "text" in contents:
        return Attached((File.of_text(name, storable(contents["text"])),))
    return from_bytes(base64.b64decode(contents["blob"]), name, sees=sees)
