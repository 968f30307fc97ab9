"""A stand-in for watsonx.ai. Its SDK refuses plain HTTP, and takes an unknown host to be on premises."""

import base64
import json
import ssl
import time

import trustme

from tests.servers import loopback
from tests.servers.model import KEY, ModelServer, Reply


class WatsonxServer(ModelServer):
    def __init__(self, folder):
        super().__init__()
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        self.certificate = folder / "watsonx-ca.pem"
        authority.cert_pem.write_to_path(self.certificate)
        self._server.socket = context.wrap_socket(
            self._server.socket, server_side=True, do_handshake_on_connect=False
        )
        self.url = f"https://127.0.0.1:{self.port}"
        claims = base64.b64encode(json.dumps({"exp": int(time.time()) + 3600}).encode()).decode()
        self.token = f"header.{claims}.signature"  # The SDK reads the expiry out of it.

    @property
    def env(self):
        return {
            "CHATBOT_MODEL": "watsonx:ibm/granite-4-h-small",
            "WATSONX_URL": self.url,
            "WATSONX_USERNAME": "tester",
            "WATSONX_API_KEY": KEY,
            "WATSONX_PROJECT_ID": "project-1",
            "SSL_CERT_FILE": str(self.certificate),
        }

    def look_up(self, request):
        if request.path == "/ml/wml_services/v2/version":
            return loopback.Reply({"version": "5.2.0"})
        return super().look_up(request)

    def handle(self, request):
        denied = Reply(status=401, code="authentication_token_not_valid", message="Failed to authenticate.")
        if request.path == "/icp4d-api/v1/authorize":
            known = request.json.get("api_key") == self.key
            return loopback.Reply({"token": self.token}) if known else self.failure(denied)
        if request.path != "/ml/v1/text/chat_stream":
            return self.failure(Reply(status=404, code="path_not_found"))
        body = request.json
        signed_in = request.headers["Authorization"] == f"Bearer {self.token}"
        reply = self.reply_to(body["messages"], body, None if signed_in else denied)
        if reply.status != 200:
            return self.failure(reply)
        return self.stream(request, reply, self.chunks(reply, request, (10, len(reply.text) // 4 + 1)))

    def failure(self, reply):
        return loopback.Reply(_errors(reply), reply.status, reply.headers)

    def error_event(self, reply):
        return {"type": "error", **_errors(reply)}

    def closing(self, head, body, usage):
        yield {**head, "choices": [], "usage": usage}


def _errors(reply):
    return {"errors": [{"code": reply.code, "message": reply.message}], "status_code": reply.status}
