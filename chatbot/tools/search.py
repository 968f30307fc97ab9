"""search_wikipedia and search_web. What they fetch is other people's text: bounded, and marked as data."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from pydantic import BaseModel, field_validator

from chatbot.engine.citations import for_model, nothing_found
from chatbot.engine.tool import Context, Kit, Result, Tool
from chatbot.engine.typed import typed_tool
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line, printable
from chatbot.service import Pool
from chatbot.settings import Settings
from chatbot.store.records import Thread
from chatbot.tools.tavily import MOST_RESULTS, Tavily
from chatbot.tools.wikipedia import MOST_ARTICLES, Wikipedia

LONGEST_QUERY = 300  # Wikipedia's limit; Tavily's is 400.
LONGEST_TITLE = 120
LONGEST_URL = 1000
EXTRACT_BUDGET = 3600  # Characters, shared by the results of one search.

_WEB = Phrase("the web", "ウェブ")
_WIKIPEDIA_CREDIT = Phrase("Excerpt from Wikipedia, CC BY-SA 4.0", "Wikipedia より抜粋、CC BY-SA 4.0")
_WEB_CREDIT = Phrase("Excerpt from a page found by Tavily", "Tavily で見つかったページより抜粋")


class SearchArgs(BaseModel):
    query: str

    @field_validator("query")
    @classmethod
    def _one_short_line(cls, query: str) -> str:
        if not (line := one_line(query, LONGEST_QUERY)):
            raise ValueError("expected some words to search for")
        return line


class _Found(NamedTuple):
    title: str
    url: str
    extract: str


async def search_wikipedia(wikipedia: Wikipedia, args: SearchArgs, ctx: Context) -> Result:
    pages = await wikipedia.search(args.query, ctx.lang)
    articles = [page for page in pages if not page.disambiguation][:MOST_ARTICLES]
    note = None
    if pages and pages[0].disambiguation:
        title = one_line(pages[0].title, LONGEST_TITLE)
        note = Phrase(
            f'"{title}" has several meanings; add a word to choose another.',
            f"「{title}」には複数の意味があります。言葉を足すと絞り込めます。",
        )
    found = [_Found(page.title, page.url, page.extract) for page in articles or pages[:1]]
    return _result("Wikipedia", args.query, found, _WIKIPEDIA_CREDIT, ctx, note)


async def search_web(tavily: Tavily, args: SearchArgs, ctx: Context) -> Result:
    pages = (await tavily.search(args.query))[:MOST_RESULTS]
    found = [_Found(page.title or page.url, page.url, page.content or "") for page in pages]
    return _result(_WEB.say(ctx.lang), args.query, found, _WEB_CREDIT, ctx)


def _result(
    searched: str, query: str, found: list[_Found], credit: Phrase, ctx: Context, note: Phrase | None = None
) -> Result:
    share = EXTRACT_BUDGET // max(len(found), 3)
    pages = tuple(
        ctx.cite(one_line(title, LONGEST_TITLE), link, text=one_line(extract, share))
        for title, url, extract in found
        if (link := _link(url))
    )
    listed = [{"number": page.number, "title": page.title, "url": page.url} for page in pages]
    data = {"searched": searched, "query": query, "sources": listed}
    if not pages:
        return Result(nothing_found(query).en, nothing_found(query).say(ctx.lang), data)
    top = next((page for page in pages if page.text), pages[0])
    notes = [note.say(ctx.lang)] if note else []
    excerpt = f"{top.title}: {top.text}" if top.text else top.title
    answer = "\n\n".join((*notes, f"{excerpt} [{top.number}]", f"({credit.say(ctx.lang)})"))
    return Result("\n".join((for_model(pages), *notes, credit.en)), answer, data, pages)


def _link(url: str) -> str | None:
    """A web address with nothing in it that could end a link or start other markup."""
    if len(url) > LONGEST_URL or not re.match(r"https?://[^/\s]", url, re.IGNORECASE):
        return None
    return re.sub(r"[\s<>\"`\\]", lambda char: quote(char[0]), printable(url))


class SearchKit(Kit):
    name = "search"
    tool_names = ("search_wikipedia", "search_web")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._pool = Pool()
        self.wikipedia, self.tavily = Wikipedia(settings, self._pool), Tavily(settings, self._pool)
        wikipedia = typed_tool(
            "search_wikipedia",
            "Keyword search, only if asked or unsure of a fact.",
            SearchArgs,
            partial(search_wikipedia, self.wikipedia),
            lambda args: Phrase(
                f"Searching Wikipedia: {args.query}", f"Wikipedia を検索しています: {args.query}"
            ),
            repeatable=True,
        )
        web = typed_tool(
            "search_web",
            "Keyword search for recent facts, not weather.",
            SearchArgs,
            partial(search_web, self.tavily),
            lambda args: Phrase(f"Searching the web: {args.query}", f"ウェブを検索しています: {args.query}"),
            repeatable=True,
        )
        self._tools = [wikipedia, web] if settings.get("TAVILY_API_KEY") else [wikipedia]

    async def offer(self, settings: Settings, thread: Thread) -> Sequence[Tool]:
        return self._tools

    def forget(self) -> None:
        self.wikipedia.forget()
        self.tavily.forget()

    async def aclose(self) -> None:
        for each in (self.wikipedia, self.tavily, self._pool):
            await each.aclose()
