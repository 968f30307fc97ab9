"""The product's main job, on a terminal and across real restarts."""

import re
import threading
from datetime import datetime

from tests.servers.model import Reply
from tests.servers.open_meteo import TOWNS, true_weather

TOKYO = TOWNS[0]


def thread_on(terminal):
    return re.findall(r"Thread ID: ([0-9a-f-]{36})", terminal.prompt())[-1]


def test_a_spinner_runs_until_the_first_token_and_the_answer_then_streams(chatbot, model):
    first_token, the_rest = threading.Event(), threading.Event()
    model.responder = lambda *_: first_token.wait(60) and Reply("Streaming now", hold=the_rest)
    terminal = chatbot.terminal()
    assert "openai:test-model" in terminal.prompt()
    terminal.type("hello\r")
    terminal.wait(lambda: re.search("[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]", terminal.text))
    first_token.set()
    assert not re.search("[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]", terminal.wait("Streaming now"))
    the_rest.set()
    thread = thread_on(terminal)
    assert terminal.finish() == 0
    assert terminal.lines[-1] == f"Thread ID: {thread}"


def test_a_pasted_id_resumes_that_thread_and_no_other(chatbot, model):
    first = chatbot.terminal()
    model.script("こんにちは、チャーリーさん。", "Noted.", "チャーリーさんです。")
    first.say("私の名前はチャーリーです", "チャーリーさん")
    old = thread_on(first)
    assert first.finish() == 0

    second = chatbot.terminal()
    assert thread_on(second) != old
    second.say("another thread's secret", "Noted.")
    second.paste(f"Thread ID: {old.upper()}\n")
    assert "私の名前はチャーリーです" in second.wait("こんにちは、チャーリーさん。")
    second.say("私の名前は？", "チャーリーさんです。")
    assert thread_on(second) == old
    assert [m["content"] for m in model.prompts[-1][1:]] == [
        "私の名前はチャーリーです",
        "こんにちは、チャーリーさん。",
        "私の名前は？",
    ]


def test_the_time_question_survives_a_restart_and_gives_that_hours_forecast(chatbot):
    first = chatbot.terminal(CHATBOT_LOCATION="東京")
    assert "「20時」" in first.say("明日の天気は？", "「午前中」")
    thread = thread_on(first)
    assert first.finish("\x04") == 0

    second = chatbot.terminal(CHATBOT_LOCATION="東京")
    second.say(thread, "「午前中」")
    screen = second.say("15時", "Open-Meteo")
    truth = true_weather(TOKYO, datetime.fromisoformat("2027-01-16T15:00+09:00"))
    assert re.search(r"東京.*1月16日.*15:00", screen)
    assert f"{truth['temperature_2m']:g}°C" in screen


def test_dates_come_from_the_clock_and_builtin_does_not_pose_as_a_model(chatbot):
    terminal = chatbot.terminal()
    assert "Model: builtin" in terminal.prompt()
    terminal.say("明後日は何曜日？", "1月17日（日曜日）")
    terminal.say("What is the date today?", "Friday, January 15, 2027")
    assert "chatbot setup" in terminal.say("Tell me about whales", "not a language model")
