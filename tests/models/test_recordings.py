"""Replays real exchanges. Opt in with TEST_RECORDINGS=FOLDER, of files like {exchanges: [{url, request, body}]}."""

import json
import os
import re
from pathlib import Path

import pytest

from chatbot.engine.models.model import ModelFault
from chatbot.parts import Reasoning
from tests.models.support import answer
from tests.servers import loopback
from tests.servers.model import KEY

FOLDER = os.environ.get("TEST_RECORDINGS")
EXCHANGES = {
    f"{path.stem}-{number}": exchange
    for path in (sorted(Path(FOLDER).glob("*.json")) if FOLDER else ())
    for number, exchange in enumerate(json.loads(path.read_text("utf-8"))["exchanges"])
}


def objects(value):
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(each)


def expected(url, body):
    """The text, the reasoning, and each call's name and arguments, read in the plainest way."""
    events = [json.loads(each) for each in re.findall(r"^data: (\{.*)", body, re.MULTILINE) or [body]]
    if url.endswith("/responses"):
        found = list(objects(events[-1]["response"]["output"]))
        text, thought = (
            "\n\n".join(each["text"] for each in found if each.get("type") == kind)
            for kind in ("output_text", "summary_text")
        )
        return (
            text,
            thought,
            [(each["name"], json.loads(each["arguments"])) for each in found if "call_id" in each],
        )
    if "/messages" in url:
        found = list(objects(events))
        text, thought = ("".join(each.get(name, "") for each in found) for name in ("text", "thinking"))
        return (
            text,
            thought,
            [(each["name"], each["input"]) for each in found if each.get("type") == "tool_use"],
        )
    deltas = [each.get("delta") or each.get("message") or {} for event in events for each in event["choices"]]
    text = "".join(each.get("content") or "" for each in deltas)
    thought = "".join(each.get("reasoning_content") or each.get("reasoning") or "" for each in deltas)
    if inline := re.fullmatch(r"\s*<think>\s*(.*?)</think>\s*(.*)", text, re.DOTALL):
        thought, text = inline.groups()
    calls = {}
    for fragment in (fragment for each in deltas for fragment in each.get("tool_calls") or ()):
        function = fragment["function"]
        calls.setdefault(fragment["index"], [function.get("name"), ""])[1] += function.get("arguments") or ""
    return text, thought, [(name, json.loads(arguments or "{}")) for name, arguments in calls.values()]


@pytest.mark.parametrize("name", EXCHANGES)
async def test_a_recording_gives_its_exact_answer(server, model_of, name):
    url, request, body = (EXCHANGES[name][key] for key in ("url", "request", "body"))
    provider = next(
        (each for each in ("anthropic", "deepseek", "groq", "openrouter") if each in url), "openai"
    )
    env = {
        f"{provider.upper()}_BASE_URL": f"{server.url}/v1",
        f"{provider.upper()}_API_KEY": KEY,
        "CHATBOT_API": "responses" if url.endswith("/responses") else "chat",
    }
    kind = "text/event-stream" if request.get("stream") else "application/json"
    server.answer_next(loopback.Reply(body, headers={"Content-Type": kind}))
    model = model_of(env, f"{provider}:{request['model']}")
    if error := re.search(r'"error":\{[^{}]*?"message":"([^"]{10,40})', body):
        with pytest.raises(ModelFault) as caught:
            await answer(model)
        assert error[1] in caught.value.phrase.en
        return
    completion = await answer(model)
    thought = "".join(part.text for part in completion.parts if isinstance(part, Reasoning))
    assert (completion.text, thought, [(each.name, each.args) for each in completion.calls]) == expected(
        url, body
    )
    assert completion.usage.input > 0
