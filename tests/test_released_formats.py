"""What a released version stored opens, whole, in this one. Never regenerate a fixture: add another."""

import json
import shutil

import pytest

from chatbot.store.transcript import all_entries, unsent_entries
from chatbot.transfer.export import export
from chatbot.transfer.json_files import json_contents
from chatbot.transfer.merge import import_sources
from tests.released import FIXTURES, VERSIONS, restore, shown

THREAD = "5c4e3a10-0001-4000-8000-00000000c0de"


@pytest.fixture
def chat(model, open_chat, tmp_path):
    copy = shutil.copy(FIXTURES / "schema-1.sqlite", tmp_path)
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


def thread(number):
    return THREAD.replace("0001", f"{number:04}")


def load(chat, data):
    return [*import_sources(chat.store, json_contents(data, "export.json", 0).sources)]


def assert_shown_as_before(chat, version):
    for name, before in shown(version).items():
        if before["entries"]:
            stored = chat.bot.get(name)
            unsent = [entry | {"branch": stored.branch} for entry in unsent_entries(chat.store, stored)]
            now = [*all_entries(chat.store, stored), *unsent]
            pairs = zip(now, before["entries"], strict=True)
            assert [{key: new[key] for key in old} for new, old in pairs] == before["entries"]


async def leave_its_server(chat):
    """From version 2 a thread stays with the server that answered it, and the fixture's is gone."""
    if chat.conversation.thread.server:
        await chat.say("/model openai:test-model")


async def assert_carries_on(chat, model):
    """Each waiting question takes its answer, and the model is sent the files, results and summary."""
    for number, reply, place, date in [
        (8, "15時", "京都", "2027-01-16"),
        (3, "Osaka", "Osaka", "2027-01-15"),
        (4, "January 20 at noon", "Tokyo", "2027-01-20"),
    ]:
        assert len((await chat.say(thread(number))).of("question")) == 1
        await leave_its_server(chat)
        [result] = (await chat.say(reply)).of("tool_result")
        assert (place in result["data"]["place"], result["data"]["date"]) == (True, date)
    for number, words in [
        (
            2,
            [
                "Be brief.",
                "合言葉は山です。",
                "data:image/png;base64,iVBOR",
                "Let me look.",
                "Open-Meteo",
                "Too lo",
            ],
        ),
        (6, ["The user is called Charlie."]),
    ]:
        await chat.say(thread(number))
        await leave_its_server(chat)
        assert (await chat.say("And so?")).status == "answered"
        sent = json.dumps(model.prompts[-1], ensure_ascii=False)
        assert [word for word in words if word not in sent] == []
        assert "Sources:" not in sent


@pytest.mark.parametrize("version", VERSIONS)
async def test_a_database_opens_whole_and_carries_on(version, database, env, model, open_chat):
    restore(version, env["CHATBOT_DB"])
    chat = open_chat()
    assert_shown_as_before(chat, version)
    assert (chat.bot.get(thread(5)).title, chat.bot.get(thread(5)).system) == ("下書き", "Answer in haiku.")
    assert (thread(2), 1) in [(hit.thread, hit.turn) for hit in chat.bot.search("合言葉")]
    for name, before in shown(version).items():
        chat.conversation.open(name)
        for turn, nodes in enumerate(before["steps"], 1):
            steps = await chat.conversation.steps(turn)
            assert [step.state["next"].replace("__end__", "(end)") for step in steps] == nodes

    # Its own export adds nothing to it, and a new export takes all of it elsewhere.
    assert {
        each.added for each in load(chat, (FIXTURES / f"version-{version}/export.json").read_bytes())
    } == {0}
    there = open_chat(CHATBOT_DB=":memory:")
    load(there, "".join(export(chat.store, chat.bot.threads(), "json", "en")).encode())
    assert_shown_as_before(there, version)

    await assert_carries_on(chat, model)
    chat.conversation.open(thread(7))
    await leave_its_server(chat)
    assert await chat.conversation.replay(2, turn=2) == "answered"
    assert [role for role, *_ in chat.shown[-2:]] == ["tool", "assistant"]


@pytest.mark.parametrize("version", VERSIONS)
async def test_an_export_is_imported_whole_and_carries_on(version, model, open_chat):
    load(chat := open_chat(), (FIXTURES / f"version-{version}/export.json").read_bytes())
    assert_shown_as_before(chat, version)
    await assert_carries_on(chat, model)
