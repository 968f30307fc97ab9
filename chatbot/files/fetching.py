"""Fetching a URL that the user attached. The client is its own, so no key of ours can go along."""

import asyncio
import socket
from ipaddress import ip_address
from typing import NamedTuple

import httpx2

from chatbot.files.refusals import MB, check_size, empty, refusal
from chatbot.network import client_options

MOST_SECONDS = 30
MOST_REDIRECTS = 5
MOST_BYTES = 20 * MB


class Fetched(NamedTuple):
    data: bytes
    suffix: str  # The one that a file of this type would have.


def shown(url: str) -> str:
    """The URL without its user, password and query, which may hold secrets: a name is stored and sent."""
    scheme, _, rest = url.partition("#")[0].partition("?")[0].partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"


def fetch(url: str) -> Fetched:
    """It runs an event loop of its own, for one deadline over every step. Call it from a thread that has none."""
    name = shown(url)
    if not url.lower().startswith(("http://", "https://")):
        raise refusal(
            name,
            "cannot be fetched: use http or https.",
            "は取得できません。http か https を使ってください。",
        )
    try:
        return asyncio.run(asyncio.wait_for(_download(url, name), MOST_SECONDS))
    except TimeoutError:
        raise refusal(
            name,
            f"did not arrive in {MOST_SECONDS} seconds. Download it, and attach the file.",
            f"を {MOST_SECONDS} 秒以内に取得できません。ダウンロードしてから添付してください。",
        ) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ImportError, ValueError, OverflowError) as error:
        kind = type(error).__name__  # Its text may quote a proxy's password.
        raise refusal(
            name,
            f"cannot be fetched ({kind}). Check the address, the network and any proxy.",
            f"を取得できません（{kind}）。アドレス、ネットワーク、プロキシを確認してください。",
        ) from None


async def _download(url: str, name: str) -> Fetched:
    request = None
    for _ in range(MOST_REDIRECTS + 1):  # Left to follow them, httpx2 reads their bodies without a limit.
        async with httpx2.AsyncClient(timeout=None, **client_options(url)) as client:
            reply = await client.send(request or client.build_request("GET", url), stream=True)
            if (request := reply.next_request) is None:
                return await _body(reply, name)
        url = str(request.url)
        if _is_local(request.url.host) and not _is_local(reply.url.host):
            raise refusal(
                name,
                "redirects to a private address. If you trust that address, attach it by name.",
                "はプライベートなアドレスに転送されます。信頼できる場合は、転送先を直接指定してください。",
            )
    raise refusal(
        name,
        f"redirects more than {MOST_REDIRECTS} times. Attach the address where it ends.",
        f"は転送が {MOST_REDIRECTS} 回を超えます。最終的なアドレスを指定してください。",
    )


async def _body(reply: httpx2.Response, name: str) -> Fetched:
    if not reply.is_success:
        raise refusal(
            name,
            f"answered HTTP {reply.status_code}. Check the address, or save the page and attach the file.",
            f"は HTTP {reply.status_code} を返しました。アドレスを確認するか、保存してから添付してください。",
        )
    if (stated := reply.headers.get("Content-Length", "")).isdecimal():
        check_size(name, int(stated), MOST_BYTES)
    data = bytearray()
    async for chunk in reply.aiter_bytes():
        data += chunk
        check_size(name, len(data), MOST_BYTES)
    if not data:
        raise empty(name)
    if "html" in reply.headers.get("Content-Type", "").lower():
        return Fetched(bytes(data), ".html")
    return Fetched(bytes(data), ".ipynb" if reply.url.path.endswith(".ipynb") else "")


def _is_local(host: str) -> bool:
    """Whether the name leads to this machine or its network. A name that only a proxy can find does not."""
    try:
        addresses = socket.getaddrinfo(host, None)
    except OSError:
        return False
    return any(not ip_address(address[4][0]).is_global for address in addresses)
