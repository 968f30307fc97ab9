"""Public holidays from the `holidays` package."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from chatbot.phrases import Phrase
from chatbot.weather.services.gazetteer import area_name, region_code
from chatbot.weather.services.places import words


class Holiday(NamedTuple):
    date: dt.date
    name: Phrase
    regions: tuple[Phrase, ...] = ()  # Those that keep it, if the whole country does not.
    minor: bool = False  # No more than half of the regions do.

    @property
    def title(self) -> Phrase:
        if not self.regions:
            return self.name
        en, ja = zip(*self.regions, strict=True)
        return Phrase(f"{self.name.en} (only in {', '.join(en)})", f"{self.name.ja}（{'、'.join(ja)}のみ）")


@dataclass(frozen=True)
class Calendar:
    """A region's holidays, or else the country's with those of each of its regions marked."""

    country_code: str
    within: tuple[str, ...] = ()  # Names that may be a region's: the place's state, then its own.

    @property
    def name(self) -> Phrase:
        """As it reads after "in"."""
        code = self.country_code
        en, ja = area_name(code, "en") or code, area_name(code, "ja") or code
        if region := _regions(code).get(self._region()):
            return Phrase(f"{region.en}, {en}", f"{ja}・{region.ja}")
        return Phrase(f"the {en}" if re.search("^United|Republic|lands$|Philippines", en) else en, ja)

    def between(self, first: dt.date, last: dt.date) -> list[Holiday] | None:
        """In order, or None if these years are not on record."""
        years = [self._year(year) for year in range(first.year, last.year + 1)]
        if None in years:
            return None
        return [holiday for year in years for holiday in year or () if first <= holiday.date <= last]

    def upcoming(self, start: dt.date) -> Iterator[Holiday]:
        """From `start` to the end of the next year, as far as they are on record."""
        return (each for year in two_years(start) for each in self._year(year) or () if each.date >= start)

    def long_weekend(self, start: dt.date) -> tuple[dt.date, dt.date] | None:
        """The first run of three days off, or more, that ends on `start` or later."""
        days = [start + dt.timedelta(days=n) for n in range(-10, 366)]
        holidays = {each.date for each in self.between(days[0], days[-1]) or () if not each.minor}
        runs = (
            list(run) for off, run in groupby(days, lambda day: day in holidays or day.weekday() > 4) if off
        )
        return next(((run[0], run[-1]) for run in runs if len(run) > 2 and run[-1] >= start), None)

    def _region(self) -> str:
        regions, aliases = _regions(self.country_code), _aliases(self.country_code)
        codes = (
            region_code(name, self.country_code)[3:] or aliases.get(holiday_key(name)) for name in self.within
        )
        return next((code for code in codes if code and code in regions), "")

    def _year(self, year: int) -> tuple[Holiday, ...] | None:
        region = self._region()
        return _public(self.country_code, region, year) if region else _nationwide(self.country_code, year)


def _named_regions(country: str) -> dict[str, str]:
    import holidays

    try:
        return dict(holidays.country_holidays(country).subdivisions_aliases)
    except NotImplementedError:
        return {}


@cache
def _aliases(country: str) -> dict[str, str]:
    return {holiday_key(name): code for name, code in _named_regions(country).items()}


@cache
def _regions(country: str) -> dict[str, Phrase]:
    """By code. Japan's prefectures have no public holidays of their own."""
    names = {code: name for name, code in reversed(_named_regions(country).items()) if not name.isupper()}
    return {
        code: Phrase(
            area_name(f"{country}-{code}", "en") or name, area_name(f"{country}-{code}", "ja") or name
        )
        for code, name in sorted(names.items())
        if country != "JP"
    }


@lru_cache(maxsize=16)
def _nationwide(country: str, year: int) -> tuple[Holiday, ...] | None:
    if (national := _public(country, "", year)) is None:
        return None
    regions, everywhere = _regions(country), {holiday.date for holiday in national}
    kept = defaultdict(list)
    for code, region in regions.items():
        for holiday in _public(country, code, year) or ():
            if holiday.date not in everywhere:
                kept[holiday].append(region)
    regional = (
        holiday._replace(
            regions=tuple(keep) * (len(keep) < len(regions)), minor=2 * len(keep) <= len(regions)
        )
        for holiday, keep in kept.items()
    )
    return tuple(sorted((*national, *regional), key=lambda holiday: (holiday.date, holiday.minor)))


@lru_cache(maxsize=16)
def _public(country: str, region: str, year: int) -> tuple[Holiday, ...] | None:
    import holidays

    # Canada's "public" holidays are only those that every province keeps, which leaves out Thanksgiving.
    kinds = ("public", "government") if (country, region) == ("CA", "") else None
    try:
        english = holidays.country_holidays(country, region or None, year, language="en_US", categories=kinds)
    except NotImplementedError:
        return None
    if not english.start_year <= year <= english.end_year:
        return None
    japanese = holidays.country_holidays(country, years=year, language="ja") if country == "JP" else english
    return tuple(Holiday(date, Phrase(name, japanese[date])) for date, name in sorted(english.items()))


def two_years(start: dt.date) -> range:
    return range(start.year, min(start.year + 1, dt.MAXYEAR) + 1)


def holiday_key(name: str) -> str:
    return "".join(re.sub("s$", "", word) for word in words(name[:100]) if word != "day")
