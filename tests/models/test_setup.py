"""`chatbot setup`, with piped answers and on a terminal."""

import os
import stat
import threading
from pathlib import Path

import pytest

from chatbot.settings import load_settings
from tests.servers.model import ANSWER, KEY, Reply


@pytest.fixture
def file(env):
    path = Path(env["CHATBOT_HOME"]) / ".env"
    path.parent.mkdir(exist_ok=True)
    return path


def setup(chatbot, *answers, **env):
    result = chatbot.run("setup", input="".join(f"{answer}\n" for answer in answers), **env)
    assert KEY not in result.stdout + result.stderr
    return result


def test_the_answers_are_saved_privately_beside_the_old_lines_and_then_work(chatbot, server, file, env):
    file.write_bytes(
        "\ufeff# Mine\r\nCHATBOT_UNITS=imperial\r\n\r\nchatbot_model=builtin\r\nOTHER='a b'".encode()
    )
    result = setup(chatbot, "99", "４", f"{server.url}/v1", KEY, "test-model", "L'Aquila #1")
    assert result.returncode == 0, result.stdout
    assert file.read_text("utf-8").startswith(
        "# Mine\nCHATBOT_UNITS=imperial\n\nCHATBOT_MODEL=openai:test-model\nOTHER='a b'\n"
    )
    assert load_settings(environ=env).location == "L'Aquila #1"
    assert os.name != "posix" or stat.S_IMODE(file.stat().st_mode) == 0o600
    assert chatbot.run("ask", "Hi").stdout.strip() == ANSWER


def test_the_key_is_hidden_on_a_terminal(chatbot, server, file):
    terminal = chatbot.terminal("setup")
    for question, answer in [
        ("Provider", "azure"),
        ("URL", server.url),
        ("AZURE_OPENAI_API_KEY", KEY),
        ("Deployment name", "chat"),
    ]:
        terminal.wait(question)
        terminal.type(f"{answer}\r")
    terminal.wait("Home town")
    assert terminal.finish("\r") == 0
    assert KEY not in terminal.raw
    assert KEY in file.read_text()


def test_ollamas_models_are_offered(chatbot, server, file):
    server.models = ["first:1b", "second:8b"]
    server.script(Reply(status=400, message="second:8b does not support tools"))
    result = setup(chatbot, "ollama", "2", "", OLLAMA_HOST=server.url, CHATBOT_MODEL="builtin")
    assert "1. first:1b" in result.stdout
    assert "cannot use tools" in result.stdout
    assert "CHATBOT_MODEL is also exported" in result.stdout
    assert file.read_text() == "CHATBOT_MODEL=ollama:second:8b\n"


def test_the_trial_stops_quietly_at_the_first_word(chatbot, server, file):
    server.script(Reply("An answer that never ends", hold=threading.Event()))
    result = setup(chatbot, "ollama", "1", "Tokyo", OLLAMA_HOST=server.url)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_new_server_gets_no_old_key_and_the_old_key_is_not_lost(chatbot, server, file):
    file.write_text("OPENAI_API_KEY=sk-the-old-one\n")
    result = setup(chatbot, "compatible", f"{server.url}/v1", "", "local", "", OPENAI_API_KEY="sk-exported")
    assert result.returncode == 0
    assert "sk-" not in str([str(each.headers) for each in (*server.requests, *server.lookups)])
    assert file.read_text() == "OPENAI_API_KEY=sk-the-old-one\nCHATBOT_MODEL=local:local\n"
    assert chatbot.run("ask", "Hi").stdout.strip() == ANSWER


@pytest.mark.parametrize(("last", "saved"), [(["n"], False), ([], False), (["y"], True)])
def test_a_failed_trial_changes_nothing_unless_confirmed(chatbot, server, file, last, saved):
    file.write_text("CHATBOT_MODEL=builtin\n")
    result = setup(chatbot, "databricks", server.url, "wrong-key", "llama", "", *last)
    assert result.returncode == 1
    assert "Check DATABRICKS_TOKEN" in result.stdout
    assert (file.read_text() != "CHATBOT_MODEL=builtin\n") == saved


def test_a_second_provider_joins_the_first_and_both_are_listed_and_checked(
    chatbot, server, open_route, file, search
):
    claude, _ = open_route("anthropic")
    file.write_text(
        "".join(f"{name}={value}\n" for name, value in server.env.items())
        + f"ANTHROPIC_BASE_URL={claude.url}"
    )
    result = setup(chatbot, "anthropic", "", KEY, "1", "")
    assert (result.returncode, "1. claude-sonnet-4-5" in result.stdout) == (0, True), result.stdout
    listed = {row["model"]: row["default"] for row in chatbot.json("models")}
    assert listed == {"openai:test-model": False, "anthropic:claude-sonnet-4-5": True, "builtin": False}
    checks = {row["check"]: row["text"] for row in chatbot.json("doctor", **search.env)}
    assert (checks["OpenAI"], "claude-sonnet-4-5 answered" in checks["Model"]) == ("lists 1 model", True)
