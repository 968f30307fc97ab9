"""The chat page, the API page and the health check. None of them holds anything of the owner's."""

import mimetypes
from pathlib import Path
from string import Template

from fastapi import FastAPI
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles

from chatbot.settings import Settings
from chatbot.web.policy import UPLOAD_MB

_STATIC = Path(__file__).parent.parent / "static"


def add_pages(app: FastAPI, settings: Settings, public: bool) -> None:
    # Windows' registry may call scripts text/plain, and a browser then refuses to run them.
    mimetypes.add_type("text/javascript", ".js")
    page = Template((_STATIC / "index.html").read_text(encoding="utf-8")).substitute(
        mode="public" if public else "private",
        lang=settings.lang if settings.get("CHATBOT_LANG") and not public else "",
        upload_mb=UPLOAD_MB,
    )

    @app.get("/", include_in_schema=False)
    async def chat_page() -> HTMLResponse:
        return HTMLResponse(page)

    @app.get("/docs", include_in_schema=False)
    async def api_page() -> FileResponse:
        """FastAPI's own page would fetch Swagger UI from a CDN, and start it with an inline script."""
        return FileResponse(_STATIC / "docs.html")

    @app.get("/health", tags=["Health"])
    async def health() -> dict[str, str]:
        """Whether the server is up. Needs no token."""
        return {"status": "ok"}

    app.mount("/static", StaticFiles(directory=_STATIC))
