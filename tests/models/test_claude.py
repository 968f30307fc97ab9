"""Claude's cache of the prompt, and its library's place off the launch path."""

from itertools import pairwise

import pytest

from tests.models.support import answer
from tests.servers.model import Reply


async def test_a_long_thread_keeps_its_prefix_and_reads_it_from_the_cache(open_route, open_chat):
    server, env = open_route("anthropic")
    chat = open_chat(**env)
    await chat.say("/effort low")
    for turn in range(30):
        if turn % 5 == 4:
            server.script(Reply(reasoning="A date.", calls=[("get_date", {"date": "2027-01-16"})]))
        server.script(Reply(f"Answer {turn}. " * 40, reasoning=f"Thought {turn}.", chunk_size=500))
        if turn == 15:
            chat = open_chat(chat.id, **env)
        events = await chat.say(f"Question {turn}: what day is tomorrow?")
        assert events.status == "answered", events
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(server.prefixes))
    total = {
        name: sum(usage[name] for usage in server.usages) for name in server.usages[0] if "input" in name
    }
    assert total["cache_read_input_tokens"] >= 0.85 * sum(total.values())
    assert events.of("done")[0]["usage"]["cached"] == sum(
        u["cache_read_input_tokens"] for u in server.usages[-2:]
    )


def test_another_providers_ask_loads_neither_claudes_library_nor_the_prices(model, chatbot):
    imports = chatbot.run("ask", "Hi", PYTHONPROFILEIMPORTTIME="1").stderr
    assert " langchain_openai" in imports
    assert not [name for name in (" anthropic", " langchain_anthropic", " genai_prices") if name in imports]


@pytest.mark.parametrize(
    ("field", "enforced"),
    [
        ({"type": "string"}, True),
        ({"type": "object"}, False),
        ({"type": "object", "additionalProperties": {"type": "number"}}, False),
    ],
)
async def test_a_schema_with_free_keys_is_not_closed_into_an_empty_object(
    open_route, model_of, field, enforced
):
    server, env = open_route("anthropic")
    await answer(model_of(env), schema={"type": "object", "properties": {"prices": field}})
    body = server.requests[-1].json
    assert ("output_config" in body, "prices" in body["system"][0]["text"]) == (enforced, True)
