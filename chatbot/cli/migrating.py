"""Opening the store for a command, and showing how a long migration is getting on."""

import sys
import time
from contextlib import closing

from chatbot.phrases import Lang, Phrase
from chatbot.settings import Settings
from chatbot.store import Store, open_store
from chatbot.store.schema import Progress

_QUIET_SECONDS = 0.5


def opened_store(settings: Settings) -> closing[Store]:
    return closing(open_store(settings, migration_progress(settings.lang), to_read=True))


def migration_progress(lang: Lang) -> Progress:
    due, shown = time.monotonic() + _QUIET_SECONDS, False

    def show(done: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() >= due or (shown and done == total):
            due, shown = time.monotonic() + _QUIET_SECONDS, True
            line = Phrase(
                f"Upgrading the database: {done:,} of {total:,} messages",
                f"データベースを更新中: {done:,} / {total:,} 件",
            )
            print(
                line.say(lang),
                end="\r" if sys.stderr.isatty() and done < total else "\n",
                file=sys.stderr,
                flush=True,
            )

    return show
