"""Streams in the forms that real servers give them."""

import gc
import json
import random
import tracemalloc

import pytest

from chatbot.engine.models.model import ModelFault
from chatbot.engine.models.reply import Reply as Assembled
from chatbot.engine.request import Request
from chatbot.parts import Reasoning, Text
from tests.models.support import answer, each_protocol, user
from tests.servers import loopback
from tests.servers.model import Reply

TOKYO, PARIS = {"place": "東京"}, {"place": "Paris"}


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def call(arguments, name=None, **fields):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


def joined(pieces, kind):
    return "".join(piece.text for piece in pieces if isinstance(piece, kind))


@pytest.mark.parametrize(
    ("ending", "whole"),
    [
        (["[DONE]"], True),
        ([delta("eos")], True),
        ([delta("stop"), delta("stop"), "[DONE]"], True),
        ([delta("null"), delta("stop") | {"usage": {"prompt_tokens": "5", "total_tokens": "n/a"}}], True),
        ([], False),
        ([delta(content="data: [DONE]\ndata: [DONE]")], False),
        ([delta("insufficient_system_resource"), "[DONE]"], False),
        ([delta("error"), delta("stop"), "[DONE]"], False),
    ],
)
async def test_only_a_marked_end_makes_an_answer_whole(server, model_of, ending, whole):
    server.script(Reply(events=[delta(content="4"), *ending]))
    if whole:
        assert (await answer(model_of(server.env))).text == "4"
    else:
        with pytest.raises(ModelFault) as caught:
            await answer(model_of(server.env))
        assert caught.value.status == "cut"


@pytest.mark.parametrize(
    "fragments",
    [
        [
            call('{"place":', "get_weather", id="a"),
            call('"東京"}'),
            call(json.dumps(PARIS), "get_weather", id="b"),
        ],
        [call(json.dumps(args), "get_weather", index=0, id="") for args in (TOKYO, PARIS)],
        [call(args, "get_weather", index=index, id="same") for index, args in enumerate((TOKYO, PARIS))],
        [
            *(call('{"place":', "get_weather", index=index, id=f"c{index}") for index in (0, 1)),
            call('"Paris"}', "get_weather", index=1),
            call('"東京"}', "get_weather", index=0),
        ],
        [
            call("", "get_", index=0, id="a"),
            call(json.dumps(TOKYO), "weather", index=0),
            call(json.dumps(TOKYO), "get_weather", index=0, id="a"),
            call(json.dumps(PARIS), "get_weather", index=0, id="b"),
        ],
        [
            *(
                call("{}", "get_weather", index=0, id="a"),
                call('{"place":', index=0),
                call('"東京"}', index=0),
            ),
            *(call(json.dumps(PARIS), "get_weather", index=1, id="b"), call("{}", index=1)),
        ],
    ],
    ids=[
        "no index",
        "one index, no IDs",
        "objects, one ID",
        "interleaved, name repeated",
        "name split, call resent",
        "empty objects around the arguments",
    ],
)
async def test_calls_are_assembled_however_they_were_fragmented(server, model_of, fragments):
    server.script(Reply(events=[*fragments, delta("tool_calls"), "[DONE]"]))
    calls = (await answer(model_of(server.env))).calls
    assert [(each.name, each.args) for each in calls] == [("get_weather", TOKYO), ("get_weather", PARIS)]
    assert len({each.id for each in calls} - {""}) == 2


async def test_broken_arguments_are_never_repaired_into_a_call(server, model_of):
    server.script(Reply(calls=[("get_weather", '{"place": "Tok')]))
    (made,) = (await answer(model_of(server.env))).calls
    assert (made.args, "not a JSON object" in made.barred) == ({}, True)


async def test_an_emoji_split_across_chunks_is_whole(server, model_of):
    server.script(Reply(events=[delta(content="a\ud83d"), delta(content="\ude00b"), "[DONE]"]))
    completion = await answer(model_of(server.env), pieces=(pieces := []))
    assert completion.text == joined(pieces, Text) == "a😀b"


async def test_a_server_that_cannot_stream_still_answers(server, model_of):
    message = {"role": "assistant", "content": "Brief.</think>Whole."}
    server.answer_next(loopback.Reply({"choices": [{"message": message, "finish_reason": "stop"}]}))
    completion = await answer(model_of(server.env), pieces=(pieces := []))
    assert list(completion.parts) == pieces == [Reasoning("Brief."), Text("Whole.")]


@pytest.mark.parametrize(
    ("sent", "opened", "reasoning", "text"),
    [
        ("<think>\nPlan `x`.</think>\n\nAnswer", False, "Plan `x`.", "Answer"),
        ("\n <think></think>Use <think> and </think>.", False, "", "Use <think> and </think>."),
        ("Plan.\n</think>\n\nAnswer", True, "Plan.\n", "Answer"),
        ("<think>Plan.</think>Answer", True, "Plan.", "Answer"),
        *(
            (text, False, "", text)
            for text in (
                "```xml\n<think>a</think>\n```",
                "```\n</think>\n```\nDone",
                "Close it with `</think>`.",
                "「</think>」で閉じます。",
                "Run s/.*</think>//; then print.",
                "    </think>\nis indented code",
                "a < b, <thin, <",
                "<thinking about it",
            )
        ),
    ],
)
def test_think_tags_are_read_wherever_the_text_is_split(sent, opened, reasoning, text):
    chance = random.Random(0)
    for _ in range(100):
        reply = Assembled((pieces := []).append, opened=opened)
        cuts = sorted(chance.choices(range(len(sent)), k=chance.randrange(20)))
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            reply.add_text(sent[start:end])
        reply.finish_reason = "stop"
        reply.flush()
        for parts in (pieces, reply.completion().parts):
            assert (joined(parts, Reasoning), joined(parts, Text)) == (reasoning, text), cuts


async def test_a_missing_opening_tag_is_learned_once_and_unlearned(server, model_of):
    server.script(*["Let me see.\n</think>\n\nFour."] * 2, "Plain.", "Plain.")
    streamed = []
    for expected in ("Four.", "Four.", "Plain.", "Plain."):
        pieces = []
        assert (await answer(model_of(server.env), pieces=pieces)).text == expected
        streamed.append((joined(pieces, Reasoning), joined(pieces, Text)))
    assert streamed[1:] == [("Let me see.\n", "Four."), ("Plain.", "Plain."), ("", "Plain.")]


@pytest.mark.parametrize("route", ["anthropic", "openai-responses", "openrouter"], indirect=True)
async def test_a_stray_closing_tag_is_text_from_a_model_that_never_writes_such_tags(route, model_of):
    server, env = route
    server.script(text := "Some models end their reasoning with\n</think>\nand then answer.")
    assert (await answer(model_of(env))).text == text


@each_protocol
async def test_a_chunk_is_not_kept_once_it_is_read(route, model_of):
    server, env = route
    # langchain-ibm itself gathers this one model's chunks, to mend its calls.
    env |= {"CHATBOT_MODEL": env["CHATBOT_MODEL"].replace("granite-4-h-small", "other")}
    server.script(Reply("x" * 600, chunk_size=1))
    model, count, held = model_of(env), iter(range(600)), []

    def measure(_):
        if (number := next(count)) == 200:
            tracemalloc.start()
        elif number == 599:
            gc.collect(1)
            traces = tracemalloc.take_snapshot().statistics("filename")
            held.append(sum(each.count for each in traces))
            tracemalloc.stop()

    await model.complete(Request("", [user("Hi")]), None, measure)
    assert held[0] < 400 * 4  # Blocks of memory. A kept chunk has about twenty.


async def test_unmarked_reasoning_is_stored_as_reasoning_even_if_the_answer_is_cut(
    model, open_chat, monkeypatch
):
    monkeypatch.setattr("chatbot.engine.draft._SAVE_SECONDS", 0.03)  # So that it is saved in mid-stream.
    model.script(Reply(f"{'A zebra?' * 3}\n</think>{' ' * 40}A hor", cut=True, delay=0.02))
    chat = open_chat()
    events = await chat.say("What neighs?")
    assert {"type": "reasoning", "text": "", "retracts": True} in events
    assert chat.shown[-1] == ("assistant", "A hor", "cut")
    assert chat.bot.search("zebra") == []
    assert "zebra" in (await chat.say("/thinking")).text_of("notice")


@pytest.mark.parametrize("form", ["error: ", "event: error\ndata: "])
async def test_an_error_that_the_sdk_passes_over_is_not_hidden_by_done(server, model_of, form):
    failure = json.dumps({"code": 500, "message": "Failed to decode the batch"})
    body = f"data: {json.dumps(delta(content='Half'))}\n\n{form}{failure}\n\ndata: [DONE]\n\n"
    server.answer_next(
        loopback.Reply(body, headers={"Content-Type": "text/event-stream"}), path="/completions"
    )
    with pytest.raises(ModelFault, match="Failed to decode the batch"):
        await answer(model_of(server.env))
