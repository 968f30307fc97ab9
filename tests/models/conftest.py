from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from chatbot.engine.models.model import Model
from chatbot.providers import choose_model
from tests.models.support import ROUTES, settings_of
from tests.servers.model import ModelServer
from tests.servers.watsonx import WatsonxServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def watsonx(tmp_path, monkeypatch):
    if not find_spec("langchain_ibm"):
        pytest.skip("needs the watsonx extra")
    with WatsonxServer(tmp_path) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
        yield server


@pytest.fixture
def open_route(request):
    """Starts a provider's stand-in, and gives it with the variables that choose it."""
    with ExitStack() as servers:

        def open_route(name):
            kind, variables = ROUTES[name]
            server = (
                request.getfixturevalue("watsonx") if kind is WatsonxServer else servers.enter_context(kind())
            )
            return server, variables(server)

        yield open_route


@pytest.fixture(params=ROUTES)
def route(request, open_route):
    return open_route(request.param)


@pytest.fixture
async def model_of(tmp_path):
    models = []

    def model_of(env, spec=None):
        settings = settings_of(env, tmp_path)
        models.append(Model(choose_model(settings, spec), settings))
        return models[-1]

    yield model_of
    for model in models:
        await model.aclose()
