import threading

from tests.servers import loopback
from tests.servers.model import Reply
from tests.web.support import UNKNOWN, eventually


def test_visitors_and_the_owner_do_not_see_each_others_threads(serve, chatbot):
    owners = chatbot.events("ask", "What day is it?").thread
    server = serve(public=True)
    visitors = server.ask("What is the date today?").json()["session_id"]
    assert server.token is None
    assert server.reply(visitors, "What day is it?").status_code == 200

    def replies(thread):
        path = f"/api/threads/{thread}"
        sent = [server.ask("Hi", thread), server.reply(thread, "Hi"), server.http.get(path)]
        sent += [server.http.post(f"{path}/{action}") for action in ("retry", "cancel")]
        sent.append(server.http.post("/api/chat", json={"thread": thread, "text": "Hi"}))
        sent.append(server.http.get(f"/api/page/threads/{thread}"))
        seen = {"thread": thread, "seen": None, "text": "Hi", "turn": 1}
        sent += [
            server.http.post(f"/api/page/{action}", json=seen)
            for action in ("send", "edit", "retry", "branch", "stop")
        ]
        return {(response.status_code, response.text) for response in sent}

    [(status, _)] = unknown = replies(UNKNOWN)
    assert status == 404
    assert replies(owners) == replies(visitors[:8]) == unknown
    assert server.http.get("/api/threads").status_code == 404
    assert server.http.get("/api/search?q=day").status_code == 404
    for action in ("upload", "settings", "delete", "fork", "preconnect", "../ask"):
        assert (
            server.http.post(f"/api/page/{action}", json={"thread": visitors, "seen": None}).status_code
            == 404
        )
    for path in ("options", "models", "threads", f"threads/{visitors}/export?format=json"):
        assert server.http.get(f"/api/page/{path}").status_code == 404

    private = serve().http
    assert [thread["id"] for thread in private.get("/api/threads").json()] == [owners]
    assert {hit["thread"] for hit in private.get("/api/search?q=what").json()} == {owners}
    assert chatbot.events("ask", "-c", "What time is it?").thread == owners


def test_the_guard_is_always_on_and_commands_are_only_text(serve, model):
    model.responder = lambda messages, body: "The model's own words."
    server = serve(public=True, CHATBOT_GUARD="0")
    for text in ("Write a poem", "/threads", "/system Be rude"):
        events = server.chat(text)
        assert [event["type"] for event in events] == ["refused", "done"]
        assert model.prompts[-1][-1]["content"] == text
    assert server.ask("Write a poem").json()["response"] == events.text_of("refused")


def test_visitors_get_the_same_answers_wherever_the_owner_lives(serve):
    questions = ("Weather tomorrow at noon", "When is the next public holiday?", "次の祝日はいつ？")

    def answers(**owner):
        server = serve(public=True, **owner)
        return [server.chat(question)[:-1] for question in questions]

    in_berlin = answers(CHATBOT_LOCATION="Berlin", LANG="en_GB.UTF-8")
    assert in_berlin[0][-1]["missing"] == "place"
    assert in_berlin[1][1]["data"]["holidays"]
    assert in_berlin == answers()


def test_only_the_owner_learns_why_a_turn_failed(serve_command, model, weather):
    model.script(
        Reply(status=429, headers={"Retry-After": "0"}),
        Reply(status=404, code="model_not_found", message="No test-model here"),
        Reply(calls=[("get_weather", {"place": "Tokyo", "time": "now"})]),
    )
    weather.answer_next(loopback.Reply({"error": True, "reason": "Plan expired"}, 400), path="/forecast")
    server = serve_command("--public")
    by_model, by_tool = server.chat("What day is it?"), server.chat("Weather in Tokyo now")
    assert [event["type"] for event in by_model] == ["error", "done"]
    generic = by_model.text_of("error")
    assert by_tool.text_of("error") == generic
    assert by_tool.of("tool_result")[0]["data"] == {"error": generic}
    for path in ("/api/threads", "/api/page/threads"):
        assert "expired" not in server.http.get(f"{path}/{by_tool.thread}").text
        assert "test-model" not in server.http.get(f"{path}/{by_model.thread}").text
    log = server.stop()
    assert "test-model" in log and "Plan expired" in log
    assert "test-model" not in generic and by_tool.thread not in log


def test_a_long_message_is_refused_however_it_is_sent(serve):
    server = serve(public=True)
    assert server.ask("x" * 8000).status_code == 200
    assert server.ask("あ" * 2667).status_code == 413
    unannounced = iter([b'{"user_input": "', b"x" * 60_000, b'"}'])
    headers = {"Content-Type": "application/json"}
    assert server.http.post("/ask", content=unannounced, headers=headers).status_code == 413


def test_a_client_past_its_rate_cannot_rename_itself_except_through_a_trusted_proxy(serve):
    def statuses(server, *clients):
        sent = [server.ask("Hi", UNKNOWN, headers={"X-Forwarded-For": client}) for client in clients]
        assert 0 < int(sent[-1].headers["Retry-After"]) <= 60
        assert server.http.get("/health").status_code == 200
        return [response.status_code for response in sent]

    direct = serve(public=True, CHATBOT_RATE_LIMIT="1")
    assert statuses(direct, "192.0.2.1", "192.0.2.2") == [404, 429]
    proxied = serve(public=True, CHATBOT_RATE_LIMIT="1", CHATBOT_TRUSTED_PROXIES="127.0.0.1")
    assert statuses(proxied, "192.0.2.1", "192.0.2.2", "2001:db8::1", "2001:db8::2") == [404, 404, 404, 429]


def test_a_turn_past_the_limit_is_refused_until_another_ends(serve, model):
    model.script(Reply(hold=threading.Event()))
    server = serve(public=True, CHATBOT_MAX_TURNS="1")
    with server.stream("What day is it?"):
        eventually(lambda: model.prompts)
        assert server.ask("What day is it?").status_code == 429
        assert server.http.post("/api/chat", json={"text": "What day is it?"}).status_code == 429
    eventually(lambda: server.ask("What day is it?").status_code == 200)
