import os
from unittest import mock

import pytest

from chatbot import cli


@pytest.fixture
def run(env, capsys):
    """The command, in this process. Returns its status and all that it printed."""

    def run_(*args):
        with mock.patch.dict(os.environ, env, clear=True):
            status = cli.run([*map(str, args)])
        return status, "".join(capsys.readouterr())

    return run_
