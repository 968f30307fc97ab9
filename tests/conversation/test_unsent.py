"""Words are on disk from the moment of Enter, even while the thread is busy."""

import asyncio
import signal
import threading

import pytest
from prompt_toolkit.input.vt100_parser import Vt100Parser

from chatbot.terminal.typeahead import Typeahead
from tests.servers.model import ANSWER, Reply


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


async def test_a_message_whose_wait_is_given_up_can_be_found_and_sent(database, model, open_chat):
    db, hold = database.fresh(), threading.Event()
    model.script(Reply("Busy", hold=hold))
    first = open_chat(CHATBOT_DB=db)
    answering = asyncio.create_task(first.say("one"))
    await until(lambda: first.events.text)
    second = open_chat(first.id, CHATBOT_DB=db)
    waiting = asyncio.create_task(second.say("precious words"))
    await until(lambda: second.events.of("notice"))
    waiting.cancel()
    hold.set()
    await asyncio.wait([answering, waiting])
    assert "/unsent has it" in second.events.text_of("notice")

    later = open_chat(CHATBOT_DB=db)
    assert [hit.thread for hit in later.bot.search("precious")] == [first.id]
    assert "/unsent" in (await later.say(first.id)).text_of("notice")
    assert "precious words" in (await later.say("/unsent")).text_of("notice")
    assert (await later.say("/unsent 1")).text == ANSWER
    assert [content for _, content, _ in later.shown] == ["one", "Busy", "precious words", ANSWER]
    assert not later.conversation.history.unsent()


def test_a_line_entered_during_an_answer_outlives_a_hang_up_and_is_sent_once_otherwise(chatbot, model):
    hold = threading.Event()
    model.script(Reply("First", hold=hold), Reply("Second", hold=threading.Event()))
    terminal = chatbot.terminal()
    terminal.prompt()
    terminal.type("one\r")
    terminal.wait("First")
    terminal.type("two\r")
    hold.set()
    terminal.wait("Second")
    terminal.type("大事な言葉x\x7f\r")
    terminal.wait(lambda: chatbot.json("search", "大事な言葉"))
    terminal.process.kill(signal.SIGHUP)
    terminal.finish("")
    listed = chatbot.events("-c", input="/unsent\n").text_of("notice")
    assert " 1. 大事な言葉/unsent" in listed


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ("fix ths\x1b[Di\r", ["fix this"]),
        ("drop word\x17this\r", ["drop this"]),
        ("天気は\x01明日の\x05？\r", ["明日の天気は？"]),
        ("one three\x1bbtwo \x1bf!\r", ["one two three!"]),
        ("\x7fxab cd\x01\x1b[3~\x06\x06\x0b\r", ["ab"]),
        ("one\x1b\rtwo\x15three\r", ["one\nthree"]),
        ("/history\rquit\r/system Be brief\r/etc\r", ["/system Be brief", "/etc"]),
    ],
)
async def test_a_line_entered_during_an_answer_is_kept_as_it_was_edited(open_chat, keys, kept):
    conversation = open_chat().conversation
    Vt100Parser(Typeahead(conversation).press).feed_and_flush(keys)
    assert [message.content for message in conversation.history.unsent()] == kept
