"""The REPL outlasts its database server."""

import threading

from tests.servers.model import ANSWER, Reply

FAULT = "Check that the server is running"


def test_it_stays_open_with_each_message_ready_to_send_again(url, model, chatbot, postgres_server, tmp_path):
    (tmp_path / "memo.txt").write_text("合言葉は山です。", encoding="utf-8")
    model.script(Reply("Half", hold=(go_on := threading.Event())))
    terminal = chatbot.terminal(columns=300)
    terminal.prompt()
    terminal.type("first\r")
    terminal.wait("Half")
    postgres_server.stop()
    try:
        go_on.set()
        terminal.wait(lambda: FAULT in terminal.text and terminal.typed == "User: first")
        assert terminal.text.count(FAULT) == 1
        postgres_server.start()
        terminal.type("\x03/attach memo.txt\r")
        terminal.wait("Attached memo.txt")
        postgres_server.stop()
        terminal.type("/history\r二つ目\r三つ目\r")
        terminal.wait(
            lambda: terminal.text.count("back at the prompt") == 3 and terminal.typed == "User: 二つ目"
        )
    finally:
        postgres_server.stop()
        postgres_server.start()
    terminal.type("\r")
    terminal.wait(lambda: ANSWER in terminal.text and terminal.typed == "User: 三つ目")
    assert model.prompts[-1][-1]["content"].startswith("二つ目")
    assert "合言葉は山です。" in model.prompts[-1][-1]["content"]
    assert "another window" not in terminal.text
    assert "Traceback" not in terminal.text and "exception" not in terminal.text
    assert terminal.finish("\x03quit\r") == 0
