"""HTTP clients that follow the user's proxy and certificates, and name whichever of those is at fault."""

import os
import ssl
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx2

from chatbot.phrases import UsageProblem
from chatbot.version import __version__

CONNECT_SECONDS = 10
KEEP_ALIVE_SECONDS = 90  # Long enough to type the next message. The library's default is 5.


def client_options(url: str) -> dict[str, Any]:
    """Arguments for an `httpx2.Client` or `httpx2.AsyncClient` that talks to this URL's server.

    Redirects stay unfollowed, since they could carry a key to another host.
    """
    direct = on_this_machine(url)
    if not direct:
        _check_proxies()
    return {
        # Loading the certificates takes 30 ms, which plain HTTP need not pay.
        "verify": _certificates(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        if url.startswith("https")
        else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        "trust_env": not direct,
        "headers": {"User-Agent": f"chatbot/{__version__}"},
        "limits": httpx2.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS),
    }


def on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


@lru_cache(maxsize=1)
def _certificates(file: str | None, _folder: str | None) -> ssl.SSLContext:
    """The library reads both variables itself. They are arguments so that a change is not served from the cache."""
    if file and not Path(file).is_file():
        raise UsageProblem(
            f"SSL_CERT_FILE names {file}, which does not exist. Correct it, or unset it.",
            f"SSL_CERT_FILE が指す {file} がありません。パスを直すか、設定を解除してください。",
        )
    try:
        return httpx2.create_ssl_context()
    except OSError:
        raise UsageProblem(
            f"SSL_CERT_FILE names {file}, which holds no readable certificate. Give it a PEM file.",
            f"SSL_CERT_FILE が指す {file} から証明書を読めません。PEM 形式のファイルを指定してください。",
        ) from None


def _check_proxies() -> None:
    for scheme, proxy in getproxies().items():
        if scheme in ("http", "https", "all"):
            try:
                httpx2.Proxy(proxy if "://" in proxy else f"http://{proxy}")
            except ValueError, httpx2.InvalidURL:
                name = f"{scheme.upper()}_PROXY"
                raise UsageProblem(
                    f"{name} is not a usable proxy. Write it as http://, https:// or socks5://host:port.",
                    f"{name} のプロキシは使えません。http://、https://、socks5://host:port の形で書いてください。",
                ) from None
