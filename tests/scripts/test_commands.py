import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.drivers import Terminal

SHELLS = {
    "bash": (["--norc"], 'eval "$(chatbot completion bash)"'),
    "zsh": (["-f"], 'autoload -Uz compinit && compinit -u && eval "$(chatbot completion zsh)"'),
    "fish": (["--no-config", "--features", "no-query-term"], "chatbot completion fish | source"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_threads_models_personas_and_documents(shell, cli, chatbot, env, tmp_path):
    if not shutil.which(shell) and not os.environ.get("CI"):
        pytest.skip(f"needs {shell}")
    thread = cli("ask", "What day is it?").thread
    Path(env["CHATBOT_HOME"], "personas").mkdir()
    Path(env["CHATBOT_HOME"], "personas/pirate.md").write_text("Arr.")
    Path("note.txt").write_text("A note.")
    assert cli("docs", "add", "handbook", "note.txt").status == 0
    (command := tmp_path / "chatbot").write_text(f'#!/bin/sh\nexec {shlex.join(chatbot.argv)} "$@"\n')
    command.chmod(0o755)
    options, set_up = SHELLS[shell]
    more = {"PATH": f"{tmp_path}:{env['PATH']}", "TERM": "xterm", "CHATBOT_MODEL": "ollama:qwen3:8b"}
    terminal = Terminal([shutil.which(shell), *options], env | more, 200, 30)
    chatbot.terminals.append(terminal)
    terminal.type(f"{set_up}; echo re''ady\r")
    terminal.wait("ready")
    for typed, whole in [
        (f"chatbot ask -t {thread[:3]}", thread),
        ("-m ollama:qw", "ollama:qwen3:8b"),
        ("-p pi", "pirate"),
        ("--docs ha", "handbook"),
    ]:
        terminal.type(typed + "\t")
        terminal.wait(lambda whole=whole: terminal.typed.endswith(f" {whole}"))


def test_show_and_export_take_the_latest_thread(cli):
    assert cli("export", "-c").status == 2
    older = cli("ask", "What day is it?").thread
    cli("ask", "What year is it?")
    for command in (["show", "-c"], ["export", "-c"], ["-c", "show"]):
        printed = cli(*command).out
        assert "What year" in printed and "What day" not in printed
    assert (cli("show").status, cli("show", older, "-c").status) == (2, 2)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["what is a monad?"], "chatbot ask"),
        (["今日は", "何曜日"], "chatbot ask"),
        (["serach", "x"], "chatbot search"),
    ],
)
def test_a_word_that_is_no_command_points_to_the_right_one(cli, words, advice):
    result = cli(*words)
    assert (result.status, advice in result.err, result.err.count("\n")) == (2, True, 1)


def test_search_shows_each_hits_title_and_date(cli):
    chat = {
        "messages": [{"role": "user", "content": "Which train?"}],
        "title": "京都旅行",
    }
    Path("chat.jsonl").write_text(json.dumps(chat))
    assert cli("import", "chat.jsonl").status == 0
    day = cli("export", "-f", "csv").out.splitlines()[1].split(",")[3][1:8]
    for words in ("train", "京都"):
        assert re.search(rf"turn 1  {day}-\d\d  京都旅行\n", cli("search", words).out)
