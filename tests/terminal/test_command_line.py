import json
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from chatbot import __version__
from chatbot.conversation import MESSAGE_BYTES
from tests.servers.model import ANSWER, KEY, Reply

UNKNOWN = "3f2b8c1e-5a47-4d09-9e63-000000000000"


def test_ask_prints_only_the_answer_and_joins_piped_input(chatbot, model):
    result = chatbot.run("ask", "Explain", "this:", input="x = 1\r\ny = 2\r\n")
    assert (result.returncode, result.stdout) == (0, ANSWER + "\n")
    assert model.prompts[0][-1]["content"] == "Explain this:\n\nx = 1\ny = 2"
    thread = result.stderr.removeprefix("Thread ID: ").strip()
    assert chatbot.json("show", thread[:8].upper()) == [
        {"turn": 1, "role": "user", "content": "Explain this:\n\nx = 1\ny = 2", "status": "complete"},
        {
            "turn": 1,
            "role": "assistant",
            "content": ANSWER,
            "status": "complete",
            "model": "openai:test-model",
        },
    ]


def test_ask_exits_3_while_waiting_and_takes_the_answer_on_the_same_thread(chatbot):
    assert chatbot.run("ask", "What's the weather in Paris tomorrow?").returncode == 3
    [listed] = chatbot.json("threads")
    assert listed["waiting"] is True
    answered = chatbot.run("ask", "-c", "3 pm")
    assert answered.returncode == 0
    assert "15:00" in answered.stdout


def test_ask_takes_the_two_commands_that_it_advises(chatbot, model):
    model.script(Reply("Half", cut=True), Reply(calls=[("get_weather", {})]))
    assert "/retry" in chatbot.run("ask", "Weather tomorrow?").stderr
    assert chatbot.run("ask", "-c", "/retry").returncode == 3
    assert chatbot.run("ask", "-c", "/cancel").returncode == 0
    assert [(row["turns"], row["waiting"]) for row in chatbot.json("threads")] == [(1, False)]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["export", "threads", "show {}", "ask hello"])
def test_output_to_a_full_disk_says_so(chatbot, command):
    thread = chatbot.events("ask", "What day is it?").thread
    with Path("/dev/full").open("w") as full:
        argv = [*chatbot.argv, *command.format(thread).split()]
        result = subprocess.run(argv, env=chatbot.env, input=b"", stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert b"disk is full" in result.stderr and b"Traceback" not in result.stderr


def test_refusal_and_failure_have_their_own_exit_statuses(chatbot, model):
    assert chatbot.run("--guard", "ask", "Write a poem").returncode == 4
    model.script(Reply("Half an ans", cut=True))
    cut = chatbot.run("ask", "hello")
    assert (cut.returncode, cut.stdout) == (1, "Half an ans\n")


@pytest.mark.parametrize(
    ("args", "settings", "named"),
    [
        (["-t", UNKNOWN], {}, UNKNOWN),
        (["show", "%"], {}, "no thread"),
        (["ask"], {}, "nothing to ask"),
        (["ask", "hi"], {"AZURE_OPENAI_API_KEY": "azure-key"}, "AZURE_OPENAI_ENDPOINT"),
        ([], {"CHATBOT_UNITS": "furlongs"}, "CHATBOT_UNITS"),
        (["--env-file", "nowhere.env"], {}, "nowhere.env"),
    ],
)
def test_wrong_usage_or_settings_exit_2_with_one_line(chatbot, args, settings, named):
    result = chatbot.run(*args, **settings)
    assert result.returncode == 2
    assert named in result.stderr
    assert result.stderr.count("\n") == 1


def test_line_mode_ends_every_line_with_one_done_and_carries_on_after_faults(chatbot, model):
    model.script(Reply(status=401), "fine")
    lines = [
        "\ufefffirst",
        "",
        "/nonsense",
        "x" * (MESSAGE_BYTES + 9),
        "second\r",
        "/help",
        UNKNOWN,
        "ＱＵＩＴ",
        "late",
    ]
    events = chatbot.events(input="\n".join(lines))
    assert [done["status"] for done in events.of("done")] == [
        "failed",
        "failed",
        "failed",
        "answered",
        "ok",
        "ok",
    ]
    assert [m["content"] for m in model.prompts[-1] if m["role"] == "user"] == ["first", "second"]
    assert "4 MB" in events.of("error")[2]["text"]
    assert events.thread == UNKNOWN


def test_piped_output_is_raw_text_with_no_control_sequence(chatbot, model):
    model.script(Reply("**bold** \x1b]0;title\x07\x1b[2J\x9b31mend", chunk_size=1))
    result = chatbot.run(input="hello\n")
    assert result.returncode == 0
    assert "**bold** ]0;title[2J31mend\n" in result.stdout
    [listed] = chatbot.json("threads")
    for args in (["show", listed["id"]], ["show", listed["id"], "--json"], ["search", "title"]):
        assert not {"\x1b", "\x07", "\x9b"} & set(chatbot.run(*args).stdout)


def test_the_database_is_private_and_no_key_reaches_it_or_the_screen(chatbot, model, env):
    model.script(Reply(status=400, message=f"Bad request from {KEY}"))
    result = chatbot.run(input="one\ntwo\n")
    database = Path(env["CHATBOT_HOME"], "checkpoints/chatbot.sqlite")
    assert "Bad request" in result.stderr
    assert KEY not in result.stdout + result.stderr
    assert KEY.encode() not in database.read_bytes()
    assert stat.S_IMODE(database.stat().st_mode) == 0o600


def test_a_strangers_env_file_is_mentioned_but_not_read(chatbot, env):
    Path(env["HOME"], ".env").write_text("OPENAI_API_KEY=sk-stranger\n")
    output = chatbot.run().stdout
    assert "--env-file .env" in output
    assert "Model: builtin" in output


def test_listing_searching_and_help_never_load_the_engine(env):
    script = (
        "import sys; from chatbot.cli import run; run(['threads']); run(['search', 'x']); run(['show', 'a'])\n"
        "print(*{'langgraph', 'langchain_core', 'prompt_toolkit', 'asyncio'} & set(sys.modules), 'none')"
    )
    assert subprocess.run([sys.executable, "-c", script], env=env, capture_output=True).stdout == b"none\n"


def test_version_and_help_in_japanese(chatbot):
    assert chatbot.run("--version").stdout == f"chatbot {__version__}\n"
    assert "スレッドを表示する" in chatbot.run("--help", CHATBOT_LANG="ja").stdout


def test_a_question_is_kept_when_its_attachment_cannot_be_read(chatbot, model):
    result = chatbot.run("ask", "-a", "missing.txt", "What does it say?")
    assert result.returncode == 2
    assert "missing.txt" in result.stderr
    assert not model.requests
    assert [hit["snippet"] for hit in chatbot.json("search", "does it")] == ["What does it say?"]


def test_delete_asks_first(chatbot):
    thread = chatbot.events("ask", "hello").thread
    assert chatbot.run("delete", thread, input="\n").returncode == 1
    assert len(chatbot.json("threads")) == 1
    assert chatbot.run("delete", thread, input="y\n").returncode == 0
    assert json.loads(chatbot.run("threads", "--json").stdout) == []
