"""What the real client libraries raise for each fault, and what the user is told."""

import socket
import threading
from email.utils import formatdate
from time import time
from types import SimpleNamespace

import pytest

from chatbot.engine.models import model as model_module
from chatbot.engine.models.model import ModelFault
from chatbot.phrases import Problem
from tests.models.support import IMAGE, answer, azure, databricks, each_protocol, ollama, user
from tests.servers import loopback
from tests.servers.model import ANSWER, KEY, Reply


@pytest.fixture
def fault_of(model_of):
    async def fault_of(env, messages=None):
        with pytest.raises(ModelFault) as caught:
            await answer(model_of(env), messages)
        assert all(text.isprintable() and KEY not in text for text in caught.value.phrase)
        return caught.value

    return fault_of


@pytest.fixture
def waits(monkeypatch):
    """The pauses before retries, which are not really made."""
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(model_module, "asyncio", SimpleNamespace(sleep=sleep))
    return waits


@each_protocol
@pytest.mark.parametrize(("finish", "status"), [("length", "length"), ("content_filter", "filtered")])
async def test_an_answer_that_stops_early_is_never_complete(route, fault_of, finish, status):
    server, env = route
    server.script(Reply("Some text", finish=finish))
    assert (await fault_of(env)).status == status


@each_protocol
@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (Reply(status=401, message=f"Bad key {KEY}"), "fatal", "did not accept the key"),
        (Reply(status=429, code="insufficient_quota"), "fatal", "no quota"),
        (Reply(status=404), "fatal", "does not have"),
        (Reply(status=429), "busy", "limiting"),
        (Reply(status=503, message=f"Down\x1b[2J\nfor {KEY}"), "busy", "503: Down[2J for"),
        (Reply("Half", error=True), "busy", "server error"),
        (Reply(status=400, code="context_length_exceeded"), "overflow", "too long"),
        (Reply(status=400, code="content_filter"), "filtered", "content filter"),
        (Reply(status=400, message="Invalid {image} data"), "rejected", "Invalid {image} data"),
        (Reply("Half", cut=True), "cut", "cut off"),
        (Reply("Half", drop=True), "cut", "cut off"),
        (Reply(calls=[("get_weather", {"place": "Tokyo"})], cut=True), "cut", "/retry"),
        (Reply(events=[]), "cut", "empty"),
    ],
)
async def test_each_fault_reads_the_same_on_every_provider(route, reply, kind, words, fault_of):
    server, env = route
    server.script(reply)
    fault = await fault_of(env)
    assert (fault.kind, words in fault.phrase.en) == (kind, True), fault
    assert len(server.prompts) == 1  # No library retried unseen.


@each_protocol
async def test_a_stalled_stream_ends_after_the_timeout(route, fault_of):
    server, env = route
    server.script(Reply("Half", hold=threading.Event()))
    fault = await fault_of({**env, "CHATBOT_TIMEOUT": "0.3"})
    assert fault.kind == "cut"
    assert "CHATBOT_TIMEOUT" in fault.phrase.en


@each_protocol
async def test_the_wait_that_a_server_asks_for_is_kept(route, model_of, waits):
    server, env = route
    server.script(Reply(status=429, headers={"Retry-After": "7"}))
    assert (await answer(model_of(env), notices=[])).text == ANSWER
    assert waits == [7]


async def test_a_wait_may_be_milliseconds_a_date_nonsense_or_in_geminis_body(server, model_of, waits):
    model, later = model_of(server.env), formatdate(time() + 60, usegmt=True)
    for reply in (
        Reply(status=429, headers={"retry-after-ms": "2500", "Retry-After": "9"}),
        Reply(status=429, headers={"Retry-After": later}),
        Reply(status=429, headers={"Retry-After": "nan"}),
        Reply(status=429, message="Quota exceeded, limit: 10. Please retry in 33.2s."),
    ):
        server.script(reply)
        await answer(model, notices=[])
    assert waits == [2.5, pytest.approx(60, abs=15), 1, 34]


@pytest.mark.parametrize(
    ("error", "kind", "words"),
    [
        (
            {"code": 429, "message": "Provider returned error", "metadata": {"raw": "Upstream is full"}},
            "busy",
            "Upstream is full",
        ),
        (
            {
                "code": 400,
                "message": "Provider returned error",
                "metadata": {"raw": '{"error": {"message": "Bad image"}}'},
            },
            "rejected",
            "(400: Bad image)",
        ),
        ({"code": 402, "message": "Insufficient credits"}, "fatal", "no quota"),
        ({"type": "overloaded_error", "message": "Later"}, "busy", "Later"),
        ("Context size has been exceeded.", "overflow", "too long"),
    ],
)
async def test_an_error_inside_a_stream_reads_like_its_http_twin(server, fault_of, error, kind, words):
    server.script(Reply(events=[{"error": error}]))
    fault = await fault_of(server.env)
    assert (fault.kind, words in fault.phrase.en) == (kind, True), fault.phrase


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (400, "This model's maximum context length is 8192 tokens. Reduce max_tokens.", "overflow"),
        (400, "the request exceeds the available context size, try increasing it", "overflow"),
        (429, "Request too large for this model on tokens per min (TPM)", "overflow"),
        (400, "registry.ollama.ai/library/smol:latest does not support tools", "no_tools"),
        (404, "No endpoints found that support tool use.", "no_tools"),
        (500, "tools param requires --jinja flag", "no_tools"),
        (500, "image input is not supported - hint: you may need to provide the mmproj", "rejected"),
        (400, "Unsupported value: 'temperature' does not support 0.2 with this model.", "fatal"),
        (400, "Function tools are not supported with reasoning. Please use /v1/responses instead.", "fatal"),
        (400, "The number of tokens to keep is too large (n_keep: 5000 >= n_ctx: 4096).", "overflow"),
        (
            400,
            "Trying to keep the first 9 tokens. However, the model is loaded with context length of only 8",
            "overflow",
        ),
        (429, "Quota exceeded for metric: free_tier_requests, limit: 0. Please retry in 3s.", "fatal"),
        (400, "API key not valid. Please pass a valid API key.", "fatal"),
    ],
)
async def test_wording_counts_for_more_than_status(server, status, message, kind, fault_of):
    server.script(Reply(status=status, message=message))
    assert (await fault_of(server.env)).kind == kind


async def test_a_gateways_html_page_becomes_one_line(server, fault_of):
    server.answer_next(loopback.Reply("<html>\n<h1>Bad Gateway</h1>\n</html>", 502))
    assert "(502: Bad Gateway)" in (await fault_of(server.env)).phrase.en


async def test_a_connection_closed_while_idle_is_worth_retrying(server, fault_of):
    server.answer_next(None)
    assert (await fault_of(server.env)).kind == "busy"


async def test_a_server_that_is_not_running_names_the_fix(fault_of):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        fault = await fault_of({"CHATBOT_MODEL": "ollama:x", "OLLAMA_HOST": f":{closed.getsockname()[1]}"})
    assert fault.kind == "fatal"
    assert "ollama serve" in fault.phrase.en


async def test_an_image_that_ollama_would_drop_is_refused(server, fault_of):
    server.capabilities.remove("vision")
    fault = await fault_of(ollama(server), [user("What is this?", IMAGE)])
    assert (fault.kind, server.prompts) == ("rejected", [])
    assert "cannot read images" in fault.phrase.en


async def test_a_wrong_watsonx_key_fails_at_sign_in_and_names_its_variable(watsonx, model_of):
    with pytest.raises(Problem, match="WATSONX_API_KEY"):
        model_of({**watsonx.env, "WATSONX_API_KEY": "wrong-key"})


async def test_an_untrusted_certificate_is_refused_before_the_key_is_sent(watsonx, model_of, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    for env in (watsonx.env, databricks(watsonx)):
        with pytest.raises((Problem, ModelFault)) as caught:
            await answer(model_of(env))
        assert "SSL_CERT_FILE" in caught.value.phrase.en
    assert watsonx.requests == watsonx.lookups == []


async def test_a_missing_certificate_file_is_named(model_of, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "/no/such/ca.pem")
    with pytest.raises(Problem, match=r"SSL_CERT_FILE names /no/such/ca\.pem"):
        model_of({"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "https://127.0.0.1:1/v1"})


async def test_azures_late_filter_is_reported_as_a_filter(server, fault_of):
    text = {"id": "1", "choices": [{"index": 0, "delta": {"content": "Some"}}]}
    block = {"id": "", "choices": [{"index": 0, "finish_reason": "content_filter"}]}
    server.script(Reply(events=[text, block, "[DONE]"]))
    assert (await fault_of(azure(server, version="2024-10-21"))).status == "filtered"


async def test_a_web_page_is_not_taken_for_an_empty_answer(server, fault_of):
    server.answer_next(
        loopback.Reply("<html><title>Sign in</title></html>", 200, {"Content-Type": "text/html"})
    )
    assert "web page, not a model's reply. Check OPENAI_BASE_URL" in (await fault_of(server.env)).phrase.en


@pytest.mark.parametrize(
    "overflow", [Reply(events=[]), Reply(status=400, message="Context size has been exceeded.")]
)
async def test_a_thread_that_outgrows_lm_studio_goes_on(open_route, open_chat, overflow):
    server, env = open_route("lmstudio")
    server.responder = lambda messages, _: overflow if len(str(messages)) > 9_000 else ANSWER
    chat = open_chat(**env)
    assert {(await chat.say(f"{turn} " + "word " * 500)).status for turn in range(6)} == {"answered"}
