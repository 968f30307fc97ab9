"""Tracing. Once it is on, it is in a process of its own: both libraries change the whole interpreter."""

import json
import os
import sys
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen
from uuid import uuid4

import pytest

from chatbot.engine.tracing import start_tracing
from tests.models.support import settings_of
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


def test_a_missing_extra_gives_the_install_command_and_does_not_stop_the_chat(monkeypatch, caplog, collector):
    monkeypatch.setitem(sys.modules, "mlflow", None)
    start_tracing(settings_of({"MLFLOW_TRACKING_URI": collector.url}))
    assert '[mlflow]"' in caplog.text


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


def test_an_mlflow_server_that_dies_after_the_start_holds_nothing_up(chatbot, model, collector):
    def handle(request):
        if not request.path.endswith("/get-by-name"):
            collector.stopping.wait()
        return loopback.Reply({"experiment": {"experiment_id": "1", "lifecycle_stage": "active"}})

    collector.handle = handle
    events = chatbot.events(
        input="One\nTwo\n", MLFLOW_TRACKING_URI=collector.url, MLFLOW_HTTP_REQUEST_TIMEOUT="3600"
    )
    assert events.text == ANSWER * 2
    assert len(collector.requests) > 1


@pytest.mark.skipif(not MLFLOW, reason="set TEST_MLFLOW_URI to a local MLflow server")
def test_each_turn_is_one_trace_on_a_real_mlflow_server(chatbot, model, env):
    def call(path, body=None, **query):
        request = Request(f"{MLFLOW}/api/{path}?{urlencode(query)}", body and json.dumps(body).encode())
        request.add_header("Content-Type", "application/json")
        with urlopen(request, timeout=30) as reply:
            return json.load(reply)

    save(env, MLFLOW_TRACKING_URI=MLFLOW, MLFLOW_EXPERIMENT_NAME=(name := f"test-{uuid4()}"))
    model.script(Reply(calls=[("get_date", {"date": "2027-01-16"})]), "Saturday.")
    model.script(Reply(calls=[("get_weather", {"place": "Tokyo", "date": "2027-01-16"})]))
    thread = chatbot.events(input="What day is it tomorrow?\nWeather in Tokyo tomorrow?\n3 pm\n").thread

    experiment = call("2.0/mlflow/experiments/get-by-name", experiment_name=name)["experiment"]
    where = {"type": "MLFLOW_EXPERIMENT", "mlflow_experiment": {"experiment_id": experiment["experiment_id"]}}
    traces = call("3.0/mlflow/traces/search", {"locations": [where], "order_by": ["timestamp_ms"]})["traces"]
    assert [(trace["tags"]["thread"], trace["state"]) for trace in traces] == [(thread, "OK")] * 3
    trace = call("3.0/mlflow/traces/get", trace_id=traces[0]["trace_id"])["trace"]
    assert {"chatbot", "model", "tools", "get_date", "OpenAIClient"} <= {
        span["name"] for span in trace["spans"]
    }
    assert "Saturday." in str(trace) and KEY not in str(trace)
