import io
import json
import os
import re
import signal
import sys
from typing import NamedTuple

import pytest

from chatbot.cli import run
from tests.drivers import Events


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def thread(self):
        return re.search("Thread ID: (.+)", self.err)[1]

    @property
    def events(self):
        return Events(map(json.loads, self.out.splitlines()))

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(env, tmp_path, monkeypatch, capsys):
    """Runs the command in this process, from the test's own folder, which saves the wait for imports."""
    monkeypatch.chdir(tmp_path)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    before = dict(os.environ)

    def call(*args, input=b"", **settings):
        os.environ.clear()
        os.environ.update(env | settings)
        stream = io.BytesIO(input) if isinstance(input, bytes) else input
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream, encoding="utf-8"))
        try:
            return Result(run([*map(str, args)]), *capsys.readouterr())
        finally:
            os.environ.clear()
            os.environ.update(before)
            for number, handler in handlers.items():
                signal.signal(number, handler)

    return call
