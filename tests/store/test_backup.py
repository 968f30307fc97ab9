"""`chatbot backup`, and what a plain copy of the file holds."""

import asyncio
import sqlite3
import threading
from contextlib import closing

from tests.servers.model import Reply
from tests.store.support import bytes_of, until


async def test_a_backup_opens_with_its_steps_and_its_waiting_question(database, open_chat, run, tmp_path):
    chat = open_chat()
    for line in ("/title 旅行", "What is the date?", "/retry", "明日の東京の天気は？"):
        await chat.say(line)
    folder = tmp_path / "backups"
    folder.mkdir()
    status, said = run("backup", folder / "a b?.db")
    assert (status, said[:21]) == (0, "Backed up 1 thread to")
    assert [(file.name, file.stat().st_mode & 0o777) for file in folder.iterdir()] == [("a b?.db", 0o600)]

    restored = open_chat(chat.id, CHATBOT_DB=str(folder / "a b?.db"))
    assert restored.shown == chat.shown
    for line in ("/steps 1", "/steps", "/branches"):
        assert await restored.say(line) == await chat.say(line)
    events = await restored.say("15時")
    assert (events.status, len(events.of("tool_result"))) == ("answered", 1)


async def test_a_backup_does_not_wait_for_an_answer(database, model, open_chat, run, tmp_path):
    chat = open_chat()
    model.script(Reply("Half", hold=(hold := threading.Event())))
    turn = asyncio.create_task(chat.say("first"))
    await until(lambda: ("assistant", "Half", "unfinished") in chat.shown)
    assert run("backup", tmp_path / "copy")[0] == 0
    hold.set()
    assert (await turn).status == "answered"
    restored = open_chat(chat.id, CHATBOT_DB=str(tmp_path / "copy"))
    assert restored.shown == [("user", "first", "complete"), ("assistant", "Half", "unfinished")]


async def test_a_backup_replaces_nothing_unasked(open_chat, run, tmp_path):
    (old := tmp_path / "old").write_text("precious")
    assert run("backup", old, "--force")[1].startswith("chatbot: There is no database")
    chat = open_chat()
    await chat.say("hello")
    assert "backup --force" in run("backup", old)[1]
    assert "the database itself" in run("backup", chat.store.location, "--force")[1]
    assert "cannot be written" in run("backup", tmp_path / "missing/new")[1]
    assert old.read_text() == "precious"
    assert run("backup", old, "--force")[0] == 0
    await open_chat(CHATBOT_DB=str(old)).say("hello")
    assert "open in another program" in run("backup", old, "--force")[1]


def in_main_file(chat, tmp_path, sql):
    (copy := tmp_path / "plain-copy").write_bytes(bytes_of(chat.store.location))
    with closing(sqlite3.connect(f"{copy.as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute(sql).fetchall()


async def test_the_main_file_is_whole_whenever_the_program_is_idle(open_chat, tmp_path):
    chat = open_chat()
    await chat.say("hello")
    assert in_main_file(chat, tmp_path, "SELECT count(*) FROM messages") == [(2,)]
    await chat.say("/title Kept")
    await until(lambda: in_main_file(chat, tmp_path, "SELECT title FROM threads") == [("Kept",)])


async def test_the_main_file_catches_up_once_a_reader_has_gone(open_chat, tmp_path, monkeypatch):
    monkeypatch.setattr("chatbot.store.sqlite.upkeep._RETRY_SECONDS", 0.02)
    chat = open_chat()
    await chat.say("hello")
    with closing(sqlite3.connect(chat.store.location)) as reader:
        reader.executescript("BEGIN; SELECT * FROM messages")
        await chat.say("hello again")
        assert in_main_file(chat, tmp_path, "SELECT count(*) FROM messages") == [(2,)]
    await until(lambda: in_main_file(chat, tmp_path, "SELECT count(*) FROM messages") == [(4,)])
