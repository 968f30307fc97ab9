"""The outside services, held together so that a process has one set of connections, limits and caches."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from chatbot.phrases import Lang
from chatbot.service import Pool
from chatbot.settings import Settings
from chatbot.weather.services import geocoding
from chatbot.weather.services.open_meteo import OpenMeteo
from chatbot.weather.services.places import Place

__all__ = ["Place", "Services"]


class Services:
    def __init__(self, settings: Settings) -> None:
        self._pool = Pool()
        self.open_meteo = OpenMeteo(settings, self._pool)
        self._background: set[asyncio.Task[None]] = set()

    async def find_place(self, name: str, lang: Lang) -> Place | None:
        """None if there is no such place. Raises Problem if the geocoder fails."""
        return await geocoding.find_place(self.open_meteo, name, lang)

    def in_background(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    async def aclose(self) -> None:
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)
        await self.open_meteo.aclose()
        await self._pool.aclose()
