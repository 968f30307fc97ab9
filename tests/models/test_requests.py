"""What the real client libraries put on the wire."""

from dataclasses import replace

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from chatbot.engine.models.clients import DEFAULT_WINDOW, accepts_images, build_client, context_window
from tests.models.support import IMAGE, ROUTES, answer, choice_of
from tests.servers.model import ANSWER, KEY, Reply

HISTORY = [
    SystemMessage("Be brief."),
    HumanMessage([{"type": "text", "text": "天気は？"}, IMAGE]),
    AIMessage(" ", tool_calls=[{"id": "call_12", "name": "get_weather", "args": {"place": "東京"}}]),
    ToolMessage("Sunny", tool_call_id="call_12"),
    AIMessage("晴れです。"),
    HumanMessage("Thanks"),
]
CAPS = {"max_tokens", "max_completion_tokens", "max_output_tokens"}


async def test_a_stored_history_is_accepted_and_the_answer_counted_once(route):
    server, env = route
    merged = await answer(choice_of(env), HISTORY)
    sent = server.prompts[0]
    assert [message["role"] for message in sent] == [
        "system",
        "user",
        "assistant",
        "tool",
        "assistant",
        "user",
    ]
    assert sent[1]["content"][1]["image_url"]["url"] == "data:image/png;base64,AAAA"
    assert merged.text == ANSWER
    assert merged.usage_metadata["output_tokens"] == len(ANSWER) // 4 + 1


async def test_parallel_calls_arrive_whole(route):
    server, env = route
    server.script(Reply(calls=[("get_weather", {"place": "東京"}), ("get_weather", {"place": "Paris"})]))
    calls = (await answer(choice_of(env))).tool_calls
    assert [call["args"]["place"] for call in calls] == ["東京", "Paris"]


async def test_temperature_and_the_cap_are_not_sent_unless_set(route):
    server, env = route
    await answer(choice_of(env))
    assert not (CAPS | {"temperature"}) & set(server.requests[-1].json)


@pytest.mark.parametrize(
    ("route", "changes", "field"),
    [
        ("compatible", {}, "max_tokens"),
        (
            "compatible",
            {"CHATBOT_MODEL": "openai:gpt-6-luna", "CHATBOT_API": "chat"},
            "max_completion_tokens",
        ),
        ("openai-responses", {}, "max_output_tokens"),
        ("azure-v1", {}, "max_completion_tokens"),
        ("azure-dated", {}, "max_completion_tokens"),
        ("azure-dated", {"AZURE_OPENAI_API_VERSION": "", "OPENAI_API_VERSION": "2024-06-01"}, "max_tokens"),
        ("ollama", {}, "max_tokens"),
        ("databricks", {}, "max_tokens"),
        ("watsonx", {}, "max_tokens"),
    ],
    indirect=["route"],
)
async def test_the_cap_goes_under_the_name_that_the_server_reads(route, changes, field):
    server, env = route
    await answer(choice_of(env | changes | {"CHATBOT_TEMPERATURE": "0", "CHATBOT_MAX_TOKENS": "40"}))
    body = server.requests[-1].json
    assert {name: body[name] for name in CAPS & set(body)} == {field: 40}
    assert body["temperature"] == 0


async def test_the_default_openai_model_uses_tools_on_responses_and_stores_nothing(server):
    server.script(Reply(calls=[("get_weather", {"place": "Nara"})]))
    choice = replace(choice_of({"OPENAI_API_KEY": KEY}), url=f"{server.url}/v1")
    assert (await answer(choice, HISTORY)).tool_calls[0]["args"] == {"place": "Nara"}
    (request,) = server.requests
    assert (request.path, request.json["model"], request.json["store"]) == (
        "/v1/responses",
        "gpt-6-luna",
        False,
    )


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
async def test_azure_gets_an_api_that_its_version_has(server, name, version, path):
    assert (await answer(choice_of(ROUTES["azure-v1"](server, name, version)))).text == ANSWER
    assert server.requests[0].path == path


async def test_nothing_exported_for_other_programs_reaches_the_server(route, monkeypatch):
    server, env = route
    for name in (
        *("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_ORGANIZATION", "OPENAI_PROJECT_ID"),
        *(
            "AZURE_OPENAI_API_KEY",
            "AZURE_OPENAI_AD_TOKEN",
            "WATSONX_APIKEY",
            "WATSONX_TOKEN",
            "USER_ACCESS_TOKEN",
        ),
        "LANGSMITH_GATEWAY_API_KEY",
    ):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: ambient")
    monkeypatch.setenv("IBM_SDK_API_CLIENT_HEADERS", '{"X-Secret": "ambient"}')
    for name in ("OPENAI_API_BASE", "OPENAI_BASE_URL", "OPENAI_PROXY", "LANGSMITH_GATEWAY"):
        monkeypatch.setenv(name, f"{server.url}/ambient")
    assert (await answer(choice_of(env))).text == ANSWER
    assert not [each for each in server.requests if "ambient" in f"{each.path}{each.headers}{each.body}"]


async def test_the_next_turn_reuses_the_connection(route):
    server, env = route
    client = build_client(choice := choice_of(env))
    for _ in range(2):
        await answer(choice, client=client)
    assert server.requests[-1].handler is server.requests[-2].handler


async def test_gemini_gets_a_signature_on_past_calls(server):
    await answer(choice_of(server.env, "openai:gemini-3-flash"), HISTORY)
    assert server.prompts[0][2]["tool_calls"][0]["extra_content"]["google"]["thought_signature"]


async def test_a_watsonx_token_needs_no_sign_in(watsonx):
    env = watsonx.env | {"WATSONX_API_KEY": "", "WATSONX_USERNAME": "", "WATSONX_TOKEN": watsonx.token}
    await answer(choice_of(env | {"WATSONX_PROJECT_ID": "", "WATSONX_SPACE_ID": "space-1"}))
    assert watsonx.requests[-1].json["space_id"] == "space-1"


@pytest.mark.parametrize(
    ("spec", "env", "window", "images"),
    [
        ("openai:gpt-6-luna", {}, 1_050_000, True),
        ("openai:unknown", {}, DEFAULT_WINDOW, None),
        ("openai:unknown", {"OPENAI_BASE_URL": "http://localhost:11434/v1"}, 4096, None),
        ("ollama:qwen3", {}, 4096, None),
        ("ollama:qwen3", {"OLLAMA_CONTEXT_LENGTH": "16384"}, 16384, None),
    ],
)
def test_the_window_is_the_profiles_or_a_safe_default(server, spec, env, window, images):
    client = build_client(choice := choice_of(server.env | env, spec))
    assert (context_window(choice, client), accepts_images(client)) == (window, images)
