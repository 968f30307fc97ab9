"""What stays on disk after deleting, locking and chatting in memory, and what a full disk still allows."""

import asyncio
import json
import os
import shutil
import signal
import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from chatbot.phrases import Problem
from chatbot.store import Store
from chatbot.store.database import StoreFault
from chatbot.store.schema import migrate
from chatbot.store.sqlite import MEMORY, Sqlite, erasure, upkeep
from chatbot.terminal.setup.saving import save_variables
from chatbot.transfer.target import Target
from tests.store.support import bytes_of, full_disk, until

SECRET = b"Erasedtown"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(upkeep, "_PATIENCE_SECONDS", 0.05)


@pytest.fixture
async def chat(open_chat):
    chat = open_chat()
    await chat.say(f"I live in {SECRET.decode()}")
    return chat


def stored(chat):
    return bytes_of(*Path(chat.store.location).parent.iterdir())


def unerased(chat):
    with closing(sqlite3.connect(chat.store.location)) as connection:
        return erasure.unerased(connection)


@contextmanager
def reading(chat):
    with closing(sqlite3.connect(chat.store.location)) as reader:
        reader.executescript("BEGIN; SELECT * FROM messages")
        yield


async def test_a_delete_that_a_reader_holds_up_says_so_and_the_next_command_finishes_it(chat, run):
    with reading(chat):
        chat.store.threads.delete(chat.id)
        assert "its text remains in" in chat.store.db.scrub().en
        await chat.close()
        assert SECRET in stored(chat)
        idle = sqlite3.connect(
            chat.store.location
        )  # So that the reader does not tidy up as the last to close.
        idle.execute("SELECT * FROM threads").fetchall()
    with closing(idle):
        assert SECRET in stored(chat)
        assert run("threads")[0] == 0
        assert (SECRET in stored(chat), unerased(chat)) == (False, 0)


async def test_an_open_chat_finishes_the_erasure_by_itself(chat, monkeypatch):
    monkeypatch.setattr(upkeep, "_RETRY_SECONDS", 0.02)
    with reading(chat):
        chat.store.threads.delete(chat.id)
        assert chat.store.db.scrub()
    await until(lambda: SECRET not in stored(chat) and not unerased(chat))


async def test_with_no_room_to_rewrite_the_file_the_text_still_goes(chat, monkeypatch):
    usage = shutil.disk_usage("/")._replace(free=100)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: usage)
        chat.store.threads.delete(chat.id)
        assert "fragments of its text may remain" in (remains := chat.store.db.scrub().en)
        assert "the disk is full" in remains
        assert (SECRET in stored(chat), unerased(chat)) == (False, 1)
    assert (chat.store.db.scrub(), unerased(chat)) == (None, 0)


async def test_a_large_file_is_not_rewritten_while_anyone_is_being_answered(chat, open_chat, monkeypatch):
    monkeypatch.setattr(erasure, "QUICK_BYTES", 0)
    release = open_chat().store.db.try_lock("another thread")
    chat.store.threads.delete(chat.id)
    assert "being answered" in chat.store.db.scrub().en
    assert (SECRET in stored(chat), unerased(chat)) == (False, 1)
    release()
    await until(lambda: not unerased(chat))


def test_another_programs_file_is_never_rewritten(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "theirs")) as theirs:
        theirs.executescript("CREATE TABLE invoices (id); PRAGMA user_version = 7")
    before = file.read_bytes()
    Sqlite(file).close()
    assert file.read_bytes() == before


async def test_no_lock_file_outlives_its_turn_or_its_process(chat):
    folder = Path(f"{chat.store.location}.locks")
    assert [*folder.iterdir()] == []
    (folder / "left by a dead process").touch()
    os.utime(folder / "left by a dead process", (0, 0))
    chat.store.db.try_lock("held at the end")
    await chat.close()
    assert [*folder.iterdir()] == []


def test_removing_lock_files_never_lets_two_in(tmp_path):
    inside, most = [], []

    def contend():
        with closing(Sqlite(tmp_path / "db")) as db:
            for _ in range(150):
                if release := db.try_lock("thread"):
                    inside.append(1)
                    time.sleep(0)
                    most.append(len(inside))
                    inside.pop()
                    release()

    workers = [threading.Thread(target=contend) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert set(most) == {1}


def test_a_database_in_memory_is_private_and_has_locks_and_checkpoints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Sqlite(MEMORY)) as db, closing(Sqlite(MEMORY)) as other:
        migrate(db)
        assert not other.tables()
        assert db.checkpoint_connection().execute("SELECT count(*) FROM threads").fetchall() == [(0,)]
        release = db.try_lock("a")
        assert db.try_lock("a") is None
        release()
        assert db.try_lock("a")
        db.check()
    assert [*tmp_path.iterdir()] == []


async def test_closing_leaves_no_thread_or_descriptor_open(chat):
    await chat.say("/title New")
    await chat.close()
    open_files = [str(link.resolve()) for link in Path("/dev/fd").iterdir()]
    assert [name for name in open_files if name.startswith(chat.store.location)] == []
    assert "chatbot-upkeep" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("crashed", [False, True])
async def test_a_full_disk_can_be_read_and_is_written_again_once_there_is_room(chat, run, tmp_path, crashed):
    copy = tmp_path / "copy"
    with reading(chat):
        await chat.say("This turn is only in the log")
        for end in ("", "-wal")[: 1 + crashed]:
            Path(f"{copy}{end}").write_bytes(bytes_of(chat.store.location + end))
    with full_disk():
        for command in (["threads"], ["show", chat.id], ["export"], ["search", "live"]):
            status, said = run(*command, "--db", copy)
            assert (status, SECRET.decode() in said) == (0, True), said
        assert ("only in the log" in run("show", chat.id, "--db", copy)[1]) == crashed
        store = Store(Sqlite(copy))
        with pytest.raises(Problem, match="the disk is full"):
            store.threads.set(chat.id, title="New")
    with closing(store):
        store.threads.set(chat.id, title="New")
        assert store.threads.get(chat.id).title == "New"


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="Only Linux has unnamed files")
async def test_an_unfinished_export_has_no_name_for_a_kill_to_leave(chat, tmp_path):
    (folder := tmp_path / "out").mkdir()
    with Target(folder / "all.md", chat.store, "export", overwrite=False).draft() as file:
        file.write(b"text" * 10_000)
        assert [*folder.iterdir()] == []
    assert [(file.name, file.stat().st_size) for file in folder.iterdir()] == [("all.md", 40_000)]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("command", [["backup"], ["export", "-o"]])
async def test_a_signal_leaves_no_unfinished_file(chat, run, tmp_path, monkeypatch, command, number):
    (folder := tmp_path / "out").mkdir()
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(number))
    with pytest.raises(SystemExit, match=str(128 + number)):
        run(*command, folder / "file")
    assert [*folder.iterdir()] == []


async def test_both_ways_of_deleting_say_what_remains_and_only_then(chat, open_chat, chatbot):
    others = [open_chat() for _ in range(2)]
    for other in others:
        await other.say("hello")
    with reading(chat):
        assert "its text remains in" in (said := (await chat.say("/delete --yes")).text_of("notice"))
        assert "Deleted" not in said
        process = await asyncio.to_thread(chatbot.run, "delete", "--yes", others[0].id, "--json")
        assert "its text remains in" in json.loads(process.stdout)["remains"]
    assert "Deleted." in (await others[1].say("/delete --yes")).text_of("notice")
    assert SECRET not in stored(chat)


async def test_a_send_that_a_full_disk_fails_keeps_its_attachments(model, open_chat, tmp_path):
    (file := tmp_path / "memo.txt").write_text("合言葉は山です。", encoding="utf-8")
    await (chat := open_chat()).say(f"/attach {file}")
    with full_disk():
        assert "the disk is full" in (await chat.say("Read it")).text_of("error")
    assert isinstance(chat.conversation.problem, StoreFault)
    assert (await chat.say("Read it")).status == "answered"
    assert "合言葉は山です。" in model.prompts[-1][-1]["content"]


def test_setup_on_a_full_disk_leaves_the_old_settings_and_no_draft(tmp_path):
    (home := tmp_path / "settings").mkdir()
    (file := home / ".env").write_text("CHATBOT_UNITS=metric\n")
    with full_disk(), pytest.raises(Problem, match="Cannot write"):
        save_variables(file, {"OPENAI_API_KEY": "sk-secret"})
    assert ([*home.iterdir()], file.read_text()) == ([file], "CHATBOT_UNITS=metric\n")
