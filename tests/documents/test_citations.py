import json

import pytest

from tests.servers.model import Reply

NOTES = {
    "leave.md": "# Leave\n\nUp to five days of leave carry over.\n",
    "sick.txt": "Sick leave needs a note [3].\n\n```\nform 7\n```\n",
    "規程/経費.txt": "交通費は月末までに精算します。\n",
}
SEARCH = Reply(calls=[("search_docs", {"query": "leave carry over"})])
LEAVE, SICK = "- [1] notes/leave.md, Leave, lines 1-3", "- [2] notes/sick.txt, lines 1-5"
INVENTED = "The answer has a number that matches nothing that was found."
UNCITED = 'Searched notes for "leave carry over". The answer cites no source.'


@pytest.fixture
def with_notes(shelf, open_chat):
    shelf.add(NOTES)

    async def open_(**settings):
        chat = open_chat(**settings)
        await chat.say("/docs notes")
        return chat

    return open_


def offered(model):
    return [tool["function"]["name"] for tool in model.requests[-1].json.get("tools", ())]


async def test_only_what_was_both_found_and_cited_is_a_source(model, with_notes):
    chat = await with_notes()
    for answer, footer in {
        "Five days [1].": f"Sources:\n{LEAVE}",
        "Both [2][1].": f"Sources:\n{LEAVE}\n{SICK}",
        "Both [1, 2].": f"Sources:\n{LEAVE}\n{SICK}",
        "Both [1-2].": f"Sources:\n{LEAVE}\n{SICK}",
        "Five【１†source】 and a note[^2].": f"Sources:\n{LEAVE}\n{SICK}",
        "Five days [1], or six [7].": f"Sources:\n{LEAVE}\n\n{INVENTED}",
        "Six days [7].": f"{UNCITED}\n\n{INVENTED}",
        "I cannot tell.": UNCITED,
        "Use `days[1]` within [0, 1]:\n\n- item\n\n  ```\n  days[2]\n  ```": UNCITED,
    }.items():
        model.script(SEARCH, answer)
        assert (await chat.say("How much leave carries over?")).text == f"{answer}\n\n{footer}"
        await chat.say("/rewind")


async def test_numbers_run_on_and_a_later_answer_may_cite_an_earlier_passage(model, with_notes):
    chat = await with_notes()
    model.script(SEARCH, "Five [1].", Reply(calls=[("search_docs", {"query": "交通費"})]), "月末です [3]。")
    await chat.say("Leave?")
    assert (await chat.say("交通費の精算は？")).text.endswith("出典:\n- [3] notes/規程/経費.txt, line 1")
    assert '[3] {"title": "notes/規程/経費.txt"' in model.prompts[-1][-1]["content"]
    model.script("A note [2].", "In 2020 [9].")
    assert (await chat.say("And if I am sick?")).text.endswith(f"Sources:\n{SICK}")
    assert (await chat.say("Anything else?")).text == "In 2020 [9]."
    sent = json.dumps(model.prompts[-1])
    assert "Sources:" not in sent and chat.env["HOME"] not in sent


async def test_a_citation_keeps_its_passage_while_a_new_search_sees_the_change(
    model, with_notes, shelf, chatbot
):
    chat = await with_notes()
    model.script(SEARCH, "Five [1].", SEARCH, "Ten [3].")
    await chat.say("Leave?")
    shelf.write("leave.md", "Now ten days of leave carry over.")
    await chat.say("And now?")
    assert "ten days" in (await chat.say("/sources")).text_of("notice")
    shelf.docs("remove", "notes")
    assert "five days" in (await chat.say("/sources 1")).text_of("notice")
    assert "no source [9]" in (await chat.say("/sources 9")).text_of("error")
    assert "five days" in chatbot.json("sources", chat.id, 1)[0]["text"]


async def test_a_name_in_the_list_is_not_read_as_markup(model, with_notes, shelf):
    chat = await with_notes()
    shelf.write("__init__.py", "zebra = 1")
    model.script(Reply(calls=[("search_docs", {"query": "zebra"})]), "One [1].")
    assert (await chat.say("Zebra?")).text.endswith("- [1] `notes/__init__.py`, line 1")


async def test_builtin_searches_for_the_question_and_quotes_what_it_finds(with_notes):
    chat = await with_notes()
    answer = (await chat.say("Does sickness need a note?")).text
    assert answer == f"[1]\n````\n{NOTES['sick.txt']}````\n\nSources:\n- [1] notes/sick.txt, lines 1-5"
    assert (await chat.say("zebras")).text == 'Nothing was found for "zebras". Try other words.'


async def test_only_a_plain_question_about_the_weather_passes_the_documents_by(with_notes):
    chat = await with_notes()
    for question, tool in {
        "What happens to the picnic if it rains tomorrow?": "search_docs",
        "保管温度は？": "search_docs",
        "服装は？": "search_docs",
        "What is the weather policy?": "search_docs",
        "東京の今の天気は？": "get_weather",
        "大阪は？": "get_weather",
        "交通費は？": "search_docs",
        "Will it rain in Paris tomorrow at 3pm?": "get_weather",
    }.items():
        assert [call["name"] for call in (await chat.say(question)).of("tool_call")] == [tool], question


async def test_a_model_without_tools_is_given_what_the_question_finds(model, with_notes):
    chat = await with_notes()
    model.script(Reply(status=400, message="test-model does not support tools"), "Five [1].")
    assert (await chat.say("How much leave carries over?")).text.endswith(f"Sources:\n{LEAVE}")
    assert not offered(model) and "five days" in model.prompts[-1][-1]["content"]


async def test_the_tool_is_offered_only_while_a_set_is_chosen(model, with_notes):
    chat = await with_notes()
    assert "choose from: notes" in (await chat.say("/docs note")).text_of("error")
    await chat.say("Hello")
    assert "search_docs" in offered(model)
    await chat.say("/docs off")
    await chat.say("Hello")
    assert "search_docs" not in offered(model)


async def test_the_guard_never_searches_documents(model, with_notes):
    chat = await with_notes(CHATBOT_GUARD="1")
    assert "not searched" in chat.events.text_of("notice")
    model.script(SEARCH)
    assert (await chat.say("Leave?")).status == "refused" and "search_docs" not in offered(model)


async def test_a_set_that_is_gone_fails_the_turn_and_the_model_is_not_left_to_guess(model, with_notes, shelf):
    chat = await with_notes()
    shelf.docs("remove", "notes")
    model.script(SEARCH)
    assert "docs add notes" in (await chat.say("Leave?")).text_of("error") and len(model.prompts) == 1


async def test_pages_of_wikipedia_follow_the_same_rule(model, search, open_chat):
    chat, lookup = open_chat(**search.env), Reply(calls=[("search_wikipedia", {"query": "Tokyo"})])
    model.script(lookup, "It has a tower [2].", lookup, "It is large.")
    tower = "- [2] Tokyo Tower: <https://en.wikipedia.org/wiki/Tokyo_Tower>"
    assert (await chat.say("Tokyo?")).text == f"It has a tower [2].\n\nSources:\n{tower}"
    assert (await chat.say("More?")).text.endswith(
        'Searched Wikipedia for "Tokyo". The answer cites no source.'
    )
    await chat.say("/model builtin")
    answer = (await chat.say("Search Wikipedia for Tokyo")).text
    assert answer.endswith("Sources:\n- [7] Tokyo: <https://en.wikipedia.org/wiki/Tokyo>")
