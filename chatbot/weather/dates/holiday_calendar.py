"""Public holidays from the `holidays` package, and the well-known days that are not among them."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from dateutil.easter import easter

from chatbot.phrases import Phrase
from chatbot.weather.services.gazetteer import area_name, region_code
from chatbot.weather.services.places import words


class Holiday(NamedTuple):
    date: dt.date
    name: Phrase


@dataclass(frozen=True)
class Calendar:
    country_code: str
    region: str = ""  # A state whose own holidays count too, if the place table knows it.

    @property
    def name(self) -> Phrase:
        """As it reads after "in"."""
        code, area = self.country_code, self._area()
        en, ja = area_name(code, "en") or code, area_name(code, "ja") or code
        if area != code:
            return Phrase(f"{area_name(area, 'en')}, {en}", f"{ja}・{area_name(area, 'ja')}")
        return Phrase(f"the {en}" if re.search("^United|Republic|lands$|Philippines", en) else en, ja)

    def between(self, first: dt.date, last: dt.date) -> list[Holiday] | None:
        """In order, or None if these years are not on record."""
        years = [_public(self._area(), year) for year in range(first.year, last.year + 1)]
        if None in years:
            return None
        return [holiday for year in years for holiday in year or () if first <= holiday.date <= last]

    def upcoming(self, start: dt.date) -> list[Holiday]:
        """From `start` to the end of the next year, as far as they are on record."""
        years = (_public(self._area(), year) or () for year in _two_years(start))
        return [holiday for year in years for holiday in year if holiday.date >= start]

    def _area(self) -> str:
        if self.country_code == "JP":
            return "JP"  # Its prefectures have no public holidays of their own.
        return region_code(self.region, self.country_code) or self.country_code


@lru_cache(maxsize=64)
def _public(area: str, year: int) -> tuple[Holiday, ...] | None:
    import holidays

    country, _, state = area.partition("-")
    # Canada's "public" holidays are only those that every province keeps, which leaves out Thanksgiving.
    kinds = ("public", "government") if area == "CA" else None
    try:
        english = holidays.country_holidays(country, state or None, year, language="en_US", categories=kinds)
    except NotImplementedError:
        return None
    if not english.start_year <= year <= english.end_year:
        return None
    japanese = holidays.country_holidays(country, years=year, language="ja") if country == "JP" else english
    return tuple(Holiday(date, Phrase(name, japanese[date])) for date, name in sorted(english.items()))


def _on(month: int, day: int) -> Callable[[int], dt.date]:
    return lambda year: dt.date(year, month, day)


def _sunday(month: int, nth: int) -> Callable[[int], dt.date]:
    return lambda year: dt.date(year, month, 7 * nth - dt.date(year, month, 1).weekday())


# The date in a year, the name, and other names.
_OBSERVED: tuple[tuple[Callable[[int], dt.date], Phrase, tuple[str, ...]], ...] = (
    (_on(1, 1), Phrase("New Year's Day", "元日"), ("new year", "正月", "お正月", "元旦", "新年")),
    (_on(2, 14), Phrase("Valentine's Day", "バレンタインデー"), ("st valentine", "バレンタイン")),
    (_on(3, 3), Phrase("Hinamatsuri", "ひな祭り"), ("ひなまつり", "雛祭り", "桃の節句")),
    (_on(3, 14), Phrase("White Day", "ホワイトデー"), ()),
    (_on(3, 17), Phrase("St Patrick's Day", "聖パトリックの祝日"), ("セントパトリックスデー",)),
    (easter, Phrase("Easter Sunday", "イースター"), ("easter", "復活祭")),
    (_on(4, 1), Phrase("April Fools' Day", "エイプリルフール"), ()),
    (_on(4, 29), Phrase("the start of Golden Week", "ゴールデンウィークの初日"), ("golden week", "ゴールデンウィーク", "GW")),
    (_sunday(5, 2), Phrase("Mother's Day in Japan and the US", "母の日"), ("mother",)),
    (_sunday(6, 3), Phrase("Father's Day in Japan and the US", "父の日"), ("father",)),
    (_on(7, 7), Phrase("Tanabata", "七夕"), ("たなばた",)),
    (_on(8, 13), Phrase("the start of Obon", "お盆の初日"), ("obon", "お盆")),
    (_on(10, 31), Phrase("Halloween", "ハロウィン"), ("ハロウィーン",)),
    (_on(11, 15), Phrase("Shichi-Go-San", "七五三"), ()),
    (_on(12, 24), Phrase("Christmas Eve", "クリスマスイブ"), ("xmas eve", "クリスマスイヴ")),
    (_on(12, 25), Phrase("Christmas Day", "クリスマス"), ("xmas",)),
    (_on(12, 31), Phrase("New Year's Eve", "大晦日"), ("大みそか", "おおみそか")),
)  # fmt: skip

# What people say, and what the package calls it.
_OFFICIAL_NAMES = {
    "建国記念日": "建国記念の日",
    "子供の日": "こどもの日",
    "子どもの日": "こどもの日",
    "緑の日": "みどりの日",
    "体育の日": "Sports Day",
    "春分": "春分の日",
    "秋分": "秋分の日",
    "感謝祭": "Thanksgiving Day",
    "サンクスギビング": "Thanksgiving Day",
    "独立記念日": "Independence Day",
    "春節": "Chinese New Year (Spring Festival)",
    "旧正月": "Chinese New Year (Spring Festival)",
    "Chinese New Year": "Chinese New Year (Spring Festival)",
    "Lunar New Year": "Chinese New Year (Spring Festival)",
    "Fourth of July": "Independence Day",
    "Juneteenth": "Juneteenth National Independence Day",
    "Labour Day": "Labor Day",
    "Martin Luther King Day": "Martin Luther King Jr. Day",
    "MLK Day": "Martin Luther King Jr. Day",
    "Presidents' Day": "Washington's Birthday",
}

# Where to look for a name that the user's own country lacks.
ELSEWHERE = tuple(map(Calendar, ("JP", "US", "GB", "CN")))


def observed_day(name: str, start: dt.date) -> Holiday | None:
    """The first such day from `start` on, for days that need no country."""
    for date_in, known, others in _OBSERVED:
        if _key(name) in map(_key, (*known, *others)):
            dates = map(date_in, _two_years(start))
            return next((Holiday(date, known) for date in dates if date >= start), None)
    return None


def public_holiday(name: str, start: dt.date, calendar: Calendar) -> Holiday | None:
    keys = {
        _key(name),
        *(_key(official) for said, official in _OFFICIAL_NAMES.items() if _key(said) == _key(name)),
    }
    for holiday in calendar.upcoming(start):
        # Two holidays on one date share an entry.
        if not keys.isdisjoint(_key(one) for names in holiday.name for one in names.split(";")):
            return holiday
    return None


def _two_years(start: dt.date) -> range:
    return range(start.year, min(start.year + 1, dt.MAXYEAR) + 1)


def _key(name: str) -> str:
    return "".join(re.sub("s$", "", word) for word in words(name[:100]) if word != "day")
