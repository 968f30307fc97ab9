"""`chatbot doctor`."""

import json
from pathlib import Path

from tests.servers.model import KEY, Reply


def marks(result):
    rows = (
        line.split(":")[0].split() for line in result.stdout.splitlines() if line.startswith(("ok", "FAIL"))
    )
    return {name: mark for mark, name in rows}


def test_a_healthy_set_up_shows_its_sources_and_no_secret(chatbot, model, search, env):
    home = Path(env["CHATBOT_HOME"])
    home.mkdir()
    (home / ".env").write_text(
        "CHATBOT_LOCATION=Osaka\nCHATBOT_MODEL=builtin\nOPENAI_API_KEY=sk-in-the-file\n"
    )
    result = chatbot.run("doctor", **search.env, OPENAI_CUSTOM_HEADERS="X-Key: in-a-header")
    assert (result.returncode, result.stderr) == (0, "")
    assert marks(result) == dict.fromkeys(
        ("Settings", "Database", "Model", "Open-Meteo", "Wikipedia", "Tavily"), "ok"
    )
    assert "CHATBOT_LOCATION=Osaka  (file)" in result.stdout
    assert "CHATBOT_MODEL=openai:test-model  (environment > file)" in result.stdout
    assert str(home / "checkpoints" / "chatbot.sqlite") in result.stdout
    assert not [
        secret for secret in (KEY, search.key, "sk-in-the-file", "in-a-header") if secret in result.stdout
    ]


def test_each_fault_is_named_and_the_other_checks_still_run(chatbot, model, search, weather, tmp_path):
    (tmp_path / "damaged").write_text("not a database" * 100)
    model.script(Reply(status=401))
    weather.fail(400, times=1)
    result = chatbot.run(
        "doctor", "--db", "damaged", **search.env, CHATBOT_UNITS="kelvin", CHATBOT_DISABLED_TOOLS="search_web"
    )
    assert result.returncode == 1
    assert marks(result) == dict.fromkeys(("Settings", "Database", "Model", "Open-Meteo"), "FAIL") | {
        "Wikipedia": "ok"
    }
    assert "Check OPENAI_API_KEY" in result.stdout


def test_json_lists_each_check(chatbot, model, search):
    result = chatbot.run("doctor", "--json", **search.env, OPENAI_API_KEY="sk-wrong-0123456789")
    failed = [row for row in json.loads(result.stdout) if not row["ok"]]
    assert (result.returncode, [row["check"] for row in failed]) == (1, ["Model"])
    assert "OPENAI_API_KEY" in failed[0]["text"] and "sk-wrong" not in result.stdout
