"""An HTTP server on 127.0.0.1 that stands in for an outside service. Standard library only."""

import json
import socket
import socketserver
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message  # Names match in any case.
    body: bytes
    handler: BaseHTTPRequestHandler  # For a server that writes its own reply, such as a stream.

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = ""  # Bytes and text go as they are, anything else as JSON.
    status: int = 200
    headers: dict[str, str] | None = None


class LoopbackServer:
    """Subclass it, override `handle`, and use it in a `with` block."""

    def __init__(self):
        self.requests: list[Request] = []
        self.delay = 0.0  # Seconds before every reply.
        self.most_at_once = 0  # The most requests that were ever waiting for a reply together.
        self.stopping = threading.Event()  # Wait on this, not in sleep(), so that shutdown is quick.
        self._waiting = 0
        self._scripted = deque()
        self._lock = threading.Lock()
        self._server = _Server(self)
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def handle(self, request: Request) -> Reply | None:
        """Return the reply, or None after writing one to `request.handler`."""
        raise NotImplementedError

    def answer_next(self, reply: Reply | None, times=1, path=""):
        """Give `reply` to the next requests whose path ends in `path`. None hangs up without one."""
        self._scripted.extend([(path, reply)] * times)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._waiting += 1
            self.most_at_once = max(self.most_at_once, self._waiting)
            scripted = next((entry for entry in self._scripted if request.path.endswith(entry[0])), None)
            if scripted:
                self._scripted.remove(scripted)
        try:
            self.stopping.wait(self.delay)
            if not scripted:
                return self.handle(request)
            request.handler.close_connection = scripted[1] is None
            return scripted[1]
        finally:
            with self._lock:
                self._waiting -= 1


class _Server(socketserver.ThreadingTCPServer):  # HTTPServer would look its own name up in DNS.
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, owner):
        self.owner = owner
        self.connections = set()
        super().__init__(("127.0.0.1", 0), _Handler)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # A client may hang up at any time.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        reply = self.server.owner._answer(Request(self.command, url.path, query, self.headers, body, self))
        if reply is not None:
            self.send(reply)

    do_HEAD = do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def send(self, reply):
        raw = isinstance(reply.body, str | bytes)
        body = reply.body if raw else json.dumps(reply.body)
        data = body.encode() if isinstance(body, str) else body
        kind = "text/plain; charset=utf-8" if raw else "application/json"
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": kind,
            "Content-Length": len(data),
            **(reply.headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass
