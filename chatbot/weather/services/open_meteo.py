"""Open-Meteo's forecast, archive and geocoder. Figures are metric and times are true instants."""

import datetime as dt
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, NaiveDatetime

from chatbot.phrases import Phrase
from chatbot.service import TRY_LATER, Call, Client, Refusal
from chatbot.weather.services.places import Place

HOUR = dt.timedelta(hours=1)

Series = list[float | None]


class Endpoint(NamedTuple):
    setting: str
    address: str


FORECAST = Endpoint("OPEN_METEO_FORECAST_URL", "api.open-meteo.com/v1/forecast")
ARCHIVE = Endpoint("OPEN_METEO_ARCHIVE_URL", "archive-api.open-meteo.com/v1/archive")
GEOCODING = Endpoint("OPEN_METEO_GEOCODING_URL", "geocoding-api.open-meteo.com/v1/search")


@dataclass(frozen=True)
class Reading:
    """One instant. None is a figure that the service does not have."""

    code: int | None = None  # WMO weather code.
    temperature: float | None = None
    feels_like: float | None = None
    humidity: float | None = None
    wind: float | None = None
    past_hour_rain: float | None = None
    past_hour_rain_chance: float | None = None


@dataclass(frozen=True)
class Day:
    start: dt.datetime | None = None  # Of the 24 hours that the high and low are taken from.
    high: float | None = None
    low: float | None = None
    uv: float | None = None
    sunrise: dt.datetime | None = None
    sunset: dt.datetime | None = None


class Record(NamedTuple):
    readings: dict[dt.datetime, Reading]  # By whole hours of UTC.
    days: dict[dt.date, Day]


class Hit(BaseModel):
    """The geocoder leaves out whatever is empty or zero, even a coordinate."""

    name: str
    latitude: float = 0
    longitude: float = 0
    timezone: str = ""
    country_code: str = ""
    country: str = ""
    admin1: str = ""
    admin2: str = ""
    admin3: str = ""
    population: int = 0


class _Hits(BaseModel):
    results: list[Hit] = []


class _Hourly(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    time: list[NaiveDatetime]
    weather_code: list[int | None] = []
    temperature_2m: Series = []
    apparent_temperature: Series = []
    relative_humidity_2m: Series = []
    wind_speed_10m: Series = []
    precipitation: Series = []
    precipitation_probability: Series = []


class _Daily(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    time: list[dt.date] = []
    temperature_2m_max: Series = []
    temperature_2m_min: Series = []
    uv_index_max: Series = []
    sunrise: list[NaiveDatetime | None] = []
    sunset: list[NaiveDatetime | None] = []


class _Weather(BaseModel):
    utc_offset_seconds: int = Field(gt=-86400, lt=86400)
    hourly: _Hourly
    daily: _Daily = _Daily()


_NOT_ARCHIVED = {"precipitation_probability", "uv_index_max"}


class OpenMeteo(Client):
    name = "Open-Meteo"
    at_once = 4  # It refuses an address's sixth.

    async def search(self, name: str, language: str, country_code: str = "") -> list[Hit]:
        if len(name) < 2:
            return []
        # Some versions filter by country only after counting, so ask for the most allowed.
        call = self._call(GEOCODING, name=name, count=100, language=language, countryCode=country_code)
        return (await self.fetch(call, _Hits)).results

    async def record(self, endpoint: Endpoint, place: Place, first: dt.date, last: dt.date) -> Record:
        left_out = {"time", *(_NOT_ARCHIVED if endpoint == ARCHIVE else ())}
        call = self._call(
            endpoint,
            latitude=str(place.latitude),
            longitude=str(place.longitude),
            timezone=place.timezone,
            start_date=first.isoformat(),
            end_date=last.isoformat(),
            hourly=",".join(name for name in _Hourly.model_fields if name not in left_out),
            daily=",".join(name for name in _Daily.model_fields if name not in left_out),
        )
        return _record(await self.fetch(call, _Weather))

    def refusal(self, call: Call, status: int, body: dict[str, Any]) -> Refusal | None:
        if status == 200 and not body.get("error"):
            return None
        reason = str(body.get("reason", ""))
        if status == 429 or status >= 500:
            return Refusal(reason, TRY_LATER, retry=not reason.startswith(("Hourly", "Daily")))
        if status in (401, 403) or "key" in reason.lower() or (call.key and 300 <= status < 400):
            fix = Phrase(
                f"Check OPEN_METEO_API_KEY, its plan, and {call.setting}.",
                f"OPEN_METEO_API_KEY とそのプラン、{call.setting} を確認してください。",
            )
            return Refusal(reason, fix)
        if "date" in reason:
            fix = Phrase("Check the clock and CHATBOT_NOW.", "時計と CHATBOT_NOW を確認してください。")
            return Refusal(reason, fix)
        return Refusal(reason, call.check_setting)

    def _call(self, endpoint: Endpoint, **query: str | int) -> Call:
        paid = f"https://customer-{endpoint.address}"
        key = self._settings.key_for("OPEN_METEO_API_KEY", endpoint.setting, default=paid)
        url = self._settings.get(endpoint.setting) or (paid if key else f"https://{endpoint.address}")
        pairs = tuple((name, value) for name, value in {**query, "apikey": key}.items() if value)
        return Call(url, endpoint.setting, pairs, key=key)


def _record(reply: _Weather) -> Record:
    # Every label uses the zone's offset at the time of the request, whatever it is on the day labelled.
    offset = dt.timedelta(seconds=reply.utc_offset_seconds)

    def instant(label: dt.datetime | None) -> dt.datetime | None:
        return label and (label - offset).replace(tzinfo=dt.UTC)

    readings = {}
    for label, *figures in _rows(reply.hourly):
        moment = label - offset
        if moment.minute:  # In a half-hour zone the data is shifted by the offset's whole hours alone.
            moment = label - int(offset / HOUR) * HOUR
        readings[moment.replace(tzinfo=dt.UTC)] = Reading(*figures)
    days = {}
    for date, high, low, uv, sunrise, sunset in _rows(reply.daily):
        sunrise, sunset = instant(sunrise), instant(sunset)
        # Polar day and night come as two midnights.
        if sunrise and sunset and not dt.timedelta(0) < sunset - sunrise < 24 * HOUR:
            sunrise = sunset = None
        days[date] = Day(instant(dt.datetime.combine(date, dt.time())), high, low, uv, sunrise, sunset)
    return Record(readings, days)


def _rows(block: _Hourly | _Daily) -> list[list[Any]]:
    """Parallel arrays as rows, with None where an array is absent or short."""
    columns = [column for _, column in block]
    return [[column[i] if i < len(column) else None for column in columns] for i in range(len(block.time))]
