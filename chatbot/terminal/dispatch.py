"""What a typed line means: a switch, a command or a message. The REPL and line mode share it."""

from chatbot.conversation import read_uuid
from chatbot.events import Outcome
from chatbot.terminal import commands
from chatbot.terminal.commands.attaching import send_with_mentions
from chatbot.terminal.registry import find_command, unescape
from chatbot.terminal.session import Session

commands.register_all()


async def handle(session: Session, line: str, *, literal: bool = False) -> Outcome:
    """`literal` text is never a command."""
    return await session.conversation.attempt(_carrying_files(session, line, literal))


async def _carrying_files(session: Session, line: str, literal: bool) -> Outcome | None:
    """Files not yet sent follow a change of thread, and the user is told."""
    thread = session.conversation.id
    outcome = await _interpret(session, line, literal)
    if session.attachments and session.conversation.id != thread:
        session.remind_of_attachments()
    return outcome


async def _interpret(session: Session, line: str, literal: bool) -> Outcome | None:
    follow, session.follow = session.follow, None
    if thread := read_uuid(line):
        session.discard_held()
        return session.switch(thread)
    if not literal and (found := find_command(line)):
        command, argument = found
        session.discard_held()
        return await command.run(session, argument)
    if follow:
        session.discard_held()
        return await follow(line)
    return await send_with_mentions(session, line if literal else unescape(line))
