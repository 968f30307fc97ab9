import pytest

from tests.mcp_tools.support import Notes


@pytest.fixture
def notes(env, model, tmp_path):
    """A configured server named `notes`, and a model that can call it."""
    notes = Notes(tmp_path / "notes", env, model)
    notes.configure()
    return notes
