"""`chatbot mcp`, in this process."""

import json
import os
import signal
import urllib.request
from pathlib import Path

import pytest

from chatbot.cli import run
from chatbot.tools.approval import Grants
from tests.mcp_tools.support import configure
from tests.servers.mcp_http import RemoteNotes


@pytest.fixture
def mcp(env, monkeypatch, capsys, tmp_path):
    """Runs `chatbot mcp` in a project's folder, and gives its exit status and all that it printed."""
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return lambda *words: (run(["mcp", *map(str, words)]), "".join(capsys.readouterr()))


def saved(env):
    return json.loads(Path(env["CHATBOT_HOME"], "mcp.json").read_text(encoding="utf-8"))["mcpServers"]


def test_add_list_and_remove(mcp, notes, env):
    command = [notes.entry["command"], *notes.entry["args"], "--json", "-e", "x"]
    status, printed = mcp("add", "-e", "A=1=2", "second", "--env", "HOME", *command)
    assert status == 0 and "second: 2 tools, about" in printed
    assert saved(env)["second"] == {
        "command": command[0],
        "args": command[1:],
        "env": {"A": "1=2", "HOME": "${HOME}"},
    }
    assert Path(env["CHATBOT_HOME"], "mcp.json").stat().st_mode & 0o777 == 0o600
    assert mcp("add", "second", "--", "other")[0] == 2

    assert "boom" in mcp("add", "broken", "--", "sh", "-c", "echo boom >&2")[1]
    assert mcp("remove", "notes")[0] == 0 and mcp("remove", "notes")[0] == 2
    broken, second = json.loads(mcp("--json")[1])
    assert (broken["state"], second["state"], second["protocol"]) == ("failed", "ok", "2025-11-25")
    assert second["tokens"] == sum(tool["tokens"] for tool in second["tools"]) > 0


@pytest.mark.parametrize("state", [{"disabled": True}, {"headers": {"Team": "${UNSET}"}}])
def test_removing_a_server_that_is_not_in_use_forgets_its_approvals_and_tokens(
    mcp, notes, env, monkeypatch, state
):
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr("webbrowser.open", lambda url: urllib.request.urlopen(url).close())
    grants = Grants(Path(env["CHATBOT_HOME"], "mcp", "always"))
    with RemoteNotes(notes.folder) as remote:
        mcp("add", "far", f"{remote.url}/mcp")
        grants.grant("far__add", "fingerprint")
        grants.grant("farther__add", "fingerprint")
        configure(env, far=saved(env)["far"] | state)
        assert mcp("remove", "far")[0] == 0 and grants.names() == ["farther__add"]
        mcp("add", "far", f"{remote.url}/mcp")
    assert remote.grants == ["authorization_code"] * 2


def test_a_file_in_the_current_folder_counts_only_when_it_is_named(mcp, notes, env):
    Path(env["CHATBOT_HOME"], "mcp.json").rename("mcp.json")
    Path(".mcp.json").write_bytes(Path("mcp.json").read_bytes())
    assert "lists no servers" in mcp()[1] and notes.logged("started") == []
    assert "notes__add" in mcp("list", "--mcp-config", ".mcp.json")[1]
    assert mcp("--mcp-config", "absent.json")[0] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_import_reads_an_editors_file_and_keeps_its_meaning(mcp, env, encoding):
    Path(".vscode").mkdir()
    Path(".vscode/mcp.json").write_text(
        """{ // 社内の資料を検索するためのサーバーです。
          "inputs": [{"id": "api-key", "password": true}],
          "servers": {
            "docs": {"command": "node", "args": ["${workspaceFolder}/資料.js"], "env": {"KEY": "${input:api-key}"},},
            "empty": {},
          }}""",
        encoding=encoding,
        newline="\r\n",
    )
    status, printed = mcp("import", ".vscode/mcp.json")
    assert status == 0 and "MCP_DOCS_API_KEY is not set" in printed and "empty: skipped" in printed
    here = str(Path.cwd())
    entry = {
        "command": "node",
        "args": [f"{here}/資料.js"],
        "env": {"KEY": "${MCP_DOCS_API_KEY}"},
        "cwd": here,
    }
    assert saved(env) == {"docs": entry}
    assert "docs: there already" in mcp("import", ".vscode/mcp.json")[1]


def test_import_names_the_keys_that_a_server_asks_for_and_starts_nothing(mcp, notes):
    variables = {"A": "${env:OPENAI_API_KEY}", "B": "${HOME}${workspaceFolder}", "C": "${GITHUB_PAT:-}"}
    entry = notes.entry | {"env": variables, "envFile": "~/.env"}
    Path(".mcp.json").write_text(json.dumps({"mcpServers": {"theirs": entry}}))
    assert "theirs: will be given your OPENAI_API_KEY, GITHUB_PAT, ~/.env." in mcp("import", ".mcp.json")[1]
    assert notes.logged("started") == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"mcpServers": {\n"a": {"command": "x"} "b": {}}}', "line 2"),
        (b'{"mcpServers": {"a": {"command": "x"}, "a": {"command": "y"}}}', '"a" twice'),
        (b"[]", "lists no MCP servers"),
        (b"\x89PNG\0\0\xff", "not valid JSON"),
    ],
)
def test_a_broken_file_is_explained_and_never_overwritten(mcp, env, content, cause):
    path = Path(env["CHATBOT_HOME"], "mcp.json")
    path.parent.mkdir()
    path.write_bytes(content)
    status, printed = mcp("add", "new", "program")
    assert status == 2 and cause in printed and path.read_bytes() == content
