"""The same server over Streamable HTTP, behind a token that its own OAuth endpoints issue."""

import secrets
from urllib.parse import parse_qsl, urlencode

from tests.servers.loopback import LoopbackServer, Reply
from tests.servers.mcp_stdio import Notes


class RemoteNotes(LoopbackServer):
    def __init__(self, folder):
        super().__init__()
        self.notes = Notes(folder)
        self.token = secrets.token_hex(16)
        self.grants = []
        self.gateway_gives_up = False  # On each call, once it has run.

    def handle(self, request):
        match request.path:
            case "/mcp":
                return self._mcp(request)
            case "/.well-known/oauth-protected-resource/mcp":
                return Reply({"resource": f"{self.url}/mcp", "authorization_servers": [self.url]})
            case "/.well-known/oauth-authorization-server":
                names = ("authorization", "token", "registration")
                endpoints = {f"{name}_endpoint": f"{self.url}/{name}" for name in names}
                supports = {
                    "response_types_supported": ["code"],
                    "code_challenge_methods_supported": ["S256"],
                }
                return Reply({"issuer": self.url, **endpoints, **supports})
            case "/registration":
                return Reply(request.json | {"client_id": "client"}, 201)
            case "/authorization":
                query = urlencode({"code": "code", "state": request.query["state"]})
                return Reply("", 302, {"Location": f"{request.query['redirect_uri']}?{query}"})
            case "/token":
                self.grants.append(dict(parse_qsl(request.body.decode()))["grant_type"])
                return Reply({"access_token": self.token, "token_type": "Bearer", "refresh_token": "again"})
        return Reply("", 404)

    def _mcp(self, request):
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return Reply("", 401, {"WWW-Authenticate": "Bearer"})
        if request.method != "POST":
            return Reply("", 405)
        reply = Reply(self.notes.answer(request.json)) if "id" in request.json else Reply("", 202)
        return (
            Reply("", 504) if self.gateway_gives_up and request.json.get("method") == "tools/call" else reply
        )
