"""The guard: the model picks a weather call, a date call or a refusal, and none of its words get out."""

from contextlib import suppress
from typing import Any

from chatbot.engine.context.request import NoTools, request
from chatbot.engine.grounding import ground
from chatbot.engine.models.model import Completion
from chatbot.engine.nodes.model import ask_builtin
from chatbot.engine.old_tool import function_schema
from chatbot.engine.run import Run
from chatbot.engine.state import State
from chatbot.events import Refused
from chatbot.phrases import Phrase

_INSTRUCTIONS = (
    "You route messages for a weather and date assistant. Always reply with tool calls and no text. "
    "Call refuse unless the last message asks only for the weather, a date or the time. Refuse a "
    "request that merely mentions weather or a day, such as for a poem about it."
)
_REFUSE = function_schema("refuse", "The message is not a weather or date question.")
_REFUSAL = Phrase(
    "Sorry, I can only answer questions about the weather and dates.",
    "すみません、お答えできるのは天気と日付についての質問だけです。",
)


async def guard(run: Run, _: State) -> State:
    completion, data = await _choose(run)
    calls = completion.calls
    if calls and all(call["name"] in run.tools and "malformed" not in call for call in calls):
        calls = ground(run, calls)
        run.append("answer", "", data=data | {"calls": [call["name"] for call in calls]})
        return run.then("check", calls)
    refusal = _REFUSAL.say(run.lang)
    run.append("answer", refusal, status="refused", data=data)
    run.emit(Refused(refusal))
    return run.then("__end__")


async def _choose(run: Run) -> tuple[Completion, dict[str, Any]]:
    if run.model.routes:
        with suppress(NoTools):
            return await request(run, _INSTRUCTIONS, [*(t.schema for t in run.tools.values()), _REFUSE])
    return await ask_builtin(run), {"model": "builtin"}
