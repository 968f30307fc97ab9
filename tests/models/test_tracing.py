"""Tracing, in a process of its own, since both libraries change the whole interpreter."""

import json
import os
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen
from uuid import uuid4

import pytest

from tests.servers import loopback
from tests.servers.model import ANSWER, KEY, Reply

MLFLOW = os.environ.get("TEST_MLFLOW_URI")


class Collector(loopback.LoopbackServer):
    def handle(self, request):
        return loopback.Reply({})


@pytest.fixture
def collector():
    with Collector() as server:
        yield server


def save(env, **variables):
    home = Path(env["CHATBOT_HOME"])
    home.mkdir()
    (home / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))


def test_nothing_is_loaded_or_sent_unless_asked_for(chatbot, model, collector):
    result = chatbot.run(
        "ask", "Hi", LANGSMITH_ENDPOINT=collector.url, LANGSMITH_API_KEY="ls-key", PYTHONPROFILEIMPORTTIME="1"
    )
    assert result.stdout.strip() == ANSWER
    assert "langgraph" in result.stderr and "mlflow" not in result.stderr
    assert collector.requests == []


def test_langsmith_works_from_the_file_with_the_files_key(chatbot, model, collector, env):
    save(env, LANGSMITH_TRACING="True", LANGSMITH_ENDPOINT=collector.url, LANGSMITH_API_KEY="ls-file")
    thread = chatbot.events("ask", "Hi", LANGSMITH_API_KEY="ls-exported").thread
    uploads = [request for request in collector.requests if request.path.startswith("/runs")]
    assert {request.headers["x-api-key"] for request in uploads} == {"ls-file"}
    sent = b"".join(request.body for request in uploads).decode()
    assert thread in sent and ANSWER in sent and KEY not in sent


def test_tracking_servers_that_never_answer_hold_up_neither_the_chat_nor_its_exit(chatbot, model, collector):
    collector.delay = 3600
    result = chatbot.run(
        *("ask", "Hi"),
        MLFLOW_TRACKING_URI=collector.url,
        MLFLOW_HTTP_REQUEST_TIMEOUT="3600",
        LANGSMITH_TRACING="true",
        LANGSMITH_ENDPOINT=collector.url,
        LANGSMITH_API_KEY="ls-key",
    )
    assert (result.returncode, result.stdout.strip()) == (0, ANSWER)
    assert any("/mlflow/" in request.path for request in collector.requests)
    (complaint,) = [line for line in result.stderr.splitlines() if "Thread ID" not in line]
    assert "nothing was traced" in complaint


@pytest.mark.skipif(not MLFLOW, reason="set TEST_MLFLOW_URI to a local MLflow server")
def test_each_turn_is_one_trace_on_a_real_mlflow_server(chatbot, model, env):
    def call(path, body=None, **query):
        request = Request(f"{MLFLOW}/api/{path}?{urlencode(query)}", body and json.dumps(body).encode())
        request.add_header("Content-Type", "application/json")
        with urlopen(request, timeout=30) as reply:
            return json.load(reply)

    save(env, MLFLOW_TRACKING_URI=MLFLOW, MLFLOW_EXPERIMENT_NAME=(name := f"test-{uuid4()}"))
    model.script(Reply(calls=[("get_date", {"date": "2027-01-16"})]), "Saturday.")
    thread = chatbot.events(input="What day is it tomorrow?\nThanks\n").thread

    experiment = call("2.0/mlflow/experiments/get-by-name", experiment_name=name)["experiment"]
    where = {"type": "MLFLOW_EXPERIMENT", "mlflow_experiment": {"experiment_id": experiment["experiment_id"]}}
    traces = call("3.0/mlflow/traces/search", {"locations": [where], "order_by": ["timestamp_ms"]})["traces"]
    assert [(trace["tags"]["thread"], trace["state"]) for trace in traces] == [(thread, "OK")] * 2
    trace = call("3.0/mlflow/traces/get", trace_id=traces[0]["trace_id"])["trace"]
    assert {"chatbot", "model", "tools", "get_date", "OpenAIClient"} <= {
        span["name"] for span in trace["spans"]
    }
    assert "Saturday." in str(trace) and KEY not in str(trace)
