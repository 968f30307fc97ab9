"""A pytest plugin: a test that asks for `database` runs on SQLite and on a real PostgreSQL."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

import pytest

from tests.servers.postgres import PostgresServer, find_programs


@dataclass(frozen=True)
class Database:
    kind: str
    fresh: Callable[[], str]  # Gives the CHATBOT_DB of another empty database.


@pytest.fixture(scope="session")
def postgres_server():
    if not find_programs():
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing("PostgreSQL is not installed (Debian: apt-get install postgresql)")
    with PostgresServer() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, env, tmp_path):
    """Points `env` at an empty database."""
    server = request.getfixturevalue("postgres_server") if request.param == "postgres" else None
    made = []

    def fresh():
        made.append(server.fresh() if server else str(tmp_path / f"{uuid4()}.sqlite"))
        return made[-1]

    env["CHATBOT_DB"] = fresh()
    yield Database(request.param, fresh)
    if server:
        for url in made:
            server.drop(url)
