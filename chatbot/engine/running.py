"""Running calls, each bounded in time, and recording what became of every one."""

import asyncio
from dataclasses import replace

from langchain_core.runnables.config import ensure_config, get_async_callback_manager_for_config

from chatbot.engine.calls import is_repeatable, most_calls
from chatbot.engine.outcome import UNKNOWN_OUTCOME, Unanswered
from chatbot.engine.run import Run
from chatbot.engine.tool import Calls, Result, Tool
from chatbot.parts import Question, ToolCall, ToolResult
from chatbot.phrases import Phrase, Problem
from chatbot.store.records import Status

Outcome = Result | Question | Phrase  # A phrase is the cause of a failure.


async def run_together(run: Run, calls: Calls, later: Calls) -> Question | None:
    """The question that a tool asked in mid-call, if one did. It holds the calls that wait for the reply."""
    calls = _within_limit(run, calls)
    if calls and not is_repeatable(run, calls[0]):
        # On disk first, so that a crash leaves a call of unknown outcome and not one that seems still to be made.
        run.append("result", ToolResult(_stored(calls[0]), UNKNOWN_OUTCOME), status="unfinished")
    for call in calls:
        run.announce(call)
    running = [(call, asyncio.create_task(_attempt(run, call))) for call in calls]
    outcomes: list[tuple[ToolCall, Outcome]] = []
    try:
        while running:
            await asyncio.wait([running[0][1]])
            call, task = running.pop(0)
            outcomes.append((call, task.result()))
            _record(run, *outcomes[-1])
    finally:
        finished = [(call, task) for call, task in running if not task.cancel()]
        for call, task in finished:
            _record(run, call, task.result())
    _report_failures(run, outcomes)
    asked = [(call, outcome) for call, outcome in outcomes if isinstance(outcome, Question)]
    if not asked:
        return None
    waiting = (*(each for call, question in asked for each in question.calls or (call,)), *later)
    question = replace(asked[0][1], calls=waiting, tool=asked[0][0].name, again=run.again)
    if run.head.status == "unfinished":
        run.rewrite(kind="question", status="complete", parts=(question,))
    else:
        run.append("question", question)
    return question


def _within_limit(run: Run, calls: Calls) -> Calls:
    """The first call past the limit stays, to carry the news of it."""
    most = most_calls(run)
    room = most - len(run.results())
    if len(calls) <= room:
        return calls
    if room < 0:
        return []
    limit = Phrase(
        f"The limit of {most} tool calls in one turn is reached. Say so to go on.",
        f"1 ターンのツール呼び出しが上限の {most} 回に達しました。続けるにはそう伝えてください。",
    )
    run.notify(limit)
    return [
        *calls[:room],
        replace(calls[room], barred=f"Not run: the limit of {most} calls in one turn is reached."),
    ]


async def _attempt(run: Run, call: ToolCall) -> Outcome:
    name = call.safe_name
    if call.barred:
        return Result(call.barred, data={"error": call.barred})
    if (tool := run.tools.get(call.name)) is None:
        return Phrase(f"There is no tool {name}.", f"{name} というツールはありません。")
    try:
        async with asyncio.timeout(tool.timeout):
            return await _traced(tool, call, run)
    except Problem as problem:
        return problem.phrase
    except TimeoutError:
        advice = (
            Phrase("Try again later.", "しばらくしてからやり直してください。")
            if tool.repeatable
            else Phrase("Its outcome is unknown.", "実行されたかどうかは不明です。")
        )
        return Phrase(
            f"{name} took more than {tool.timeout:g} s. {advice.en}",
            f"{name} が {tool.timeout:g} 秒以内に終わりませんでした。{advice.ja}",
        )
    except Exception as error:
        kind = type(error).__name__
        return Phrase(f"{name} failed: {kind}.", f"{name} が失敗しました: {kind}")


async def _traced(tool: Tool, call: ToolCall, run: Run) -> Result | Question:
    """Runs the call inside a span of its own, for any tracer."""
    tracers = get_async_callback_manager_for_config(ensure_config())
    span = await tracers.on_tool_start({"name": tool.name}, str(call.args), name=tool.name, inputs=call.args)
    try:
        outcome = await tool.run(call, run)
    except Exception as error:
        await span.on_tool_error(error)
        raise
    await span.on_tool_end(outcome.text)
    return outcome


def _record(run: Run, call: ToolCall, outcome: Outcome) -> None:
    status: Status = "cancelled" if call.barred else "complete"
    if isinstance(outcome, Question):
        return
    if isinstance(outcome, Phrase):
        status, outcome = (
            "failed",
            Result(f"Error: {outcome.en}", data={"error": outcome.say(run.settings.lang)}),
        )
    result = ToolResult(_stored(call), outcome.text, outcome.answer, outcome.data)
    if run.head.status == "unfinished":
        run.rewrite(
            status=status, parts=(result, *outcome.parts), memory={**run.head.memory, **outcome.remember}
        )
    else:
        run.append("result", result, *outcome.parts, status=status, remember=outcome.remember)
    run.emit(result)


def _report_failures(run: Run, outcomes: list[tuple[ToolCall, Outcome]]) -> None:
    for call, cause in outcomes:
        if isinstance(cause, Phrase):
            if (call.name in run.tools and run.tools[call.name].irreplaceable) or run.responder.is_plain(run):
                raise Unanswered(cause, "failed")
            run.notify(cause)


def _stored(call: ToolCall) -> ToolCall:
    return replace(call, name=call.safe_name, opaque={})
