"""`chatbot ask`: one turn, for scripts and pipes."""

import sys
from argparse import Namespace
from pathlib import Path

from chatbot.cli.arguments import CHAT, arg
from chatbot.cli.opening import open_conversation
from chatbot.conversation import MESSAGE_BYTES, Conversation, too_large
from chatbot.events import Outcome
from chatbot.files.attachments import decode_text
from chatbot.parts import File
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.plaintext import fold
from chatbot.settings import Settings
from chatbot.terminal.choosing import choose_output
from chatbot.terminal.output import Output
from chatbot.terminal.style import can_draw

SUMMARY = Phrase("ask one question", "1 回だけ質問する")
ARGUMENTS = [
    arg(
        "text",
        "the question; piped input is added",
        "質問（パイプ入力も追加されます）",
        nargs="*",
        metavar="TEXT",
    ),
    arg(
        "-a --attach",
        "add a text file, PDF or image",
        "テキスト、PDF、画像を添付する",
        action="append",
        type=Path,
        default=[],
        metavar="PATH",
    ),
    *CHAT,
]
_EXIT_STATUS = {"ok": 0, "answered": 0, "waiting": 3, "refused": 4}


def run(settings: Settings, args: Namespace) -> int:
    output = choose_output(settings.lang, sys.stderr, json=args.json, draw=can_draw(sys.stdout))
    with open_conversation(settings, args, output) as (conversation, loop):
        text = "\n\n".join(filter(str.strip, (" ".join(args.text), _piped())))
        if not text and not args.attach:
            raise UsageProblem(
                'There is nothing to ask. Try: chatbot ask "What day is it?"',
                '質問がありません。例: chatbot ask "今日は何曜日？"',
            )
        try:
            outcome = loop.run(conversation.attempt(_send(conversation, output, text, args)))
        finally:
            output.write(f"Thread ID: {conversation.id}\n", sys.stderr)
        return conversation.problem.exit_status if conversation.problem else _EXIT_STATUS[outcome]


async def _send(conversation: Conversation, output: Output, text: str, args: Namespace) -> Outcome:
    try:
        attachments = await _attachments(conversation, args)
    except Problem:
        if text:
            await conversation.keep(text)
        raise
    output.begin_turn()
    # Errors and questions advise these two, so they work here too.
    command = "" if attachments or len(text) > 40 else fold(text).strip()
    if command == "/retry":
        return await conversation.retry()
    if command == "/cancel":
        await conversation.cancel()
        return "ok"
    return await conversation.send(text, attachments)


async def _attachments(conversation: Conversation, args: Namespace) -> tuple[File, ...]:
    if not args.attach:
        return ()
    from chatbot.files.attachments import gather

    sees, room = await conversation.room()
    attached = gather([*map(str, args.attach)], sees=sees, room=room)
    for remark in attached.remarks:
        conversation.notify(remark)
    return attached.files


def _piped() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    data = sys.stdin.buffer.read(MESSAGE_BYTES + 1)
    if len(data) > MESSAGE_BYTES:
        raise too_large()
    return decode_text(data, "stdin").rstrip("\n") if data.strip() else ""
