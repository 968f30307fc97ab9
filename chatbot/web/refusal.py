"""A request that is not served, and how the caller is told."""

from fastapi import Request
from fastapi.responses import JSONResponse

from chatbot.phrases import Lang, Phrase


class Refusal(Exception):
    def __init__(self, status: int, en: str, ja: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(en)
        self.status = status
        self.phrase = Phrase(en, ja)
        self.headers = headers

    def response(self, lang: Lang) -> JSONResponse:
        return JSONResponse({"detail": self.phrase.say(lang)}, self.status, self.headers)


def caller_lang(request: Request, default: Lang) -> Lang:
    languages: dict[str, Lang] = {"en": "en", "ja": "ja"}
    return languages.get(request.headers.get("accept-language", "")[:2].lower(), default)
