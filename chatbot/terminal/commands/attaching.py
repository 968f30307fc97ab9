"""Adding files to the next message."""

import asyncio

from chatbot.terminal.registry import command, typed_path
from chatbot.terminal.session import Session


@command("/attach PATH", "add files to the next message", "次のメッセージにファイルを添付する", "path")
async def attach(session: Session, argument: str) -> None:
    from chatbot.files.attachments import gather

    sees, room = await session.conversation.room()
    names = [str(typed_path(argument))]
    attached = await asyncio.to_thread(gather, names, sees=sees, room=room, waiting=session.attachments)
    session.attachments += attached.files
    for remark in attached.remarks:
        session.say(*remark)
