"""The JSON export, and importing it into the same database or another."""

import copy
import json
import random
import sys
import time

import pytest

from chatbot.parts import File, Text
from chatbot.store.records import Details, Thread
from chatbot.store.transcript import all_entries
from chatbot.terminal.card import draw_card
from chatbot.terminal.style import Style
from tests.servers.model import Reply

WEATHER = "What's the weather in Tokyo tomorrow?"


async def say(chat, *lines):
    for line in lines:
        events = await chat.say(line)
        assert events.status != "failed", events
    return events


@pytest.fixture
async def eventful(open_chat, files):
    """A thread with a forecast, a file, branches and a summary, and a fork of it that waits."""
    chat = open_chat()
    await say(
        chat, "/system Be brief", f"/attach {files.write('メモ', 'note.txt')}", "hello", WEATHER, "8 pm"
    )
    head = chat.conversation.history.head
    chat.store.append(chat.id, head, "summary", Text("Greetings."), details=Details(through=1))
    chat.conversation.hold("Typed meanwhile", [File.of_text("a.txt", "あ")])
    await say(
        chat,
        "What day is it?",
        "/retry",
        "/edit 1 hi",
        "/rewind 0",
        "/branch 2",
        "/title 旅行",
        "/model builtin",
    )
    origin = chat.id
    await say(chat, "/fork 2", "What's the weather on Sunday?")
    assert chat.conversation.thread.waiting
    return chat, origin


def stored(chat, thread):
    """Everything on each branch, but for row numbers."""
    return [
        [
            m._replace(id=0, parent=0, summary=m.summary and chat.store.messages.get(m.summary).content)
            for m in chat.store.messages.path(branch.head)
        ]
        for branch in chat.store.threads.branches(thread)
    ]


async def test_everything_survives_a_trip_through_json(database, eventful, files, open_chat):
    chat, origin = eventful
    text, there = files.dump(), {"CHATBOT_DB": database.fresh()}
    [other] = files.load(files.write({"messages": ["Shifts every row number"]}), **there)
    files.load(files.write(text), **there)
    arrived = open_chat(**there)
    arrived.store.threads.delete(other["id"])

    assert files.dump(**there) == text
    for thread in (origin, chat.id):
        assert stored(arrived, thread) == stored(chat, thread)
    fields = ("id", "title", "model", "system", "branch", "updated", "turns", "waiting")
    before, after = (
        [[getattr(t, f) for f in fields] for t in c.store.threads.newest()] for c in (chat, arrived)
    )
    assert after == before
    assert [(m.content, m.of(File)[0].name) for m in arrived.store.messages.unsent(origin)] == [
        ("Typed meanwhile", "a.txt")
    ]
    assert [thread["added"] for thread in files.load(files.write(text), **there)] == [0, 0]


async def test_a_fork_exported_alone_is_whole_and_takes_its_answer(eventful, files, open_chat):
    chat, _ = eventful
    text, there = files.dump(chat.id[:8]), {"CHATBOT_DB": str(files.folder / "there")}
    files.load(files.write(text), **there)
    assert files.dump(**there) == text
    arrived = open_chat(chat.id, **there)
    assert arrived.shown == chat.shown
    events = await say(arrived, "morning")
    assert events.status == "answered"
    assert events.of("tool_call")[-1]["args"]["place"] == "Tokyo"


@pytest.mark.parametrize("deleted", [0, 1])
async def test_deleting_an_imported_thread_or_its_fork_spares_the_other(eventful, files, open_chat, deleted):
    chat, origin = eventful
    there, threads = {"CHATBOT_DB": str(files.folder / "there")}, [origin, chat.id]
    files.load(files.write(files.dump()), **there)
    open_chat(**there).store.threads.delete(threads.pop(deleted))
    assert files.branches(*threads, **there) == files.branches(*threads)


async def test_visitors_are_exported_only_when_asked_for_and_stay_visitors(files, open_chat):
    chat = open_chat()
    chat.store.threads.create(Thread(chat.id, public=True))
    await say(chat, "What day is it?")
    assert json.loads(files.dump())["threads"] == []
    there = {"CHATBOT_DB": str(files.folder / "there")}
    files.load(files.write(files.dump("--visitors")), **there)
    assert open_chat(chat.id, **there).conversation.thread.public


@pytest.fixture
async def copied(database, model, files, open_chat):
    """One thread, open in two databases."""
    model.responder = lambda messages, _: messages[-1]["content"].upper()
    here, there = open_chat(), {"CHATBOT_DB": database.fresh()}
    await say(here, "a")
    files.load(files.write(files.dump()), **there)
    return here, open_chat(here.id, **there), there


async def test_a_thread_that_has_grown_gains_only_its_new_turns_and_branches(copied, files):
    here, _, there = copied
    await say(here, "b", "/retry", "/edit 1 c")
    [thread] = files.load(files.write(files.dump()), **there)
    assert (thread["added"], thread["new"]) == (5, False)
    assert files.dump(**there) == files.dump()


async def test_turns_added_on_both_sides_are_all_kept_and_the_user_stays_put(copied, files):
    here, away, there = copied
    await say(away, "mine")
    for line in ("b", "c"):
        await say(here, line)
        files.load(files.write(files.dump()), **there)
    expected = [["a", "A", "mine", "MINE"], ["a", "A", "b", "B", "c", "C"]]
    assert files.branches(here.id, **there) == (expected, 1)


async def test_a_thread_that_is_being_answered_is_left_for_later(copied, files):
    here, away, there = copied
    await say(here, "b")
    path, release = files.write(files.dump()), away.store.db.try_lock(here.id)
    assert files.load(path, status=1, **there) == []
    assert "Another window" in files.err
    release()
    assert files.load(path, **there)[0]["added"] == 2


async def test_a_models_calls_and_figures_come_back_too(model, files, open_chat):
    model.script(
        Reply("Looking.", calls=[("get_date", {}), ("no such tool", {"n": [1]})]),
        "Friday.",
        Reply("Cu", cut=True),
    )
    chat, there = open_chat(), {"CHATBOT_DB": str(files.folder / "there")}
    await chat.say("What day is it?")
    await chat.say("Go on")
    files.load(files.write(files.dump()), **there)
    assert stored(open_chat(**there), chat.id) == stored(chat, chat.id)


async def test_a_time_in_the_future_does_not_keep_a_thread_on_top(eventful, files, open_chat):
    document, there = json.loads(files.dump()), {"CHATBOT_DB": str(files.folder / "there")}
    document["threads"][0]["updated"] += 10**8
    files.load(files.write(document), **there)
    assert open_chat(**there).store.threads.newest()[0].updated <= time.time()


def damaged(value, path=()):
    """Where each part of a JSON value lies. Of a long list of figures, the first will do."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys[:1] if "data" in path and isinstance(value, list) else keys:
        yield (*path, key)
        yield from damaged(value[key], (*path, key))


async def test_a_thread_that_cites_documents_comes_back(model, files, open_chat):
    files.run("docs", "add", "notes", files.write("The password is mountain.", "note.txt"))
    model.script(Reply(calls=[("search_docs", {"query": "password"})]), "Mountain [1].")
    chat, there = open_chat(), {"CHATBOT_DB": str(files.folder / "there")}
    assert "note.txt" in (await say(chat, "/docs notes", "What is the password?")).text
    files.load(files.write(files.dump()), **there)
    assert stored(open_chat(**there), chat.id) == stored(chat, chat.id)


def test_a_waiting_call_of_version_1_with_a_damaged_note_is_refused(files):
    call = {"name": "get_weather", "args": {}, "named_day": 5}
    question = {
        "content": "When?",
        "data": {"missing": "time", "choices": [], "unknown": [], "calls": [call]},
    }
    record = {
        "id": "5c4e3a10-0001-4000-8000-00000000c0de",
        "updated": 0,
        "branch": 1,
        "branches": [{"parent": None, "base": None, "head": 0}],
        "messages": [{"parent": None, "kind": "question", "created": 0} | question],
    }
    assert files.load(files.write([record]), status=1) == []
    assert "named_day" in files.err


async def test_a_whole_export_has_the_thread_that_has_only_a_title_and_instructions(files, open_chat):
    await say(chat := open_chat(), "/system Be brief", "/title 下書き")
    assert "Be brief" in (files.run("export", "-f", "md"), files.out)[1]
    text, there = files.dump(), {"CHATBOT_DB": str(files.folder / "there")}
    files.load(files.write(text), **there)
    thread = open_chat(chat.id, **there).conversation.thread
    assert (thread.title, thread.system, files.dump(**there)) == ("下書き", "Be brief", text)


async def test_no_damaged_export_is_accepted_and_then_breaks_the_chat(open_chat, files):
    chat = open_chat()
    await say(chat, f"/attach {files.write('x', 'x.txt')}", WEATHER, "8 pm", "What's the weather on Sunday?")
    [whole] = json.loads(files.dump())["threads"]
    records = []
    for *path, key in damaged(whole):
        for wrong in (None, [[]], 7, ...):
            record = part = copy.deepcopy(whole) | {"id": f"{len(records):08}{whole['id'][8:]}"}
            for step in path:
                part = part[step]
            part[key] = wrong
            if wrong is ...:
                del part[key]
            records.append(record)
    accepted = files.load(files.write(records), status=1)
    assert len(accepted) + files.err.count("Skipped record") == len(records)
    assert len(chat.store.threads.newest()) == len(accepted) + 1

    for thread in accepted:
        chat.conversation.open(thread["id"])
        for entry in all_entries(chat.store, chat.conversation.thread):
            if card := entry.get("data", {}).get("card"):
                draw_card(card, 80, Style(sys.stdout))
        await say(chat, "/branches", "/usage")
        assert "Something went wrong" not in (await chat.say("morning")).text_of("error"), thread


@pytest.mark.parametrize("seed", range(3))
async def test_any_history_of_time_travel_goes_out_and_comes_back(files, open_chat, seed):
    choose, chat = random.Random(seed).choice, open_chat()
    moves = [
        "hi",
        "hi",
        WEATHER,
        "8 pm",
        "/retry",
        "/rewind",
        "/edit 1 ho",
        "/fork",
        "/branch 1",
        "/replay 1",
    ]
    follower = {"CHATBOT_DB": str(files.folder / "follower")}
    for round in range(5):
        for _ in range(8):
            await chat.say(choose(moves))
        if round == 3:
            chat.store.threads.delete(chat.store.threads.newest()[-1].id)
        text, fresh = files.dump(), {"CHATBOT_DB": str(files.folder / f"fresh{round}")}
        files.load(path := files.write(text), **fresh)
        assert files.dump(**fresh) == text
        for thread in files.load(path, **follower):
            theirs, ours = files.branches(thread["id"])[0], files.branches(thread["id"], **follower)[0]
            assert all(any(each[: len(branch)] == branch for each in ours) for branch in theirs)
        assert not any(thread["added"] for thread in files.load(path, **follower))
