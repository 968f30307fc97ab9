import pytest

from tests.documents.support import Shelf
from tests.servers.embeddings import EmbeddingServer


@pytest.fixture
def shelf(env, tmp_path, capsys):
    return Shelf(env, tmp_path / "notes", capsys)


@pytest.fixture
def embeddings(env):
    with EmbeddingServer() as server:
        env.update(server.env)
        yield server
