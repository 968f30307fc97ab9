import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.servers.model import ANSWER, KEY, Reply
from tests.web.support import UNKNOWN, eventually, read_events


def test_a_question_raised_before_a_restart_is_answered_after_it(serve, serve_command):
    server = serve_command()
    asked = server.ask("明日の東京の天気は？", "None").json()
    assert asked.keys() == {"session_id", "response", "interrupt", "interrupt_event"}
    assert asked["interrupt"] and asked["interrupt_event"] == ["time"] and "何時" in asked["response"]
    server.stop()

    server = serve()
    answered = server.reply(asked["session_id"].upper(), "午後").json()
    assert (answered["session_id"], answered["interrupt"]) == (asked["session_id"], False)
    assert answered["interrupt_event"] == []
    *_, (forecast, _), (answer, _) = server.shown(asked["session_id"])
    assert "Open-Meteo.com" in forecast
    assert answered["response"] == f"{forecast}\n\n{answer}"
    assert "金曜日" in server.reply(asked["session_id"], "今日は何曜日？").json()["response"]


def test_each_way_of_giving_no_session_starts_a_thread_and_an_id_continues_one(site):
    bodies = [{}, {"session_id": None}, {"session_id": "None"}]
    answers = [site.http.post("/ask", json=body | {"user_input": "Hello"}).json() for body in bodies]
    assert [answer["response"] for answer in answers] == [ANSWER] * 3
    assert len({answer["session_id"] for answer in answers}) == 3
    site.ask("Again", answers[0]["session_id"])
    assert [message["content"] for message in site.model.prompts[-1][1:]] == ["Hello", ANSWER, "Again"]


def test_bad_requests_get_their_status_and_store_nothing(builtin_site):
    for thread in (UNKNOWN, "0", "' OR 1=1 --"):
        assert builtin_site.ask("Hello", thread).status_code == 404
        assert builtin_site.reply(thread, "Hello").status_code == 404
        assert (
            builtin_site.http.post("/api/chat", json={"thread": thread, "text": "Hello"}).status_code == 404
        )
    assert builtin_site.http.post(f"/api/threads/{UNKNOWN}/retry").status_code == 404
    bodies = [b"", b"{", b"[]", b"{}", b'{"user_input": 1}', b'{"user_input": " \\u3000"}', b"[" * 100_000]
    for body in [*bodies, '{"user_input": "天気"}'.encode("cp932"), b'{"x": "\\ud800"}']:
        sent = builtin_site.http.post("/ask", content=body, headers={"Content-Type": "application/json"})
        assert sent.status_code == 422, body[:30]
    assert builtin_site.http.post("/continue", json={"additional_input": "Hello"}).status_code == 422
    assert builtin_site.ask("x" * 4_000_001).status_code == 413
    assert builtin_site.http.get("/api/threads").json() == []


def test_a_body_of_very_many_values_is_refused_before_it_is_parsed(serve, model):
    server = serve(CHATBOT_CONTEXT_TOKENS="2000")
    assert (
        server.http.post("/ask", json={"user_input": "Hi", "unused": [{"a": "[" * 999}] * 999}).status_code
        == 200
    )
    for value in (b"[],", b'"",'):
        body = b'{"user_input": "Hi", "unused": [' + value * 7_000_000 + b"0]}"
        sent = server.http.post("/ask", content=body, headers={"Content-Type": "application/json"})
        assert sent.status_code == 413 and "too many values" in sent.text
    too_long = server.ask("word " * 20_000)
    assert too_long.status_code == 413 and server.shown(too_long.json()["session_id"])


def test_text_that_no_database_can_hold_is_still_answered(builtin_site):
    body = json.dumps({"user_input": "a\x00b\ud800\r\nc"})
    answer = builtin_site.http.post("/ask", content=body, headers={"Content-Type": "application/json"}).json()
    assert builtin_site.shown(answer["session_id"])[0] == ("a\ufffdb\ufffd\nc", "complete")


def test_a_failed_model_is_502_without_key_or_path_and_the_turn_can_be_retried(serve_command, model, env):
    message = f"Bad {KEY} in {env['CHATBOT_HOME']}/.env and /srv/models/big.gguf"
    model.script(Reply(status=400, message=message))
    server = serve_command()
    failed = server.ask("Hello")
    assert failed.status_code == 502
    assert "Bad *** in .env and big.gguf" in failed.json()["detail"]

    thread = failed.json()["session_id"]
    assert list(read_events(server.http.post(f"/api/threads/{thread}/retry")))[-1]["status"] == "answered"
    assert server.shown(thread) == [("Hello", "complete"), (ANSWER, "complete")]
    assert KEY not in server.stop()


def test_words_that_turn_out_to_be_reasoning_are_no_part_of_the_answer(serve, model):
    thought = "A zebra?\n</think>\n\nA horse."
    model.script(thought, Reply(thought, hold=threading.Event()))
    assert serve().ask("What neighs?").json()["response"] == "A horse."

    server = serve()  # The first has learnt this model's habit.
    thread = server.act("send", text="What neighs?").json()["thread"]
    eventually(lambda: server.view(thread)["entries"][-1]["content"] == "A horse.")
    assert "zebra" in server.view(thread)["entries"][-1]["reasoning"]


def test_the_stream_carries_the_events_that_the_terminal_prints(builtin_site):
    question = "Weather in Tokyo tomorrow at 3 pm"
    streamed, printed = builtin_site.chat(question), builtin_site.chatbot.events("ask", question)
    assert streamed.of("tool_result") and streamed.status == "answered"
    assert streamed[:-1] == printed[:-1]


def test_a_dropped_connection_keeps_the_partial_answer_and_frees_the_thread(site):
    site.model.script(Reply("Half", hold=threading.Event()))
    with site.stream("Hello") as response:
        thread = response.headers["X-Thread-Id"]
        assert next(read_events(response)) == {"type": "text", "text": "Half"}
    eventually(lambda: site.shown(thread)[-1] == ("Half", "interrupted"))
    assert site.chat("Go on", thread).status == "answered"


def test_callers_that_leave_in_a_rush_of_words_cause_no_traceback(serve_command, model):
    model.responder = lambda *_: Reply("x" * 2000, chunk_size=1)
    server = serve_command()
    for _ in range(5):
        with server.stream("Hello") as response:
            next(read_events(response))
    assert "Traceback" not in server.stop()


def test_stopping_the_server_ends_its_streams_and_keeps_their_answers(serve_command, model, chatbot):
    model.script(Reply("Half", hold=threading.Event()))
    server = serve_command()
    with server.stream("Hello") as response:
        events = read_events(response)
        next(events)
        address = (server.http.base_url.host, server.http.base_url.port)
        with socket.create_connection(address) as half_sent:
            head = f"POST /ask HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
            half_sent.sendall(f"{head}Expect: 100-continue\r\nContent-Length: 99\r\n\r\n".encode())
            assert b"100 Continue" in half_sent.recv(99)
            assert not re.search("Traceback|ERROR", server.stop())
        done = list(events)[-1]
    assert (done["type"], done["status"]) == ("done", "failed")
    last = chatbot.json("show", done["thread"])[-1]
    assert (last["content"], last["status"]) == ("Half", "interrupted")


def test_racing_turns_on_one_thread_are_all_kept_and_never_crossed(site):
    site.model.responder = lambda messages, body: f"Re: {messages[-1]['content']}"
    thread, texts = site.ask("First").json()["session_id"], [f"Note {letter}" for letter in "abcdefgh"]
    with ThreadPoolExecutor(len(texts)) as pool:
        answers = list(pool.map(lambda text: site.ask(text, thread).json()["response"], texts))
    assert answers == [f"Re: {text}" for text in texts]
    said = [content for content, _ in site.shown(thread)[2:]]
    assert sorted(zip(said[::2], said[1::2], strict=True)) == list(zip(texts, answers, strict=True))


def test_a_message_whose_connection_drops_while_it_waits_is_kept_and_can_be_sent(site):
    site.model.script(Reply("Half", hold=(hold := threading.Event())))
    thread = site.act("send", text="First").json()["thread"]
    with site.stream("Words that waited", thread) as response:
        assert "Waiting" in next(read_events(response))["text"]
    assert site.http.get(f"/api/threads/{thread}").json()["unsent"] == ["Words that waited"]
    [hit] = site.http.get("/api/search?q=that waited").json()

    hold.set()
    site.wait_for_rest(thread)
    site.act("resend", thread, message=hit["message"]).raise_for_status()
    eventually(lambda: site.shown(thread)[2:] == [("Words that waited", "complete"), (ANSWER, "complete")])
    assert site.http.get(f"/api/threads/{thread}").json()["unsent"] == []
