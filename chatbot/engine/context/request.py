"""Asking the configured model about the thread, within its limits."""

from collections.abc import Callable, Sequence
from typing import Any

from chatbot.engine.context.turns import Form
from chatbot.engine.context.window import fit
from chatbot.engine.models.model import Completion, ModelFault, Schema
from chatbot.engine.outcome import Unanswered
from chatbot.engine.run import Run
from chatbot.phrases import Phrase

_LEFT_OUT = Phrase(
    "That was too much for the model, so older turns are left out of this answer.",
    "モデルに収まらなかったため、古いターンを省いて回答します。",
)


class NoTools(Exception):
    """The model turned out to refuse tools. The caller decides again, knowing that."""


async def request(
    run: Run, instructions: str, tools: Sequence[Schema], on_text: Callable[[str], None] = lambda _: None
) -> tuple[Completion, dict[str, Any]]:
    """The reply, and the figures to store with it."""
    model, reading_a_reply = run.model, run.head.kind == "reply"
    if not model.takes_images and any("base64" in f for f in run.turn()[0].data.get("attachments", ())):
        raise no_vision(model.choice.spec)
    # The date alone, since a time of day would spoil the provider's cache of the prompt.
    instructions += f"\nToday is {run.settings.now():%A %Y-%m-%d} for the user."
    form = Form(
        tools=model.takes_tools, images=model.takes_images, replies=not run.guarded or reading_a_reply
    )
    budget = model.shrunk_budgets.get(run.thread.id, model.budget)
    # The guard keeps no model's prose, and a reply stays at the head since it may yet open a turn.
    window = await fit(run, instructions, tools, form, budget, may_fold=not (run.guarded or reading_a_reply))
    while True:
        try:
            completion = await model.complete(window.messages, window.tools, run.notify, on_text)
            break
        except ModelFault as fault:
            if fault.kind == "no_tools" and tools:
                _give_up_tools(run)
                raise NoTools from fault
            if fault.kind not in ("overflow", "rejected", "filtered") or fault.status == "cut":
                raise
            if window.doubtful:  # The cause may lie in an earlier turn, which must not block the thread.
                form = form._replace(images=False, unanswered=False)
            elif fault.kind != "overflow":
                raise
            elif window.history:
                budget = window.tokens - (window.history + 1) // 2
            else:
                raise _overflow(window.tokens) from fault
        # Nothing is folded until a request succeeds: this message may be the one that cannot fit.
        window = await fit(run, instructions, tools, form, budget, may_fold=False)
    if budget < model.shrunk_budgets.get(run.thread.id, model.budget):
        model.shrunk_budgets[run.thread.id] = budget
        run.notify(_LEFT_OUT)
    figures = {"model": model.choice.spec, "context": [window.tokens, max(budget, window.tokens)]}
    return completion, figures | ({"usage": completion.usage} if completion.usage else {})


def no_vision(model: str) -> Unanswered:
    phrase = Phrase(
        f"{model} cannot read images. Your question is kept: choose another model with /model, then /retry.",
        f"{model} は画像を読めません。質問は保存されています。/model で別のモデルを選び、/retry してください。",
    )
    return Unanswered(phrase, "rejected")


def _overflow(tokens: int) -> Unanswered:
    phrase = Phrase(
        f"The model refused this message as too long, at about {tokens:,} tokens. Shorten it.",
        f"メッセージが長すぎるとモデルに断られました（約 {tokens:,} トークン）。短くしてください。",
    )
    return Unanswered(phrase, "rejected")


def _give_up_tools(run: Run) -> None:
    if run.model.takes_tools:
        run.model.takes_tools = False
        name = run.model.choice.spec
        run.notify(
            Phrase(
                f"{name} does not support tools, so the built-in interpreter answers weather and date questions.",
                f"{name} はツールに対応していないため、天気と日付の質問には内蔵インタープリターが答えます。",
            )
        )
