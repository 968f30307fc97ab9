"""A migration is all or nothing, whatever stops it, and whoever else starts it."""

import json
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from chatbot.cli import migrating
from chatbot.settings import load_settings
from chatbot.store import open_store, schema
from chatbot.store.database import StoreFault
from chatbot.store.transcript import all_entries
from tests.released import FIXTURES, restore, shown
from tests.store.support import full_disk

THREAD = "5c4e3a10-0002-4000-8000-00000000c0de"
KILLED_HALFWAY = """
import os, signal
from chatbot.settings import load_settings
from chatbot.store import open_store, schema
schema._BATCH = 10
open_store(load_settings(), lambda done, total: done > total / 2 and os.kill(os.getpid(), signal.SIGKILL))
"""


def assert_whole(env):
    with closing(open_store(load_settings(environ=env))) as store:
        for thread, before in shown(1).items():
            now = all_entries(store, store.threads.get(thread))
            assert [entry["content"] for entry in now] == [entry["content"] for entry in before["entries"]]


def version_of(file):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute("SELECT version FROM chatbot_schema").fetchone()[0]


@pytest.fixture
def file(env, tmp_path):
    env["CHATBOT_DB"] = shutil.copy(FIXTURES / "version-1/threads.sqlite", str(tmp_path))
    return env["CHATBOT_DB"]


def test_a_kill_halfway_loses_nothing(database, env):
    restore(1, env["CHATBOT_DB"])
    assert subprocess.run([sys.executable, "-c", KILLED_HALFWAY], env=env).returncode == -9
    assert_whole(env)


def test_of_several_that_start_together_one_migrates(database, env, monkeypatch):
    restore(1, env["CHATBOT_DB"])
    together, version, finished = threading.Barrier(3), schema._version, []
    looked = threading.local()

    def all_see_version_1(db):
        found = version(db)
        if not vars(looked):
            looked.once = together.wait(30)
        return found

    def start(_):
        open_store(load_settings(environ=env), lambda done, total: finished.append(done == total)).close()

    with monkeypatch.context() as patch, ThreadPoolExecutor(3) as pool:
        patch.setattr(schema, "_version", all_see_version_1)
        [*pool.map(start, range(3))]
    assert sum(finished) == 1
    assert_whole(env)


def test_a_disk_that_fills_halfway_loses_nothing(file, env):
    with full_disk(room=40_000), pytest.raises(StoreFault, match="the disk is full"):
        open_store(load_settings(environ=env))
    assert version_of(file) == 1
    assert_whole(env)


@pytest.mark.parametrize("room", [0, 40_000])
def test_with_no_room_to_migrate_it_is_still_read_but_takes_no_writes(file, run, tmp_path, room):
    (new := tmp_path / "new.json").write_text(json.dumps({"messages": ["Hi"]}))
    with full_disk(room):
        for command in (["threads"], ["show", THREAD], ["export"], ["search", "What are"]):
            status, said = run(*command)
            assert (status, "What are" in said) == (0, True), said
        status, said = run("import", new)
        assert (status, "the disk is full" in said) == (1, True), said
    assert version_of(file) == 1


def test_a_long_migration_shows_progress_in_batches_of_bounded_size(file, run, env, monkeypatch):
    monkeypatch.setattr(migrating, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(schema, "_BATCH", 30)
    monkeypatch.setattr(schema, "_BATCH_CHARACTERS", 1000)
    lines = [line.split() for line in run("threads")[1].splitlines() if line.startswith("Upgrading")]
    assert len(lines) > 10 and lines[-1][3] == lines[-1][5]
    assert "Upgrading" not in run("threads")[1]
    assert_whole(env)


def test_an_image_that_was_imported_cut_short_stops_nothing(file, env):
    with closing(sqlite3.connect(file)) as connection, connection:
        assert connection.execute(
            "UPDATE messages SET data = replace(data, 'gg==', 'g') WHERE data LIKE '%gg==%'"
        ).rowcount
    assert_whole(env)
