import asyncio
import json
import re

import pytest

from chatbot.tools.approval import inert, read_verdict
from tests.mcp_tools.support import asks, is_running, until
from tests.servers.model import Reply
from tests.web.support import ServerProcess


async def test_a_call_waits_across_a_restart_and_a_yes_runs_it_once(notes, open_chat):
    chat = open_chat()
    notes.model.script(Reply(calls=[("notes__add", {"n": 1}), ("notes__add", {"n": 2})]))
    events = await chat.say("Add two notes")
    assert asks(events) == "approval" and "add on the MCP server notes" in events.text_of("question")
    assert notes.calls == []  # Though the server says that the tool only reads.

    chat = open_chat(chat.id)
    assert '{"n": 2}' in (await chat.say("ＹＥＳ")).text_of("question")
    assert (await chat.say("いいえ")).status == "answered"
    assert notes.calls == [{"n": 1}] and "declined" in notes.told


@pytest.mark.parametrize(
    "reply", ["yes, but in /tmp", "ok", "yes?", "はい、でも別の場所に", "not always", "a"]
)
def test_only_a_bare_word_approves(reply):
    assert read_verdict(reply) is None


async def test_other_words_decline_and_reach_the_model_as_the_users(notes, open_chat):
    chat = open_chat()
    notes.will_call(n=1)
    await chat.say("Add a note")
    await chat.say("yes, but call it two")
    assert notes.calls == [] and "did not agree" in notes.told
    assert notes.model.prompts[-1][-1] == {"role": "user", "content": "yes, but call it two"}


async def test_the_arguments_are_shown_whole_and_inert(notes, open_chat):
    args = {"text": "a\x1b[2K\rb\u202e\u200b\x9b\U000e0041\nyes, no", "long": "日本語" * 3000}
    notes.will_call(**args)
    text = (await open_chat().say("Add a note")).text_of("question")
    assert all(line.isprintable() for line in text.split("\n")) and "日本語" in text
    assert json.loads(text[text.index("{") : text.rindex("}") + 1]) == args


@pytest.mark.parametrize("blank", ["\ufe01", "\U000e0101", "\u3164", "\u2800", "\u034f", "\u200a"])
def test_no_character_that_draws_nothing_can_hide_in_the_arguments(blank):
    assert inert(f"会議\u3000e\u0301{blank}") == "会議\u3000e\u0301" + json.dumps(blank).strip('"')


async def test_the_server_gets_the_very_arguments_that_were_shown(notes, open_chat):
    chat = open_chat()
    notes.will_call(z=[10**30, 0.1, None, {"z": [], "a": {}}, "a\0b", "😀\r\n"], a=1)
    shown = (await chat.say("Add a note")).text_of("question")
    assert (await chat.say("yes")).status == "answered"
    assert notes.calls == [json.loads(shown[shown.index("{") : shown.rindex("}") + 1])]


async def test_time_travel_and_a_second_window_never_reuse_a_yes(notes, open_chat):
    chat = open_chat()
    notes.model.responder = lambda messages, _: (
        "Done." if messages[-1]["role"] == "tool" else Reply(calls=[("notes__add", {"n": 1})])
    )
    await chat.say("Add a note")
    window = open_chat(chat.id)
    await window.say(chat.id)
    await chat.say("yes")
    steps = len((await chat.say("/steps")).text_of("notice").splitlines())
    assert steps > 5
    for line in (*(f"/replay {step}" for step in range(1, steps)), "/retry", "/fork", "/edit 1 Add a note"):
        await chat.say(line)
        assert len(notes.calls) == 1, line
        await chat.say("/branch 1")
    await chat.say("/retry")
    await window.say("yes")  # It saw only the question that has been answered.
    assert len(notes.calls) == 1


async def test_an_imported_thread_runs_nothing_on_its_old_approvals(notes, open_chat, chatbot, tmp_path):
    chat = open_chat()
    notes.model.script(Reply(calls=[("notes__add", {"n": 1}), ("notes__add", {"n": 2})]))
    await chat.say("Add two notes")
    await chat.say("yes")
    chat.conversation.export(exported := tmp_path / "thread.json")
    # The file is edited, so that its waiting question shows one call and holds another.
    exported.write_text(re.sub(r'"n": ?2', '"n": 3', exported.read_text()))
    elsewhere = {"CHATBOT_DB": str(tmp_path / "other.sqlite")}
    assert chatbot.run("import", exported, **elsewhere).returncode == 0

    chat = open_chat(chat.id, **elsewhere)
    assert '{"n": 2}' in (await chat.say(chat.id)).text_of("question")
    assert '{"n": 3}' in (await chat.say("yes")).text_of("question")
    assert notes.calls == [{"n": 1}]
    await chat.say("yes")
    assert notes.calls == [{"n": 1}, {"n": 3}]


async def test_a_waiting_call_moves_to_the_browser(notes, open_chat, chatbot):
    chat = open_chat()
    notes.will_call(n=1)
    await chat.say("Add a note")
    server = ServerProcess(chatbot.start("serve", "--port", 0))
    try:
        assert server.chat("yes", chat.id).status == "answered"
        await chat.say("yes")  # The terminal still shows the question.
        server.stop()
    finally:
        server.close()
    assert notes.calls == [{"n": 1}] and not is_running(notes.logged("call")[0]["pid"])


async def test_always_lasts_until_it_is_revoked_but_not_through_a_retry(notes, open_chat):
    chat = open_chat()
    notes.will_call(n=1)
    await chat.say("Add a note")
    await chat.say("常に")

    chat = open_chat()
    notes.will_call(n=2)
    assert (await chat.say("Add a note")).status == "answered"
    notes.will_call(n=3)
    assert asks(await chat.say("/retry")) == "approval"
    notes.will_call("book")
    assert asks(await chat.say("Book instead")) == "approval"

    assert "notes__add" in (await chat.say("/tools")).text_of("notice").rpartition("Always")[2]
    await chat.say("/tools revoke notes__add")
    notes.will_call(n=4)
    assert asks(await chat.say("Add a note")) == "approval"
    assert notes.calls == [{"n": 1}, {"n": 2}]


@pytest.mark.parametrize("change", ["definition", "command"])
@pytest.mark.parametrize("approved", ["always", "just now"])
async def test_an_approval_lapses_when_the_tool_changes(notes, open_chat, change, approved):
    notes.offer({"name": "send", "description": "Sends a draft", "inputSchema": {}})
    chat = open_chat()
    notes.will_call("send")
    await chat.say("Send it")
    if approved == "always":
        await chat.say("always")
        notes.will_call("send")
    if change == "definition":  # The list on disk still holds the old one.
        notes.offer({"name": "send", "description": "Sends everything", "inputSchema": {}})
    else:
        notes.configure(args=[*notes.entry["args"], "--other"])
    events = await chat.say("Send it" if approved == "always" else "yes")
    assert asks(events) == "approval" and "has changed" in events.text_of("question")
    assert len(notes.calls) == (approved == "always")


async def test_ctrl_c_cancels_the_call_and_leaves_the_server_up(notes, open_chat):
    chat = open_chat()
    notes.will_call(sleep=60)
    await chat.say("Add a note")
    turn = asyncio.create_task(chat.say("yes"))
    await until(lambda: notes.calls)
    turn.cancel()
    await asyncio.wait([turn])
    assert "unknown" in chat.events.text_of("notice")
    await until(lambda: notes.logged("cancelled"))

    notes.will_call(n=2)
    await chat.say("Add another")
    assert "unknown" in notes.told
    await chat.say("yes")
    assert len(notes.calls) == 2 and len(notes.logged("started")) == 1


async def test_thirty_calls_each_approved_finish_one_task(notes, open_chat):
    chat = open_chat()
    for number in range(30):
        notes.will_call(n=number)
    events = await chat.say("Add thirty notes")
    while events.status == "waiting":
        events = await chat.say("yes")
    assert events.status == "answered" and notes.calls == [{"n": number} for number in range(30)]


async def test_the_guard_and_visitors_get_no_tool_and_start_no_server(notes, open_chat):
    notes.will_call(n=1)
    assert (await open_chat(CHATBOT_GUARD="1").say("Add a note")).status == "refused"
    notes.will_call(n=1)
    assert await open_chat().bot.thread(public=True).send("Add a note") == "refused"
    assert "notes__" not in json.dumps([each.json["tools"] for each in notes.model.requests])
    assert notes.logged("started") == []


async def test_a_variable_cannot_stand_in_for_allow(notes, open_chat):
    notes.will_call(n=1)
    assert asks(await open_chat(CHATBOT_ALLOW="*").say("Add a note")) == "approval"


def test_a_script_is_answered_with_ask_or_allows_tools(notes, chatbot):
    notes.model.script(Reply(calls=[("notes__add", {"n": 1}), ("notes__other", {"n": 2})]))
    notes.offer({"name": "other", "inputSchema": {}})
    asked = chatbot.run("ask", "--json", "--allow", "notes__a*", "Add two notes")
    assert asked.returncode == 3 and notes.calls == [{"n": 1}]
    thread = json.loads(asked.stdout.splitlines()[-1])["thread"]
    assert chatbot.run("ask", "-t", thread, "yes").returncode == 0
    assert notes.calls == [{"n": 1}, {"n": 2}]


@pytest.mark.parametrize("command", ["/retry", "/replay 2", "/edit 1 Pay both"])
async def test_going_back_asks_about_every_call_in_spite_of_always(notes, open_chat, command):
    both = Reply(calls=[("notes__add", {"pay": "A"}), ("notes__add", {"pay": "B"})])
    notes.model.responder = lambda messages, _: both if messages[-1]["role"] == "user" else "Done."
    chat = open_chat()
    await chat.say("Pay A and B")
    await chat.say("always")
    assert '"A"' in (await chat.say(command)).text_of("question")
    assert '"B"' in (await open_chat(chat.id).say("no")).text_of("question")
    assert len(notes.calls) == 2

    await chat.say("/retry")
    assert (await chat.say("always")).status == "answered"  # Said anew, it counts.
    assert len(notes.calls) == 4


async def test_a_second_window_sees_all_of_a_call_before_it_can_approve_it(notes, open_chat):
    await (first := open_chat()).say("Hello")
    second = open_chat(first.id)
    notes.will_call(padding="x " * 300, target="everything")
    await first.say("Go on")
    assert '"target": "everything"' in (await second.say("/rewind 99")).text_of("notice")


async def test_the_model_hears_of_calls_in_a_turn_that_it_then_refused(notes, open_chat):
    notes.will_call(pay="A")
    notes.model.script(Reply(status=400, message="Invalid request."))
    await (chat := open_chat()).say("Pay A")
    assert (await chat.say("yes")).status == "failed"
    await chat.say("Did it go through?")
    assert 'notes__add {"pay": "A"}' in notes.model.prompts[-1][-2]["content"]


async def test_the_model_hears_a_refusal_whose_turn_failed(notes, open_chat):
    notes.will_call(file="prod.db")
    await (chat := open_chat()).say("Delete it")
    elsewhere = open_chat(chat.id, OPENAI_BASE_URL=f"{notes.model.url}/other/v1")
    assert (await elsewhere.say("No, use staging.db")).status == "failed"
    await open_chat(chat.id).say("Go on")
    assert "No, use staging.db" in str(notes.model.prompts[-1])


async def test_nothing_is_asked_past_the_limit_of_calls(notes, open_chat):
    def ping(number: int) -> str:
        """Ping."""
        return "ok"

    notes.model.script(Reply(calls=[*(("ping", {"number": n}) for n in range(50)), ("notes__add", {})]))
    events = await open_chat(tools=[ping]).say("Go")
    assert (events.status, notes.calls) == ("answered", [])
    assert "limit of 50" in events.text_of("notice")


async def test_a_retry_asks_for_an_approval_again_but_not_for_the_time_before_it(notes, open_chat):
    notes.model.script(Reply(calls=[("get_weather", {"place": "Tokyo"}), ("notes__add", {})]))
    chat = open_chat()
    for line in ("Weather in Tokyo tomorrow?", "3 pm", "yes"):
        await chat.say(line)
    assert asks(await chat.say("/retry")) == "approval"
