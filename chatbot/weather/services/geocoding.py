"""From a name as people type it to one place: the built-in table first, then Open-Meteo's geocoder."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from chatbot.phrases import Lang
from chatbot.plaintext import one_line
from chatbot.weather.services.gazetteer import (
    Address,
    Match,
    addresses,
    area_name,
    areas_named,
    look_up,
    region_code,
)
from chatbot.weather.services.japan import LONGEST_NAME, TOWN_SUFFIXES, is_japanese, stored_names
from chatbot.weather.services.open_meteo import Hit, OpenMeteo
from chatbot.weather.services.places import Place, name_key, words

# What may follow a name and leave it the same place: Salt Lake (City), Frankfurt (am Main).
_KINDS = {"", "city", "shi", "town", "nationalpark", "国立公園", *TOWN_SUFFIXES}
_JOINERS = {"am", "an", "im", "on", "upon", "sur", "de", "del"}
_LARGE_CITY = 100_000


async def find_place(geocoder: OpenMeteo, text: str, lang: Lang) -> Place | None:
    if len(text) > LONGEST_NAME:
        return None
    readings = addresses(text)
    known = None
    for address in readings:
        if match := look_up(address):
            known = match.place(lang)
            readings = [address] if _may_have_a_namesake(address, match) else []
            break
    for address in readings:
        if hit := await _search(geocoder, address):
            return _place(hit, lang)
    return known


def _may_have_a_namesake(address: Address, match: Match) -> bool:
    """The table's Hamilton is Bermuda's. The geocoder knows the others, and does well with English."""
    abroad = match.town.country_code not in ("JP", "")
    return abroad and not address.within and name_key(address.name) == name_key(match.town.name.en)


async def _search(geocoder: OpenMeteo, address: Address) -> Hit | None:
    japanese = is_japanese(address.name)
    for country in _countries(address):
        for name in stored_names(address.name):
            hits = await geocoder.search(name, "ja" if japanese else "en", country)
            hits = [hit for hit in hits if _usable(hit) and all(_inside(hit, a) for a in address.within)]
            named = [hit for hit in hits if _is_named(hit, address.name)]
            if found := named or [hit for hit in hits if _is_also_called(hit, address.name)]:
                return max(found, key=lambda hit: (_at_home(hit, address), hit.population))
    return None


def _countries(address: Address) -> list[str]:
    """The countries to search in turn, or "" for anywhere."""
    areas = next(filter(None, map(areas_named, reversed(address.within))), [])
    return list(dict.fromkeys(area.country_code for area in areas)) or [""]


def _at_home(hit: Hit, address: Address) -> bool:
    """Kanji names recur in China and Taiwan, but someone who types one most likely means Japan."""
    return hit.country_code == "JP" and is_japanese(address.name)


def _usable(hit: Hit) -> bool:
    try:
        ZoneInfo(hit.timezone)
    except ZoneInfoNotFoundError, ValueError, OSError:
        return False
    return True


def _inside(hit: Hit, around: str) -> bool:
    regions = {name_key(region) for region in (hit.country, hit.admin1, hit.admin2, hit.admin3)}
    if not regions.isdisjoint(name_key(around + kind) for kind in ("", "州", "省", "郡", "county", *_KINDS)):
        return True
    codes = (hit.country_code, region_code(hit.admin1, hit.country_code))
    return any(area.code in codes for area in areas_named(around))


def _is_named(hit: Hit, name: str) -> bool:
    """The geocoder matches by prefix, but Paris is not Parisot and York is not York Springs."""
    key, stored = name_key(name), name_key(hit.name)
    if stored.startswith(key):
        asked, rest = words(name), words(hit.name)
        joined = rest[: len(asked)] == asked and not _JOINERS.isdisjoint(rest[len(asked) :][:1])
        return joined or stored.removeprefix(key) in _KINDS
    return key.startswith(stored) and key.removeprefix(stored) in TOWN_SUFFIXES


def _is_also_called(hit: Hit, name: str) -> bool:
    """Köln finds Cologne through a name that the reply leaves out. Trust that only of a large city."""
    key = name_key(name)
    return hit.population >= _LARGE_CITY and len(key) > 3 and not name_key(hit.name).startswith(key[:-1])


def _place(hit: Hit, lang: Lang) -> Place:
    country = area_name(hit.country_code, lang) or hit.country
    region = area_name(region_code(hit.admin1, hit.country_code), lang) or hit.admin1
    name, region, country = (one_line(part, LONGEST_NAME) for part in (hit.name, region, country))
    return Place(name, region, country, hit.country_code, hit.latitude, hit.longitude, hit.timezone)
