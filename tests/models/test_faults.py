"""What the real client libraries raise for each fault, and what the user is told."""

import socket
import threading
from email.utils import formatdate
from time import time

import pytest

from chatbot.engine.models.faults import diagnose, ending
from tests.models.support import IMAGE, ROUTES, answer, choice_of
from tests.servers import loopback
from tests.servers.model import KEY, Reply


async def fault_of(env, messages="Hi"):
    choice = choice_of(env)
    with pytest.raises(Exception) as caught:
        await answer(choice, messages)
    fault = diagnose(caught.value, choice)
    assert all(text.isprintable() and KEY not in text for text in fault.phrase)
    return fault


@pytest.mark.parametrize(
    ("finish", "expected"), [("stop", "complete"), ("length", "length"), ("content_filter", "filtered")]
)
async def test_an_answer_that_stops_early_is_never_complete(route, finish, expected):
    server, env = route
    server.script(Reply("Some text", finish=finish))
    assert ending((await answer(choice_of(env))).response_metadata) == expected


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
        (Reply(calls=[("get_weather", {"place": "Tokyo"})], cut=True), "cut", "cut off"),
        (Reply(events=[]), "cut", "empty"),
    ],
)
async def test_each_fault_reads_the_same_on_every_provider(route, reply, kind, words):
    server, env = route
    if "OLLAMA_HOST" in env:  # It is sent no key, so it has none to echo.
        reply = Reply(**{**vars(reply), "message": reply.message.replace(KEY, "")})
    server.script(reply)
    fault = await fault_of(env)
    assert (fault.kind, words in fault.phrase.en) == (kind, True), fault
    assert len(server.prompts) == 1  # No library retried unseen.


async def test_a_stalled_stream_ends_after_the_timeout(route):
    server, env = route
    server.script(Reply("Half", hold=threading.Event()))
    fault = await fault_of({**env, "CHATBOT_TIMEOUT": "0.3"})
    assert fault.kind == "cut"
    assert "CHATBOT_TIMEOUT" in fault.phrase.en


async def test_the_wait_that_a_server_asks_for_is_passed_on(route):
    server, env = route
    server.script(Reply(status=429, headers={"Retry-After": "7"}))
    assert (await fault_of(env)).retry_after == 7


async def test_a_wait_may_be_milliseconds_a_date_or_nonsense(server):
    later = formatdate(time() + 60, usegmt=True)
    for headers in (
        {"retry-after-ms": "250", "Retry-After": "1"},
        {"Retry-After": later},
        {"Retry-After": "nan"},
    ):
        server.script(Reply(status=429, headers=headers))
    assert [(await fault_of(server.env)).retry_after for _ in range(3)] == [
        0.25,
        pytest.approx(60, abs=15),
        None,
    ]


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
        (400, "API key not valid. Please pass a valid API key.", "fatal"),
    ],
)
async def test_wording_counts_for_more_than_status(server, status, message, kind):
    server.script(Reply(status=status, message=message))
    assert (await fault_of(server.env)).kind == kind


async def test_a_gateways_html_page_becomes_one_line(server):
    server.answer_next(loopback.Reply("<html>\n<h1>Bad Gateway</h1>\n</html>", 502))
    assert "(502: Bad Gateway)" in (await fault_of(server.env)).phrase.en


async def test_a_connection_closed_while_idle_is_worth_retrying(server):
    server.answer_next(None)
    assert (await fault_of(server.env)).kind == "busy"


async def test_a_server_that_is_not_running_names_the_fix():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        fault = await fault_of({"CHATBOT_MODEL": "ollama:x", "OLLAMA_HOST": f":{closed.getsockname()[1]}"})
    assert fault.kind == "fatal"
    assert "ollama serve" in fault.phrase.en


async def test_an_image_that_ollama_would_drop_is_refused(server):
    server.capabilities.remove("vision")
    fault = await fault_of(ROUTES["ollama"](server), [("user", [IMAGE])])
    assert (fault.kind, server.prompts) == ("rejected", [])
    assert "cannot read images" in fault.phrase.en


async def test_a_wrong_watsonx_key_fails_at_sign_in_and_names_its_variable(watsonx):
    assert "WATSONX_API_KEY" in (await fault_of({**watsonx.env, "WATSONX_API_KEY": "wrong-key"})).phrase.en


async def test_an_untrusted_certificate_is_refused_before_the_key_is_sent(watsonx, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    for env in (watsonx.env, ROUTES["databricks"](watsonx)):
        assert "SSL_CERT_FILE" in (await fault_of(env)).phrase.en
    assert watsonx.requests == []


async def test_azures_late_filter_is_reported_as_a_filter(server):
    text = {"id": "1", "choices": [{"index": 0, "delta": {"content": "Some"}}]}
    block = {"id": "", "choices": [{"index": 0, "finish_reason": "content_filter"}]}
    server.script(Reply(events=[text, block, "[DONE]"]))
    assert ending((await answer(choice_of(ROUTES["azure-dated"](server)))).response_metadata) == "filtered"


@pytest.mark.parametrize(
    ("reason", "expected"),
    [(None, "cut"), ("time_limit", "cut"), ("stopstop", "complete"), ("eos", "complete")],
)
def test_finish_reasons_outside_openais_list(reason, expected):
    assert ending({"finish_reason": reason}) == expected
