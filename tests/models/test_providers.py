"""Several providers at once: chatbot.toml, bare names and prices."""

import pytest

from chatbot.parts import Usage
from chatbot.phrases import UsageProblem
from chatbot.providers import choose_model, known_specs, price
from tests.models.support import answer, settings_of
from tests.servers.model import ANSWER, KEY, ModelServer

WORK = """# 社内のサーバー
[providers.work]
url = "{url}/v1"
key_variable = "WORK_API_KEY"

[models."work:big"]
context_tokens = 128000
"""


@pytest.fixture
def configure(tmp_path):
    def configure(text, encoding="utf-8", **env):
        (tmp_path / "chatbot.toml").write_bytes(text.encode(encoding))
        return settings_of({"WORK_API_KEY": KEY, **env}, tmp_path)

    return configure


@pytest.mark.parametrize(
    ("saved", "encoding"),
    [
        (WORK, "utf-8"),
        (WORK.replace("\n", "\r\n"), "utf-8-sig"),
        (WORK, "utf-16"),
        (WORK, "cp932"),
        (WORK.replace("providers.work", "Providers.Work").replace("/v1", "/v1/chat/completions "), "utf-8"),
    ],
)
async def test_a_named_provider_gets_its_own_key_and_window(server, configure, model_of, saved, encoding):
    configure(saved.format(url=server.url), encoding)
    model = model_of({"WORK_API_KEY": KEY, "OPENAI_API_KEY": "sk-another"}, "work:big")
    assert ((await answer(model)).text, model.budget) == (ANSWER, 120_000)
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("route", "protocol", "path"),
    [("compatible", "responses", "/v1/responses"), ("anthropic", "anthropic", "/v1/messages")],
    indirect=["route"],
)
async def test_a_named_provider_speaks_the_protocol_that_it_names(route, configure, model_of, protocol, path):
    server, _ = route
    configure(WORK.format(url=server.url).replace("key_variable", f'protocol = "{protocol}"\nkey_variable'))
    assert (await answer(model_of({"WORK_API_KEY": KEY}, "work:big"))).text == ANSWER
    assert server.requests[0].path == path


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"{url}/v1"', "“{url}/v1”", "straight quotes"),
        ("key_variable", "key_varaible", "unknown setting"),
        ("WORK_API_KEY", "sk-a-pasted-secret", "key_variable = "),
        ("WORK_API_KEY", "UNSET_KEY", "needs UNSET_KEY"),
        ("128000", '"128k"', "context_tokens = "),
        ('"work:big"', "big", "PROVIDER:NAME"),
    ],
)
def test_a_faulty_file_names_its_cause_and_shows_no_key(configure, old, new, cause):
    with pytest.raises(UsageProblem, match=cause) as caught:
        choose_model(configure(WORK.replace(old, new).format(url="https://llm.example")), "work:big")
    assert "pasted" not in caught.value.phrase.en


@pytest.mark.parametrize("saves", [True, False])
def test_a_bare_name_works_when_only_one_provider_has_it(server, configure, tmp_path, saves):
    with ModelServer() as other:
        server.models, other.models = ["big", "shared"], ["qwen3:latest", "shared"]
        settings = configure(WORK.format(url=server.url), OLLAMA_HOST=other.url)
        settings = settings.with_options({"CHATBOT_DB": None if saves else ":memory:"})
        assert [choose_model(settings, name).spec for name in ("BIG", "qwen3")] == [
            "work:big",
            "ollama:qwen3:latest",
        ]
        with pytest.raises(UsageProblem, match="ollama:shared, work:shared"):
            choose_model(settings, "shared")
    assert ("ollama:shared" in known_specs(settings)) == (tmp_path / "cache").exists() == saves


def test_ollamas_mistral_is_not_taken_for_the_provider(server, configure):
    server.models = ["mistral:7b", "mistral:latest"]
    settings = configure(
        "", OLLAMA_HOST=server.url, MISTRAL_API_KEY="key", MISTRAL_BASE_URL=f"{server.url}/none"
    )
    assert [
        choose_model(settings, name).spec for name in ("mistral:7b", "mistral", "mistral:mistral-large")
    ] == [
        "ollama:mistral:7b",
        "ollama:mistral:latest",
        "mistral:mistral-large",
    ]


def test_a_price_is_given_only_where_the_list_knows_the_model():
    fresh, cached = (
        price(Usage(100_000, 1_000, cached=n), "anthropic:claude-haiku-4-5") for n in (0, 100_000)
    )
    assert (fresh, cached) == (pytest.approx(0.105), pytest.approx(0.015))
    for spec in ("ollama:llama3", "openai:test-model", "openai:gpt-oss-120b", "work:big", "builtin"):
        assert price(Usage(100, 100), spec, "http://127.0.0.1:8000/v1") is None
