"""Each test that takes `ask` runs twice: in this process, and through a `chatbot serve`."""

import io
import json
import os
import re
import signal
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

from chatbot.cli.asking.connection import Connection
from chatbot.phrases import UsageProblem
from chatbot.settings import load_settings
from tests.conftest import NOW
from tests.drivers import PATIENCE, Command
from tests.servers.loopback import LoopbackServer
from tests.servers.loopback import Reply as Page
from tests.servers.model import ANSWER, ModelServer, Reply
from tests.web.support import eventually

TOKEN = "a-token-for-tests"
PERSON = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}


@pytest.fixture(scope="module")
def shared_model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def model(shared_model, env):
    shared_model.requests.clear()
    shared_model.prompts.clear()
    env.update(shared_model.env)
    return shared_model


@pytest.fixture(scope="module")
def server(shared_model, tmp_path_factory):
    """The settings with which a client reaches it. `home` is where its threads are."""
    home = str(tmp_path_factory.mktemp("server"))
    offline = str(Path(__file__).parent.parent / "offline")
    env = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": offline,
        "HOME": home,
        "CHATBOT_HOME": home,
        "LANG": "C.UTF-8",
    }
    env |= shared_model.env | {"CHATBOT_TOKEN": TOKEN, "CHATBOT_NOW": NOW}
    with Command(env).start("serve", "--port", "0") as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]
            yield {"CHATBOT_SERVER": url, "CHATBOT_TOKEN": TOKEN, "home": home}
        finally:
            process.kill()


@pytest.fixture(params=["here", "served"])
def ask(request, cli, env, model):
    """`cli` then reads the threads that it makes."""
    if request.param == "here":
        return partial(cli, "ask")
    server = request.getfixturevalue("server")
    client = {"CHATBOT_HOME": env["CHATBOT_HOME"], "CHATBOT_MODEL": "builtin", **server}
    env["CHATBOT_HOME"] = server["home"]
    return partial(cli, "ask", **client)


def sent(model):
    return json.dumps(model.prompts[-1], ensure_ascii=False)


def asked(cli, thread):
    return [entry["content"] for entry in cli("show", thread, "--json").json if entry["role"] == "user"]


def picture():
    Image.new("RGB", (8, 8), "red").save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def test_it_prints_the_answer_and_continues_a_thread(ask, cli):
    first = ask("Explain", input="こんにちは、世界。今日は良い天気ですね。".encode("cp932"))
    assert (first.status, first.out) == (0, ANSWER + "\n")
    assert "Shift_JIS" in first.err
    assert ask("-c", "more", "--json", "please").events.thread == first.thread
    assert ask("-t", first.thread[:8], "again").thread == first.thread
    assert asked(cli, first.thread) == [
        "Explain\n\nこんにちは、世界。今日は良い天気ですね。",
        "more please",
        "again",
    ]


def test_each_outcome_has_its_exit_status(ask, model):
    waiting = ask("-m", "builtin", "What's the weather tomorrow at 3pm?")
    assert (waiting.status, "?" in waiting.out) == (3, True)
    assert ask("-t", waiting.thread, "/cancel").status == 0
    assert ask("-m", "builtin", "--guard", "Write a poem").status == 4
    model.script(Reply("Half", cut=True))
    assert ask("hello")[:2] == (1, "Half\n")
    assert ask("-c", "/retry")[:2] == (0, ANSWER + "\n")
    for wrong in (
        ["-t", "ffffffff"],
        ["-p", "nobody"],
        ["--effort", "huge"],
        ["--docs", "none"],
        ["-m", "x:y"],
    ):
        result = ask(*wrong, "hello")
        assert (result.status, result.out) == (2, ""), wrong


def test_the_day_and_the_language_are_the_clients(ask):
    assert "January 14" in ask("-m", "builtin", "What day is it?", CHATBOT_TIMEZONE="America/Chicago").out
    assert "ありません" in ask("-t", "ffffffff", "hello", CHATBOT_LANG="ja").err


def test_options_reach_the_request(ask, model, env):
    (folder := Path(env["CHATBOT_HOME"], "personas")).mkdir(parents=True, exist_ok=True)
    (folder / "pirate.md").write_text("Speak like a pirate.")
    Path("a.txt").write_text("alpha")
    assert ask("-p", "pirate", "--no-tools", "-a", "a.txt", "--", "-hello").status == 0
    assert "Speak like a pirate." in sent(model) and "-hello" in sent(model)
    assert not model.requests[-1].json.get("tools")


def test_a_shells_glob_is_attached_and_never_becomes_the_question(ask, cli, model):
    Path("src").mkdir()
    for name in ("a", "b"):
        Path(f"src/{name}.py").write_text(f"{name} = 'content of {name}'")
    for words in (["-a", "src/a.py", "src/b.py", "explain it"], ["explain", "-a", "src", "it"]):
        assert asked(cli, ask(*words).thread) == ["explain it"]
        assert "content of a" in sent(model) and "content of b" in sent(model)
    assert ask("What is in @src/b.py?").status == 0
    assert "content of b" in sent(model) and "content of a" not in sent(model)


def test_a_url_a_process_substitution_and_a_piped_image_go_together(ask, model):
    class Site(LoopbackServer):
        def handle(self, request):
            return Page(b"from the site", headers={"Content-Type": "text/plain"})

    read, write = os.pipe()
    os.write(write, b"from the pipe")
    os.close(write)
    with Site() as site:
        result = ask("-a", f"{site.url}/page", f"/dev/fd/{read}", "Compare these", input=picture())
    os.close(read)
    assert result.status == 0, result.err
    assert all(part in sent(model) for part in ("from the site", "from the pipe", "data:image/"))


def test_files_that_cannot_go_leave_the_question_stored(ask, cli, model):
    Path("many").mkdir()
    for number in range(201):
        Path(f"many/{number}.txt").write_text(str(number))
    for words, input, cause in [
        (["-a", "many"], b"", "at most 200 files"),
        (["-m", "builtin"], picture(), "is an image"),
    ]:
        result = ask(*words, "Sum up", input=input)
        assert (result.status, cause in result.err) == (2, True)
        assert asked(cli, result.thread) == ["Sum up"]
    assert not model.prompts


def test_a_missing_file_leaves_a_waiting_question_waiting(ask):
    thread = ask("-m", "builtin", "What's the weather tomorrow at 3pm?").thread
    failed = ask("-t", thread, "-a", "missing.txt", "Read this", "--json")
    assert (failed.status, [event["type"] for event in failed.events]) == (2, ["error", "done"])
    assert ask("-t", thread, "-m", "builtin", "never mind").out == "All right.\n"


@pytest.mark.parametrize(
    ("reply", "status", "printed"),
    [
        ('{\n"age": 3, "name": "花\u202e"}', 0, {"age": 3, "name": "花\u202e"}),
        ('Here:\n```json\n{"age": 3}\n```', 0, {"age": 3}),
        ('{"age": "three"}', 1, None),
        ('{"age": 3, "height": NaN}', 1, None),
        (Reply('{"age": 3}', cut=True), 1, None),
    ],
)
def test_schema_prints_valid_json_or_nothing(ask, model, reply, status, printed):
    model.script(reply)
    result = ask("--schema", json.dumps(PERSON), "How old?")
    assert (result.status, result.json if result.out else None) == (status, printed)


def test_schema_keeps_a_question_off_standard_output(ask):
    Path("person.json").write_bytes(json.dumps(PERSON).encode("utf-8-sig"))
    result = ask("--schema", "person.json", "-m", "builtin", "What's the weather tomorrow at 3pm?")
    assert (result.status, result.out, "?" in result.err) == (3, "", True)


def test_code_prints_the_first_block_or_nothing(ask, model):
    model.script(
        "Try:\n\n1. This\n   ````md\n   ```\n   \tx\n   ```\n   ````\n\n```\nsecond\n```", "rm is risky."
    )
    assert ask("--code", "Write it")[:2] == (0, "```\n\tx\n```\n")
    assert ask("--code", "Write it")[:2] == (1, "")


def test_code_is_never_taken_from_reasoning_that_lacked_its_opening_tag(ask, model):
    model.script("Perhaps\n```\nrm wrong\n```\nNo.\n</think>\n\n```\nls\n```")
    assert ask("--code", "-m", "openai:unmarked", "Write it")[:2] == (0, "ls\n")


def test_schema_counts_multiples_in_decimal(ask, model):
    model.script("19.99", "19.995")
    assert [ask("--schema", '{"multipleOf": 0.01}', "Price?").out for _ in range(2)] == ["19.99\n", ""]


def test_a_mentioned_file_that_cannot_go_leaves_the_question_stored(cli, model):
    Path("empty.txt").touch()
    assert cli("ask", "See @empty.txt please").status == 2
    assert "please" in cli("show", "-c").out


def test_schema_refuses_an_answer_that_is_nested_too_deeply(ask, model):
    model.script("[" * 5000 + "]" * 5000)
    assert ask("--schema", "{}", "Nest").status == 1


def test_schema_rounds_no_number(ask, model):
    model.script("[12345678901234567.89,\n0.10]")
    assert ask("--schema", "{}", "Total?").out == "[12345678901234567.89, 0.10]\n"


def test_no_save_leaves_nothing_on_disk(ask, env, tmp_path):
    def files():
        folders = (tmp_path, Path(env["CHATBOT_HOME"]))
        return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}

    def settled():
        """A server moves an earlier turn from its log into its file in the background."""
        first = files()
        time.sleep(0.3)
        return first == files() and first

    Path("a.txt").write_text("alpha")
    before = eventually(settled)
    result = ask("--no-save", "--system", "Be brief.", "-a", "a.txt", "A secret")
    assert (result.status, result.out, "Thread ID" in result.err) == (0, ANSWER + "\n", False)
    assert files() == before


def test_a_slash_command_is_not_sent_to_the_model(cli, model):
    for typed in ("/usage", "／ｕｓａｇｅ", "/usgae"):
        result = cli("ask", typed)
        assert (result.status, "/usage" in result.err, model.prompts) == (2, True, [])
    for typed, message in (("//usage", "/usage"), ("/etc/hosts is missing", "/etc/hosts is missing")):
        assert asked(cli, cli("ask", typed).thread) == [message]


@pytest.mark.parametrize(
    "schema",
    [
        "{",
        "[]",
        '{"type": "thing"}',
        '{"$ref": "#/$defs/gone"}',
        '{"$dynamicRef": "#gone"}',
        '{"$ref": "http://127.0.0.1/s"}',
        "none.json",
        "",
    ],
)
def test_a_bad_schema_is_refused_before_the_model_is_asked(cli, model, schema):
    result = cli("ask", "--schema", schema, "hi")
    assert (result.status, result.err.count("\n"), model.prompts) == (2, 1, [])


def test_an_idle_pipe_is_named_and_no_stdin_leaves_it_unread(chatbot, cli):
    with chatbot.start("ask", "hi") as process:
        assert "--no-stdin" in process.stderr.readline()
        process.kill()
    assert cli("ask", "--no-stdin", "What day is it?", input=b"next line\n").status == 0
    assert sys.stdin.read() == "next line\n"


def test_ctrl_c_stops_the_servers_turn_and_the_client_loads_no_engine(chatbot, cli, model, server):
    model.script(Reply("So far", hold=(hold := threading.Event())))
    with chatbot.start("ask", "--no-stdin", "Go on", **server, PYTHONPROFILEIMPORTTIME="1") as process:
        assert process.stdout.read(6) == "So far"
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 130
    assert not re.search("langgraph|pydantic|sqlite|httpx|chatbot.engine", errors)
    thread, deadline = re.search("Thread ID: (.+)", errors)[1], time.monotonic() + PATIENCE
    while (last := cli("show", thread, "--json", CHATBOT_HOME=server["home"]).json[-1])[
        "status"
    ] != "interrupted":
        assert time.monotonic() < deadline
        time.sleep(0.02)
    hold.set()
    assert last["content"] == "So far"


def test_a_server_that_cannot_be_used_is_an_error_and_nothing_runs_here(cli, model, server, env):
    with LoopbackServer() as stopped:
        pass
    for status, cause, settings in [
        (1, "Cannot reach", {"CHATBOT_SERVER": stopped.url}),
        (2, "refused the token", {"CHATBOT_TOKEN": "wrong"}),
        (2, "CHATBOT_TOKEN", {"CHATBOT_TOKEN": ""}),
        (2, "take a URL", {"CHATBOT_SERVER": "8002"}),
    ]:
        result = cli("ask", "hi", **server | settings)
        assert (result.status, cause in result.err) == (status, True), result.err
    assert not model.prompts and not Path(env["CHATBOT_HOME"]).exists()
    assert cli("ask", "--server", "", "hi", CHATBOT_SERVER=stopped.url).status == 0


@pytest.mark.parametrize("host", ["chat.invalid", "127.0.0.1.invalid", "localhost.invalid"])
def test_the_token_never_leaves_this_machine_over_plain_http(host):
    settings = load_settings(
        {"CHATBOT_SERVER": f"http://{host}", "CHATBOT_TOKEN": TOKEN}, environ={"CHATBOT_HOME": os.devnull}
    )
    with pytest.raises(UsageProblem, match="Plain HTTP"):
        Connection(settings)  # Making one opens no socket.


def test_a_saved_token_goes_only_to_the_server_that_it_was_saved_with(cli, model, server, env):
    (saved := Path(env["CHATBOT_HOME"], ".env")).parent.mkdir()
    saved.write_text(f"CHATBOT_TOKEN={TOKEN}\n")
    assert cli("ask", "--server", server["CHATBOT_SERVER"], "hi").status == 0
    saved.write_text(f"CHATBOT_TOKEN={TOKEN}\nCHATBOT_SERVER={model.url}\n")
    assert cli("ask", "--server", server["CHATBOT_SERVER"], "hi").status == 2
