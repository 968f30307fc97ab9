"""Answers a shell's Tab. It runs with the words typed so far, and never loads the engine or asks a model's server."""

import os
from argparse import Action, Namespace
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from argcomplete import CompletionFinder
from argcomplete.completers import BaseCompleter, FilesCompleter

from chatbot.cli import commands
from chatbot.cli.parser import build_parser
from chatbot.phrases import Lang, Problem
from chatbot.plaintext import one_line
from chatbot.settings import Settings, load_settings

_MOST_THREADS = 30
_SEARCHED_THREADS = 10_000


def complete(lang: Lang) -> None:
    """Ends the process."""
    named = [word for word in os.environ.get("COMP_LINE", "").split(" ")[1:-1] if word in commands.NAMES]
    parser = build_parser(lang, named) if named else build_parser(lang)  # Only that command is imported.
    CompletionFinder()(parser, always_complete_options=False, default_completer=_Values())


class _Values(BaseCompleter):
    def __call__(self, *, prefix: str, action: Action, parsed_args: Namespace, **_: Any) -> Iterable[str]:
        with suppress(Problem):  # The command itself will say what is wrong.
            settings = load_settings({"CHATBOT_DB": parsed_args.db}, parsed_args.env_file)
            return _values(action.dest, prefix, settings, parsed_args)
        return ()


def _values(argument: str, prefix: str, settings: Settings, args: Namespace) -> Iterable[str]:
    match argument:
        case "thread" | "id":
            return _threads(prefix, settings)
        case "model":
            from chatbot.providers import known_specs

            return known_specs(settings)
        case "effort":
            from chatbot.providers import EFFORTS

            return EFFORTS
        case "persona":
            from chatbot.conversation.persona import personas

            return list(personas(settings))
        case "action" if args.command == "docs":
            return ("list", "add", "search", "remove", "rebuild")
        case "name" | "words" if args.command == "docs" and args.action == "list":
            return ()
        case "words" if args.command == "docs" and (args.name is None or args.action == "search"):
            return ()
        case "words" if args.command == "mcp" and not args.words:
            return ("list", "add", "remove", "import", "login", "logout")
        case "docs" | "name":
            from chatbot.files.index.sets import set_names

            return set_names(settings)
        case "text" | "system" | "limit" | "allow" | "server" | "host" | "port" | "allow_origin":
            return ()
    return FilesCompleter()(prefix)


def _threads(prefix: str, settings: Settings) -> dict[str, str]:
    """The newest that start this way, each with its title."""
    from chatbot.cli.migrating import opened_store

    if "://" not in settings.db and not Path(settings.db).exists():
        return {}  # Tab must not create a database.
    with opened_store(settings) as store:
        threads = store.threads.newest(_SEARCHED_THREADS if prefix else _MOST_THREADS)
    fitting = [thread for thread in threads if thread.id.startswith(prefix)]
    return {thread.id: one_line(thread.title or "", 60) for thread in fitting[:_MOST_THREADS]}
