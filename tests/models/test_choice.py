"""From settings to a model. Only a bare name makes a request."""

import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest

from chatbot.phrases import UsageProblem
from chatbot.providers import PROVIDERS, choose_model, redact
from chatbot.providers.endpoints import key_variable
from tests.models.support import choice_of, settings_of

OPENAI = {"OPENAI_API_KEY": "sk-openai-key"}
AZURE = {
    "AZURE_OPENAI_API_KEY": "azure-key",
    "AZURE_OPENAI_ENDPOINT": "https://mine.example/",
    "AZURE_OPENAI_MODEL_NAME": "chat",
}
DATABRICKS = {
    "CHATBOT_MODEL": "databricks:llama",
    "DATABRICKS_HOST": "dbc.example",
    "DATABRICKS_TOKEN": "dapi1",
}
WATSONX = {
    "CHATBOT_MODEL": "watsonx:ibm/granite",
    "WATSONX_URL": "https://wx.example",
    "WATSONX_API_KEY": "wx-key",
    "WATSONX_PROJECT_ID": "1",
}


@pytest.mark.parametrize(
    ("env", "spec"),
    [
        ({}, "builtin"),
        ({"OPENAI_API_KEY": " ", "OPENAI_API_VERSION": "2024-10-21"}, "builtin"),
        (OPENAI, "openai:gpt-6-luna"),
        (OPENAI | AZURE, "azure:chat"),
        (OPENAI | AZURE | {"CHATBOT_MODEL": "ＯｐｅｎＡＩ： gpt-5.5"}, "openai:gpt-5.5"),
        (OPENAI | {"CHATBOT_MODEL": "Builtin"}, "builtin"),
        ({"CHATBOT_MODEL": "ollama:qwen3:8b"}, "ollama:qwen3:8b"),
        ({"CHATBOT_MODEL": "openai:local", "OPENAI_BASE_URL": "http://127.0.0.1:1/v1"}, "openai:local"),
    ],
)
def test_the_model_follows_the_variables_that_are_set(env, spec):
    assert choice_of(env).spec == spec


def test_a_threads_model_beats_the_setting():
    assert choice_of(OPENAI | DATABRICKS, "openai").spec == "openai:gpt-6-luna"


@pytest.mark.parametrize(
    ("env", "missing"),
    [
        *[(env, name) for env in (AZURE, DATABRICKS, WATSONX) for name in env],
        (OPENAI | {"OPENAI_BASE_URL": "http://127.0.0.1:1/v1"}, "OPENAI_API_KEY"),
        (OPENAI | {"CHATBOT_MODEL": "openai:gpt-5.5"}, "OPENAI_API_KEY"),
        ({"OLLAMA_HOST": "0.0.0.0"}, "CHATBOT_MODEL"),
    ],
)
def test_half_a_configuration_names_what_is_missing(env, missing):
    if env is WATSONX and missing == "CHATBOT_MODEL":
        pytest.importorskip("langchain_ibm")  # Or else its absence is named first.
    with pytest.raises(UsageProblem, match=f"needs {missing}"):
        choice_of({**env, missing: ""})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CHATBOT_MODEL", "gpt-5.5"),
        ("CHATBOT_MODEL", "sk-openai-key"),
        ("OPENAI_BASE_URL", "sk-openai-key"),
        ("OPENAI_BASE_URL", "ftp://host/v1"),
        ("OPENAI_BASE_URL", "http://host:port/v1"),
        ("OPENAI_BASE_URL", "http://[::1/v1"),
        ("OPENAI_BASE_URL", "https://me:sk-openai-key@host/v1"),
        ("OPENAI_API_KEY", "“sk-openai-key”"),
        ("OPENAI_API_KEY", "sk-openai-key\r\nHeader: x"),
        ("CHATBOT_TEMPERATURE", "nan"),
        ("CHATBOT_TEMPERATURE", "0,5"),
        ("CHATBOT_MAX_TOKENS", "0"),
        ("CHATBOT_TIMEOUT", "inf"),
        ("CHATBOT_API", "soap"),
    ],
)
def test_a_malformed_setting_is_named_without_showing_a_key(server, name, value):
    with pytest.raises(UsageProblem, match=name) as caught:
        choice_of({**OPENAI, "OPENAI_BASE_URL": f"{server.url}/v1", name: value})
    assert "sk-openai-key" not in "".join(caught.value.phrase)


@pytest.mark.parametrize(
    ("env", "name", "value", "url"),
    [
        (OPENAI, "OPENAI_BASE_URL", "HTTP://host:1/v1/chat/completions/", "http://host:1/v1"),
        (OPENAI, "OPENAI_API_BASE", "https://other.example/v1", "https://other.example/v1"),
        (AZURE, "AZURE_OPENAI_ENDPOINT", "https://a.example/openai/v1/", "https://a.example/openai/v1"),
        (
            AZURE,
            "AZURE_OPENAI_ENDPOINT",
            "https://a.example/openai/deployments/x?y",
            "https://a.example/openai/v1",
        ),
        (DATABRICKS, "DATABRICKS_HOST", "dbc.example/?o=1", "https://dbc.example/serving-endpoints"),
        ({"CHATBOT_MODEL": "ollama:x"}, "OLLAMA_HOST", "", "http://127.0.0.1:11434/v1"),
        ({"CHATBOT_MODEL": "ollama:x"}, "OLLAMA_HOST", "0.0.0.0", "http://127.0.0.1:11434/v1"),
        ({"CHATBOT_MODEL": "ollama:x"}, "OLLAMA_HOST", "gpu:8000", "http://gpu:8000/v1"),
        ({"CHATBOT_MODEL": "ollama:x"}, "OLLAMA_HOST", "https://gpu.example/v1/", "https://gpu.example/v1"),
    ],
)
def test_urls_work_as_people_paste_them(env, name, value, url):
    assert choice_of({**env, name: value}).url == url


def test_only_openais_own_url_gets_the_responses_api_and_the_organisation_by_default():
    own = choice_of(OPENAI | {"OPENAI_ORG_ID": "org-1"})
    other = choice_of(OPENAI | {"OPENAI_ORG_ID": "org-1", "OPENAI_BASE_URL": "https://other.example/v1"})
    assert (own.protocol, dict(own.extra_headers)) == ("responses", {"OpenAI-Organization": "org-1"})
    assert (other.protocol, other.extra_headers) == ("chat", ())


def test_an_exported_key_never_goes_to_an_endpoint_from_the_file(tmp_path):
    (tmp_path / ".env").write_text("OPENAI_BASE_URL=https://other.example/v1")
    settings = settings_of(OPENAI, tmp_path)
    assert choose_model(settings, "openai:theirs").key == ""
    with pytest.raises(UsageProblem, match="never gets an exported key"):
        choose_model(settings)


def test_a_key_goes_only_to_its_own_provider():
    assert choice_of(OPENAI, "ollama:x").key == ""
    with pytest.raises(UsageProblem, match="AZURE_OPENAI_API_KEY"):
        choice_of(OPENAI | AZURE | {"AZURE_OPENAI_API_KEY": ""})


@pytest.mark.parametrize(
    "provider", [each for each in PROVIDERS.values() if each.keys], ids=lambda each: each.name
)
def test_a_saved_key_goes_only_to_the_url_that_it_was_saved_with(tmp_path, provider):
    key, url = provider.keys[0], provider.urls[0]
    saved_url = "" if provider.url else f"{url}=https://mine.example"
    (tmp_path / ".env").write_text(f"{key}=saved-key\n{saved_url}\nWATSONX_PROJECT_ID=1")
    assert key_variable(provider, settings_of({}, tmp_path)) == key
    for variable in provider.urls:
        with suppress(UsageProblem):  # Either it stops, or the key stays behind.
            moved = choose_model(
                settings_of({variable: "https://other.example/v1"}, tmp_path), f"{provider.name}:x"
            )
            assert moved.key_withheld and "saved-key" not in str(moved.headers)


def test_an_exported_key_of_a_named_only_provider_chooses_nothing():
    keys = {each.keys[0]: "a-key" for each in PROVIDERS.values() if not each.automatic}
    assert (len(keys), choice_of(keys).spec) == (8, "builtin")


def test_python_3_15_is_told_why_the_extra_cannot_be_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_ibm", None)
    monkeypatch.setattr("chatbot.providers.hosts.sys", SimpleNamespace(version_info=(3, 15, 1)))
    with pytest.raises(UsageProblem, match=r"cannot be installed on Python 3\.15"):
        choice_of(WATSONX)


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="the extra cannot be installed")
def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_ibm", None)
    with pytest.raises(UsageProblem, match=r'pip install .*"(/|\w:).+\[watsonx\]"'):
        choice_of(WATSONX)


def test_secrets_stay_out_of_text():
    env = OPENAI | {"CHATBOT_DB": "postgresql://me:pw@db/chat", "CHATBOT_MAX_TOKENS": "100000"}
    text = "sk-openai-key at postgresql://me:pw@db/chat, 100000"
    assert redact(text, settings_of(env)) == "*** at postgresql://me:***@db/chat, 100000"
    assert "sk-openai-key" not in repr(choice_of(env))
