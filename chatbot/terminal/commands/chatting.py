"""Commands about the chat in hand."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import fold, one_line, printable
from chatbot.providers import PROVIDERS
from chatbot.settings import user_path
from chatbot.store.ids import new_id
from chatbot.store.transcript import entries
from chatbot.terminal.registry import COMMANDS, command, optional_number
from chatbot.terminal.style import BOLD

if TYPE_CHECKING:
    from chatbot.terminal.session import Session

_KEYS = Phrase(
    "Paste a thread's ID to resume it. quit or Ctrl-D leaves, and Ctrl-C stops an answer.\n"
    "Alt-Enter adds a line, Ctrl-X Ctrl-E opens $EDITOR, Ctrl-R searches what you typed, Tab completes.",
    "スレッド ID を貼り付けると再開します。quit か Ctrl-D で終了、Ctrl-C で回答を中断します。\n"
    "Alt-Enter で改行、Ctrl-X Ctrl-E で $EDITOR、Ctrl-R で入力履歴の検索、Tab で補完。",
)
_CLEAR = ("clear", "none", "off", "-")
_MOST_ATTACHMENTS = 20


@command("/help", "list the commands", "コマンドの一覧")
async def help_(session: "Session", _: str) -> None:
    column = max(len(each.usage) for each in COMMANDS.values()) + 2
    rows = [
        session.style(c.usage.ljust(column), BOLD) + c.summary.say(session.lang) for c in COMMANDS.values()
    ]
    session.output.say("\n".join([*rows, "", _KEYS.say(session.lang)]))


@command("/new", "start a new thread", "新しいスレッドを始める")
async def new(session: "Session", _: str) -> None:
    session.conversation.open(new_id())
    session.recap()


@command(
    "/history [N]",
    "show this branch, or its last N turns",
    "このブランチの会話（または最後の N ターン）を表示",
)
async def history(session: "Session", argument: str) -> None:
    if found := entries(session.store, session.conversation.thread, optional_number(argument)):
        session.output.transcript(found)
    else:
        session.say("This thread has no turns yet.", "このスレッドにはまだターンがありません。")


@command(
    "/cancel", "drop the waiting question, and files not yet sent", "回答待ちの質問と未送信の添付を取り消す"
)
async def cancel(session: "Session", _: str) -> None:
    attached, session.attachments = session.attachments, []
    if await session.conversation.cancel() or attached:
        session.say("Cancelled.", "取り消しました。")
    else:
        session.say("There is nothing to cancel.", "取り消すものはありません。")


def _models(_: "Session") -> Iterator[tuple[str, str]]:
    yield from ((f"{name}:", provider.title) for name, provider in PROVIDERS.items())
    yield "builtin", ""


@command("/model [NAME]", "show or switch the model", "モデルを表示、または切り替える", _models)
async def model(session: "Session", argument: str) -> None:
    if argument:
        session.conversation.set("model", argument)
    session.say(f"Model: {session.model_name()}", f"モデル: {session.model_name()}")


@command(
    "/system [TEXT|clear]", "show or set the thread's instructions", "スレッドへの指示を表示、または設定する"
)
async def system(session: "Session", argument: str) -> None:
    if argument:
        session.conversation.set("system", None if fold(argument) in _CLEAR else argument)
    if text := session.conversation.thread.system:
        session.say(f"Instructions: {printable(text)}", f"指示: {printable(text)}")
    else:
        session.say("This thread has no instructions.", "このスレッドに指示はありません。")


def typed_path(argument: str) -> Path:
    """A path as typed, quoted, or dropped on the window with its spaces escaped."""
    if quoted := re.fullmatch(r"""(["'])(.*)\1""", argument):
        return user_path(quoted[2])
    return user_path(argument.replace("\\ ", " "))


@command(
    "/attach PATH",
    "add a text file, PDF or image to the next message",
    "次のメッセージにテキスト、PDF、画像を添付する",
    "path",
)
async def attach(session: "Session", argument: str) -> None:
    from chatbot.files.attachments import read_attachment

    if len(session.attachments) >= _MOST_ATTACHMENTS:
        raise UsageProblem(
            f"A message takes at most {_MOST_ATTACHMENTS} files.",
            f"添付できるのは {_MOST_ATTACHMENTS} 個までです。",
        )
    session.attachments.append(read_attachment(typed_path(argument)))
    name = one_line(session.attachments[-1]["name"], 80)
    session.say(f"{name} goes with your next message.", f"{name} を次のメッセージに添付します。")


@command("/usage", "show tokens used, and how full the context is", "トークン数とコンテキストの使用率を表示")
async def usage(session: "Session", _: str) -> None:
    thread = session.conversation.thread
    path = session.store.messages.path(thread.head)
    scopes = {
        Phrase("Last turn", "直前のターン"): [m for m in path if m.turn == thread.turns],
        Phrase("This thread", "このスレッド"): session.store.messages.written_in(thread.id),
    }
    for scope, messages in scopes.items():
        counts = [message.data["usage"] for message in messages if "usage" in message.data]
        sent, received = (sum(count[side] for count in counts) for side in ("input", "output"))
        if counts:
            session.say(
                f"{scope.en}: {sent:,} tokens in, {received:,} out",
                f"{scope.ja}: 入力 {sent:,}、出力 {received:,} トークン",
            )
        else:
            session.say(f"{scope.en}: no tokens reported", f"{scope.ja}: トークン数の報告はありません")
    if context := session.conversation.context_use():
        used, room = context
        session.say(
            f"Context: about {used:,} of {room:,} tokens ({used / room:.0%})",
            f"コンテキスト: 約 {used:,} / {room:,} トークン（{used / room:.0%}）",
        )


@command(
    "/copy [N]", "copy the last answer, or its Nth code block", "直前の回答（または N 番目のコード）をコピー"
)
async def copy(session: "Session", argument: str) -> None:
    from chatbot.terminal.clipboard import copy_text
    from chatbot.terminal.markdown import code_blocks

    back = session.store.messages.back_from(session.conversation.thread.head)
    text = next((printable(m.content) for m in back if m.kind == "answer" and m.content), None)
    if text is None:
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
