"""The outside services, held together so that a process has one set of connections, limits and caches."""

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

    async def find_place(self, name: str, lang: Lang) -> Place | None:
        """None if there is no such place. Raises Problem if the geocoder fails."""
        return await geocoding.find_place(self.open_meteo, name, lang)

    async def aclose(self) -> None:
        await self.open_meteo.aclose()
        await self._pool.aclose()
