"""Commands about the chat in hand."""

from chatbot.conversation import new_id
from chatbot.events import Outcome
from chatbot.parts import File
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import fold, one_line, printable
from chatbot.terminal.registry import COMMANDS, available, command, number, optional_number
from chatbot.terminal.session import Session
from chatbot.terminal.style import BOLD

_KEYS = Phrase(
    "Paste a thread's ID to resume it. quit or Ctrl-D leaves, and Ctrl-C stops an answer.\n"
    "Alt-Enter adds a line, Ctrl-X Ctrl-E opens $EDITOR, Ctrl-R searches what you typed, Tab completes.",
    "スレッド ID を貼り付けると再開します。quit か Ctrl-D で終了、Ctrl-C で回答を中断します。\n"
    "Alt-Enter で改行、Ctrl-X Ctrl-E で $EDITOR、Ctrl-R で入力履歴の検索、Tab で補完。",
)


@command("/help", "list the commands", "コマンドの一覧")
async def help_(session: Session, _: str) -> None:
    column = max(len(each.usage) for each in COMMANDS.values()) + 2
    rows = [
        session.style(f"{each.usage} ".ljust(column), BOLD) + each.summary.say(session.lang)
        for each in available(session)
    ]
    session.output.say("\n".join([*rows, "", _KEYS.say(session.lang)]))


@command("/new", "start a new thread", "新しいスレッドを始める")
async def new(session: Session, _: str) -> None:
    session.conversation.open(new_id())
    session.recap()


@command(
    "/history [N]",
    "show this branch, or its last N turns",
    "このブランチの会話（または最後の N ターン）を表示",
)
async def history(session: Session, argument: str) -> None:
    if found := session.conversation.history.entries(optional_number(argument)):
        session.output.transcript(found)
    else:
        session.say("This thread has no turns yet.", "このスレッドにはまだターンがありません。")


@command(
    "/cancel", "drop the waiting question, and files not yet sent", "回答待ちの質問と未送信の添付を取り消す"
)
async def cancel(session: Session, _: str) -> None:
    attached, session.attachments = session.attachments, []
    if await session.conversation.cancel() or attached:
        session.say("Cancelled.", "取り消しました。")
    else:
        session.say("There is nothing to cancel.", "取り消すものはありません。")


@command(
    "/unsent [N|clear]",
    "list messages that never reached this thread; send or drop them",
    "未送信のメッセージを表示、送信、または破棄する",
)
async def unsent(session: Session, argument: str) -> Outcome | None:
    conversation = session.conversation
    found = conversation.history.unsent()
    if not found:
        session.say("This thread has no unsent messages.", "このスレッドに未送信のメッセージはありません。")
    elif fold(argument) == "clear":
        for message in found:
            conversation.discard(message.id)
        session.say("Dropped.", "破棄しました。")
    elif not argument:
        for position, message in enumerate(found, 1):
            files = "".join(f" [{one_line(file.name, 60)}]" for file in message.of(File))
            session.output.say(f"{position:>2}. {printable(message.content)}{files}")
        session.say(
            "/unsent N sends one, and /unsent clear drops all.",
            "/unsent N で送信、/unsent clear ですべて破棄します。",
        )
    elif 1 <= (position := number(argument)) <= len(found):
        message = found[position - 1]
        session.output.begin_turn()
        return await conversation.send(message.content, message.of(File), held=message.id)
    else:
        raise UsageProblem(f"There are only {len(found)} unsent.", f"未送信は {len(found)} 件です。")
    return None


@command(
    "/copy [N]", "copy the last answer, or its Nth code block", "直前の回答（または N 番目のコード）をコピー"
)
async def copy(session: Session, argument: str) -> None:
    from chatbot.terminal.clipboard import copy_text
    from chatbot.terminal.markdown import code_blocks

    if not (text := printable(session.conversation.history.last_answer() or "")):
        raise UsageProblem("There is no answer to copy yet.", "コピーできる回答がまだありません。")
    if (block := 1 if fold(argument) == "code" else optional_number(argument)) is not None:
        blocks = code_blocks(text)
        if not 1 <= block <= len(blocks):
            raise UsageProblem(
                f"The last answer has {len(blocks)} code block(s).",
                f"直前の回答のコードは {len(blocks)} 個です。",
            )
        text = blocks[block - 1]
    session.say(*copy_text(text))
