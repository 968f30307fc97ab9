"""What a released version stored opens, whole, in this one. Never regenerate a fixture: add another."""

import shutil
from pathlib import Path

import pytest

THREAD = "5c4e3a10-0001-4000-8000-00000000c0de"


@pytest.fixture
def chat(model, open_chat, tmp_path):
    copy = shutil.copy(Path(__file__).parent / "fixtures/schema-1.sqlite", tmp_path)
    return open_chat(THREAD, CHATBOT_DB=str(copy))


async def test_its_pending_question_is_answered_with_its_summary_and_attachment(chat, model):
    assert len((await chat.say(THREAD)).of("question")) == 1
    [result] = (await chat.say("15時")).of("tool_result")
    assert (result["data"]["place"][:2], result["data"]["date"]) == ("大阪", "2027-01-16")
    sent = [message["content"] or "" for message in model.prompts[-1]]
    assert sent[0].startswith("Be brief.")
    assert sent[0].endswith("The user is called Charlie.")
    assert any("合言葉は山です。" in content for content in sent)


async def test_its_branches_steps_and_search_are_there(chat):
    assert (await chat.say("/steps")).text_of("notice").split()[-1] == "ask"
    assert [hit.turn for hit in chat.store.search.everywhere("合言葉", 9)] == [5]
    await chat.say("/branch 1")
    assert chat.shown == [
        ("user", "私の名前はチャーリーです", "complete"),
        ("assistant", "こんにちは。", "complete"),
        ("user", "First wording", "complete"),
        ("assistant", "Half an", "cut"),
    ]
