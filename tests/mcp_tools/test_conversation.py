"""/tools, /call, prompts and resources."""

import json
from pathlib import Path

from tests.servers.model import Reply


async def test_tools_are_switched_for_one_thread(notes, open_chat):
    chat = open_chat()
    listed = (await chat.say("/tools")).text_of("notice")
    assert "notes" in listed and "get_weather" in listed
    await chat.say("/tools off notes__book")
    await chat.say("Hello")
    assert list(notes.offered) == ["notes__add"]
    await chat.say("/tools off NOTES")
    await open_chat(chat.id).say("Hello")
    assert notes.offered == {} and "continue_result" not in json.dumps(notes.model.requests[-1].json)
    await chat.say("/tools on notes__book")
    await chat.say("Hello")
    assert list(notes.offered) == ["notes__book"]
    assert (await chat.say("/tools off nothing")).status == "failed"
    await open_chat().say("Hello")
    assert len(notes.offered) == 2


async def test_a_persona_names_its_servers_and_no_other_is_started(notes, open_chat, env):
    notes.configure({"other": {"command": "no-such-program"}})
    Path(env["CHATBOT_HOME"], "personas").mkdir()
    Path(env["CHATBOT_HOME"], "personas/clerk.md").write_text("---\ntools: [notes]\n---\nKeep notes.")
    chat = open_chat()
    await chat.say("/persona clerk")
    assert "no-such-program" not in (await chat.say("Hello")).text_of("notice")
    sent = json.dumps(notes.model.requests[-1].json["tools"])
    assert len(notes.offered) == 2 and "continue_result" in sent and "get_weather" not in sent
    await chat.say("/tools on get_weather")
    await chat.say("/tools off notes__*")
    await chat.say("Hello")
    sent = json.dumps(notes.model.requests[-1].json["tools"])
    assert notes.offered == {} and "get_weather" in sent and "get_date" not in sent


async def test_costly_schemas_are_named(notes, open_chat):
    notes.offer({"name": "wordy", "description": "Very wordy. " * 600, "inputSchema": {}})
    said = (await open_chat(CHATBOT_CONTEXT_TOKENS="8000").say("Hello")).text_of("notice")
    assert "/tools off notes" in said


async def test_a_prompt_is_a_command_and_a_resource_can_be_attached(notes, open_chat):
    chat = open_chat()
    assert "TOPIC" in (await chat.say("/notes:review")).text_of("error").upper()
    await chat.say("/notes:review it's the 予算 plan tone=kind")
    assert notes.model.prompts[-1][-1]["content"] == 'Review {"topic": "it\'s the 予算 plan", "tone": "kind"}'
    for line in ("/help", "/tools notes"):
        assert "/notes:review" in (await chat.say(line)).text_of("notice")

    assert "notes://today" in (await chat.say("/resource")).text_of("notice")
    await chat.say("/resource notes notes://today")
    await chat.say("What must I do?")
    assert "Buy persimmons." in notes.model.prompts[-1][-1]["content"]


async def test_a_server_that_is_off_is_started_for_its_resources_only_if_it_is_named(notes, open_chat, env):
    Path(env["CHATBOT_HOME"], "personas").mkdir()
    Path(env["CHATBOT_HOME"], "personas/default.md").write_text("---\ntools: [get_date]\n---\n")
    chat = open_chat()
    await chat.say("/resource")
    await chat.say("/other:prompt")
    assert notes.logged("started") == []
    assert "notes://today" in (await chat.say("/resource notes")).text_of("notice")


async def test_an_unknown_prompt_never_reaches_the_model_but_a_message_like_one_does(notes, open_chat):
    chat = open_chat()
    assert "/notes:review" in (await chat.say("/notes:reveiw x")).text_of("error")
    assert (await open_chat(CHATBOT_GUARD="1").say("/notes:review x")).status == "failed"
    assert notes.model.prompts == []
    for typed in ("//notes:review x", "/main.py:12 fails", "/etc/passwd:root is there"):
        await chat.say(typed)
        assert notes.model.prompts[-1][-1]["content"] == typed.replace("//", "/")
    await chat.say('／Notes：review　TOPIC＝"a b"')
    assert notes.model.prompts[-1][-1]["content"] == 'Review {"topic": "a b"}'


async def test_a_prompt_cannot_approve_a_waiting_call(notes, open_chat):
    chat = open_chat()
    notes.will_call(n=1)
    await chat.say("Add a note")
    await chat.say("/notes:review verbatim tone=yes")
    assert notes.model.prompts[-1][-1]["content"] == "yes" and notes.calls == []


async def test_each_call_is_one_line_and_opens_in_full(notes, open_chat):
    chat = open_chat()
    assert (await chat.say("/call")).status == "failed"
    long = "first\n" + "長い" * 200
    notes.model.script(Reply(calls=[("notes__add", {"text": long}), ("notes__add", {"n": 2})]))
    await chat.say("Add two notes")
    labels = [event["label"] for event in (await chat.say("always")).of("tool_call")]
    assert labels[1] == "notes: add n=2" and "\n" not in labels[0] and len(labels[0]) < 80
    opened = (await chat.say("/call ２")).text_of("notice")
    assert json.dumps(long, ensure_ascii=False) in opened and opened.endswith("Done.")
    assert (await chat.say("/call 3")).status == "failed"


async def test_a_broken_file_is_reported_and_the_chat_goes_on(notes, open_chat, env):
    Path(env["CHATBOT_HOME"], "mcp.json").write_text("{")
    events = await open_chat().say("Hello")
    assert events.status == "answered" and "mcp.json is not valid JSON" in events.text_of("notice")
