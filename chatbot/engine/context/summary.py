"""Folding old turns into a rolling summary."""

from collections.abc import Sequence

from langchain_core.messages import HumanMessage, SystemMessage

from chatbot.engine.context.turns import Turn
from chatbot.engine.models.model import ModelFault
from chatbot.engine.run import Run
from chatbot.phrases import Phrase
from chatbot.tokens import clip, count_tokens

_INSTRUCTIONS = (
    "Summarize this conversation for your own later use, merging in the summary so far. Keep names, "
    "facts, figures, preferences, decisions and open questions. Use the user's language and at most "
    "{words} words. Reply with the summary alone."
)
_LONGEST = 2_000


async def fold(run: Run, summary: str, turns: Sequence[Turn], budget: int, limit: int) -> str:
    """Store and return a summary that also covers `turns`. If the model fails, the old one stands."""
    first, last = turns[0].number, turns[-1].number
    limit = min(limit, _LONGEST)
    run.notify(
        Phrase(
            f"Folding turns {first}–{last} into a summary to fit the model. /history still has every word.",
            f"モデルに収めるため、ターン {first}〜{last} を要約します。全文は /history に残ります。",
        )
    )
    instructions = _INSTRUCTIONS.format(words=limit // 3)
    rest = "\n\n".join(
        f"{m.type}: {clip(m.text, budget // 2)}" for turn in turns for m in turn.messages if m.text
    )
    folded, usage = summary, {"input": 0, "output": 0}
    try:
        while part := clip(rest, budget - count_tokens(instructions + folded) - 30):
            rest = rest[len(part) :]
            request = HumanMessage(f"Summary so far:\n{folded}\n\nConversation:\n{part}")
            completion = await run.model.complete([SystemMessage(instructions), request], (), run.notify)
            folded = clip(completion.text.strip(), limit)
            usage = {side: count + (completion.usage or {}).get(side, 0) for side, count in usage.items()}
            if not folded:
                break
    except ModelFault:
        folded = ""
    if rest or not folded:
        run.notify(
            Phrase(
                "The summary failed, so this answer is given without those turns.",
                "要約に失敗したため、今回はそれらのターンを送らずに回答します。",
            )
        )
        return summary
    run.append("summary", folded, data={"through": last, "usage": usage})
    return folded
