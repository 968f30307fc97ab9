from langchain_core.messages import AIMessageChunk

from chatbot.engine.models.clients import build_client
from chatbot.providers import choose_model
from chatbot.settings import load_settings
from tests.servers.model import KEY

IMAGE = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
TOOL = {
    "type": "function",
    "function": {
        "name": "get_weather",
        "description": "The forecast.",
        "parameters": {"type": "object", "properties": {"place": {"type": "string"}}},
    },
}


def _azure(server, name="my-deployment", version=""):
    return {
        "CHATBOT_MODEL": "azure",
        "AZURE_OPENAI_ENDPOINT": server.url,
        "AZURE_OPENAI_API_KEY": KEY,
        "AZURE_OPENAI_MODEL_NAME": name,
        "AZURE_OPENAI_API_VERSION": version,
    }


ROUTES = {
    "compatible": lambda server: server.env,
    "openai-responses": lambda server: {**server.env, "CHATBOT_MODEL": "openai:gpt-6-luna"},
    "azure-v1": _azure,
    "azure-dated": lambda server: _azure(server, version="2024-10-21"),
    "ollama": lambda server: {"CHATBOT_MODEL": "ollama:test-model", "OLLAMA_HOST": server.url},
    "databricks": lambda server: {
        "CHATBOT_MODEL": "databricks:my-endpoint",
        "DATABRICKS_HOST": server.url,
        "DATABRICKS_TOKEN": KEY,
    },
    "watsonx": lambda server: server.env,
}


def settings_of(env, home="/no-such-home"):
    return load_settings(environ={"CHATBOT_HOME": str(home), **env})


def choice_of(env, spec=None):
    return choose_model(settings_of(env), spec)


async def answer(choice, messages="Hi", client=None):
    """One streamed request with a tool on offer, merged."""
    merged = AIMessageChunk(content="")
    async for chunk in (client or build_client(choice)).bind_tools([TOOL]).astream(messages):
        merged += chunk
    return merged
