"""A stand-in for Open-Meteo's forecast, archive and geocoder, with the real ones' traps and made-up weather."""

import datetime as dt
import math
import unicodedata
import zlib
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tests.servers.loopback import LoopbackServer, Reply

HOUR, DAY = dt.timedelta(hours=1), dt.timedelta(days=1)


class Town(NamedTuple):
    name: str
    ja: str
    latitude: float
    longitude: float
    timezone: str
    country_code: str
    country: str
    admin1: str
    admin1_ja: str
    population: int


_US, _JP = ("US", "United States"), ("Asia/Tokyo", "JP", "Japan")
TOWNS = [
    Town("Tokyo", "東京都", 35.69, 139.69, *_JP, "Tokyo", "東京都", 9733276),
    Town("Osaka", "大阪市", 34.69, 135.5, *_JP, "Osaka", "大阪府", 2753862),
    Town("Kusatsu", "草津市", 35.02, 135.97, *_JP, "Shiga", "滋賀県", 143913),
    Town("Kusatsu", "草津町", 36.62, 138.6, *_JP, "Gunma", "群馬県", 6049),
    Town("Biei", "美瑛町", 43.58, 142.46, *_JP, "Hokkaido", "北海道", 9668),
    Town("Kakegawa", "掛川", 34.77, 138.02, *_JP, "Shizuoka", "静岡県", 117925),
    Town("Beijing", "北京市", 39.91, 116.4, "Asia/Shanghai", "CN", "China", "Beijing", "北京市", 18960744),
    Town("Beijingcun", "北京", 35.2, 110.73, "Asia/Shanghai", "CN", "China", "Shanxi", "山西省", 0),
    Town("Seoul", "ソウル特別市", 37.57, 126.98, "Asia/Seoul", "KR", "South Korea", "Seoul", "", 10349312),
    Town("Paris", "パリ", 48.85, 2.35, "Europe/Paris", "FR", "France", "Île-de-France", "", 2138551),
    Town("Paris", "パリス", 33.66, -95.56, "America/Chicago", *_US, "Texas", "テキサス州", 24782),
    Town("Paris", "", 36.3, -88.33, "America/Chicago", *_US, "Tennessee", "テネシー州", 10150),
    Town("London", "ロンドン", 51.51, -0.13, "Europe/London", "GB", "United Kingdom", "England", "", 8961989),
    Town("London", "", 42.98, -81.23, "America/Toronto", "CA", "Canada", "Ontario", "", 422324),
    Town("New York", "ニューヨーク", 40.71, -74.01, "America/New_York", *_US, "New York", "", 8804190),
    Town("Chicago", "シカゴ", 41.85, -87.65, "America/Chicago", *_US, "Illinois", "イリノイ州", 2664452),
    Town("Los Angeles", "", 34.05, -118.24, "America/Los_Angeles", *_US, "California", "", 3820914),
    Town("San Francisco", "", 37.77, -122.42, "America/Los_Angeles", *_US, "California", "", 827526),
    Town("Honolulu", "ホノルル", 21.31, -157.86, "Pacific/Honolulu", *_US, "Hawaii", "ハワイ州", 350964),
    Town("Berlin", "ベルリン", 52.52, 13.41, "Europe/Berlin", "DE", "Germany", "Berlin", "", 3426354),
    Town("Frankfurt am Main", "", 50.12, 8.68, "Europe/Berlin", "DE", "Germany", "Hesse", "", 650000),
    Town("Enschede", "エンスヘーデ", 52.22, 6.9, "Europe/Amsterdam", "NL", "Netherlands", "Overijssel", "", 153655),
    Town("Sydney", "シドニー", -33.87, 151.21, "Australia/Sydney", "AU", "Australia", "New South Wales", "", 5231147),
    Town("Mumbai", "ムンバイ", 19.07, 72.88, "Asia/Kolkata", "IN", "India", "Maharashtra", "", 12691836),
    Town("Kathmandu", "カトマンズ", 27.7, 85.32, "Asia/Kathmandu", "NP", "Nepal", "Bagmati", "", 1442271),
    Town("Gander", "", 48.96, -54.62, "America/St_Johns", "CA", "Canada", "Newfoundland and Labrador", "", 11688),
    Town("Antarctica", "南極大陸", -78.16, 16.41, "Antarctica/Syowa", "", "", "", "", 1100),
]  # fmt: skip


def true_weather(place, instant):
    """The hourly variables at a whole hour of UTC, in metric units.

    The rain, and a code for rain or snow, are those of the preceding hour.
    `place` is anything with a latitude and a longitude.
    """
    hour = int(instant.timestamp() // 3600)

    def noise(name, step):
        return zlib.crc32(f"{name} {place.latitude:.1f} {place.longitude:.1f} {step}".encode()) / 2**32

    solar = (hour + place.longitude / 15) % 24
    season = math.cos((instant.timetuple().tm_yday - 205) / 58.1) * place.latitude / 3.5
    temperature = 32 - abs(place.latitude) / 2.1 + season + 4 * math.cos((solar - 14) / 3.82)
    temperature = round(temperature + noise("warmth", hour), 1)
    cloud = noise("cloud", hour // 8)
    chance = round(90 * cloud**3 + 10 * noise("chance", hour))
    wet_code = (71 if temperature < 0 else 61) + 2 * (chance > 85)
    return {
        "temperature_2m": temperature,
        "apparent_temperature": round(temperature - 1 - 2 * noise("chill", hour), 1),
        "relative_humidity_2m": round(45 + 45 * cloud + 5 * noise("damp", hour)),
        "weather_code": wet_code if chance >= 60 else min(int(cloud * 5), 3),
        "wind_speed_10m": round(4 + 20 * noise("wind", hour), 1),
        "precipitation": round((chance - 55) / 20, 1) if chance >= 60 else 0.0,
        "precipitation_probability": chance,
    }


def true_sun(place, date):
    """Sunrise and sunset in UTC."""
    noon = dt.datetime.combine(date, dt.time(12), dt.UTC) - dt.timedelta(minutes=round(place.longitude * 4))
    half = 360 + round(2.2 * place.latitude * math.cos((date.timetuple().tm_yday - 172) / 58.1))
    return noon - dt.timedelta(minutes=half), noon + dt.timedelta(minutes=half)


class Spot(NamedTuple):
    latitude: float
    longitude: float


class BadRequest(Exception):
    pass


class OpenMeteoServer(LoopbackServer):
    """`now` is the service's clock, as a datetime or ISO text. If given, `env` pins the product's to it."""

    def __init__(self, now=None):
        super().__init__()
        self.now = dt.datetime.fromisoformat(now) if isinstance(now, str) else now
        self.key = None  # When set, every request must carry it.
        self.override = lambda instant: {}  # Hourly variables to replace at an instant; None makes a null.

    @property
    def env(self):
        return {
            "OPEN_METEO_FORECAST_URL": f"{self.url}/v1/forecast",
            "OPEN_METEO_ARCHIVE_URL": f"{self.url}/v1/archive",
            "OPEN_METEO_GEOCODING_URL": f"{self.url}/v1/search",
            **({"CHATBOT_NOW": self.now.isoformat()} if self.now else {}),
        }

    def fail(self, status=503, reason="The service is overloaded", times=3, path=""):
        """Refuse the next requests. Three outlast the client's retries."""
        self.answer_next(Reply({"error": True, "reason": reason}, status), times, path)

    def fail_late(self):
        self.answer_next(Reply("Unexpected error while streaming data: timeoutReached"))

    def handle(self, request):
        query = request.query
        try:
            if self.key and query.get("apikey") != self.key:
                raise BadRequest(f"The supplied API key {query.get('apikey')} is invalid.")
            if request.path == "/v1/search":
                return Reply(_geocode(query))
            if request.path in ("/v1/forecast", "/v1/archive"):
                return Reply(self._weather(query, archive=request.path == "/v1/archive"))
        except (BadRequest, KeyError, ValueError) as error:
            return Reply({"error": True, "reason": str(error)}, 400)
        return Reply({"error": True, "reason": "Not Found"}, 404)

    def _weather(self, query, archive):
        now = (self.now or dt.datetime.now()).astimezone(dt.UTC)
        spot = Spot(float(query["latitude"]), float(query["longitude"]))
        first, last = (dt.date.fromisoformat(query[name]) for name in ("start_date", "end_date"))
        today = now.date()
        least, most = (dt.date(1940, 1, 1), today) if archive else (today - 93 * DAY, today + 15 * DAY)
        if not least <= first <= last <= most:
            raise BadRequest(f"Parameter 'start_date' is out of allowed range from {least} to {most}")
        hourly, daily = (list(filter(None, query.get(block, "").split(","))) for block in ("hourly", "daily"))
        if archive and any("probability" in name or "uv_index" in name for name in hourly + daily):
            raise BadRequest("Cannot initialize variable from invalid String value")

        # One offset for the whole reply, taken now; the data moves by its whole hours only.
        zone = query.get("timezone", "GMT")
        offset = now.astimezone(ZoneInfo(zone)).utcoffset()
        hours, days = [], []
        for date in (first + DAY * n for n in range((last - first).days + 1)):
            rows = []
            for label in (dt.datetime.combine(date, dt.time(hour), dt.UTC) for hour in range(24)):
                instant = label - int(offset / HOUR) * HOUR
                rows.append({"time": _label(label), **true_weather(spot, instant), **self.override(instant)})
            sunrise, sunset = true_sun(spot, date)
            temperatures = [row["temperature_2m"] for row in rows]
            hours += rows
            days.append(
                {
                    "time": date.isoformat(),
                    "temperature_2m_max": None if None in temperatures else max(temperatures),
                    "temperature_2m_min": None if None in temperatures else min(temperatures),
                    "uv_index_max": round(max((sunset - sunrise) / HOUR - 7, 0), 2),
                    "sunrise": _label(sunrise + offset),
                    "sunset": _label(sunset + offset),
                }
            )
        return {
            **spot._asdict(),
            "utc_offset_seconds": int(offset.total_seconds()),
            "timezone": zone,
            "hourly": {name: [row[name] for row in hours] for name in ("time", *hourly)},
            "daily": {name: [row[name] for row in days] for name in ("time", *daily)},
        }


def _label(moment):
    return f"{moment:%Y-%m-%dT%H:%M}"


def _geocode(query):
    count, japanese = int(query.get("count", 10)), query.get("language") == "ja"
    if not 1 <= count <= 100:
        raise BadRequest("Parameter count must be between 1 and 100.")
    wanted = _plain(query["name"])

    def matches(name):
        return (
            _plain(name).startswith(wanted)
            if len(wanted) > 2
            else len(wanted) == 2 and _plain(name) == wanted
        )

    found = [town for town in TOWNS if matches(town.name) or (japanese and matches(town.ja))][:count]
    results = []
    for town in found:
        if query.get("countryCode", town.country_code) == town.country_code:
            fields = town._asdict()
            local = {"name": fields.pop("ja"), "admin1": fields.pop("admin1_ja")}
            fields |= {name: value for name, value in local.items() if value and japanese}
            results.append({name: value for name, value in fields.items() if value})
    return {"generationtime_ms": 0.1, **({"results": results} if results else {})}


def _plain(name):
    return "".join(c for c in unicodedata.normalize("NFD", name.lower()) if not "\u0300" <= c <= "\u036f")
