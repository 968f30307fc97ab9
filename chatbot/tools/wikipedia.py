"""Wikipedia's search, with the opening of each article."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel

from chatbot.phrases import Lang, Phrase
from chatbot.service import TRY_LATER, Call, Client, Refusal
from chatbot.version import __version__

MOST_ARTICLES = 3

_SEARCH = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "generator": "search",
    "gsrlimit": MOST_ARTICLES + 1,  # A spare, as a disambiguation page often ranks first.
    "prop": "extracts|info|pageprops",
    "exintro": 1,  # Without it, only one page gets an extract.
    "explaintext": 1,
    "inprop": "url",
    "ppprop": "disambiguation",
    "redirects": 1,
}


@dataclass(frozen=True)
class Article:
    title: str
    url: str
    extract: str
    disambiguation: bool


class _Page(BaseModel):
    title: str
    index: int = 1_000_000
    extract: str | None = None
    fullurl: str | None = None
    pageprops: dict[str, Any] = {}
    missing: bool = False


class _Query(BaseModel):
    pages: list[_Page] = []


class _Reply(BaseModel):
    query: _Query = _Query()


class Wikipedia(Client):
    name = "Wikipedia"
    at_once = 3

    async def search(self, query: str, lang: Lang) -> list[Article]:
        """Best first."""
        url = self._settings.get("WIKIPEDIA_API_URL") or "https://{lang}.wikipedia.org/w/api.php"
        pairs: dict[str, Any] = {**_SEARCH, "gsrsearch": query}
        call = Call(
            url.replace("{lang}", lang),
            "WIKIPEDIA_API_URL",
            tuple(pairs.items()),
            headers=(("User-Agent", self._user_agent()),),
        )
        pages = (await self.fetch(call, _Reply)).query.pages
        return [
            Article(
                page.title,
                page.fullurl or f"https://{lang}.wikipedia.org/wiki/{quote(page.title.replace(' ', '_'))}",
                page.extract or "",
                "disambiguation" in page.pageprops,  # Its value is empty.
            )
            for page in sorted(pages, key=lambda page: page.index)
            if not page.missing
        ]

    def refusal(self, call: Call, status: int, body: dict[str, Any]) -> Refusal | None:
        error = body.get("error") or body.get("errors")
        if status == 200 and not error:
            return None
        error = error[0] if isinstance(error, list) and error else error
        reason = str(error.get("info") or error.get("code", "")) if isinstance(error, dict) else ""
        if status in (403, 429) and (fix := self.to_raise_the_limit()).en:
            return Refusal(reason, fix, retry=status == 429)
        if status == 429 or status >= 500:
            return Refusal(reason, TRY_LATER, retry=True)
        return Refusal(reason, TRY_LATER if status == 200 else call.check_setting)

    def to_raise_the_limit(self) -> Phrase:
        if self._settings.get("CHATBOT_CONTACT"):
            return Phrase("", "")
        return Phrase(
            "Set CHATBOT_CONTACT to your email address or URL to be allowed more requests.",
            "CHATBOT_CONTACT にメールアドレスか URL を設定すると、上限が上がります。",
        )

    def _user_agent(self) -> str:
        """Wikimedia asks for the operator's contact, and allows far fewer requests without one."""
        contact = self._settings.get("CHATBOT_CONTACT") or "personal terminal client"
        return f"chatbot/{__version__} ({re.sub('[^ -~]|[()]', lambda char: quote(char[0]), contact)})"
