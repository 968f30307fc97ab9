"""Tavily's web search."""

from typing import Any

from pydantic import BaseModel

from chatbot.phrases import Phrase, UsageProblem
from chatbot.service import TRY_LATER, Call, Client, Refusal

MOST_RESULTS = 5
_URL = "https://api.tavily.com"


class WebPage(BaseModel):
    url: str = ""
    title: str | None = None
    content: str | None = None


class _Reply(BaseModel):
    results: list[WebPage] | None = None


class Tavily(Client):
    name = "Tavily"
    at_once = 4

    async def search(self, query: str) -> list[WebPage]:
        """Best first."""
        if not (key := self._settings.key_for("TAVILY_API_KEY", "TAVILY_API_URL", default=_URL)):
            raise UsageProblem(
                "Web search has no key for its URL. Set TAVILY_API_KEY. With TAVILY_API_URL, export both or save both.",
                "ウェブ検索のキーがありません。TAVILY_API_KEY を設定してください"
                "（TAVILY_API_URL を使う場合は、両方を環境変数にするか、両方を .env に保存します）。",
            )
        base = self._settings.get("TAVILY_API_URL") or _URL
        call = Call(
            base.rstrip("/").removesuffix("/search") + "/search",
            "TAVILY_API_URL",
            body=(("query", query), ("max_results", MOST_RESULTS), ("search_depth", "basic")),
            headers=(("Authorization", f"Bearer {key}"),),
            key=key,
        )
        return (await self.fetch(call, _Reply)).results or []

    def refusal(self, call: Call, status: int, body: dict[str, Any]) -> Refusal | None:
        if status == 200:
            return None
        detail = body.get("detail")
        reason = str(detail.get("error", "")) if isinstance(detail, dict) else ""
        if status == 429 or status >= 500:
            return Refusal(reason, TRY_LATER, retry=True)
        if status in (401, 403):
            return Refusal(reason, Phrase("Check TAVILY_API_KEY.", "TAVILY_API_KEY を確認してください。"))
        if status in (432, 433):
            fix = Phrase(
                "Raise the limit of your Tavily plan.", "Tavily のプランの上限を引き上げてください。"
            )
            return Refusal(reason, fix)
        if status == 400:
            return Refusal(reason, Phrase("Try other words.", "別の言葉でお試しください。"))
        return Refusal(reason, call.check_setting)
