"""Time travel."""

from collections.abc import Iterator

from chatbot.conversation import BranchNode
from chatbot.events import Outcome
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import one_line, printable
from chatbot.terminal.registry import command, number, optional_number
from chatbot.terminal.session import Session
from chatbot.terminal.style import BOLD

_TURNS_OFFERED = 30
_DEEPEST_INDENT = 12


def _turns(session: Session) -> Iterator[tuple[str, str]]:
    for message in reversed(session.conversation.history.messages(_TURNS_OFFERED)):
        if message.kind == "prompt":
            yield str(message.turn), one_line(message.content, 40)


def _branches(session: Session) -> Iterator[tuple[str, str]]:
    for branch in session.conversation.history.branches():
        yield str(branch.number), _describe(session, branch)


def _describe(session: Session, branch: BranchNode) -> str:
    if not branch.turn:
        return Phrase("empty", "空").say(session.lang)
    words = " → ".join(filter(None, (one_line(branch.prompt, 30), one_line(branch.answer, 30))))
    return Phrase(f"turn {branch.turn}: {words}", f"ターン {branch.turn}: {words}").say(session.lang)


@command("/retry", "run the last turn again, on a new branch", "直前のターンを新しいブランチでやり直す")
async def retry(session: Session, _: str) -> Outcome:
    session.output.begin_turn()
    return await session.conversation.retry()


@command(
    "/rewind [N]",
    "keep turns 1 to N; alone, drop the last",
    "ターン N まで戻る（省略すると 1 つ戻る）",
    _turns,
)
async def rewind(session: Session, argument: str) -> None:
    conversation = session.conversation
    left = conversation.thread.branch
    await conversation.rewind(optional_number(argument))
    thread = conversation.thread
    session.recap()
    undo = left if left != thread.branch else conversation.history.branches()[left - 1].parent
    session.say(
        f"Back at turn {thread.turns}, on branch {thread.branch}. The later turns are kept: /branch {undo}",
        f"ターン {thread.turns} に戻りました（ブランチ {thread.branch}）。その後の会話は /branch {undo} に残っています。",
    )
    conversation.raise_question()


@command(
    "/edit N [TEXT]",
    "ask turn N in other words, on a new branch",
    "ターン N の質問を書き直す（新しいブランチ）",
    _turns,
)
async def edit(session: Session, argument: str) -> Outcome | None:
    first, *text = argument.split(maxsplit=1)
    turn = number(first)

    async def send(new_text: str) -> Outcome:
        session.output.begin_turn()
        return await session.conversation.edit(turn, new_text)

    if text:
        return await send(text[0])
    old = session.conversation.history.turn(turn)[0].content
    if session.pick is None:
        raise UsageProblem("Give the new text: /edit N TEXT", "新しい文を指定してください: /edit N TEXT")
    session.follow, session.prefill = send, printable(old)
    session.say(
        f"Editing turn {turn}. Enter sends it; Ctrl-C leaves it as it was.",
        f"ターン {turn} を編集します。Enter で送信、Ctrl-C で中止します。",
    )
    return None


@command("/branches", "draw the tree of branches", "ブランチの木を表示")
async def branches(session: Session, _: str) -> None:
    thread = session.conversation.thread
    children: dict[int | None, list[BranchNode]] = {}
    for branch in session.conversation.history.branches():
        children.setdefault(branch.parent, []).append(branch)
    rows, pending = [], [(children[None][0], "", "")]
    while pending:
        branch, own, inherited = pending.pop()
        row = f"{own}{branch.number}  {_describe(session, branch)}"
        rows.append(session.style(f"* {row}", BOLD) if branch.number == thread.branch else f"  {row}")
        indent = inherited[-3 * _DEEPEST_INDENT :]
        for index, child in enumerate(reversed(children.get(branch.number, []))):
            pending.append(
                (child, indent + ("├─ " if index else "└─ "), indent + ("│  " if index else "   "))
            )
    session.output.say("\n".join(rows))


@command("/branch N", "move to a branch", "ブランチ N に移る", _branches)
async def branch(session: Session, argument: str) -> None:
    await session.conversation.move_to_branch(number(argument))
    session.switch(session.conversation.id)


@command(
    "/fork [N]",
    "continue from turn N, or here, in a new thread",
    "ターン N（省略すると現在）から新しいスレッドに分ける",
    _turns,
)
async def fork(session: Session, argument: str) -> None:
    origin = session.conversation.id
    await session.conversation.fork(optional_number(argument))
    session.say(f"Forked from {origin}", f"{origin} から分岐しました。")
    session.switch(session.conversation.id)


@command(
    "/steps [N]",
    "list the graph's checkpoints for the last turn, or turn N",
    "直前のターン（またはターン N）のチェックポイントを表示",
    _turns,
)
async def steps(session: Session, argument: str) -> None:
    turn = optional_number(argument)
    found = await session.conversation.steps(turn)
    session.steps_turn = turn
    if not found:
        session.say("No steps are recorded for that turn.", "そのターンのステップは記録されていません。")
        return
    rows = [Phrase("Step  Messages  Next", "番号  発言数    次のノード").say(session.lang)]
    rows += [
        f"{n:<6}{step.messages:<10}{step.state['next'].replace('__end__', '(end)')}"
        for n, step in enumerate(found, 1)
    ]
    session.output.say("\n".join(rows))


@command(
    "/replay STEP",
    "run on from a step that /steps listed, on a new branch",
    "/steps のステップから新しいブランチで再実行する",
)
async def replay(session: Session, argument: str) -> Outcome:
    step, turn = number(argument), session.steps_turn
    session.output.begin_turn()
    return await session.conversation.replay(step, turn)
