from contextlib import ExitStack, closing

import pytest

from chatbot.settings import load_settings
from chatbot.store import open_store


@pytest.fixture
def url(postgres_server, env):
    """Points `env` at an empty PostgreSQL database."""
    env["CHATBOT_DB"] = made = postgres_server.fresh()
    yield made
    postgres_server.drop(made)


@pytest.fixture
def connect(url, env):
    """Opens the store with a session of its own, as another process would."""
    with ExitStack() as stack:
        yield lambda at=url: stack.enter_context(
            closing(open_store(load_settings(environ=env | {"CHATBOT_DB": at})))
        )
