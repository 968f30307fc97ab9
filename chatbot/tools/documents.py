"""search_docs: the best passages of the sets of documents that a thread has chosen."""

import asyncio
import re
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import accumulate

from pydantic import BaseModel

from chatbot.engine.citations import for_model, nothing_found
from chatbot.engine.tool import Context, Kit, Result, Tool
from chatbot.engine.typed import typed_tool
from chatbot.parts import Citation
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.store.records import Thread
from chatbot.tokens import count_tokens

NAME = "search_docs"
PASSAGES = 5
QUOTED = 3  # When no model words the answer.
_LONGEST_QUERY = 2000
_MOST_SECONDS = 3600  # A search first reads whatever has changed, which may be everything.
_REPORT_SECONDS = 3


class DocsArgs(BaseModel):
    query: str


async def search_docs(args: DocsArgs, context: Context) -> Result:
    from chatbot.files.index.search import search_sets
    from chatbot.files.index.sets import load_set

    settings, names, query = (
        context.settings,
        context.thread.options.docs,
        one_line(args.query, _LONGEST_QUERY),
    )
    sets = [load_set(settings, name) for name in names]
    with closing(_Relay(context.notify)) as relay:
        found = await asyncio.to_thread(search_sets, settings, sets, query, PASSAGES, relay)
    sizes = accumulate(count_tokens(each.text) for each in found)
    fitting = found[: max(1, sum(size <= context.window // 2 for size in sizes))]
    cited = tuple(context.cite(each.name, location=each.location, text=each.text) for each in fitting)
    listed = [{"number": each.number, "title": each.title, "location": each.location} for each in cited]
    data = {"searched": ", ".join(names), "query": query, "sources": listed}
    if not cited:
        return Result(nothing_found(query).en, nothing_found(query).say(context.lang), data)
    return Result(for_model(cited), "\n\n".join(map(_quoted, cited[:QUOTED])), data, cited)


def _quoted(passage: Citation) -> str:
    """In a fence, so that nothing in the passage is read as Markdown or as a citation."""
    fence = max(["``", *re.findall("`+", passage.text)], key=len) + "`"
    return f"[{passage.number}]\n{fence}\n{passage.text}\n{fence}"


class _Relay:
    """Brings news of a search from its thread to the turn, and stops the search once the turn has left."""

    def __init__(self, notify: Callable[[Phrase], None]) -> None:
        self._notify = notify
        self._loop = asyncio.get_running_loop()
        self._due = time.monotonic() + _REPORT_SECONDS
        self._closed = False

    def notify(self, phrase: Phrase) -> None:
        self._stop_if_closed()
        self._loop.call_soon_threadsafe(self._notify, phrase)

    def advance(self, stage: Phrase, done: int, total: int) -> None:
        self._stop_if_closed()
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REPORT_SECONDS
            self.notify(Phrase(*(f"{words}: {done:,} / {total:,}" for words in stage)))

    def close(self) -> None:
        self._closed = True

    def _stop_if_closed(self) -> None:
        if self._closed:
            raise asyncio.CancelledError


class DocumentsKit(Kit):
    name = "documents"
    tool_names = (NAME,)

    async def offer(self, settings: Settings, thread: Thread) -> Sequence[Tool]:
        if not (names := ", ".join(thread.options.docs)):
            return []
        tool = typed_tool(
            NAME,
            f"Search the user's documents ({names}) by the words in them. "
            "If nothing fits, try synonyms or another language.",
            DocsArgs,
            search_docs,
            lambda args: Phrase(
                f"Searching {names}: {args.query}", f"{names} を検索しています: {args.query}"
            ),
            timeout=_MOST_SECONDS,
            repeatable=True,
            irreplaceable=True,
            advice=f"Call {NAME} before you answer anything that the user's documents may cover.",
            unprompted=lambda question: {"query": one_line(question, _LONGEST_QUERY)},
        )
        return [tool]
