import asyncio
import threading

import pytest

from tests.servers.model import ANSWER, Reply

DATE_CALL = [("get_date", {"date": "2027-01-16"})]


@pytest.fixture
def chat(model, open_chat):
    return open_chat(CHATBOT_TIMEOUT="2")


async def interrupt(chat, line, when):
    turn = asyncio.create_task(chat.say(line))
    async with asyncio.timeout(60):
        while not when():
            await asyncio.sleep(0.01)
    turn.cancel()
    with pytest.raises(asyncio.CancelledError):
        await turn


async def test_the_question_is_on_disk_before_the_model_is_called(chat, model, open_chat):
    other = open_chat(chat.id)
    model.responder = lambda *_: str(other.shown)
    assert (await chat.say("hello")).text == str([("user", "hello", "complete")])


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ({"cut": True}, "cut"),
        ({"drop": True}, "cut"),
        ({"error": True}, "cut"),
        ({"hold": threading.Event()}, "cut"),
        ({"finish": "length"}, "length"),
        ({"finish": "content_filter"}, "filtered"),
    ],
)
async def test_an_answer_that_stops_early_is_marked_and_its_tool_call_never_runs(chat, model, fault, status):
    model.script(Reply("So far", calls=DATE_CALL, **fault))
    events = await chat.say("hello")
    assert [event["type"] for event in events] == ["text", "error", "done"]
    assert chat.shown[-1] == ("assistant", "So far", status)
    assert (await chat.say("and now?")).text == ANSWER


async def test_a_busy_model_is_retried_visibly(chat, model):
    model.script(Reply(status=429, headers={"Retry-After": "1"}))
    events = await chat.say("hello")
    assert "Retrying in 1 s" in events.text_of("notice")
    assert events.text == ANSWER


async def test_the_back_off_can_be_cancelled(chat, model):
    model.script(Reply(status=503, headers={"Retry-After": "100"}))
    await interrupt(chat, "hello", when=lambda: chat.events.of("notice"))
    assert chat.shown[-1] == ("assistant", "", "interrupted")
    assert len(chat.events.of("done")) == 1


@pytest.mark.parametrize(
    "reply", [Reply(status=401), Reply(status=429, code="insufficient_quota"), Reply(status=404), Reply("")]
)
async def test_a_lasting_fault_is_one_line_and_retry_does_not_repeat_the_question(chat, model, reply):
    model.script(reply)
    [error] = (await chat.say("hello")).of("error")
    assert "\n" not in error["text"]
    assert len(model.prompts) == 1
    await chat.say("/retry")
    assert model.prompts[1] == model.prompts[0]
    assert chat.shown == [("user", "hello", "complete"), ("assistant", ANSWER, "complete")]


async def test_a_blocked_message_does_not_block_the_thread(chat, model):
    blocked = Reply(status=400, code="content_filter")
    model.responder = lambda messages, _: blocked if "forbidden" in str(messages) else ANSWER
    assert (await chat.say("forbidden words")).status == "failed"
    assert (await chat.say("other words")).status == "answered"
    assert chat.shown[0][1] == "forbidden words"


async def test_interrupting_a_tool_leaves_no_unanswered_call(chat, model, weather):
    weather.delay = 60
    model.script(Reply(calls=[("get_weather", {"place": "Tokyo", "time": "now"})]))
    await interrupt(chat, "Weather in Tokyo now?", when=lambda: weather.requests)
    assert chat.shown[-1] == ("assistant", "", "interrupted")
    assert (await chat.say("Never mind that.")).text == ANSWER
    assert [m["role"] for m in model.prompts[-1]] == ["system", "user", "assistant", "user"]


async def test_nul_and_lone_surrogates_are_cleaned_on_the_way_in(chat, model):
    model.script("a\x00b\ud83d")
    assert (await chat.say("x\x00y\udc80")).status == "answered"
    assert (await chat.say("again")).status == "answered"
    assert [m["content"] for m in model.prompts[-1][1:3]] == ["x\ufffdy\ufffd", "a\ufffdb\ufffd"]


async def test_a_message_that_failed_before_it_could_be_blocked_does_not_block_the_thread(chat, model):
    blocked = Reply(status=400, code="content_filter")
    model.responder = lambda messages, _: blocked if "forbidden" in str(messages) else ANSWER
    model.script(Reply(status=401))
    await chat.say("forbidden words")
    assert (await chat.say("other words")).status == "answered"
