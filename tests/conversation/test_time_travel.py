import pytest

from tests.servers.model import Reply

pytestmark = pytest.mark.usefixtures("database")


@pytest.fixture
def chat(model, open_chat):
    def respond(messages, _):
        last = messages[-1]
        if last["role"] == "user" and "天気" in last["content"]:
            return Reply(calls=[("get_weather", {"date": "2027-01-16"})])
        return f"answer {len(model.prompts)}"

    model.responder = respond
    return open_chat(CHATBOT_LOCATION="東京")


def contents(chat):
    return [content for _, content, _ in chat.shown]


async def next_nodes(chat, command="/steps"):
    return [row.split()[-1] for row in (await chat.say(command)).text_of("notice").splitlines()[1:]]


async def test_rewind_calls_no_model_holds_across_a_restart_and_can_be_undone(chat, model, open_chat):
    for line in ("one", "two", "three"):
        await chat.say(line)
    assert "/branch 1" in (await chat.say("/rewind 1")).text_of("notice")
    chat = open_chat(chat.id)
    assert (contents(chat), len(model.prompts)) == (["one", "answer 1"], 3)
    await chat.say("other")
    assert [m["content"] for m in model.prompts[-1][1:]] == ["one", "answer 1", "other"]
    await chat.say("/branch 1")
    assert contents(chat)[-2:] == ["three", "answer 3"]


async def test_branches_are_drawn_as_a_tree_with_the_current_one_marked(chat):
    for line in ("one", "two", "/retry", "three", "/edit 3 drei", "/edit 1 eins", "/branch 3"):
        await chat.say(line)
    assert (await chat.say("/branches")).text_of("notice").splitlines() == [
        "  1  turn 2: two → answer 2",
        "  ├─ 2  turn 3: three → answer 4",
        "* │  └─ 3  turn 3: drei → answer 5",
        "  └─ 4  turn 1: eins → answer 6",
    ]


async def test_a_place_from_a_later_turn_is_forgotten(chat):
    for line in ("hello", "明日の15時の大阪の天気は？", "/rewind"):
        await chat.say(line)
    assert "東京" in (await chat.say("明日の15時の天気は？")).of("tool_result")[0]["data"]["place"]


async def test_a_fork_raises_the_waiting_question_again_and_each_takes_its_own_answer(chat):
    origin = (await chat.say("明日の天気は？")).thread
    forked = await chat.say("/fork")
    assert (forked.thread != origin, len(forked.of("question"))) == (True, 1)
    assert (await chat.say("9時")).of("tool_result")[0]["data"]["time"] == "09:00"
    await chat.say(origin)
    assert (await chat.say("18時")).of("tool_result")[0]["data"]["time"] == "18:00"


async def test_replay_runs_the_tool_again_without_asking_the_model_for_the_call(chat, model, weather):
    await chat.say("明日の15時の天気は？")
    assert await next_nodes(chat) == ["model", "check", "tools", "model", "(end)"]
    assert (await chat.say("/replay 3")).status == "answered"
    assert len(weather.requests) == 2
    assert [prompt[-1]["role"] for prompt in model.prompts] == ["user", "tool", "tool"]


async def test_replay_of_an_earlier_turn_asks_the_time_again_and_uses_the_new_answer(chat):
    for line in ("明日の天気は？", "15時", "later", "/fork"):
        await chat.say(line)
    step = (await next_nodes(chat, "/steps 1")).index("ask") + 1
    assert (await chat.say(f"/replay {step}")).status == "waiting"
    assert (await chat.say("20時")).of("tool_result")[0]["data"]["time"] == "20:00"
    assert not {"15時", "later"} & set(contents(chat))


@pytest.mark.parametrize(
    "line", ["/rewind 9", "/rewind x", "/edit 0 a", "/edit", "/branch 7", "/fork 3", "/replay 2", "/replay 0"]
)
async def test_a_wrong_number_is_an_error_and_changes_nothing(chat, line):
    await chat.say("one")
    before = chat.conversation.thread
    assert (await chat.say(line)).status == "failed"
    assert chat.conversation.thread == before
