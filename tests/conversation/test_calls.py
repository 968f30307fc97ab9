"""Tools that the engine has never heard of: nested arguments, side effects, and questions of their own."""

import asyncio
import json
from dataclasses import replace

import pytest
from pydantic import BaseModel

from chatbot.engine.tool import Asker, Function, Result, Tool
from chatbot.parts import Question
from tests.servers.model import ANSWER, Reply


class Edit(BaseModel):
    old: str
    new: str


@pytest.fixture
def notes():
    return ["draft"]


@pytest.fixture
def chat(model, open_chat, notes):
    def read() -> str:
        return notes[-1]

    async def write(edits: list[Edit] = ()) -> None:
        notes.append("".join(notes[-1].replace(edit.old, edit.new) for edit in edits))

    return open_chat(tools=[read, write])


WRITE = ("write", {"edits": [{"old": "draft", "new": "final"}]})


def told(model):
    return [message["content"] for message in model.prompts[-1] if message["role"] == "tool"]


async def test_a_nested_schema_arrives_whole(chat, model):
    await chat.say("hello")
    [schema] = [t["function"]["parameters"] for t in model.requests[-1].json["tools"] if "write" in str(t)]
    items = schema["properties"]["edits"]["items"]
    edit = schema["$defs"][items["$ref"].rpartition("/")[2]] if "$ref" in items else items
    assert edit["required"] == ["old", "new"]


@pytest.mark.parametrize("together", [True, False])
async def test_read_write_read_runs_three_calls_in_order(chat, model, together):
    calls = [("read", {}), WRITE, ("read", {})]
    model.script(*([Reply(calls=calls)] if together else [Reply(calls=[call]) for call in calls]))
    await chat.say("Finish it")
    assert told(model) == ["draft", "null", "final"]


@pytest.mark.parametrize("arguments", ['{"edits": [', "[]", '"text"', '{"edits": [{"old": 1}]}'])
async def test_malformed_arguments_never_run_as_none(chat, model, notes, arguments):
    model.script(Reply(calls=[("write", arguments)]))
    assert (await chat.say("Finish it")).text == ANSWER
    assert notes == ["draft"]


async def test_the_models_own_call_ids_go_back_to_it_after_a_restart(chat, model, open_chat):
    model.script(Reply(calls=[("read", {})]))
    await chat.say("Read it")
    [call] = model.prompts[-1][2]["tool_calls"]
    await open_chat(chat.id).say("Thanks")
    assert call["id"].startswith("call_srv")
    assert model.prompts[-1][2]["tool_calls"] == [call]


async def test_arguments_may_have_any_names(model, open_chat):
    async def echo(call, _):
        return Result(json.dumps(call.args))

    arguments = {"self": 1, "type": "tool_call", "config": 2}
    model.script(Reply(calls=[("echo", arguments)]))
    await open_chat(tools=[Tool(Function("echo", "", {"type": "object"}), echo)]).say("Echo")
    assert json.loads(*told(model)) == arguments


@pytest.mark.parametrize("order", [("quick", "slow"), ("slow", "quick")])
async def test_a_finished_call_is_stored_when_its_sibling_is_cancelled(model, open_chat, order):
    finished = asyncio.Event()

    async def run(call, _):
        if call.name == "slow":
            await asyncio.Event().wait()
        asyncio.get_running_loop().call_later(0.05, finished.set)
        return Result("found it")

    chat = open_chat(
        tools=[Tool(Function(name, "", {"type": "object"}), run, repeatable=True) for name in order]
    )
    model.script(Reply(calls=[(name, {}) for name in order]))
    turn = asyncio.create_task(chat.say("Look"))
    await finished.wait()
    turn.cancel()
    await asyncio.wait([turn])
    assert chat.shown[1:] == [("tool", "found it", "complete"), ("assistant", "", "interrupted")]
    await chat.say("Go on")
    assert "found it" in told(model)


async def test_a_change_that_is_cut_off_is_of_unknown_outcome_and_not_repeated(model, open_chat):
    begun = asyncio.Queue()

    async def send_mail() -> None:
        begun.put_nowait(True)
        await asyncio.Event().wait()

    chat = open_chat(tools=[send_mail])
    model.script(Reply(calls=[("send_mail", {})]))
    turn = asyncio.create_task(chat.say("Send it"))
    await begun.get()
    turn.cancel()
    await asyncio.wait([turn])
    await chat.say("Did it go?")
    assert "outcome is unknown" in told(model)[0]
    assert begun.empty()


class AsksForSize(Asker):
    async def check(self, calls, context):
        return (
            calls if "size" in calls[0].args else Question("input", "Which size?", ("S", "L"), tuple(calls))
        )

    async def read(self, question, reply, context):
        if reply not in question.choices:
            return "new_turn"
        return [replace(call, args={"size": reply}) for call in question.calls]


@pytest.mark.parametrize(("reply", "results"), [("L", ["Ordered L"]), ("Tell me a joke", [])])
async def test_a_tool_asks_its_own_question_across_a_restart(model, open_chat, reply, results):
    async def order(call, _):
        return Result(f"Ordered {call.args['size']}")

    tools = [Tool(Function("order", "", {"type": "object"}), order, asker=AsksForSize())]
    chat = open_chat(tools=tools)
    model.script(Reply(calls=[("order", {})]))
    assert (await chat.say("A shirt, please")).of("question")[0]["choices"] == ["S", "L"]
    chat = open_chat(chat.id, tools=tools)
    assert (await chat.say(reply)).text == ANSWER
    assert [content for role, content, _ in chat.shown if role == "tool"] == results
    assert reply in model.prompts[-1][-1]["content"]
