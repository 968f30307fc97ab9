import socket

import httpx2
import pytest

from tests.web.support import UNKNOWN

SITE = "https://front.example"


def test_only_the_token_opens_the_owners_threads(serve_command):
    server = serve_command()
    thread = server.ask("What day is it?").json()["session_id"]
    assert len(server.token) >= 32
    paths = server.http.get("/openapi.json").json()["paths"]
    calls = [(method, path.format(thread=thread)) for path in paths for method in paths[path]]
    calls.remove(("get", "/health"))
    assert len(calls) >= 8
    calls += [("get", f"/api/page/threads/{thread}"), ("post", "/api/page/upload")]
    wrong = ("Bearer", "Bearer x", f"Basic {server.token}", f"Bearer {server.token}x", "Bearer é".encode())
    with httpx2.Client(base_url=server.url, trust_env=False) as stranger:
        for headers in ({}, *({"Authorization": value} for value in wrong)):
            assert {stranger.request(*call, headers=headers).status_code for call in calls} == {401}
        assert stranger.get("/health").json() == {"status": "ok"}
        assert stranger.get("/static/%2e%2e/policy.py").status_code == 404
        page = stranger.get("/")
    assert server.token not in page.text + server.stop()
    assert "set-cookie" not in page.headers
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]


def test_a_configured_token_works_and_is_never_printed(serve_command):
    server = serve_command(CHATBOT_TOKEN="my-own-long-token")
    assert server.http.get("/api/threads").status_code == 200
    assert "my-own-long-token" not in server.banner + server.stop()


@pytest.mark.parametrize("public", [False, True])
def test_other_sites_get_nothing_unless_allowed(serve, public):
    server = serve(public=public, origins=["HTTPS://Front.example:443/chat/"])

    def ask(**headers):
        return server.ask("What day is it?", headers=headers)

    def preflight(origin):
        headers = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization, content-type",
        }
        return server.http.options("/ask", headers=headers)

    for origin in ("https://other.example", "null", "http://127.0.0.1:1", f"{SITE}.other.example"):
        assert ask(Origin=origin).status_code == 403
        assert "access-control-allow-origin" not in preflight(origin).headers
    assert ask(Origin=server.url).status_code == 200
    for response in (preflight(SITE), ask(Origin=SITE), server.ask("Hi", UNKNOWN, headers={"Origin": SITE})):
        assert response.headers["access-control-allow-origin"] == SITE

    # A name that another site has pointed at this machine.
    assert ask(Host="rebound.example", Origin="http://rebound.example").status_code == 400
    assert server.http.get("/", headers={"Host": "localhost.rebound.example"}).status_code == 400
    for host in ("localhost:8002", "[::1]:8002", "front.example"):
        assert server.http.get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    ("options", "settings", "named"),
    [
        (("--allow-origin", "*"), {}, "--allow-origin"),
        (("--port", "70000"), {}, "--port"),
        ((), {"CHATBOT_RATE_LIMIT": "many"}, "CHATBOT_RATE_LIMIT"),
        ((), {"CHATBOT_TOKEN": "合言葉"}, "CHATBOT_TOKEN"),
        (("-m", "openai:gpt"), {}, "OPENAI_API_KEY"),
    ],
)
def test_a_wrong_setting_is_named_before_the_server_starts(chatbot, options, settings, named):
    result = chatbot.run("serve", "--port", 0, *options, **settings)
    assert (result.returncode, result.stdout) == (2, "")
    assert named in result.stderr and result.stderr.count("\n") == 1


def test_a_port_in_use_is_one_line_with_the_fix(chatbot):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = chatbot.run("serve", "--port", taken.getsockname()[1])
    assert result.returncode == 1
    assert "--port" in result.stderr and result.stderr.count("\n") == 1
