"""Runs the turn on a `chatbot serve`. Loads neither the engine nor the store."""

import sys
from argparse import Namespace
from contextlib import closing

from chatbot.cli.asking.connection import Connection
from chatbot.cli.asking.question import Question
from chatbot.errand import Errand, pack_errand, unpack_event
from chatbot.events import Done, Error, Notice
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.settings import Settings
from chatbot.terminal.output import Output

# The options that travel. The database and the MCP servers stay the server's own.
_CHOICES = (
    "thread",
    "latest",
    "no_save",
    "model",
    "guard",
    "no_tools",
    "allow",
    "persona",
    "system",
    "effort",
    "docs",
)
_INTERRUPTED = Phrase("Interrupted.", "中断しました。")


def ask(question: Question, settings: Settings, args: Namespace, output: Output) -> int:
    if args.db or args.mcp_config:
        raise UsageProblem(
            "A server uses its own --db and --mcp-config. Leave them out, or run here with --server ''.",
            "サーバーは自分の --db と --mcp-config を使います。これらを外すか、--server '' でこのマシンで実行してください。",
        )
    with closing(Connection(settings)) as connection:
        choices, unreadable = {name: getattr(args, name) for name in _CHOICES}, None
        room = connection.call("/api/ask/room", choices) if question.has_files else {}
        if thread := room.pop("thread", None):
            choices |= {"thread": thread, "latest": False}
        try:
            errand = question.errand(**room)
        except Problem as problem:
            errand, unreadable = Errand("keep", question.text), problem
        connection.send("/api/ask", choices | pack_errand(errand))
        # Only now, so that it loads while the server works.
        from chatbot.terminal.loop import Loop

        thread, loop = connection.accept(), Loop()
        output.on_closed = loop.stop
        try:
            return loop.run(_follow(connection, thread, output, unreadable))
        finally:
            if not args.no_save:
                output.write(f"Thread ID: {thread}\n", sys.stderr)
            if output.full:
                raise output.full


async def _follow(connection: Connection, thread: str, output: Output, unreadable: Problem | None) -> int:
    """Shows the events, and gives the exit status. However it ends, there is exactly one Done."""
    import asyncio

    done = Done(thread, "failed")
    output.begin_turn()
    try:
        while True:
            for data in await asyncio.to_thread(connection.receive):
                if isinstance(event := unpack_event(data), Done):
                    if unreadable:
                        raise unreadable
                    done = event
                    return int(data["exit_status"])
                if event:
                    output(event)
    except asyncio.CancelledError:
        output(Notice(_INTERRUPTED.say(output.lang)))
        raise
    except Problem as problem:
        output(Error(problem.phrase.say(output.lang)))
        return problem.exit_status
    finally:
        output(done)
