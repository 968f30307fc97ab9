"""The places that need no request, because the geocoder misses them: see chatbot/data/README.md."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from chatbot.phrases import Lang, Phrase
from chatbot.weather.services.places import Place, name_key

# Each suffix that people may leave off, and the ways they write it in Latin letters.
_SUFFIXES = {
    "都": ("to", "prefecture", "metropolis"),
    "府": ("fu", "prefecture"),
    "県": ("ken", "prefecture"),
    "州": ("state",),
    "市": ("shi", "city"),
    "区": ("ku", "ward", "city"),
    "町": ("machi", "cho", "town"),
    "村": ("mura", "village"),
}
_LONG_VOWEL = re.compile(r"(?<=o)(?:[ou]|h(?![aeiouy]))|(?<=u)u")
_NEARBY = re.compile(
    r"(?<=[都府県市区町])内$|(?<=.)(?:駅前?|周辺|付近)$|(?<=.) (?:station|area)$", re.IGNORECASE
)


@dataclass(frozen=True)
class Area:
    """A country, state or prefecture."""

    code: str  # ISO 3166: "JP", "JP-13", "US-TX".
    name: Phrase
    capital: str
    spellings: tuple[str, ...]

    @property
    def country_code(self) -> str:
        return self.code[:2]


@dataclass(frozen=True)
class Town:
    area: str
    name: Phrase
    latitude: float
    longitude: float
    timezone: str
    spellings: tuple[str, ...]

    @property
    def country_code(self) -> str:
        return self.area[:2]


class Address(NamedTuple):
    name: str
    within: tuple[str, ...] = ()  # What is said to be around it: "Texas", "神奈川県".


class Match(NamedTuple):
    town: Town
    named: Town | Area  # An area stands for its capital.

    def place(self, lang: Lang) -> Place:
        town, code = self.town, self.town.country_code
        whole_country = isinstance(self.named, Area) and self.named.code == code
        region = "" if whole_country or town.area == code else area_name(town.area, lang)
        name, country = town.name.say(lang), area_name(code, lang)
        return Place(name, region, country, code, town.latitude, town.longitude, town.timezone, whole_country)


def addresses(text: str) -> list[Address]:
    """The ways to read what someone typed, likeliest first."""
    parts = re.split(r"[,、()]", unicodedata.normalize("NFKC", text))
    named = [" ".join(part.split()).strip("\"'「」?!。") for part in parts if name_key(part)]
    if not named:
        return []
    whole = Address(named[0], tuple(named[1:]))
    if whole.name.isascii() or len(named) == 1:
        return [whole, *_splits(whole)]
    return [whole, *_splits(whole), Address(named[-1], tuple(named[:-1]))]  # 神奈川県、横浜市


def _splits(address: Address) -> Iterator[Address]:
    name, within = address
    words = name.split()
    for count in (3, 2, 1):  # paris texas, Shibuya Tokyo Japan
        if len(words) > count and areas_named(tail := " ".join(words[-count:])):
            yield (shorter := Address(" ".join(words[:-count]), (tail, *within)))
            if len(within) < 2:
                yield from _splits(shorter)
            return
    for cut in range(len(name) - 1, 1, -1):  # 神奈川県横浜市, スペインのマドリード
        head, rest = name[:cut], name[cut:].lstrip(" ・").removeprefix("の").strip()
        if rest and not (head.isascii() or rest.isascii()) and _around(head):
            yield (shorter := Address(rest, (head, *within)))
            if len(within) < 2:
                yield from _splits(shorter)
            if head.endswith(("市", "区")):  # A part of a city that is not found by itself.
                yield Address(head, within)
            return


def look_up(address: Address) -> Match | None:
    names = _table().names
    name = _NEARBY.sub("", address.name)
    keys = (name_key(address.name), name_key(name), _romaji_key(name))
    found = next((names[key] for key in keys if key in names), [])
    return next(
        (match for match in found if all(_inside(match.town, around) for around in address.within)), None
    )


def areas_named(text: str) -> list[Area]:
    """A state comes before a country with the same code: CA is California, then Canada."""
    table, code = _table(), text.upper().replace(".", "")
    named = [match.named for match in table.names.get(name_key(text), [])]
    coded = [area for area in table.areas.values() if area.code.rpartition("-")[2] == code]
    return [area for area in named if isinstance(area, Area)] + coded


def region_code(name: str, country_code: str) -> str:
    """The code of a state or prefecture of that country, or "" if the table lacks it."""
    return next((area.code for area in areas_named(name) if area.code.startswith(f"{country_code}-")), "")


def is_town(name: str) -> bool:
    """Whether the built-in table has a town of this name."""
    return any(match.named is match.town for match in _table().names.get(name_key(name), []))


def area_name(code: str, lang: Lang) -> str:
    area = _table().areas.get(code)
    return area.name.say(lang) if area else ""


def _around(text: str) -> list[str]:
    """The codes of the areas that `text` may mean. A Japanese city narrows a search to its prefecture."""
    towns = [match.town for match in _table().names.get(name_key(text), [])]
    return [area.code for area in areas_named(text)] + [t.area for t in towns if t.country_code == "JP"]


def _inside(town: Town, around: str) -> bool:
    return not {town.area, town.country_code}.isdisjoint(_around(around))


def _romaji_key(name: str) -> str:
    """Toukyou is Tokyo, Ohsaka is Osaka, and Namba is Nanba."""
    return "romaji:" + re.sub("m(?=[bmp])", "n", _LONG_VOWEL.sub("", name_key(name)))


class _Table(NamedTuple):
    areas: dict[str, Area]
    names: dict[str, list[Match]]


@cache
def _table() -> _Table:
    towns = [
        Town(row["area"], name, float(row["latitude"]), float(row["longitude"]), row["timezone"], spellings)
        for row, name, spellings in _rows("towns.csv")
    ]
    areas = [
        Area(row["code"], name, row["capital"], spellings) for row, name, spellings in _rows("areas.csv")
    ]
    capitals = {(code, town.name.en): town for town in towns for code in (town.area, town.country_code)}
    # 沖縄 is the prefecture before it is the city, but ニューヨーク is the city before it is the state.
    matches = [Match(town, town) for town in towns]
    matches += [Match(capitals[area.code, area.capital], area) for area in areas]
    matches.sort(key=lambda match: not (isinstance(match.named, Area) and match.town.country_code == "JP"))
    names = defaultdict(list)
    for match in matches:
        en, ja = match.named.name
        latin = [en, *(en + suffix for suffix in _SUFFIXES.get(ja[-1], ()))]
        keys = {name_key(spelling) for spelling in (*match.named.spellings, *latin)}
        if match.town.country_code == "JP":
            keys.update(map(_romaji_key, latin))
        for key in keys:
            names[key].append(match)
    return _Table({area.code: area for area in areas}, dict(names))


def _rows(file: str) -> Iterator[tuple[dict[str, str], Phrase, tuple[str, ...]]]:
    text = (files("chatbot") / "data" / file).read_text(encoding="utf-8")
    for row in csv.DictReader(text.splitlines()):
        en, ja = row["en"], row["ja"]
        also = list(filter(None, row["also"].split("|")))
        spellings = [ja, en, *also]
        if ja[-1] in _SUFFIXES and row.get("area", "JP").startswith("JP"):  # 広州 is no state.
            spellings += [ja[:-1], *(other + ja[-1] for other in also[:1])]
        yield row, Phrase(en, ja), tuple(dict.fromkeys(spellings))
