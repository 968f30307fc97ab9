import json

from tests.servers.model import ANSWER, Reply
from tests.servers.postgres import PASSWORD


def test_every_command_runs_and_none_prints_the_password(
    url, model, search, chatbot, postgres_server, tmp_path
):
    chatbot.env.update(search.env)

    def run(*args, **options):
        result = chatbot.run(*args, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        assert PASSWORD not in result.stdout + result.stderr
        return result.stdout

    assert ANSWER in run("ask", "雨の確率は 100%?")
    [thread] = [row["id"] for row in json.loads(run("threads", "--json"))]
    assert "(end)" in run("-c", input="again\n/steps\n/replay 1\n/rewind\n/branch 1\n")
    assert "Branch 2" in run("show", thread[:8], "--all")
    assert "雨の確率" in run("search", "100%?")
    assert "雨の確率" in run("export", thread, "-f", "md")
    assert json.loads(run("inspect", thread, "-f", "json"))
    assert "model" in run("graph")
    assert f"127.0.0.1:{postgres_server.port}" in run("doctor")
    run("delete", thread, "--yes")
    for table in (
        "threads",
        "branches",
        "messages",
        "search",
        "checkpoints",
        "checkpoint_blobs",
        "checkpoint_writes",
    ):
        assert postgres_server.execute(f"SELECT * FROM {table}", url) == []
    assert not list(tmp_path.rglob("*.sqlite"))


def test_a_refused_login_is_one_line(url, chatbot):
    result = chatbot.run("ask", "hello", "--db", url.replace(PASSWORD, f"{PASSWORD}2"))
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert "password authentication failed" in result.stderr
    assert PASSWORD not in result.stderr


async def test_export_and_import_move_everything_over_from_sqlite(url, model, chatbot, open_chat, tmp_path):
    sqlite, dump, notes = (tmp_path / name for name in ("old.sqlite", "all.json", "notes.txt"))
    notes.write_text("傘を持つ", encoding="utf-8")
    old = open_chat(CHATBOT_DB=str(sqlite))
    for line in (
        "/system Be brief",
        f"/attach {notes}",
        "one",
        "two",
        "/edit 2 二",
        "/title 旅行",
        "/fork 1",
    ):
        assert (await old.say(line)).status != "failed"
    model.script(Reply(calls=[("get_weather", {"place": "東京", "date": "2027-01-16"})]))
    assert (await old.say("明日の東京の天気は？")).status == "waiting"

    assert chatbot.run("export", "--db", sqlite, "-o", dump).returncode == 0
    assert chatbot.run("import", dump).returncode == 0
    assert json.loads(chatbot.run("export", "-f", "json").stdout) == json.loads(dump.read_bytes())
    assert chatbot.json("threads") == chatbot.json("threads", "--db", sqlite)
    assert chatbot.json("search", "傘")

    moved = open_chat(old.id)
    assert moved.shown == old.shown
    events = await moved.say("15時")
    assert (events.status, len(events.of("tool_result"))) == ("answered", 1)
