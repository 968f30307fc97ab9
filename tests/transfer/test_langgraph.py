"""Importing another program's checkpoint file."""

import json
import pickle
import sqlite3
from contextlib import closing
from typing import Annotated, TypedDict

import ormsgpack
import pytest
from langchain_core.messages import AIMessage, RemoveMessage, SystemMessage, ToolMessage
from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph, add_messages

from chatbot.phrases import Problem

UUID = "5b0c9f0e-6a52-4a43-8d0e-0f3f1c7d2b11"


def in_batches(messages, writes):
    for write in writes:
        messages = add_messages(messages, write)
    return messages


class DeltaState(TypedDict):
    messages: Annotated[list, DeltaChannel(in_batches, snapshot_frequency=5)]


def talk(connection, thread, *lines, state=MessagesState):
    """Today's LangGraph, with a model that shouts back."""
    builder = StateGraph(state).add_node(
        "bot", lambda s: {"messages": AIMessage(s["messages"][-1].text.upper())}
    )
    graph = builder.add_edge(START, "bot").compile(SqliteSaver(connection))
    for line in lines:
        messages = [("user", line)] if isinstance(line, str) else line
        result = graph.invoke({"messages": messages}, {"configurable": {"thread_id": thread}})
    return result["messages"]


def connect(path):
    return closing(sqlite3.connect(path, check_same_thread=False))


def packed(code, *parts):
    return ormsgpack.Ext(code, ormsgpack.packb(parts))


def checkpoint(**channels):
    return {"v": 1, "ts": "2024-11-10T03:00:00+00:00", "channel_values": channels, "pending_sends": []}


def write_2024(path, **threads):
    """The tables and encoding of November 2024. A thread is its channels, or a stored (type, blob)."""
    with connect(path) as connection, connection:
        connection.execute("PRAGMA journal_mode = WAL")
        keys = "thread_id TEXT, checkpoint_ns TEXT, checkpoint_id TEXT"
        connection.execute(
            f"CREATE TABLE checkpoints ({keys}, parent_checkpoint_id, type, checkpoint, metadata)"
        )
        connection.execute(f"CREATE TABLE writes ({keys}, task_id, idx, channel, type, value)")
        for number, (thread, saved) in enumerate(threads.items()):
            stored = saved if isinstance(saved, tuple) else ("msgpack", ormsgpack.packb(checkpoint(**saved)))
            connection.execute(
                "INSERT INTO checkpoints VALUES (?, '', ?, NULL, ?, ?, '{}')", (thread, number, *stored)
            )
    return path


def message_2024(kind, content):
    name = {"human": "HumanMessage", "ai": "AIMessage"}[kind]
    fields = {"content": content, "type": kind, "name": None, "id": content, "example": False}
    return packed(5, f"langchain_core.messages.{kind}", name, fields, "model_validate_json")


GREETING = {"messages": [message_2024("human", "こんにちは"), message_2024("ai", "どうも☔")]}


def test_a_2024_thread_resumes_under_its_old_id(chatbot, model, tmp_path):
    path = write_2024(tmp_path / "old.sqlite", **{UUID.upper(): GREETING})
    assert "chatbot import" in chatbot.run("threads", "--db", path).stderr
    assert UUID in chatbot.run("import", path).stdout
    assert chatbot.json("threads")[0]["updated"] == "2024-11-10T03:00:00+00:00"
    assert chatbot.run("ask", "-t", UUID, "続けて").returncode == 0
    assert [message["content"] for message in model.prompts[-1][1:]] == ["こんにちは", "どうも☔", "続けて"]


def test_the_json_tables_of_early_2024_are_read(files):
    said = {"lc": 1, "type": "constructor", "id": ["langchain", "HumanMessage"], "kwargs": {"content": "hi"}}
    with connect(files.folder / "old") as connection, connection:
        connection.execute("CREATE TABLE checkpoints (thread_id, thread_ts, parent_ts, checkpoint, metadata)")
        blob = json.dumps(checkpoint(messages=[said])).encode()
        connection.execute("INSERT INTO checkpoints VALUES (?, '1', NULL, ?, NULL)", (UUID, blob))
    files.load(files.folder / "old")
    assert files.branches(UUID) == ([["hi"]], 1)


@pytest.mark.parametrize("state", [MessagesState, DeltaState])
def test_a_thread_of_today_is_followed_as_it_grows(files, state):
    path, added = files.folder / "theirs.sqlite", []
    for line in "abcd":
        with connect(path) as connection:
            messages = talk(connection, "1", line, state=state)
        [thread] = files.load(path)
        added.append(thread["added"])
        assert files.branches(thread["id"]) == ([[message.text for message in messages]], 1)
    assert added == [2, 2, 2, 2]


@pytest.mark.parametrize("state", [MessagesState, DeltaState])
def test_a_message_that_the_source_removed_stays_out(files, state):
    with connect(files.folder / "theirs") as connection:
        answer = talk(connection, UUID, "a", state=state)[-1]
        talk(connection, UUID, [RemoveMessage(answer.id), ("user", "b")], state=state)
    files.load(files.folder / "theirs")
    assert files.branches(UUID) == ([["a", "b", "B"]], 1)


def test_thread_1_of_two_files_makes_two_threads_whose_ids_are_printed(files):
    for name in ("one", "two"):
        with connect(files.folder / name) as connection:
            talk(connection, "1", "hi")
    [one], [two] = files.load(files.folder / "one"), files.load(files.folder / "two")
    assert one["id"] != two["id"]
    files.run("import", (files.folder / "one").rename(files.folder / "moved"))
    assert files.out.startswith(one["id"]) and 'thread "1"' in files.out


async def test_instructions_and_tool_calls_reach_the_next_model(files, model, open_chat):
    call = {"id": "c1", "name": "my.search", "args": {"q": "rain"}}
    history = [SystemMessage("Rhyme."), ("user", "Rain?"), AIMessage("", tool_calls=[call])]
    with connect(files.folder / "theirs") as connection:
        talk(connection, UUID, [*history, ToolMessage("wet", tool_call_id="c1")])
    files.load(files.folder / "theirs")
    assert (await open_chat(UUID).say("Thanks")).status == "answered"
    system, _, asked, result, *_ = model.prompts[-1]
    assert system["content"].startswith("Rhyme.") and result["content"] == "wet"
    assert asked["tool_calls"][0]["function"] == {"name": "my_search", "arguments": '{"q": "rain"}'}


@pytest.mark.parametrize("still_open", [True, False])
def test_the_source_is_never_changed(files, still_open):
    folder = files.folder / "their app?#"
    folder.mkdir()
    with connect(folder / "db") as connection:
        talk(connection, UUID, "a")
        if not still_open:
            connection.close()
        before = {file.name: file.read_bytes() for file in folder.iterdir()}
        assert ("db-wal" in before) == still_open
        files.load(folder / "db")
        assert {file.name: file.read_bytes() for file in folder.iterdir()} == before
    assert files.branches(UUID) == ([["a", "A"]], 1)


def test_a_call_planted_in_a_checkpoint_does_not_run(files):
    mark = files.folder / "ran"

    class Planted:
        def __reduce__(self):
            return mark.mkdir, ()

    as_msgpack = packed(0, "os", "mkdir", str(mark))
    as_json = {"lc": 2, "type": "constructor", "id": ["os", "mkdir"], "args": [str(mark)]}
    path = write_2024(
        files.folder / "planted",
        msgpack=GREETING | {"other": as_msgpack},
        json=("json", json.dumps(checkpoint(messages=["hi"], other=as_json)).encode()),
        pickled=("pickle", pickle.dumps(Planted())),
    )
    assert len(files.load(path, status=1)) == 2
    assert 'thread "pickled"' in files.err and not mark.exists()
    JsonPlusSerializer(allowed_msgpack_modules=True).loads_typed(("msgpack", ormsgpack.packb(as_msgpack)))
    assert mark.exists(), "A trusting reader does run it"


def test_bad_threads_are_named_and_the_rest_come_in(files):
    wrapped = "core"
    for _ in range(50):
        wrapped = packed(0, "builtins", "set", wrapped)
    bad = {
        "torn": ("msgpack", b"\x85\xa1v"),
        "null": ("msgpack", None),
        "counter": {"count": 3},
        "odd": {"messages": [message_2024("human", "half"), 5]},
        "deep": {"messages": [wrapped]},
    }
    assert len(files.load(write_2024(files.folder / "mixed", **bad, good=GREETING), status=1)) == 1
    assert [line.split('"')[1] for line in files.err.splitlines()] == [*bad]
    assert "half" not in files.dump()


def test_a_database_of_another_kind_is_explained(files):
    files.dump()
    with connect(files.folder / "shop") as connection:
        connection.execute("CREATE TABLE orders (id)")
    whole = write_2024(files.folder / "whole", good=GREETING).read_bytes()
    (files.folder / "torn").write_bytes(whole[:200])
    causes = {
        "shop": "no LangGraph",
        "torn": "cannot be read",
        "home/checkpoints/chatbot.sqlite": "chatbot export",
    }
    for name, cause in causes.items():
        with pytest.raises(Problem, match=cause):
            files.run("import", files.folder / name)
