import json
from itertools import pairwise

import pytest

from tests.servers.model import Reply

CAP = 2000


def is_summary_request(messages):
    return messages[0]["content"].startswith("Summarize")


@pytest.fixture
def chat(model, open_chat):
    def respond(messages, _):
        return f"SUMMARY-{len(model.prompts)}" if is_summary_request(messages) else "答え" * 50

    model.responder = respond
    return open_chat(CHATBOT_CONTEXT_TOKENS=str(CAP))


async def talk(chat, turns, start=1):
    return [await chat.say(f"質問その{number}番") for number in range(start, start + turns)]


def offered(request):
    return {tool["function"]["name"] for tool in request.json.get("tools", ())}


async def test_old_turns_fold_in_large_steps_and_the_transcript_stays_whole(chat, model):
    events = await talk(chat, 30)
    folds = sum("Folding turns" in each.text_of("notice") for each in events)
    assert 2 <= folds <= 8
    for request in model.requests:
        text = json.dumps([request.json["messages"], request.json.get("tools")], ensure_ascii=False)
        assert sum(0.25 if character.isascii() else 1 for character in text) <= CAP
    answers = [prompt for prompt in model.prompts if not is_summary_request(prompt)]
    assert sum(new[: len(old)] != old for old, new in pairwise(answers)) == folds
    assert "SUMMARY-" in answers[-1][0]["content"]
    assert "SUMMARY-" in [p for p in model.prompts if is_summary_request(p)][-1][1]["content"]
    assert len(chat.shown) == 60


async def test_a_summary_belongs_to_its_branch(chat, model):
    await talk(chat, 16)
    assert "SUMMARY-" in str(model.prompts[-1])
    await chat.say("/rewind 2")
    await chat.say("new direction")
    assert "SUMMARY-" not in str(model.prompts[-1])
    assert len(model.prompts[-1]) == 6
    assert "recall" not in offered(model.requests[-1])


async def test_a_failed_summary_does_not_fail_the_turn(chat, model):
    model.responder = lambda messages, _: Reply(status=400) if is_summary_request(messages) else "答え" * 50
    events = await talk(chat, 16)
    assert {each.status for each in events} == {"answered"}
    assert any("summary failed" in each.text_of("notice") for each in events)


async def test_recall_searches_this_branch_and_nothing_else(chat, model):
    await chat.say("the password is plum, in another thread")
    await chat.say("/new")
    await chat.say("the password is pear, on another branch")
    await chat.say("/edit 1 the Password is peach")
    await talk(chat, 12)
    assert "recall" in offered(model.requests[-1])
    usual = model.responder
    recall = Reply(calls=[("recall", {"query": "password is"})])
    model.responder = lambda messages, body: (
        recall if messages[-1]["content"] == "which?" else usual(messages, body)
    )
    [result] = (await chat.say("which?")).of("tool_result")
    assert result["data"] == {"passages": ["Turn 1: the Password is peach"]}
    assert "peach" in model.prompts[-1][-1]["content"]


async def test_a_change_of_subject_at_a_full_window_keeps_the_users_words(chat, model, open_chat):
    roomy = open_chat(chat.id)
    await talk(roomy, 20)
    model.script(Reply(calls=[("get_weather", {})]), Reply(calls=[("change_subject", {})]))
    await roomy.say("明日の天気は？")
    remark = "妹が結婚しました。"
    await chat.say(remark)
    assert "SUMMARY-" in model.prompts[-1][0]["content"]
    assert model.prompts[-1][-1]["content"] == remark
    assert [content for role, content, _ in chat.shown if role == "user"][-2:] == ["明日の天気は？", remark]


async def test_a_message_that_cannot_fit_is_refused_with_its_size_and_blocks_nothing(chat, model):
    assert "about 5,5" in (await chat.say("長" * 5000)).text_of("error")
    assert not model.prompts
    assert (await chat.say("short")).status == "answered"
    assert "長" not in str(model.prompts[-1])


async def test_an_overflow_shrinks_the_prompt_and_tries_again(model, open_chat):
    overflow = Reply(status=400, code="context_length_exceeded")
    model.responder = lambda messages, _: overflow if len(str(messages)) > 3000 else "a" * 400
    chat = open_chat()
    assert {each.status for each in await talk(chat, 15)} == {"answered"}
    assert 0 < sum(len(str(prompt)) > 3000 for prompt in model.prompts) <= 3
    assert "too long" in (await chat.say("b" * 4000)).text_of("error")
    assert (await chat.say("short")).status == "answered"


async def test_a_window_too_small_for_tools_still_chats_and_knows_the_date(chat, open_chat):
    small = open_chat(CHATBOT_CONTEXT_TOKENS="500")
    assert {each.status for each in await talk(small, 6)} == {"answered"}
    assert "金曜日" in (await small.say("今日は何曜日？")).text


async def test_a_message_that_the_server_finds_too_long_costs_the_thread_none_of_its_turns(model, open_chat):
    overflow = Reply(status=400, code="context_length_exceeded")
    model.responder = lambda messages, _: overflow if len(str(messages)) > 9000 else "short"
    chat = open_chat()
    await talk(chat, 6)
    assert (await chat.say("b" * 10_000)).status == "failed"
    await chat.say("And now?")
    assert len(model.prompts[-1]) == 14


async def test_one_huge_turn_does_not_keep_earlier_ones_out_of_the_summary(model, open_chat):
    def read(part: int) -> str:
        """Read."""
        return f"part {part} " + "lorem ipsum " * 3000

    chat = open_chat(tools=[read])
    await chat.say("My codename is Zebra")
    model.script(Reply(calls=[("read", {"part": part}) for part in range(12)]))
    await chat.say("Read them all")
    model.prompts.clear()
    await chat.say("What is my codename?")
    assert "Zebra" in str(model.prompts)
