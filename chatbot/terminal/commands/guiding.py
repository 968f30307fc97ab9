"""Guiding the model, and seeing what it thought and what it cost."""

from collections.abc import Iterator, Sequence

from chatbot.conversation import Spending, personas
from chatbot.parts import Usage
from chatbot.phrases import Phrase
from chatbot.plaintext import fold, one_line, printable
from chatbot.providers import EFFORTS, price
from chatbot.terminal.registry import command, optional_number
from chatbot.terminal.session import Session
from chatbot.terminal.style import DIM

_CLEAR = ("clear", "none", "off", "-")


@command(
    "/system [TEXT|clear]", "show or set the thread's instructions", "スレッドへの指示を表示、または設定する"
)
async def system(session: Session, argument: str) -> None:
    if argument:
        session.conversation.preferences.set_system(None if fold(argument) in _CLEAR else argument)
    if text := session.conversation.thread.system:
        session.say(f"Instructions: {printable(text)}", f"指示: {printable(text)}")
    else:
        session.say("This thread has no instructions.", "このスレッドに指示はありません。")


def _personas(session: Session) -> Iterator[tuple[str, str]]:
    return ((name, "") for name in [*personas(session.conversation.settings), "clear"])


@command("/persona [NAME|clear]", "show or switch the persona", "ペルソナを表示、または切り替える", _personas)
async def persona(session: Session, argument: str) -> None:
    conversation = session.conversation
    known = personas(conversation.settings)
    if argument:
        clears = fold(argument) in _CLEAR and fold(argument) not in known
        for remark in conversation.preferences.set_persona(None if clears else argument):
            conversation.notify(remark)
    name = one_line(conversation.thread.options.persona or "-", 80)
    session.say(f"Persona: {name}", f"ペルソナ: {name}")
    if not argument:
        folder, names = conversation.settings.home / "personas", printable(", ".join(known) or "-")
        session.say(f"In {folder}: {names}", f"{folder} にあるもの: {names}")


@command(
    "/effort [LEVEL|default]",
    "show or set how hard the model reasons",
    "推論の深さを表示、または設定する",
    lambda _: ((level, "") for level in (*EFFORTS, "default")),
)
async def effort(session: Session, argument: str) -> None:
    if argument:
        session.conversation.preferences.set_effort(
            None if fold(argument) in ("default", "clear") else argument
        )
    level = one_line(session.conversation.thread.options.effort, 20)
    session.say(
        f"Effort: {level or 'the default of the provider'}", f"推論の深さ: {level or 'プロバイダーの既定'}"
    )


@command(
    "/thinking [N]",
    "show the reasoning of the last turn, or turn N",
    "直前のターン（またはターン N）の思考を表示",
)
async def thinking(session: Session, argument: str) -> None:
    if text := session.conversation.history.reasoning(optional_number(argument)):
        session.output.say(session.style(printable(text), DIM))
    else:
        session.say("The model showed no reasoning in that turn.", "そのターンにモデルの思考はありません。")


@command(
    "/usage", "show tokens, cost, and how full the context is", "トークン数、料金、コンテキストの使用率を表示"
)
async def usage(session: Session, _: str) -> None:
    history = session.conversation.history
    session.say(*_spent(Phrase("Last turn", "直前のターン"), history.spending(last_turn=True)))
    session.say(*_spent(Phrase("This thread", "このスレッド"), history.spending()))
    if context := history.context_use():
        used, room = context
        session.say(
            f"Context: about {used:,} of {room:,} tokens ({used / room:.0%})",
            f"コンテキスト: 約 {used:,} / {room:,} トークン（{used / room:.0%}）",
        )


def _spent(scope: Phrase, requests: Sequence[Spending]) -> Phrase:
    if not requests:
        return Phrase(f"{scope.en}: no tokens reported", f"{scope.ja}: トークン数の報告はありません")
    total = sum((each.usage for each in requests), Usage())
    en = [f"{scope.en}: {total.input:,} tokens in, {total.output:,} out"]
    ja = [f"{scope.ja}: 入力 {total.input:,}、出力 {total.output:,} トークン"]
    for count, kind in (
        (total.cached, Phrase("cached", "キャッシュ")),
        (total.reasoning, Phrase("reasoning", "推論")),
    ):
        if count:
            en.append(f"{count:,} {kind.en}")
            ja.append(f"うち{kind.ja} {count:,}")
    # A sum that left out the requests with no known price would be too low.
    prices = [price(each.usage, each.model, each.server) for each in requests]
    if None not in prices:
        dollars = sum(filter(None, prices))
        places = 2 if dollars >= 1 else 4 if dollars >= 0.001 else 6
        cost = f"${dollars:,.{places}f}"
        en.append(f"about {cost}")
        ja.append(f"約 {cost}")
    return Phrase(" · ".join(en), " · ".join(ja))
