import random
import uuid
from pathlib import Path

import pytest

from chatbot.parts import Text
from chatbot.phrases import UsageProblem
from chatbot.store.records import Thread
from tests.servers.model import Reply


@pytest.fixture
def chat(database, model, open_chat):
    return open_chat()


def found(chat, text):
    return [hit.match for hit in chat.store.search.everywhere(text, 10)]


async def test_search_ignores_case_and_width_and_takes_punctuation_literally(chat):
    await chat.say('㈱ﾃﾞｰﾀでは雨の天気。ＰＹＴＨＯＮ foo-bar "quoted" 100% snake_case Straße?')
    await chat.say("foo bar 1000 snakescase")
    for text, match in {
        "雨": "雨",
        "天気": "天気",
        "データ": "ﾃﾞｰﾀ",
        "python": "ＰＹＴＨＯＮ",
        "FOO-BAR": "foo-bar",
        '"quoted"': '"quoted"',
        "100%": "100%",
        "e_c": "e_c",
        "strasse?": "Straße?",
        "天気 雨": "天気",
    }.items():
        assert found(chat, text) == [match]
    assert found(chat, "' OR 1=1 --") == []


async def test_a_hit_on_another_branch_of_another_thread_can_be_opened(chat):
    origin = (await chat.say("about walruses")).thread
    for line in ("/edit 1 about seals", "/new", "/search WALRUS"):
        await chat.say(line)
    opened = await chat.say("/open 1")
    assert opened.thread == origin
    assert "about walruses" in opened.text_of("notice")


async def test_threads_are_titled_listed_newest_first_and_only_once_they_hold_a_message(chat):
    first = (await chat.say("  The first\nquestion " + "x" * 100)).thread
    for line in ("/new", "second", "/title 題名", "/new", "/title never used", first, "again"):
        await chat.say(line)
    titles = [thread.title for thread in chat.store.threads.newest()]
    assert titles == ["The first question " + "x" * 40 + "…", "題名"]


async def test_a_prefix_must_be_unique(chat):
    for last in "12":
        await chat.say(str(uuid.UUID(f"abc{last}" + "0" * 28)))
        await chat.say("hello")
    assert chat.store.threads.find("ABC2").id == chat.id
    with pytest.raises(UsageProblem, match="More than one"):
        chat.store.threads.find("abc")


async def test_delete_asks_and_leaves_only_what_a_fork_shares(chat):
    origin = (await chat.say("shared words")).thread
    fork = (await chat.say("/fork")).thread
    for line in (origin, "private words", "/delete", "no"):
        await chat.say(line)
    assert found(chat, "private") == ["private"]
    for line in ("/delete", "y", fork):
        await chat.say(line)
    assert (found(chat, "private"), chat.shown[0][1]) == ([], "shared words")
    assert [hit.thread for hit in chat.store.search.everywhere("shared", 9)] == [fork]
    await chat.say("/delete --yes")
    tables = ("messages", "search", "threads", "branches", *chat.store.db.checkpoint_tables)
    assert {chat.store.db.query(f"SELECT count(*) FROM {table}")[0][0] for table in tables} == {0}


async def test_deleted_text_is_gone_from_the_file_and_its_log(model, open_chat, env):
    chat, second_window = open_chat(), open_chat()
    model.script(Reply(calls=[("get_weather", {})]))
    await chat.say("Weather tomorrow in Erasedtown?")
    await chat.say("/delete --yes")
    # Interleaved threads of growing messages make SQLite move rows between pages.
    store, seeded, heads, gone = chat.store, random.Random(0), {}, [b"rasedtown"]
    store.db.query("PRAGMA synchronous = OFF")
    for _ in range(3000):
        while len(heads) < 25:
            heads[f"<{seeded.getrandbits(32):08x}>"] = None
        thread = seeded.choice(list(heads))
        store.threads.create(Thread(thread))
        head = store.append(thread, heads[thread], "answer", Text(thread * seeded.choice([1, 3, 9, 30, 100])))
        heads[thread] = store.messages.rewrite(
            head._replace(parts=(Text(head.content * seeded.choice([1, 1, 2, 5])),))
        )
        if seeded.random() < 0.03:
            second_window.store.threads.delete(thread)
            second_window.store.db.scrub()
            del heads[thread]
            gone.append(thread.encode())
    stored = b"".join(
        path.read_bytes() for path in Path(env["CHATBOT_HOME"]).rglob("*.sqlite*") if path.is_file()
    )
    assert [text for text in gone if text in stored] == []
    assert next(iter(heads)).encode() in stored


async def test_a_forks_title_holds_nothing_that_it_does_not_share(chat):
    for line in ("my secret", "/edit 1 hello", "/fork"):
        await chat.say(line)
    assert chat.conversation.thread.title == "hello"
