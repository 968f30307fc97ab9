import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from chatbot.engine.saver import open_saver
from chatbot.parts import Text
from chatbot.phrases import Problem, UsageProblem
from chatbot.store.records import Thread
from tests.servers.postgres import PASSWORD


def refusal(connect, url):
    with pytest.raises(Problem) as raised:
        connect(url)
    for text in raised.value.phrase:
        assert "\n" not in text
        assert PASSWORD not in text
    return raised.value


def test_many_first_opens_at_once_all_succeed(connect, url, postgres_server):
    def first_open(number):
        store = connect()
        open_saver(store.db)
        store.threads.create(Thread(str(number)))

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(first_open, range(16)))
    assert postgres_server.execute("SELECT count(*) FROM threads", url) == [(16,)]
    assert postgres_server.execute("SELECT * FROM pg_index WHERE NOT indisvalid", url) == []


@pytest.mark.parametrize(
    ("right", "wrong", "fix"),
    [
        (PASSWORD, PASSWORD + "2", "Check the user and password"),
        (f":{PASSWORD}", "", "Check the user and password"),
        ("/test_", "/absent_", "Create it with createdb"),
    ],
)
def test_a_wrong_url_names_its_fix(connect, url, right, wrong, fix):
    assert fix in str(refusal(connect, url.replace(right, wrong)))


def test_a_password_in_the_query_works_and_is_not_shown(connect, url):
    bare = url.replace(f":{PASSWORD}", "")
    assert connect(f"{bare}?password={PASSWORD}").location == bare
    assert bare in str(refusal(connect, f"{bare}?password={PASSWORD}2"))


@pytest.mark.parametrize(
    "malformed",
    [
        "postgresql://me:abc@{}@127.0.0.1:{}/db",
        "postgresql://me:12/{}@127.0.0.1:{}/db",
        "postgresql://me:%zz{}@127.0.0.1:{}/db",
        "postgresql://me:%ff{}@127.0.0.1:{}/db",
        "postgresql://me:{}@[127.0.0.1:{}/db",
        "postgresql://me:{}/db{}",
        "postgresql://127.0.0.1:{1}/db?password=abc&{0}",
        "postgresql://127.0.0.1:{1}?password={0}@abc",
    ],
)
def test_a_malformed_url_is_refused_without_being_quoted(connect, postgres_server, malformed):
    assert isinstance(refusal(connect, malformed.format(PASSWORD, postgres_server.port)), UsageProblem)


def test_a_server_that_never_answers_is_given_up(connect):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://me:{PASSWORD}@127.0.0.1:{silent.getsockname()[1]}/db?connect_timeout=2"
        assert "Check that the server is running" in str(refusal(connect, url))


@pytest.mark.skipif(os.name != "posix", reason="needs SIGSTOP")
def test_a_frozen_session_is_replaced(connect, monkeypatch):
    db = connect().db
    [(frozen,)] = db.query("SELECT pg_backend_pid()")
    monkeypatch.setattr("chatbot.store.postgres._SILENT_SECONDS", 2)
    os.kill(frozen, signal.SIGSTOP)
    try:
        assert db.query("SELECT pg_backend_pid()") != [(frozen,)]
    finally:
        os.kill(frozen, signal.SIGCONT)


def test_another_programs_tables_are_left_alone_and_a_schema_can_sit_beside_them(
    connect, url, postgres_server
):
    postgres_server.execute("CREATE TABLE messages (mine TEXT); CREATE SCHEMA chat", url)
    assert "another program's database" in str(refusal(connect, url))
    store = connect(f"{url}?options=-csearch_path%3Dchat")
    open_saver(store.db)
    assert {"messages", "checkpoints"} <= {*store.db.tables()}
    public = postgres_server.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", url)
    assert public == [("messages",)]


def test_a_database_that_cannot_hold_japanese_is_refused(connect, postgres_server):
    assert "UTF8" in str(refusal(connect, postgres_server.fresh("ENCODING LATIN1 TEMPLATE template0")))


def test_a_read_only_database_can_be_read_but_fails_the_check(connect, url):
    connect()
    store = connect(f"{url}?options=-cdefault_transaction_read_only%3Don")
    assert store.threads.newest() == []
    with pytest.raises(Problem, match="write access"):
        store.check()


@pytest.mark.parametrize("encoding", ["UTF8", "SQL_ASCII"])
def test_text_that_looks_like_a_placeholder_stays_text(connect, postgres_server, encoding):
    store = connect(postgres_server.fresh(f"ENCODING {encoding} TEMPLATE template0"))
    text = "雨 100% ? %s %(a)s $1 '); DELETE FROM threads; -- \\x00"
    store.threads.create(Thread("a"))
    assert store.messages.get(store.append("a", None, "prompt", Text(text)).id).content == text
    assert [hit.match for hit in store.search.everywhere("雨 100% ? %s", 5)] == ["雨 100% ? %s"]
    assert store.db.query("SELECT '?%', ?", "?") == [("?%", "?")]


def test_a_failed_transaction_leaves_nothing(connect):
    store = connect()
    with pytest.raises(Problem), store.db.transaction():
        store.threads.create(Thread("a"))
        store.db.query("SELECT 1 / 0")
    assert store.threads.get("a") is None
