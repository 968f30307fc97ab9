"""Wiring. Each command is imported only when it is the one that runs."""

import errno
import gc
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

from chatbot.cli import commands
from chatbot.cli.arguments import check_thread_options, options_of
from chatbot.cli.parser import build_parser
from chatbot.phrases import Lang, Phrase, Problem
from chatbot.plaintext import printable
from chatbot.settings import load_settings

_DISK_FULL = Phrase(
    "The output is incomplete, because the disk is full. Free some space and try again.",
    "ディスクが一杯のため、出力が途中で止まりました。空きを作ってからやり直してください。",
)


def _lang() -> Lang:
    with suppress(Problem):  # --help works whatever the state of the .env.
        return load_settings().lang
    return "en"


def run(argv: list[str]) -> int:
    lang = _lang()
    try:
        args = build_parser(lang, argv).parse_args(argv)
        check_thread_options(args)
        settings = load_settings(options_of(args), args.env_file)
        lang = settings.lang
        if args.command:
            status: int = commands.load(args.command).run(settings, args)
        else:
            from chatbot.cli.chat import run_chat

            status = run_chat(settings, args)
        sys.stdout.flush()
        return status
    except Problem as problem:
        print(f"chatbot: {printable(problem.phrase.say(lang))}", file=sys.stderr)
        return problem.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 1
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        print(f"chatbot: {_DISK_FULL.say(lang)}", file=sys.stderr)
        return 1


def main() -> NoReturn:
    gc.set_threshold(50_000)  # The default collects hundreds of times while modules load.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if "_ARGCOMPLETE" in os.environ:  # A shell is asking what may follow.
        from chatbot.cli.completing import complete

        complete(_lang())
    try:
        status = run(sys.argv[1:])
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else 1
    if tracing := sys.modules.get("chatbot.engine.tracing"):
        getattr(tracing, "finish_tracing", lambda: None)()  # Absent while it is still being imported.
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Everything is on disk. Unloading the engine's modules one by one would take a third of a second.
    os._exit(status)
