import asyncio
import threading

import pytest

from tests.drivers import PATIENCE
from tests.servers.model import ANSWER, Reply

pytestmark = pytest.mark.usefixtures("url")


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.02)


async def held_turn(chat, model):
    """A turn that has stored half of its answer, and what lets it go on."""
    go_on = threading.Event()
    model.script(Reply("Half", hold=go_on))
    turn = asyncio.create_task(chat.say("first"))
    await until(lambda: ("assistant", "Half", "unfinished") in chat.shown)
    return turn, go_on


def test_a_lock_excludes_this_process_and_others_until_released(connect):
    here, there = connect().db, connect().db
    release = here.try_lock("a")
    assert (here.try_lock("a"), there.try_lock("a")) == (None, None)
    release()
    there.try_lock("a")()


def test_200_turns_share_one_connection(connect, url, postgres_server):
    db = connect().db
    releases = [db.try_lock(str(number)) for number in range(200)]
    held = "SELECT count(*), count(DISTINCT pid) FROM pg_locks WHERE locktype = 'advisory'"
    assert postgres_server.execute(held, url) == [(200, 1)]
    for release in reversed(releases):
        release()
    assert postgres_server.execute(held, url) == [(0, 0)]


async def test_a_killed_process_holds_no_lock(model, chatbot, open_chat):
    chat = open_chat()
    await chat.say("first")
    model.script(Reply("Half", hold=threading.Event()))
    with chatbot.start("ask", "-t", chat.id, "second") as process:
        process.stdin.close()
        try:
            await until(lambda: ("assistant", "Half", "unfinished") in chat.shown)
            assert chat.store.db.try_lock(chat.id) is None
        finally:
            process.kill()
    assert (await asyncio.wait_for(chat.say("third"), PATIENCE)).status == "answered"


@pytest.mark.parametrize("crash", [False, True])
async def test_a_restart_between_turns_costs_nothing(open_chat, postgres_server, crash):
    chat = open_chat()
    assert (await chat.say("明日の東京の天気は？")).status == "waiting"
    postgres_server.restart(crash)
    events = await chat.say("15時")
    assert (events.status, len(events.of("tool_result"))) == ("answered", 1)


async def test_an_outage_gives_one_line_and_the_thread_carries_on(model, open_chat, postgres_server, caplog):
    chat = open_chat()
    turn, go_on = await held_turn(chat, model)
    postgres_server.stop()
    try:
        go_on.set()
        failures = [await turn, await chat.say("meanwhile")]
    finally:
        postgres_server.start()
    for events in failures:
        [error] = events.of("error")
        assert "Check that the server is running" in error["text"]
        assert "\n" not in error["text"]
    assert chat.shown == [("user", "first", "complete"), ("assistant", "Half", "unfinished")]
    assert (await chat.say("/retry")).text == ANSWER
    assert not caplog.records


async def test_a_turn_that_lost_its_lock_cannot_overwrite_another_servers(model, open_chat, postgres_server):
    chat = open_chat()
    asked = threading.Event()
    go_on = threading.Event()
    model.responder = lambda *_: (asked.set(), go_on.wait(PATIENCE), "Late")[-1]
    turn = asyncio.create_task(chat.say("first"))
    await until(asked.is_set)
    postgres_server.restart()

    other = open_chat(chat.id)
    model.script("Prompt")
    assert (await other.say("second")).status == "answered"
    kept = other.shown
    go_on.set()
    assert "was lost during this turn" in (await turn).text_of("error")
    assert chat.shown == kept
    assert [content for _, content, _ in kept] == ["first", "second", "Prompt"]
