import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import pytest

from tests.drivers import PATIENCE


@pytest.fixture
def serve(url, chatbot):
    """Starts two servers together on the one database, and gives a client of each."""
    with ExitStack() as stack:

        def start():
            process = stack.enter_context(chatbot.start("serve", "--port", 0, CHATBOT_TOKEN="token"))
            stack.callback(process.kill)
            return process

        def client(process):
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, process.stderr.read()
            headers = {"Authorization": "Bearer token"}
            return stack.enter_context(
                httpx2.Client(base_url=address[0], headers=headers, timeout=PATIENCE, trust_env=False)
            )

        yield lambda: [client(process) for process in (start(), start())]


def ask(server, text, thread=None):
    return server.post("/ask", json={"session_id": thread, "user_input": text}).raise_for_status().json()


def test_a_question_raised_on_one_server_is_answered_on_the_other(serve):
    one, other = serve()
    question = ask(one, "明日の東京の天気は？")
    assert question["interrupt"]
    body = {"session_id": question["session_id"], "additional_input": "15時"}
    answer = other.post("/continue", json=body).json()
    assert not answer["interrupt"]
    assert "東京" in answer["response"]
    shown = one.get(f"/api/threads/{question['session_id']}").json()
    assert (shown["turns"], shown["waiting"]) == (1, False)


def test_racing_turns_on_one_thread_are_all_kept(model, serve, chatbot):
    model.responder = lambda messages, _: f"Re: {messages[-1]['content']}"
    servers = serve()
    thread = ask(servers[0], "note 0")["session_id"]
    with ThreadPoolExecutor(20) as pool:
        answers = pool.map(lambda n: ask(servers[n % 2], f"note {n}", thread)["response"], range(1, 21))
    assert list(answers) == [f"Re: note {n}" for n in range(1, 21)]

    said = [entry["content"] for entry in chatbot.json("show", thread)]
    assert sorted(said[::2]) == sorted(f"note {n}" for n in range(21))
    assert said[1::2] == [f"Re: {question}" for question in said[::2]]
    assert [len(prompt) for prompt in model.prompts] == list(range(2, 44, 2))  # Each saw all before it.
