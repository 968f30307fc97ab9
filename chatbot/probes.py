"""One small real request to each thing that the chatbot depends on. A probe that fails raises Problem."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any

import httpx2

from chatbot.engine.models.clients import build_client
from chatbot.engine.models.faults import diagnose
from chatbot.engine.toolset import disabled
from chatbot.engine.tracing import find_experiment
from chatbot.phrases import Phrase, Problem
from chatbot.providers import ModelChoice, ollama_url
from chatbot.settings import Settings
from chatbot.toolbox import KITS
from chatbot.tools.search import SearchKit
from chatbot.weather.services.hub import Place, Services
from chatbot.weather.services.open_meteo import FORECAST

Probe = Callable[[], Awaitable[Phrase]]

_ANSWERS = Phrase("answers", "応答あり")
_TOKYO = Place("Tokyo", "", "Japan", "JP", 35.69, 139.69, "Asia/Tokyo")


async def probe_model(choice: ModelChoice) -> Phrase:
    """Asks with a tool on offer, as the chat does: some models answer only without one."""
    if choice.builtin:
        return Phrase(
            "builtin, which is not a language model. `chatbot setup` connects one.",
            "builtin（言語モデルではありません）。`chatbot setup` でモデルを接続できます。",
        )
    client = await asyncio.to_thread(build_client, choice)
    started = time.monotonic()
    remark = Phrase("", "")
    if not await _speaks(
        client.bind_tools(
            [
                {
                    "type": "function",
                    "function": {
                        "name": "get_date",
                        "description": "The date.",
                        "parameters": {"type": "object", "properties": {}},
                    },
                }
            ]
        ),
        choice,
    ):
        await _speaks(client, choice)
        remark = Phrase(
            " It cannot use tools, so the built-in interpreter takes weather and date questions.",
            "ツールには未対応のため、天気と日付の質問には内蔵インタープリターが答えます。",
        )
    seconds = time.monotonic() - started
    return Phrase(
        f"{choice.spec} answered in {seconds:.1f} s.{remark.en}",
        f"{choice.spec} が {seconds:.1f} 秒で応答しました。{remark.ja}",
    )


def ollama_models(settings: Settings) -> list[str]:
    url = ollama_url(settings)
    try:
        listing = httpx2.get(f"{url}/api/tags", timeout=3, trust_env=url.startswith("https")).json()
        names = [str(model["name"]) for model in listing["models"]]
    except (httpx2.HTTPError, ValueError, LookupError, TypeError):
        raise Problem(
            f"Ollama does not answer at {url}. Run `ollama serve`, or check OLLAMA_HOST.",
            f"Ollama が {url} で応答しません。`ollama serve` を実行するか、OLLAMA_HOST を確認してください。",
        ) from None
    if not names:
        raise Problem(
            "Ollama has no model yet. Run `ollama pull NAME`.",
            "Ollama にモデルがありません。`ollama pull 名前` を実行してください。",
        )
    return names


def service_probes(settings: Settings, services: Services, search: SearchKit) -> dict[str, Probe]:
    """For each outside service that is turned on."""

    async def weather() -> Phrase:
        await services.open_meteo.search("Tokyo", "en")
        town = settings.location
        place = await services.find_place(town, settings.lang) if town else _TOKYO
        if place is None:
            raise Problem(
                f"There is no place called {town}. Check CHATBOT_LOCATION.",
                f"「{town}」という場所が見つかりません。CHATBOT_LOCATION を確認してください。",
            )
        today = settings.now().date()
        await services.open_meteo.record(FORECAST, place, today, today)
        if not town:
            return _ANSWERS
        return Phrase(f"answers for {place.label('en')}", f"応答あり（{place.label('ja')}）")

    async def wikipedia() -> Phrase:
        await search.wikipedia.search("Tokyo", settings.lang)
        return _ANSWERS

    async def tavily() -> Phrase:
        await search.tavily.search("Tokyo")
        return _ANSWERS

    async def mlflow() -> Phrase:
        try:
            await asyncio.to_thread(find_experiment, settings)
        except Problem:
            raise
        except Exception:
            raise Problem(
                "Cannot open the experiment. Check that MLFLOW_TRACKING_URI is a running server's URL.",
                "エクスペリメントを開けません。MLFLOW_TRACKING_URI とサーバーの状態を確認してください。",
            ) from None
        return _ANSWERS

    off = disabled([kit(settings) for kit in KITS], settings)
    probes = {
        "Open-Meteo": (weather, "get_weather" not in off),
        "Wikipedia": (wikipedia, not settings.guard and "search_wikipedia" not in off),
        "Tavily": (
            tavily,
            not settings.guard and "search_web" not in off and bool(settings.get("TAVILY_API_KEY")),
        ),
        "MLflow": (mlflow, bool(settings.get("MLFLOW_TRACKING_URI"))),
    }
    return {name: probe for name, (probe, wanted) in probes.items() if wanted}


async def _speaks(client: Any, choice: ModelChoice) -> bool:
    """Waits for the first word. False if the model refuses tools."""
    enough = asyncio.timeout(None)
    try:
        async with enough:
            async for chunk in client.astream("Reply with the one word: OK"):
                if chunk.text:
                    enough.reschedule(0)  # Unlike a break, this unwinds every layer of the client's stream.
    except Exception as error:
        if enough.expired():
            return True
        if (fault := diagnose(error, choice)).kind == "no_tools":
            return False
        raise Problem(*fault.phrase) from error
    return True
