"""The reference time, git and filesystem servers, on a terminal. TEST_MCP_SERVERS is where .ci/run put them."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.drivers import PATIENCE
from tests.mcp_tools.support import asks, configure
from tests.servers.model import Reply

LOCAL_MODEL = os.environ.get("TEST_OLLAMA_TOOL_MODEL")


@pytest.fixture
def project(env, tmp_path):
    if not (installed := os.environ.get("TEST_MCP_SERVERS")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("TEST_MCP_SERVERS is not set")
    project = tmp_path / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    commands = {
        "time": ["bin/mcp-server-time"],
        "git": ["bin/mcp-server-git", "--repository", str(project)],
        "files": ["node_modules/.bin/mcp-server-filesystem", str(project)],
    }
    servers = {
        name: {"command": str(Path(installed, program)), "args": args, "startTimeout": PATIENCE}
        for name, (program, *args) in commands.items()
    }
    configure(env, **servers)
    return project


def test_calls_are_approved_declined_and_resumed_across_restarts(project, model, chatbot):
    def staged():
        return subprocess.run(["git", "-C", project, "ls-files"], capture_output=True, text=True).stdout

    note, repository = project / "note.txt", {"repo_path": str(project)}
    noon = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    model.script(
        Reply(calls=[("time__convert_time", noon)]),
        Reply(calls=[("files__write_file", {"path": str(note), "content": "21:00 に会議"})]),
        Reply(calls=[("git__git_add", repository | {"files": ["note.txt"]}), ("git__git_reset", repository)]),
        "The note is staged.",
    )
    terminal = chatbot.terminal()
    terminal.say("Note the meeting and stage it", "Run convert_time on the MCP server time")
    terminal.say("yes", "21:00 に会議")
    assert "T21:00:00+09:00" in model.prompts[-1][-1]["content"]
    assert terminal.finish() == 0 and not note.exists()

    terminal = chatbot.terminal("-c")
    terminal.wait("Run write_file on the MCP server files")
    terminal.say("はい", "Run git_add")
    assert note.read_text(encoding="utf-8") == "21:00 に会議" and staged() == ""
    terminal.process.kill(9)

    terminal = chatbot.terminal("-c")
    terminal.wait("Run git_add")
    terminal.say("always", "Run git_reset")
    terminal.say("no", "The note is staged.")
    assert staged() == "note.txt\n" and terminal.finish() == 0


@pytest.mark.skipif(not LOCAL_MODEL, reason="set TEST_OLLAMA_TOOL_MODEL to a local Ollama model with tools")
async def test_a_real_model_finishes_a_task(project, open_chat, env):
    (project / "door.txt").write_text("The door code is 481-926.")
    Path(env["CHATBOT_HOME"], "personas").mkdir()
    Path(env["CHATBOT_HOME"], "personas/default.md").write_text(
        "---\ntools: [files__read_text_file]\neffort: none\n---\n"
    )
    chat = open_chat(
        CHATBOT_MODEL=f"ollama:{LOCAL_MODEL}",
        OLLAMA_HOST=os.environ.get("OLLAMA_HOST", ""),
        CHATBOT_MAX_TOKENS="200",
        CHATBOT_TEMPERATURE="0",
    )
    events = await chat.say(f"Read the file {project / 'door.txt'} and tell me the door code.")
    assert asks(events) == "approval" and "door.txt" in events.text_of("question")
    events = await chat.say("yes")
    assert events.status == "answered" and "481-926" in events.text, chat.shown
