"""Folding old turns into a rolling summary."""

from collections.abc import Sequence

from chatbot.engine.models.model import Model, ModelFault
from chatbot.engine.prompt.turns import Turn, words
from chatbot.engine.request import Request, Utterance
from chatbot.engine.run import Run
from chatbot.parts import Text, Usage
from chatbot.phrases import Phrase
from chatbot.store.records import Details
from chatbot.tokens import clip, count_tokens

_INSTRUCTIONS = (
    "Summarize this conversation for your own later use, merging in the summary so far. Keep names, "
    "facts, figures, preferences, decisions and open questions. Use the user's language and at most "
    "{words} words. Reply with the summary alone."
)
_LONGEST = 2_000


async def summarise(
    run: Run, model: Model, summary: str, turns: Sequence[Turn], budget: int, limit: int
) -> str:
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
        f"{m.role}: {clip(text, budget // 2)}" for turn in turns for m in turn.messages if (text := words(m))
    )
    folded, usage = summary, Usage()
    try:
        while part := clip(rest, budget - count_tokens(instructions + folded) - 30):
            rest = rest[len(part) :]
            request = Utterance("user", (Text(f"Summary so far:\n{folded}\n\nConversation:\n{part}"),))
            completion = await model.complete(Request(instructions, [request]), run.notify)
            folded = clip(completion.text.strip(), limit)
            usage += completion.usage or Usage()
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
    run.append(
        "summary", Text(folded), details=Details(model.choice.spec, model.choice.url, usage, through=last)
    )
    return folded
