"""Runs the pending calls side by side, each bounded in time."""

import asyncio
import re
from typing import Any, NamedTuple

from langchain_core.tools import StructuredTool
from pydantic import ValidationError

from chatbot.engine.calls import announce, on_local_clock
from chatbot.engine.nodes.model import speaks_builtin
from chatbot.engine.old_tool import Result
from chatbot.engine.old_tools import GROUNDED
from chatbot.engine.outcome import Unanswered
from chatbot.engine.run import Run
from chatbot.engine.state import Call, State
from chatbot.events import ToolResult
from chatbot.phrases import Phrase, Problem
from chatbot.weather.tools import WEATHER

_SECONDS = 30
_MOST_CALLS = 8


class _Outcome(NamedTuple):
    call: Call
    args: dict[str, Any]
    result: Result | Phrase


async def tools(run: Run, state: State) -> State:
    calls = state["calls"][: _MOST_CALLS + 1]  # One past the limit, to carry the news of it.
    allowed = _MOST_CALLS - sum(message.kind == "result" for message in run.turn())
    running = [asyncio.create_task(_attempt(run, call, index < allowed)) for index, call in enumerate(calls)]
    failures = []
    try:
        for task in running:
            outcome = await task
            _record(run, outcome)
            if isinstance(outcome.result, Phrase):
                failures.append((outcome.call["name"], outcome.result))
    finally:
        for task in running:
            task.cancel()
    for name, cause in failures:
        # A model that is told the forecast failed might invent one.
        if name == WEATHER.name or speaks_builtin(run):
            raise Unanswered(cause, "failed")
        run.notify(cause)
    return run.then("model")


async def _attempt(run: Run, call: Call, allowed: bool) -> _Outcome:
    local = await on_local_clock(run, call)
    announce(run, local)
    args = local["args"]
    if call["name"] == WEATHER.name:
        args = {"place": run.settings.location} | args
    name = _safe_name(call)
    try:
        if not allowed:
            raise Problem(
                f"The limit of {_MOST_CALLS} lookups in one turn is reached.",
                f"1 ターンに調べられるのは {_MOST_CALLS} 件までです。",
            )
        async with asyncio.timeout(_SECONDS):
            return _Outcome(call, args, await _call_tool(run, call, args))
    except Problem as problem:
        cause = problem.phrase
    except TimeoutError:
        cause = Phrase(
            f"{name} took more than {_SECONDS} s. Try again later.",
            f"{name} が {_SECONDS} 秒以内に終わりませんでした。しばらくしてからやり直してください。",
        )
    except Exception as error:
        cause = Phrase(
            f"{name} failed: {type(error).__name__}.", f"{name} が失敗しました: {type(error).__name__}"
        )
    return _Outcome(call, args, cause)


async def _call_tool(run: Run, call: Call, args: dict[str, Any]) -> Result:
    name = _safe_name(call)
    if (tool := run.tools.get(call["name"])) is None:
        raise Problem(f"There is no tool {name}.", f"{name} というツールはありません。")
    try:
        parsed = tool.args.model_validate(args)
    except ValidationError as error:
        fields = ", ".join(str(problem["loc"][0]) for problem in error.errors() if problem["loc"])
        raise Problem(
            f"{name} was called with a wrong {fields}.", f"{name} の引数 {fields} が正しくありません。"
        ) from None

    async def invoke(**_: Any) -> Result:
        return await tool.run(parsed, run.tool_context())

    # Called as a LangChain tool, so that tracers give it a span.
    traced = StructuredTool(name=name, args_schema=tool.schema["function"]["parameters"], coroutine=invoke)
    result: Result = await traced.ainvoke(args)
    return result


def _record(run: Run, outcome: _Outcome) -> None:
    call, result = outcome.call, outcome.result
    data: dict[str, Any] = {"name": _safe_name(call), "args": outcome.args}
    if call["name"] in GROUNDED:
        data["call"] = call
    if isinstance(result, Phrase):
        data["data"] = {"error": result.say(run.settings.lang)}
        run.append("result", f"Error: {result.en}", status="failed", data=data)
    else:
        data |= {"data": result.data, "answer": result.answer}
        place = call["args"].get("place") if call["name"] == WEATHER.name else None
        run.append("result", result.text, data=data, place=place)
    run.emit(ToolResult(data["name"], data["data"]))


def _safe_name(call: Call) -> str:
    """Providers refuse a history that holds a call with any other kind of name."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call["name"])[:64] or "unnamed"
