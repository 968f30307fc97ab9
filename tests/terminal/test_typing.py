import base64
import re
import threading
from pathlib import Path

from tests.servers.model import ANSWER, Reply


def sent(model):
    return [prompt[-1]["content"] for prompt in model.prompts]


def test_many_lines_are_one_message_and_a_path_is_not_a_command(chatbot, model):
    model.responder = lambda *_: f"Answer {len(model.prompts)}."
    terminal = chatbot.terminal()
    terminal.prompt()
    terminal.paste("/new\r\nquit\r\nthird line")
    terminal.type("\r")
    terminal.wait("Answer 1.")
    terminal.say("one\x1b\rtwo", "Answer 2.")
    terminal.say("/etc/hosts is missing", "Answer 3.")
    terminal.say("/histroy", "Did you mean /history?")
    terminal.say("/rewind1", "Did you mean /rewind?")
    terminal.say("/ヘルプ", "/help")
    terminal.say("abandoned\x03//tmp is full", "Answer 4.")
    assert sent(model) == ["/new\nquit\nthird line", "one\ntwo", "/etc/hosts is missing", "/tmp is full"]


def test_keys_typed_during_an_answer_wait_for_the_next_prompt(chatbot, model):
    hold = threading.Event()
    model.script(Reply("The first answer", hold=hold))
    terminal = chatbot.terminal()
    terminal.prompt()
    terminal.type("go\r")
    terminal.wait("The first answer")
    terminal.type("次の")
    terminal.paste("pasted\nlines")
    hold.set()
    terminal.wait("User: 次のpasted")
    assert "The first answer" in terminal.lines
    terminal.type("\r")
    terminal.wait(ANSWER)
    assert sent(model)[-1] == "次のpasted\nlines"


def test_ctrl_c_keeps_the_partial_answer_and_returns_to_the_prompt(chatbot, model):
    model.script(Reply("Part of it", hold=threading.Event()))
    terminal = chatbot.terminal()
    terminal.prompt()
    terminal.type("go\r")
    terminal.wait("Part of it")
    terminal.type("\x03")
    terminal.wait("Interrupted.")
    assert "Part of it" in terminal.say("/history", "[interrupted]")


def test_history_lasts_across_runs_until_its_thread_is_deleted(chatbot, model):
    chatbot.run("ask", "an older question")
    chatbot.run("ask", "a private question")
    terminal = chatbot.terminal("-c")
    terminal.prompt()
    terminal.type("\x1b[A")
    terminal.wait(lambda: terminal.typed == "User: a private question")
    terminal.type("\x12older")
    terminal.wait("User: an older question")
    terminal.type("\x07\x03")
    terminal.say("/delete", "[y/N]")
    terminal.say("y", "Deleted.")
    terminal.type("\x1b[A")
    terminal.wait(lambda: terminal.typed == "User: an older question")


def test_tab_completes_commands_with_descriptions_and_paths(chatbot, env):
    Path(env["HOME"], "notes.txt").write_text("hello")
    terminal = chatbot.terminal()
    terminal.prompt()
    terminal.type("/re\t")
    assert "/rewind" in terminal.wait("run the last turn again")
    terminal.type("\x03/atta\t")
    terminal.wait("User: /attach")
    terminal.type(" no\t")
    terminal.wait("/attach notes.txt")


def test_the_editor_and_edit_both_bring_text_back_to_the_prompt(chatbot, model, tmp_path):
    editor = tmp_path / "editor"
    editor.write_text('#!/bin/sh\nprintf " from the editor" >> "$1"\n')
    editor.chmod(0o755)
    model.script("First.", "Second.")
    terminal = chatbot.terminal(EDITOR=str(editor))
    terminal.prompt()
    terminal.type("typed\x18\x05")
    terminal.wait("typed from the editor")
    terminal.type("\r")
    terminal.wait("First.")
    terminal.prompt()
    terminal.type("/edit 1\r")
    terminal.wait(lambda: terminal.typed == "User: typed from the editor")
    terminal.type(", edited\r")
    terminal.wait("Second.")
    assert [m["content"] for m in model.prompts[-1][1:]] == ["typed from the editor, edited"]


def test_the_picker_filters_as_you_type_and_marks_waiting_threads(chatbot):
    chatbot.run(input="明日の大阪の天気は？\n/new\nWhat day is it?\n")
    terminal = chatbot.terminal()
    terminal.prompt()
    terminal.type("/threads\r")
    assert "What day is it?" in terminal.wait("[waiting] 明日の大阪の天気は？")
    terminal.type("大阪")
    terminal.wait(lambda: "What day is it?" not in terminal.text)
    terminal.type("\r")
    terminal.wait("何時ごろ")


def test_picking_a_thread_mentions_a_waiting_file_once(chatbot, tmp_path):
    (tmp_path / "note.txt").write_text("A note.")
    chatbot.run("ask", "What day is it?")
    terminal = chatbot.terminal()
    terminal.say(f"/attach {tmp_path / 'note.txt'}", "note.txt")
    terminal.type("/threads\r")
    terminal.wait("What day is it?")
    terminal.type("\r")
    terminal.wait("What you attached")
    assert terminal.prompt().count("What you attached") == 1


def test_markdown_is_rendered_and_its_code_is_copied_exactly(chatbot, model):
    model.script("これは**「重要」**です\n\n```py\nif a:\n\tb = List<String>\n```\n")
    terminal = chatbot.terminal(PATH="/nowhere")
    assert "これは「重要」です" in terminal.say("hello", "List<String>")
    terminal.say("/copy 1", "Copied")
    copied = re.search(r"\x1b]52;c;(.*?)\x07", terminal.raw)[1]
    assert base64.b64decode(copied).rstrip(b"\n") == b"if a:\n\tb = List<String>"


def test_a_narrow_colourless_terminal_still_shows_the_whole_id_and_card(chatbot):
    terminal = chatbot.terminal(columns=40, NO_COLOR="1", CHATBOT_LANG="ja")
    terminal.say("明日の東京の天気を一日中", "出典")
    assert re.search(r"Thread ID:\n[0-9a-f-]{36}\nbuiltin", terminal.text)
    assert not re.search(r"\x1b\[[0-9;]*(3[0-8]|9[0-7])m", terminal.raw)
    card = terminal.text.split("User: 明日")[1].split("\n\n")[0].split("\n")[1:]
    assert len(card) > 6
    assert all(line.startswith("│") for line in card)


def test_a_dumb_terminal_gets_no_escape_codes(chatbot, model):
    model.script("**raw**")
    terminal = chatbot.terminal(TERM="dumb")
    terminal.wait("User:")
    terminal.type("hello\r")
    terminal.wait("**raw**")
    assert terminal.finish() == 0
    assert "\x1b" not in terminal.raw


def test_a_command_that_replaces_an_edit_is_run_and_not_sent(chatbot, model):
    terminal = chatbot.terminal()
    terminal.say("one", "Hello")
    terminal.prompt()
    terminal.type("/edit 1\r")
    terminal.wait("Editing turn")
    terminal.wait(lambda: terminal.typed == "User: one")
    terminal.type("\x15/branches\r")
    terminal.wait("* 1")
    assert sent(model) == ["one"]
