"""What a thread keeps: its model and server, and its persona."""

import asyncio
import threading
from pathlib import Path

import pytest

from chatbot import Chatbot
from chatbot.settings import load_settings
from tests.drivers import PATIENCE
from tests.servers.model import ANSWER, ModelServer, Reply


@pytest.fixture
def persona(env):
    def write(name, text, encoding="utf-8"):
        (folder := Path(env["CHATBOT_HOME"], "personas")).mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.md").write_bytes(text.encode(encoding))

    return write


def instructions(model):
    return model.prompts[-1][0]["content"]


async def test_a_thread_never_goes_to_another_server_unasked(model, open_chat):
    with ModelServer() as private:
        chat = open_chat(**private.env)
        await chat.say("my secret")
        resumed = open_chat(chat.id)
        error = (await resumed.say("and more")).text_of("error")
        assert private.url in error and "/model" in error
        assert not model.prompts
    await resumed.say("/model openai:test-model")
    assert (await resumed.say("/retry")).text == ANSWER
    assert model.prompts[-1][-1]["content"] == "and more"


async def test_a_thread_and_its_fork_keep_their_model_above_the_default(model, open_chat):
    chat = open_chat(CHATBOT_MODEL="openai:small")
    await chat.say("one")
    chat = open_chat(chat.id)
    await chat.say("/fork")
    assert (await chat.say("two")).of("done")[0]["model"] == "openai:small"
    await chat.say("/new")
    assert (await chat.say("three")).of("done")[0]["model"] == "openai:test-model"


@pytest.mark.parametrize("chosen_by", ["-m", "--env-file"])
async def test_a_failed_first_turn_is_not_retried_on_the_default_server(
    model, env, open_chat, tmp_path, chosen_by
):
    with ModelServer() as private:
        private.script(Reply(status=404))
        (file := tmp_path / "local.env").touch()
        given = {"model": "openai:small"} if chosen_by == "-m" else {}
        settings = load_settings(env_file=None if given else file, environ=env | private.env)
        async with Chatbot(settings=settings, **given) as bot:
            thread = bot.thread()
            assert await thread.attempt(thread.send("my secret")) == "failed"
        assert private.url in (await open_chat(thread.id).say("/retry")).text_of("error")
        assert not model.prompts
        events = await open_chat(thread.id, **private.env | {"CHATBOT_MODEL": "openai:other"}).say("/retry")
        assert events.of("done")[0]["model"] == given.get("model", "openai:other")


async def test_switching_one_threads_model_moves_no_other_thread(model, open_chat):
    chat = open_chat(CHATBOT_MODEL="openai:small")
    await chat.say("my secret")
    first = chat.id
    await chat.say("/new")
    await chat.say("/model openai:big")
    await chat.say(first)
    assert (await chat.say("more")).of("done")[0]["model"] == "openai:small"
    await chat.say("/new")
    assert (await chat.say("hello")).of("done")[0]["model"] == "openai:big"


async def test_a_persona_that_moves_a_thread_says_so_and_ties_it(model, open_chat, persona):
    persona("small", "---\nmodel: openai:small\n---\nHi")
    chat = open_chat()
    await chat.say("one")
    with ModelServer() as private:
        moved = await open_chat(chat.id, **private.env).say("/persona small")
        assert "moves this thread" in moved.text_of("notice")
        assert private.url in (await open_chat(chat.id).say("two")).text_of("error")


async def test_the_option_outranks_a_persona_whose_model_is_not_set_up(model, env, persona):
    persona("default", "---\nmodel: anthropic:claude-sonnet-4-5\n---\nHi")
    async with Chatbot(settings=load_settings(environ=env), model="openai:small") as bot:
        assert bot.thread().preferences.model.spec == "openai:small"


async def test_a_thread_on_builtin_takes_the_default(model, open_chat):
    chat = open_chat(CHATBOT_MODEL="builtin")
    await chat.say("What day is it?")
    chat = open_chat(chat.id)
    assert (await chat.say("hello")).text == ANSWER
    history = (await chat.say("/history")).text_of("notice")
    assert history.index("(builtin)") < history.index("(openai:test-model)")


async def test_the_users_instructions_replace_ours(model, open_chat, persona):
    persona("translator", "---\ntools: none\n---\nTranslate to English.")
    chat = open_chat()
    await chat.say("/persona Translator")
    await chat.say("おはよう")
    assert instructions(model) == "Translate to English.\nToday is Friday 2027-01-15 for the user."
    assert "tools" not in model.requests[-1].json


async def test_a_thread_keeps_its_copy_of_the_default_persona(model, open_chat, persona):
    persona("default", "Be brief.")
    chat = open_chat()
    await chat.say("one")
    persona("default", "Be wordy.")
    chat = open_chat(chat.id)
    await chat.say("two")
    assert instructions(model).startswith("Be brief.")
    await chat.say("/new")
    await chat.say("three")
    assert instructions(model).startswith("Be wordy.")


async def test_a_named_persona_takes_nothing_from_the_default_one(model, open_chat, persona):
    persona("default", "---\nmodel: openai:small\n---\nBe brief.")
    persona("poet", "---\ntools: all\n---\nRhyme.")
    chat = open_chat()
    await chat.say("/persona poet")
    assert (await chat.say("one")).of("done")[0]["model"] == "openai:test-model"
    assert model.requests[-1].json["tools"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("---\nmodel: openai:small\neffort: low\ntools: [get_date]\n---\n丁寧に答えてください。", "utf-8"),
        (
            "---\r\nModel: openai:small\r\nEffort: LOW\r\ntools: get_date\r\n---\r\n\r\n丁寧に答えてください。",
            "utf-8-sig",
        ),
        ("---\nmodel：openai:small\neffort：　ｌｏｗ\ntools: get_date\n---\n丁寧に答えてください。", "cp932"),
    ],
)
async def test_front_matter_sets_the_model_effort_and_tools(model, open_chat, persona, text, encoding):
    persona("polite", text, encoding)
    chat = open_chat()
    await chat.say("/persona polite")
    await chat.say("hello")
    body = model.requests[-1].json
    assert (body["model"], body["reasoning_effort"]) == ("small", "low")
    assert [tool["function"]["name"] for tool in body["tools"]] == ["get_date"]
    assert instructions(model).startswith("丁寧に答えてください。\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nmodle: x\n---\nHi", "modle"),
        ("---\neffort: lots\n---\nHi", "lots"),
        ("---\nmodel: ollama:x\nHi", "`---`"),
    ],
)
async def test_a_faulty_persona_is_refused_with_its_cause(model, open_chat, persona, text, cause):
    persona("odd", text)
    chat = open_chat()
    error = (await chat.say("/persona odd")).text_of("error")
    assert cause in error and "odd.md" in error
    assert "odd" in (await chat.say("/persona ../odd")).text_of("error")
    assert chat.conversation.thread.system is None


async def test_reasoning_is_stored_and_shown_on_request_but_never_searched(model, open_chat):
    model.script(Reply("<think>Perhaps a zebra.</think>A horse."))
    chat = open_chat()
    events = await chat.say("What neighs?")
    assert (events.text_of("reasoning"), events.text) == ("Perhaps a zebra.", "A horse.")
    chat = open_chat(chat.id)
    assert (await chat.say("/thinking")).text_of("notice") == "Perhaps a zebra."
    assert (chat.bot.search("zebra"), chat.conversation.history.last_answer()) == ([], "A horse.")
    await chat.say("Thanks")
    assert "zebra" not in str(model.prompts[-1])


@pytest.fixture
def local(env):
    with ModelServer() as server:
        env["LMSTUDIO_BASE_URL"] = f"{server.url}/v1"
        yield server


async def test_a_model_chosen_during_another_windows_answer_stays_chosen(model, local, open_chat):
    await (first := open_chat()).say("Hello")
    asked, chosen = threading.Event(), threading.Event()
    model.responder = lambda *_: (asked.set(), chosen.wait(PATIENCE), ANSWER)[-1]
    answering = asyncio.create_task(first.say("Think hard"))
    await asyncio.to_thread(asked.wait, PATIENCE)
    await (second := open_chat(first.id)).say("/model lmstudio:test-model")
    chosen.set()
    await answering
    await second.say("my secret")
    assert (len(model.prompts), len(local.prompts)) == (2, 1)


async def test_a_chosen_model_outranks_the_default_personas_in_a_new_thread(model, local, persona, open_chat):
    persona("default", "---\nmodel: openai:test-model\n---\nBe brief.")
    chat = open_chat()
    for line in ("/model lmstudio:test-model", "Hello", "/new", "my secret"):
        await chat.say(line)
    assert (len(model.prompts), len(local.prompts)) == (0, 2)


def test_a_personas_model_counts_once_the_option_has_been_replaced(model, local, persona, chatbot):
    persona("private", "---\nmodel: lmstudio:test-model\n---\nBe brief.")
    chatbot.run("-m", "builtin", input="/model openai:test-model\nHello\n/persona private\nmy secret\n")
    assert (len(model.prompts), len(local.prompts)) == (1, 1)


async def test_a_failed_turn_for_an_exported_local_model_is_not_retried_elsewhere(model, local, open_chat):
    local.script(Reply(status=404))
    await (chat := open_chat(CHATBOT_MODEL="lmstudio:test-model")).say("my secret")
    await open_chat(chat.id).say("/retry")
    assert not model.prompts
