"""The HTTP connection to a `chatbot serve`. It uses the standard library, which loads in a few milliseconds."""

import json
import os
import re
import socket
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from ipaddress import ip_address
from urllib.parse import SplitResult, parse_qs, quote, urlsplit

from chatbot.parts import Json
from chatbot.phrases import Problem, UsageProblem
from chatbot.plaintext import one_line
from chatbot.settings import Settings

_CONNECT_SECONDS = 10
_SILENT_SECONDS = 120  # A server that is only waiting for its model sends a ping every 15.


class Connection:
    """It follows no redirect and uses no proxy, as it carries the token."""

    def __init__(self, settings: Settings) -> None:
        url = _address(settings)
        self._name = f"{url.scheme}://{url.netloc}"
        self._path = quote(url.path.rstrip("/"), safe="/%")
        self._headers = {
            "Authorization": f"Bearer {_token(url, settings)}",
            "Content-Type": "application/json",
            "Accept-Language": settings.lang,
            "X-Time-Zone": quote(_zone_name(settings), safe="/+"),
        }
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        self._http = kind(url.netloc, timeout=_CONNECT_SECONDS)
        self._socket: socket.socket | None = None
        self._response: HTTPResponse | None = None
        self._unread = b""

    def call(self, route: str, body: Json) -> Json:
        self.send(route, body)
        response = self._reply()
        try:
            return dict(json.load(response))
        except OSError, HTTPException, ValueError, TypeError:
            raise self._broken() from None
        finally:
            self._http.close()  # The server may close it while files are read.

    def send(self, route: str, body: Json) -> None:
        """Returns without waiting for the reply."""
        try:
            self._http.connect()
        except (OSError, UnicodeError) as error:
            cause = one_line(getattr(error, "strerror", None) or str(error), 150)
            raise Problem(
                f"Cannot reach {self._name}: {cause}. Start `chatbot serve` there, or check --server.",
                f"{self._name} に接続できません（{cause}）。`chatbot serve` を起動するか、--server を確認してください。",
            ) from None
        self._socket = self._http.sock
        self._socket.settimeout(_SILENT_SECONDS)
        with suppress(OSError):  # A server may refuse before it has read it all. Its reply says why.
            data = json.dumps(body, ensure_ascii=False).encode(errors="replace")
            self._http.request("POST", self._path + route, data, self._headers)

    def accept(self) -> str:
        """Waits for the turn to start, and gives its thread's ID."""
        self._response = self._reply()
        if not (thread := self._response.getheader("X-Thread-Id")):
            raise self._refusal(self._response.status, b"")
        return one_line(thread, 36)

    def _reply(self) -> HTTPResponse:
        try:
            if (response := self._http.getresponse()).status == 200:
                return response
            body = response.read(10_000)
        except OSError, HTTPException:
            raise self._broken() from None
        raise self._refusal(response.status, body)

    def receive(self) -> list[Json]:
        """Waits for more of the stream, and gives the objects that are now whole."""
        assert self._response
        with suppress(OSError, HTTPException, ValueError):
            if data := self._response.read1(1 << 20):
                *lines, self._unread = (self._unread + data).split(b"\n")
                return [json.loads(line[5:]) for line in lines if line.startswith(b"data:")]
        raise self._broken()

    def close(self) -> None:
        """The server then stops the turn, and keeps the answer so far."""
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(
                    socket.SHUT_RDWR
                )  # Unlike closing, this wakes a thread that is reading.

    def _broken(self) -> Problem:
        return Problem(
            f"The connection to {self._name} broke before the turn ended. Check the server, then ask again.",
            f"応答の途中で {self._name} との接続が切れました。サーバーを確認してから、もう一度質問してください。",
        )

    def _refusal(self, status: int, body: bytes) -> Problem:
        if status == 401:
            return UsageProblem(
                f"{self._name} refused the token. Set CHATBOT_TOKEN to the server's own.",
                f"{self._name} がトークンを拒否しました。CHATBOT_TOKEN をサーバーと同じ値にしてください。",
            )
        with suppress(ValueError, KeyError, TypeError):
            if status not in (404, 405) and isinstance(detail := json.loads(body)["detail"], str):
                detail = one_line(detail, 500)  # Already in the user's language.
                return (UsageProblem if status in (400, 413, 422) else Problem)(detail, detail)
        return Problem(
            f"{self._name} did not take the question (HTTP {status}). "
            "It must be a `chatbot serve` of this version, without --public.",
            f"{self._name} が質問を受け付けませんでした（HTTP {status}）。"
            "同じバージョンの `chatbot serve`（--public なし）を指定してください。",
        )


def _address(settings: Settings) -> SplitResult:
    try:
        url = urlsplit(settings.get("CHATBOT_SERVER") or "")
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[@\x00- \x7f]", url.netloc):
        raise UsageProblem(  # The value is not shown, as it may hold the token.
            "--server and CHATBOT_SERVER take a URL such as http://127.0.0.1:8002 or https://chat.example.com.",
            "--server と CHATBOT_SERVER には http://127.0.0.1:8002 や https://chat.example.com のような URL を指定してください。",
        )
    if url.scheme == "http" and not _is_this_machine(url.hostname or ""):
        raise UsageProblem(
            f"Plain HTTP to {url.netloc} would show the token to the network. Use https://, or an SSH tunnel.",
            f"{url.netloc} への HTTP 接続ではトークンが暗号化されません。https:// か SSH トンネルを使ってください。",
        )
    return url


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host).is_loopback
    return False


def _zone_name(settings: Settings) -> str:
    """So that "today" is the user's, wherever the server is. For a name that it does not know, it uses its own."""
    name = str(settings.timezone or os.environ.get("TZ") or os.path.realpath("/etc/localtime"))
    return name.lstrip(":").rpartition("zoneinfo/")[2]


def _token(url: SplitResult, settings: Settings) -> str:
    """The link that `chatbot serve` prints holds one."""
    given = settings.get("CHATBOT_SERVER") or ""
    in_link = parse_qs(url.fragment).get("token", [""])[0]
    token = in_link or settings.key_for("CHATBOT_TOKEN", "CHATBOT_SERVER", default=given) or ""
    if not re.fullmatch("[!-~]+", token):
        raise UsageProblem(
            "--server needs the server's token, in ASCII. Set CHATBOT_TOKEN to it; in .env, if CHATBOT_SERVER is there.",
            "--server にはサーバーのトークン（半角）が必要です。"
            "CHATBOT_TOKEN に設定してください（CHATBOT_SERVER が .env にあるなら .env に）。",
        )
    return token
