"""One small real request to each thing that the chatbot depends on. A probe that fails raises Problem."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, closing, suppress
from functools import partial

from chatbot.engine.models.model import Model, ModelFault
from chatbot.engine.request import Request, Utterance
from chatbot.engine.tool import Function
from chatbot.engine.toolset import disabled
from chatbot.engine.tracing import find_experiment
from chatbot.parts import Text
from chatbot.phrases import Phrase, Problem
from chatbot.providers import ModelChoice, Provider, choose_model
from chatbot.providers.listing import configured, list_models, server_of
from chatbot.providers.named import all_providers
from chatbot.settings import Settings
from chatbot.store import open_store
from chatbot.toolbox import KITS
from chatbot.tools.mcp.status import mcp_probes
from chatbot.tools.search import SearchKit
from chatbot.weather.services.hub import Place, Services
from chatbot.weather.services.open_meteo import FORECAST

Probe = Callable[[], Awaitable[Phrase]]

_ANSWERS = Phrase("answers", "応答あり")
_HELLO = [Utterance("user", (Text("Reply with the one word: OK"),))]
_A_TOOL = Function("get_date", "The date.", {"type": "object", "properties": {}})
_TOKYO = Place("Tokyo", "", "Japan", "JP", 35.69, 139.69, "Asia/Tokyo")


@asynccontextmanager
async def all_probes(settings: Settings) -> AsyncIterator[dict[Phrase, Probe]]:
    """By title, in the order in which `doctor` shows them."""
    services, search = Services(settings), SearchKit(settings)

    async def values() -> Phrase:
        settings.check()
        all_providers(settings)
        _service_probes(settings, services, search)  # Reads which tools are turned off.
        return Phrase("valid", "問題なし")

    def database() -> Phrase:
        with closing(open_store(settings)) as store:
            store.check()
            return Phrase(store.location, store.location)

    async def model() -> Phrase:
        return await probe_model(choose_model(settings), settings)

    default = None
    others: dict[str, Probe] = {}
    with suppress(Problem):  # The probes above report each of these.
        default = choose_model(settings)
    with suppress(Problem):
        others |= _provider_probes(settings, default)
    with suppress(Problem):
        others |= _service_probes(settings, services, search)
    async with aclosing(services), aclosing(search):
        yield {
            Phrase("Settings", "設定"): values,
            Phrase("Database", "データベース"): partial(asyncio.to_thread, database),
            Phrase("Model", "モデル"): model,
            **{Phrase(name, name): probe for name, probe in (others | mcp_probes(settings)).items()},
        }


async def probe_model(choice: ModelChoice, settings: Settings) -> Phrase:
    """Asks with a tool on offer, as the chat does: some models answer only without one."""
    if choice.builtin:
        return Phrase(
            "builtin, which is not a language model. `chatbot setup` connects one.",
            "builtin（言語モデルではありません）。`chatbot setup` でモデルを接続できます。",
        )
    model = await asyncio.to_thread(Model, choice, settings)
    started = time.monotonic()
    remark = Phrase("", "")
    try:
        if not await _speaks(model, Request("", _HELLO, [_A_TOOL])):
            await _speaks(model, Request("", _HELLO))
            remark = Phrase(
                " It cannot use tools, so the built-in interpreter takes weather and date questions.",
                "ツールには未対応のため、天気と日付の質問には内蔵インタープリターが答えます。",
            )
    finally:
        await model.aclose()
    seconds = time.monotonic() - started
    return Phrase(
        f"{choice.spec} answered in {seconds:.1f} s, and is sent up to {model.budget:,} tokens.{remark.en}",
        f"{choice.spec} が {seconds:.1f} 秒で応答しました（送信の上限は {model.budget:,} トークン）。{remark.ja}",
    )


def _provider_probes(settings: Settings, tried: ModelChoice | None) -> dict[str, Probe]:
    """Each other configured provider is asked for its list, which checks the URL and the key and costs nothing."""

    def listed(provider: Provider) -> Phrase:
        count = len(list_models(server_of(provider, settings), settings))
        if not count:
            return Phrase("configured, but lists no models", "設定済み（モデルの一覧はありません）")
        return Phrase(f"lists {count} model{'s' * (count != 1)}", f"モデル {count} 個")

    return {
        each.title: partial(asyncio.to_thread, listed, each)
        for each in configured(settings)
        if not tried or each.name != tried.entry.name
    }


def _service_probes(settings: Settings, services: Services, search: SearchKit) -> dict[str, Probe]:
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


async def _speaks(model: Model, request: Request) -> bool:
    """Waits for the first word, or the first thought. False if the model refuses tools."""
    enough = asyncio.timeout(None)
    try:
        async with enough:
            await model.complete(request, None, lambda _: None if enough.expired() else enough.reschedule(0))
    except TimeoutError:
        pass
    except ModelFault as fault:
        if fault.kind == "no_tools" and request.functions:
            return False
        if enough.when() is None:
            raise Problem(*fault.phrase) from fault
    return True
