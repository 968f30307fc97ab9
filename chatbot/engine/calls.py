"""Which of a turn's calls run, when, and who is asked about them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from chatbot.engine.run import Run
from chatbot.engine.tool import Asker, Calls
from chatbot.parts import Question, ToolCall

_MOST_CALLS = 50
_MOST_GUARDED_CALLS = 8  # A visitor's one message must not cost the operator many lookups.


def most_calls(run: Run) -> int:
    return _MOST_GUARDED_CALLS if run.guarded else _MOST_CALLS


def may_call(run: Run) -> bool:
    """Not after the limit was met, nor after calls that were all repeats: a small model may repeat for ever."""
    return run.head.kind != "answer" and len(run.results()) <= most_calls(run)


def is_repeatable(run: Run, call: ToolCall) -> bool:
    """A call that will not run changes nothing either."""
    return bool(call.barred) or call.name not in run.tools or run.tools[call.name].repeatable


def next_batch(run: Run, calls: Calls) -> tuple[Calls, Calls]:
    """The calls that may run side by side, and those that must wait for them."""
    size = len([*takewhile(lambda call: is_repeatable(run, call), calls)]) or 1
    return calls[:size], calls[size:]


def by_asker(run: Run, calls: Calls) -> list[tuple[Asker, Calls]]:
    groups: dict[Asker, list[ToolCall]] = {}
    for call in calls:
        if not call.barred and call.name in run.tools and (asker := run.tools[call.name].asker):
            groups.setdefault(asker, []).append(call)
    return [*groups.items()]


def awaiting(run: Run, question: Question) -> tuple[Asker, tuple[ToolCall, ...]]:
    """Who reads the reply, and the calls that it is about. If that tool is gone, any reply is a new turn."""
    for asker, own in by_asker(run, next_batch(run, question.calls)[0]):
        if any(call.name == question.tool for call in own):
            return asker, tuple(own)
    return Asker(), ()


def reviewed(run: Run, calls: Calls) -> Calls:
    for asker, own in by_asker(run, calls):
        calls = spliced(calls, own, asker.review(own, run))
    return calls


def spliced(calls: Calls, old: Calls, new: Calls) -> Calls:
    """`calls` with `old` replaced by `new`. Each new call takes the place of the one whose ID it has."""
    result, unplaced = list[ToolCall](), list(new)
    for call in calls:
        if call not in old:
            result.append(call)
            continue
        result += [each for each in unplaced if each.id == call.id]
        unplaced = [each for each in unplaced if each.id != call.id]
    return result + unplaced


def distinct_ids(calls: Calls) -> list[ToolCall]:
    """One call for each ID, since a review may have made several of one."""
    return [*{call.id: replace(call, notes={}) for call in calls}.values()]


def without_repeats(run: Run, calls: Calls) -> Sequence[ToolCall]:
    """A repeatable call runs once, unless it failed or something has been changed since."""
    done: set[str] = set()
    for message in run.results():
        if (result := message.result) and not is_repeatable(run, result.call):
            done.clear()
        elif result and message.status == "complete":
            done.add(_identity(result.call))
    distinct = {_identity(call): call for call in reversed(calls)}
    return [call for call in calls if distinct[_identity(call)] is call and _identity(call) not in done]


def _identity(call: ToolCall) -> str:
    return json.dumps([call.name, call.args, call.barred and call.id], sort_keys=True)
