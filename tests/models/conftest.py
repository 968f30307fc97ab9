import pytest

from tests.models.support import ROUTES
from tests.servers.model import ModelServer
from tests.servers.watsonx import WatsonxServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def watsonx(tmp_path, monkeypatch):
    with WatsonxServer(tmp_path) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
        yield server


@pytest.fixture(params=ROUTES)
def route(request):
    """Each provider and API in turn: its server, and the variables that choose it."""
    server = request.getfixturevalue("watsonx" if request.param == "watsonx" else "server")
    return server, ROUTES[request.param](server)
