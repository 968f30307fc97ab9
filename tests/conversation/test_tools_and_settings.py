import base64
import re

import pytest

from tests.servers.model import ANSWER, ModelServer, Reply

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)


@pytest.fixture
def chat(model, search, open_chat):
    return open_chat(**search.env)


def wikipedia(*queries):
    return Reply(calls=[("search_wikipedia", {"query": query}) for query in queries])


def offered(model):
    return callable_in(model.requests[-1].json)


def callable_in(body):
    tools = () if body.get("tool_choice") == "none" else body.get("tools", ())
    return {tool["function"]["name"] for tool in tools}


async def test_a_direct_answer_uses_no_tool(chat, model, search):
    model.script("2")
    assert [event["type"] for event in await chat.say("1+1=?")] == ["text", "done"]
    assert not search.requests


async def test_searches_run_side_by_side_and_the_answer_ends_with_their_sources(chat, model, search):
    def cite_wikipedia(messages, _):  # Sources are numbered as the searches finish.
        result = next(each["content"] for each in messages if each["role"] == "tool")
        answers.append(f"It is tall {re.search(r'\[[0-9]+\]', result)[0]}.")
        return answers[-1]

    search.delay, model.responder, answers = 0.5, cite_wikipedia, []
    model.script(
        Reply(calls=[("search_wikipedia", {"query": "Tokyo Tower"}), ("search_web", {"query": "towers"})])
    )
    events = await chat.say("How tall is Tokyo Tower?")
    assert events.of("tool_call")[0]["label"] == "Searching Wikipedia: Tokyo Tower"
    assert search.most_at_once == 2
    assert "https://en.wikipedia.org/wiki/Tokyo_Tower" in events.text
    assert "news.example" not in events.text
    model.script(ANSWER)
    await chat.say("Thanks")
    assert model.prompts[-1][-2]["content"] == answers[0]


async def test_a_failed_search_goes_back_to_the_model_and_the_user_sees_why(chat, model, search):
    search.fail(403, times=1)
    model.script(wikipedia("Tokyo"))
    events = await chat.say("Tell me about Tokyo")
    assert (events.status, events.text) == ("answered", ANSWER)
    assert "403" in events.text_of("notice")
    assert "403" in model.prompts[-1][-1]["content"]


@pytest.mark.parametrize(
    "call", [("no such tool!", {}), ("search_wikipedia", {}), ("search_web", '{"query": "To')]
)
async def test_a_wrong_call_goes_back_to_the_model_unrun(chat, model, search, call):
    model.script(Reply(calls=[call]))
    assert (await chat.say("hello")).text == ANSWER
    assert model.prompts[-1][-1]["content"].startswith(("Error", "Not run"))
    assert not search.requests


async def test_a_model_that_never_stops_searching_is_stopped(chat, model, search):
    model.responder = lambda *_: wikipedia(*(f"word{len(model.prompts)}-{n}" for n in range(30)))
    events = await chat.say("hello")
    assert "limit of 50 tool calls" in events.text_of("notice")
    assert len(search.requests) == 50
    assert offered(model) == set()


@pytest.mark.parametrize(
    ("lines", "call"),
    [
        (["Tell me about Tokyo"], ("search_wikipedia", {"query": "Tokyo"})),
        (["Weather in Tokyo tomorrow?", "3 pm"], ("get_weather", {"place": "Tokyo"})),
        (["Weather now?", "Osaka"], ("get_weather", {"time": "now"})),
    ],
)
async def test_a_repeated_call_runs_once_and_the_model_then_has_to_answer(chat, model, lines, call):
    model.responder = lambda _, body: Reply(calls=[call, call]) if callable_in(body) else "There."
    events = [await chat.say(line) for line in lines][-1]
    assert (len(events.of("tool_result")), len(model.prompts)) == (1, 3)
    assert events.text.startswith("There.")


async def test_a_call_that_failed_may_be_made_again(chat, model, search):
    search.fail(403, times=1)
    model.script(wikipedia("Tokyo"), wikipedia("Tokyo"))
    failed, found = (await chat.say("Tell me about Tokyo")).of("tool_result")
    assert "error" in failed["data"] and "error" not in found["data"]


async def test_builtin_takes_an_explicit_request_in_the_users_language(search, open_chat):
    text = (await open_chat(**search.env).say("東京をウィキペディアで調べて")).text
    assert "日本の首都" in text
    assert "https://ja.wikipedia.org/" in text


async def test_web_search_needs_its_key_and_a_setting_turns_each_tool_off(model, open_chat):
    await open_chat(CHATBOT_DISABLED_TOOLS="get_date, Search_Wikipedia").say("hello")
    assert offered(model) == {"get_weather"}
    assert "get_weather" in (await open_chat(CHATBOT_DISABLED_TOOLS="wether").say("hello")).text_of("error")


async def test_model_and_instructions_change_in_mid_thread_and_stay_with_it(chat, model, open_chat):
    await chat.say("one")
    with ModelServer() as other:
        databricks = {"DATABRICKS_HOST": other.url, "DATABRICKS_TOKEN": other.key}
        chat = open_chat(chat.id, **databricks)
        assert (await chat.say("/model azure:gpt")).status == "failed"
        await chat.say("/model databricks:llama")
        await chat.say("/system Answer as a pirate.")
        await open_chat(chat.id, **databricks).say("two")
    [system, *history] = [m["content"] for m in other.prompts[0]]
    assert system.startswith("Answer as a pirate.")
    assert history == ["one", ANSWER, "two"]


async def test_an_attachment_stays_with_the_thread_after_its_file_is_gone(chat, model, open_chat, tmp_path):
    (note := tmp_path / "my memo.txt").write_bytes("合言葉は山です。".encode("shift_jis"))
    (image := tmp_path / "dot.png").write_bytes(PNG)
    await chat.say(f"/attach '{note}'")
    await chat.say(f"/attach {image}")
    await chat.say("Read these")
    note.unlink()
    await open_chat(chat.id).say("Again")
    text, picture = model.prompts[-1][1]["content"]
    assert "合言葉は山です。" in text["text"]
    assert picture["image_url"]["url"].startswith("data:image/png;base64,")


async def test_an_image_for_a_model_without_vision_keeps_the_question_and_the_thread(chat, model, tmp_path):
    (image := tmp_path / "dot.png").write_bytes(PNG)
    await chat.say(f"/attach {image}")
    await chat.say("Seen by the first model")
    blind = Reply(status=400, message="This model does not support image input")
    model.responder = lambda messages, _: blind if "image_url" in str(messages) else ANSWER
    await chat.say(f"/attach {image}")
    assert "cannot read images" in (await chat.say("What is this?")).text_of("error")
    assert ("user", "What is this?", "complete") in chat.shown
    assert (await chat.say("Then just talk")).text == ANSWER


async def test_usage_adds_up_the_turn_and_the_thread(chat, model):
    model.script("a" * 36, "b" * 76)
    await chat.say("one")
    await chat.say("two")
    turn, thread, context = (notice["text"] for notice in (await chat.say("/usage")).of("notice"))
    assert turn.endswith(" 20 out")
    assert thread.endswith(" 30 out")
    assert "of 24,000 tokens" in context
