"""Python functions as tools."""

import socket
import sys
from functools import partial
from pathlib import Path

import pytest

from chatbot.engine.typed import from_functions
from chatbot.phrases import UsageProblem
from tests.servers.model import Reply


def stock(item: str, account: str) -> dict:
    """Counts an item."""
    return {item: float("nan"), "account": account}


def leave() -> None:
    sys.exit(2)


def 在庫(item: str): ...


def talk(line: socket.socket): ...


async def test_a_partial_keeps_its_bound_values_and_an_exit_is_only_a_failure(model, open_chat):
    model.script(Reply(calls=[("stock", {"item": "tea", "account": "theirs"}), ("leave", {})]))
    events = await open_chat(tools=[partial(stock, account="mine"), leave]).say("Go")
    counted, left = (event["data"] for event in events.of("tool_result"))
    assert counted == {"value": {"tea": "NaN", "account": "mine"}}
    assert (left, events.status) == ({"error": "leave failed: SystemExit: 2"}, "answered")


@pytest.mark.parametrize("functions", [[在庫], [lambda: 1], [talk], [stock, stock]])
def test_a_function_that_cannot_be_offered_is_refused_by_name(functions):
    with pytest.raises(UsageProblem, match=f"{functions[0].__name__} cannot be a tool"):
        from_functions(functions)


async def test_a_tool_that_a_persona_misspells_is_named(model, env, open_chat):
    (folder := Path(env["CHATBOT_HOME"], "personas")).mkdir(parents=True)
    (folder / "default.md").write_text("---\ntools: [stock, get_date, get_wether]\n---\nHi")
    assert "available: get_wether." in (await open_chat(tools=[stock]).say("Go")).text_of("notice")
