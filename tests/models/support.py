from operator import attrgetter

import pytest

from chatbot.engine.request import Request, Utterance
from chatbot.engine.tool import Function
from chatbot.parts import File, Text
from chatbot.providers import choose_model
from chatbot.settings import load_settings
from tests.servers import dialects
from tests.servers.claude import ClaudeServer
from tests.servers.model import KEY, ModelServer
from tests.servers.watsonx import WatsonxServer

IMAGE = File.of("dot.png", "image/png", b"\0\0\0")
TOOL = Function(
    "get_weather", "The forecast.", {"type": "object", "properties": {"place": {"type": "string"}}}
)


def azure(server, name="my-deployment", version=""):
    return {
        "CHATBOT_MODEL": "azure",
        "AZURE_OPENAI_ENDPOINT": server.url,
        "AZURE_OPENAI_API_KEY": KEY,
        "AZURE_OPENAI_MODEL_NAME": name,
        "AZURE_OPENAI_API_VERSION": version,
    }


def ollama(server):
    return {"CHATBOT_MODEL": "ollama:test-model", "OLLAMA_HOST": server.url}


def databricks(server):
    return {"CHATBOT_MODEL": "databricks:my-endpoint", "DATABRICKS_HOST": server.url, "DATABRICKS_TOKEN": KEY}


_OWN = attrgetter("env")
# Each provider and API: its stand-in, and the variables that choose it.
ROUTES = {
    "compatible": (ModelServer, _OWN),
    "openai-responses": (ModelServer, lambda server: {**server.env, "CHATBOT_MODEL": "openai:gpt-6-luna"}),
    "azure-v1": (ModelServer, azure),
    "azure-dated": (ModelServer, lambda server: azure(server, version="2024-10-21")),
    "ollama": (ModelServer, ollama),
    "databricks": (ModelServer, databricks),
    "databricks-gemini": (dialects.GeminiOnDatabricks, _OWN),
    "watsonx": (WatsonxServer, _OWN),
    "anthropic": (ClaudeServer, _OWN),
    "gemini": (dialects.Gemini, _OWN),
    "openrouter": (dialects.GeminiOnOpenRouter, _OWN),
    "deepseek": (dialects.DeepSeek, _OWN),
    "groq": (dialects.Groq, _OWN),
    "mistral": (dialects.Mistral, _OWN),
    "lmstudio": (dialects.LMStudio, _OWN),
    "llamacpp": (dialects.LlamaCpp, _OWN),
}
# One route for each library and API, where providers cannot differ.
PROTOCOLS = ["compatible", "openai-responses", "anthropic", "watsonx"]
each_protocol = pytest.mark.parametrize("route", PROTOCOLS, indirect=True)


def settings_of(env, home="/dev/null/no-such-home"):
    return load_settings(environ={"CHATBOT_HOME": str(home), **env})


def choice_of(env, spec=None):
    return choose_model(settings_of(env), spec)


def user(text, *images):
    return Utterance("user", (Text(text), *images))


async def answer(model, messages=None, *, pieces=None, notices=None, **options):
    """One request with a tool on offer. A busy server is retried only if there is a list for the notices."""
    request = Request("Be brief.", messages or [user("Hi")], [TOOL], **options)
    notify = None if notices is None else notices.append
    return await model.complete(
        request, notify, lambda piece: None if pieces is None else pieces.append(piece)
    )
