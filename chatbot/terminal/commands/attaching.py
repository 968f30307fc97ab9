"""Adding files to the next message: with /attach, or with @path in the message itself."""

import asyncio
import re
from collections.abc import Sequence

from chatbot.events import Outcome
from chatbot.terminal.registry import COMMANDS, command
from chatbot.terminal.session import Session


@command(
    "/attach [PATH…]",
    "add files, folders, globs or URLs to the next message",
    "ファイル、フォルダ、glob、URL を次のメッセージに添付する",
    "path",
)
async def attach(session: Session, argument: str) -> None:
    from chatbot.files.naming import split_names
    from chatbot.files.summary import summary

    if re.fullmatch(r"(?!https?:|file:)[a-z][a-z0-9+.-]+://\S+", argument, re.IGNORECASE):
        await COMMANDS["resource"].run(session, argument)  # An MCP server may have it.
    elif argument:
        await _add(session, split_names(argument))
    elif session.attachments:
        session.say(*summary(session.attachments, (), most=len(session.attachments)))
    else:
        session.say(
            "Nothing is attached. Use /attach PATH, or write @PATH in a message.",
            "添付はありません。/attach PATH か、メッセージ中の @PATH で添付できます。",
        )


@command("/detach", "drop the files that are not yet sent", "未送信の添付を取り消す")
async def detach(session: Session, _: str) -> None:
    count, session.attachments = len(session.attachments), []
    session.say(f"Dropped {count} file{'s' * (count != 1)}.", f"添付を {count} 件取り消しました。")


async def send_with_mentions(session: Session, text: str) -> Outcome:
    """If a file that the message mentions cannot go, the message is kept and not sent."""
    if "@" not in text and "＠" not in text:
        return await session.send(text)
    from chatbot.files.naming import mentioned

    conversation = session.conversation
    names, remarks = mentioned(text, session.pasted)
    for remark in remarks:
        conversation.notify(remark)
    if names:
        # On disk first, since a large folder or a URL takes a while.
        session.held = session.held or conversation.hold(text)
        try:
            await _add(session, names)
        except Exception, asyncio.CancelledError:
            await conversation.keep(text)
            session.discard_held()
            raise
    return await session.send(text)


async def _add(session: Session, names: Sequence[str]) -> None:
    from chatbot.files.attachments import gather

    sees, room = await session.conversation.room()
    attached = await asyncio.to_thread(gather, names, sees=sees, room=room, waiting=session.attachments)
    session.attachments += attached.files
    for remark in attached.remarks:
        session.conversation.notify(remark)
