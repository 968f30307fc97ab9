"""What the real client libraries put on the wire."""

import asyncio
import os
from base64 import b64encode
from dataclasses import replace

import pytest

from chatbot.engine.models.model import Model
from chatbot.engine.request import Utterance
from chatbot.parts import Text, ToolCall, ToolResult
from tests.models.support import IMAGE, PROTOCOLS, answer, azure, choice_of, each_protocol, settings_of, user
from tests.servers.model import ANSWER, KEY, Reply

CALL = ToolCall("abcdef123", "get_weather", {"place": "東京"})
HISTORY = [
    user("天気は？", IMAGE),
    Utterance("assistant", (Text(" "), CALL)),
    Utterance("tool", (ToolResult(CALL, "Sunny"),)),
    Utterance("assistant", (Text("晴れです。"),)),
    user("Thanks"),
]
CAPS = {"max_tokens", "max_completion_tokens", "max_output_tokens"}
SCHEMA = {
    "type": "object",
    "properties": {"n": {"type": "integer"}},
    "required": ["n"],
    "additionalProperties": False,
}
FORMAT = {"name": "answer", "schema": SCHEMA, "strict": True}


async def test_a_stored_history_is_accepted_and_the_answer_counted_once(route, model_of):
    server, env = route
    completion = await answer(model_of(env), HISTORY)
    sent, body = server.prompts[0], server.requests[-1].json
    assert " ".join(message["role"] for message in sent) == "system user assistant tool assistant user"
    assert sent[1]["content"][1]["image_url"]["url"] == "data:image/png;base64,AAAA"
    assert (completion.text, completion.usage.output) == (ANSWER, len(ANSWER) // 4 + 1)
    assert "temperature" not in body
    assert bool(CAPS & set(body)) == ("ANTHROPIC_API_KEY" in env)  # Only Anthropic insists on a cap.


@each_protocol
async def test_an_image_from_a_tool_reaches_the_model(route, model_of):
    server, env = route
    await answer(
        model_of(env), [user("Look"), HISTORY[1], Utterance("tool", (ToolResult(CALL, "Here"), IMAGE))]
    )
    assert "data:image/png;base64,AAAA" in str(server.prompts[0][3:])


@pytest.mark.parametrize(
    ("route", "changes", "field", "temperature"),
    [
        ("compatible", {}, "max_tokens", 0),
        ("openai-responses", {"CHATBOT_API": "chat"}, "max_completion_tokens", None),
        ("openai-responses", {}, "max_output_tokens", None),
        ("azure-v1", {}, "max_completion_tokens", 0),
        ("azure-dated", {}, "max_completion_tokens", 0),
        (
            "azure-dated",
            {"AZURE_OPENAI_API_VERSION": "", "OPENAI_API_VERSION": "2024-06-01"},
            "max_tokens",
            0,
        ),
        *((name, {}, "max_tokens", 0) for name in ("ollama", "databricks", "watsonx", "anthropic")),
    ],
    indirect=["route"],
)
async def test_the_cap_goes_under_the_name_that_the_server_reads(
    route, model_of, changes, field, temperature
):
    server, env = route
    await answer(model_of(env | changes | {"CHATBOT_TEMPERATURE": "0", "CHATBOT_MAX_TOKENS": "40"}))
    body = server.requests[-1].json
    assert {name: body[name] for name in CAPS & set(body)} == {field: 40}
    assert body.get("temperature") == temperature


@pytest.mark.parametrize(
    ("route", "spec", "effort", "fields"),
    [
        ("compatible", None, "low", {"reasoning_effort": "low"}),
        ("compatible", "openai:gpt-4.1", "high", {"reasoning_effort": None}),
        ("openai-responses", None, "high", {"reasoning": {"effort": "high", "summary": "auto"}}),
        (
            "openai-responses",
            "openai:gpt-6-astra",
            "none",
            {"reasoning": {"effort": "low", "summary": "auto"}},
        ),
        ("gemini", None, "max", {"reasoning_effort": "high"}),
        ("openrouter", None, "medium", {"reasoning": {"effort": "medium"}}),
        ("deepseek", None, "none", {"thinking": {"type": "disabled"}, "reasoning_effort": None}),
        ("mistral", None, "low", {"reasoning_effort": "high"}),
        ("llamacpp", None, "none", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("watsonx", None, "low", {"reasoning_effort": "low"}),
        ("anthropic", None, "medium", {"thinking": {"type": "enabled", "budget_tokens": 8000}}),
        ("anthropic", None, "none", {"thinking": None}),
        ("anthropic", "anthropic:claude-opus-4-7", "high", {"output_config": {"effort": "high"}}),
    ],
    indirect=["route"],
)
async def test_effort_maps_to_the_providers_own_setting(route, model_of, spec, effort, fields):
    server, env = route
    await answer(model_of(env, spec), effort=effort)
    assert {name: server.requests[-1].json.get(name) for name in fields} == fields


@pytest.mark.parametrize(
    ("route", "field", "value"),
    [
        ("compatible", "response_format", {"type": "json_schema", "json_schema": FORMAT}),
        ("watsonx", "response_format", {"type": "json_schema", "json_schema": FORMAT}),
        ("deepseek", "response_format", {"type": "json_object"}),
        ("openai-responses", "text", {"format": {"type": "json_schema", **FORMAT}}),
        ("anthropic", "output_config", {"format": {"type": "json_schema", "schema": SCHEMA}}),
    ],
    indirect=["route"],
)
async def test_a_schema_maps_to_the_providers_structured_output(route, model_of, field, value):
    server, env = route
    await answer(model_of(env), schema=SCHEMA)
    assert server.requests[-1].json[field] == value
    assert '"integer"' in server.prompts[0][0]["content"]


@pytest.mark.parametrize(
    ("field", "message", "told"),
    [
        ("stream_options", "Unrecognized request argument supplied: stream_options", 0),
        ("response_format", "'response_format' of type 'json_schema' is not supported with this model", 0),
        ("reasoning_effort", '"test-model" does not support thinking', 1),
    ],
)
@pytest.mark.filterwarnings("ignore:This model does not support")
async def test_a_refused_extra_is_left_out_from_then_on(server, model_of, field, message, told):
    server.responder = lambda _, body: Reply(status=400, message=message) if field in body else ANSWER
    model, notices = model_of(server.env), []
    for _ in range(2):
        assert (await answer(model, schema=SCHEMA, effort="high", notices=notices)).text == ANSWER
    assert (len(server.requests), len(notices)) == (3, told)


async def test_the_default_openai_model_stores_nothing_and_gets_its_reasoning_back(server):
    server.script(Reply(reasoning="Nara, then.", calls=[("get_weather", {"place": "Nara"})]))
    model = Model(replace(choice_of({"OPENAI_API_KEY": KEY}), url=f"{server.url}/v1"), settings_of({}))
    first = await answer(model)
    result = Utterance("tool", (ToolResult(first.calls[0], "Sunny"),))
    await answer(model, [user("Hi"), Utterance("assistant", first.parts), result])
    await model.aclose()
    path, body = server.requests[1].path, server.requests[1].json
    assert (path, body["model"], body["store"]) == ("/v1/responses", "gpt-6-luna", False)
    assert body["input"][2]["encrypted_content"] == "sealed_rs_1"


@pytest.mark.parametrize(
    ("name", "version", "path"),
    [
        ("chat", "", "/openai/v1/chat/completions"),
        ("chat", "2024-10-21", "/openai/deployments/chat/chat/completions"),
        ("gpt-6-luna", "v1", "/openai/v1/responses"),
        ("gpt-6-luna", "2024-10-21", "/openai/deployments/gpt-6-luna/chat/completions"),
        ("gpt-6-luna", "2025-04-01-preview", "/openai/responses"),
    ],
)
async def test_azure_gets_an_api_that_its_version_has(server, model_of, name, version, path):
    assert (await answer(model_of(azure(server, name, version)))).text == ANSWER
    assert server.requests[0].path == path
    assert KEY in str(server.requests[0].headers)


@pytest.mark.parametrize("route", [*PROTOCOLS, "azure-dated", "ollama"], indirect=True)
async def test_nothing_exported_for_other_programs_reaches_the_server_or_is_changed(
    route, model_of, monkeypatch
):
    server, env = route
    secrets = """OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_ORGANIZATION OPENAI_PROJECT_ID AZURE_OPENAI_API_KEY
        AZURE_OPENAI_AD_TOKEN WATSONX_APIKEY WATSONX_TOKEN USER_ACCESS_TOKEN LANGSMITH_GATEWAY_API_KEY
        ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN"""
    urls = "OPENAI_API_BASE OPENAI_BASE_URL OPENAI_PROXY LANGSMITH_GATEWAY ANTHROPIC_API_URL ANTHROPIC_PROXY"
    exported = dict.fromkeys(secrets.split(), "ambient") | dict.fromkeys(
        urls.split(), f"{server.url}/ambient"
    )
    exported |= dict.fromkeys(("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"), "X-Secret: ambient")
    exported |= {
        "IBM_SDK_API_CLIENT_HEADERS": b64encode(b'{"X-Secret": "ambient"}').decode(),
        "LC_OUTPUT_VERSION": "v1",
    }
    exported |= {"ALL_PROXY": f"socks5://127.0.0.1:{server.port}"}
    for name, value in exported.items():
        monkeypatch.setenv(name, value)
    assert (await answer(model_of(env))).text == ANSWER
    seen = [*server.requests, *server.lookups]
    assert not [each for each in seen if "ambient" in f"{each.path}{each.headers}{each.body}"]
    assert exported.items() <= os.environ.items()


@each_protocol
async def test_typing_opens_one_connection_without_a_key_and_every_turn_uses_it(route, model_of):
    server, env = route
    model = model_of(env)
    await asyncio.gather(*(model.preconnect() for _ in range(5)))
    for _ in range(2):
        await answer(model)
        await model.preconnect()
    (early,) = [each for each in server.lookups if each.method == "HEAD"]
    assert not {"authorization", "x-api-key"} & {name.lower() for name in early.headers}
    assert early.handler is server.requests[-1].handler is server.requests[-2].handler


async def test_typing_connects_again_only_once_the_server_has_hung_up(server, model_of, monkeypatch):
    monkeypatch.setattr("chatbot.engine.models.connection._PAUSE_SECONDS", 0)
    model = model_of(server.env)
    await answer(model)
    server.lookups.clear()
    await model.preconnect()
    assert server.lookups == []
    server.requests[0].handler.connection.shutdown(2)
    async with asyncio.timeout(30):
        while not server.lookups:
            await asyncio.sleep(0.01)
            await model.preconnect()
    await answer(model)
    assert server.lookups[0].handler is server.requests[1].handler


async def test_a_watsonx_token_needs_no_sign_in(watsonx, model_of):
    env = watsonx.env | {"WATSONX_API_KEY": "", "WATSONX_USERNAME": "", "WATSONX_TOKEN": watsonx.token}
    await answer(model_of(env | {"WATSONX_PROJECT_ID": "", "WATSONX_SPACE_ID": "space-1"}))
    assert watsonx.requests[-1].json["space_id"] == "space-1"


@pytest.mark.parametrize(
    ("route", "spec", "told", "env", "least", "most"),
    [
        ("openai-responses", None, None, {}, 1_042_000, 1_042_000),
        ("compatible", None, None, {}, 24_000, 24_000),
        ("compatible", None, 128_000, {}, 120_000, 120_000),
        ("compatible", None, 128_000, {"CHATBOT_CONTEXT_TOKENS": "5000"}, 5_000, 5_000),
        ("anthropic", None, None, {}, 192_000, 1_000_000),
        ("anthropic", "anthropic:claude-not-yet-made", None, {}, 192_000, 192_000),
        ("gemini", None, None, {}, 900_000, 2_000_000),
        ("openrouter", None, None, {}, 900_000, 2_000_000),
        ("lmstudio", None, 8192, {}, 6144, 6144),
        ("llamacpp", None, 8192, {}, 6144, 6144),
        ("ollama", None, None, {}, 3072, 3072),
        ("ollama", None, None, {"OLLAMA_CONTEXT_LENGTH": "16384"}, 12_288, 12_288),
        ("ollama", "ollama:gpt-oss:120b-cloud", None, {}, 120_000, 120_000),
    ],
    indirect=["route"],
)
async def test_the_window_is_the_users_the_servers_a_catalogues_or_safe(
    route, model_of, spec, told, env, least, most
):
    server, variables = route
    server.window = told
    assert least <= model_of(variables | env, spec).budget <= most
