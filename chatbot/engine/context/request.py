"""Asking the configured model about the thread, within its limits."""

from collections.abc import Callable, Sequence
from typing import Any

from chatbot.engine.context.turns import Form
from chatbot.engine.context.window import fit
from chatbot.engine.model import Completion, ModelFault, Schema
from chatbot.engine.outcome import Unanswered
from chatbot.engine.run import Run
from chatbot.phrases import Phrase


class NoTools(Exception):
    """The model turned out to refuse tools. The caller decides again, knowing that."""


async def request(
    run: Run, instructions: str, tools: Sequence[Schema], on_text: Callable[[str], None] = lambda _: None
) -> tuple[Completion, dict[str, Any]]:
    """The reply, and the figures to store with it."""
    model, budget = run.model, run.model.shrunk_budget
    has_image = any("base64" in file for file in run.turn()[0].data.get("attachments", ()))
    if has_image and not model.takes_images:
        raise no_vision(model.choice.spec)
    # The date alone, since a time of day would spoil the provider's cache of the prompt.
    instructions += f"\nToday is {run.settings.now():%A %Y-%m-%d} for the user."
    form = Form(
        tools=model.takes_tools,
        images=model.takes_images,
        replies=not run.guarded or run.head.kind == "reply",
    )
    while True:
        window = await fit(run, instructions, tools, form, budget)
        try:
            completion = await model.complete(window.messages, window.tools, run.notify, on_text)
        except ModelFault as fault:
            old_images = not has_image and any(isinstance(m.content, list) for m in window.messages)
            if fault.kind == "no_tools" and tools:
                _give_up_tools(run)
                raise NoTools from fault
            if fault.kind == "overflow" and fault.status == "failed":
                if not window.history:
                    raise _overflow(window.tokens) from fault
                budget = window.tokens - (window.history + 1) // 2
            elif fault.kind == "rejected" and old_images:
                form = form._replace(images=False)
            else:
                raise
        else:
            model.shrunk_budget = budget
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
