"""Choosing what fits: the instructions, a summary of old turns, and the recent turns whole."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from langchain_core.messages import BaseMessage, SystemMessage

from chatbot.engine.context.summary import fold
from chatbot.engine.context.turns import Form, Turn, render
from chatbot.engine.models.model import Schema
from chatbot.engine.outcome import Unanswered
from chatbot.engine.run import Run
from chatbot.phrases import Phrase
from chatbot.store.records import Message
from chatbot.tokens import MESSAGE_TOKENS, clip, count_tokens
from chatbot.tools.recall import RECALL

_SUMMARY_HEADING = "\n\nSummary of the earlier conversation:\n"
# After an import or a change of model, this many windows of turns are summarised; the rest is left to recall.
_WINDOWS_READ = 4


@dataclass(frozen=True)
class Window:
    messages: list[BaseMessage]
    tools: Sequence[Schema]
    tokens: int
    history: int  # The part of `tokens` that a smaller window could do without.
    doubtful: bool


async def fit(
    run: Run, instructions: str, tools: Sequence[Schema], form: Form, budget: int, *, may_fold: bool
) -> Window:
    """Unless it may fold them, turns that do not fit are only left out."""
    overhead = MESSAGE_TOKENS + count_tokens(instructions + _SUMMARY_HEADING + json.dumps(tools))
    room = max(0, budget - overhead)
    summary = run.store.messages.get(run.head.summary) if run.head.summary else None
    text = clip(summary.content, room // 4) if summary else ""

    turns = [_running_turn(run.turn(), form._replace(images=True), run.model.budget - overhead)]
    used = turns[0].tokens
    folded_through = summary.data["through"] if summary else 0
    for turn in _turns_back(run, turns[0].parent, form):
        if turn.number <= folded_through or used > room * _WINDOWS_READ:
            break
        turns.append(turn)
        used += turn.tokens
    run.model.last_window = {(turn.head, form): turn for turn in turns[1:]}

    if len(turns) > 1 and used + count_tokens(text) > room:
        # Half goes at once, so the prompt's prefix stays the same, and cached, for many turns.
        kept = max(1, sum(total <= room // 2 for total in accumulate(turn.tokens for turn in turns)))
        turns, old = turns[:kept], turns[kept:][::-1]
        if old and may_fold:
            text = await fold(run, text, old, budget, limit=room // 4)
        used = sum(turn.tokens for turn in turns)

    text = clip(text, room - used)
    system = SystemMessage(instructions + (_SUMMARY_HEADING + text if text else ""))
    messages = [system, *(message for turn in reversed(turns) for message in turn.messages)]
    offered = [tool for tool in tools if tool is not RECALL.schema or turns[-1].number > 1]
    total = used + (count_tokens(text) if text else 0)
    return Window(
        messages, offered, overhead + total, total - turns[0].tokens, any(turn.doubtful for turn in turns[1:])
    )


def recent(run: Run) -> list[BaseMessage]:
    """This turn and the one before: all that the built-in model needs."""
    form = Form(replies=False)
    running = render(run.turn(), form, running=True)
    previous = next(_turns_back(run, running.parent, form), None)
    return [*(previous.messages if previous else ()), *running.messages]


def _turns_back(run: Run, head: int | None, form: Form) -> Iterator[Turn]:
    """Finished turns never change, so those of the last window are not read or rendered again."""
    stored = None
    while head is not None:
        if turn := run.model.last_window.get((head, form)):
            stored = None
        else:
            stored = stored or groupby(run.store.messages.back_from(head), key=lambda message: message.turn)
            turn = render(list(next(stored)[1])[::-1], form)
        yield turn
        head = turn.parent


def _running_turn(stored: list[Message], form: Form, room: int) -> Turn:
    turn = render(stored, form, running=True)
    results = [message for message in stored if message.kind == "result"]
    if turn.tokens > room and results:
        share = (room - turn.tokens + sum(count_tokens(r.content) for r in results)) // len(results) - 2
        stored = [m._replace(content=clip(m.content, share)) if m.kind == "result" else m for m in stored]
        turn = render(stored, form, running=True)
    if turn.tokens > room:
        raise _too_long(turn.tokens, max(0, room))
    return turn


def _too_long(tokens: int, room: int) -> Unanswered:
    phrase = Phrase(
        f"This message is too long: about {tokens:,} tokens, where the model has room for {room:,}. "
        "Shorten it, or raise CHATBOT_CONTEXT_TOKENS if the model takes more.",
        f"メッセージが長すぎます。約 {tokens:,} トークンですが、送れるのは {room:,} トークンまでです。"
        "短くするか、モデルに余裕があれば CHATBOT_CONTEXT_TOKENS を上げてください。",
    )
    return Unanswered(phrase, "rejected")
