"""The figures for the hours that someone asked about, on the place's own clock."""

import asyncio
import datetime as dt
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, mode

from chatbot.language.meaning import PART_HOURS
from chatbot.weather.services.codes import CONDITIONS, FIRST_WET_CODE
from chatbot.weather.services.open_meteo import ARCHIVE, FORECAST, HOUR, Day, OpenMeteo, Reading, Record
from chatbot.weather.services.places import Place

DAY = dt.timedelta(days=1)
FIRST_ARCHIVED = dt.date(1940, 1, 1)
FORECAST_REACH = 15 * DAY  # From today in UTC.
_USUAL_REACH = 8 * DAY
PARTS = PART_HOURS | {"all_day": (0, 24)}


@dataclass(frozen=True)
class Hour:
    start: dt.datetime  # In UTC.
    at_start: Reading
    at_end: Reading  # Rain is reported at the end of the hour that it fell in.

    @property
    def code(self) -> int | None:
        """A wet code is worked out from the rain, so it too tells of the hour before. An unknown code is none."""
        start, end = (each.code if each.code in CONDITIONS else None for each in (self.at_start, self.at_end))
        return end if start is None or max(start, end or 0) >= FIRST_WET_CODE else start


@dataclass(frozen=True)
class Figures:
    """What a run of hours comes to, in metric units. None is unknown."""

    hours: int
    codes: frozenset[int]
    code: int | None  # The worst if any hour is wet, else the commonest.
    otherwise: int | None  # The usual sky, when fewer than half of the hours are wet.
    low: float | None
    high: float | None
    feels_low: float | None
    feels_high: float | None
    humidity: float | None
    wind: float | None
    rain: float | None
    rain_chance: float | None
    complete: bool  # Whether every hour has its sky, temperature and rain.


@dataclass(frozen=True)
class Period:
    """The hours asked about on one date."""

    date: dt.date
    start: dt.datetime  # In UTC.
    end: dt.datetime  # Equal to `start` for a clock time.
    hours: tuple[Hour, ...]
    figures: Figures
    day: Day


@dataclass(frozen=True)
class Outlook:
    place: Place
    now: dt.datetime
    time: str  # "HH:MM", "HH:MM-HH:MM", "now" or one of PARTS.
    periods: tuple[Period, ...]  # One for each date.
    figures: Figures  # Of all the periods together.
    # Of a time that is under way: the hours that have passed, and those still to come.
    behind: Figures | None = None
    ahead: Figures | None = None

    @property
    def past(self) -> bool:
        last = self.periods[-1]
        return last.end < self.now or last.start < last.end == self.now

    def clock(self, moment: dt.datetime) -> str:
        return f"{moment.astimezone(self.place.zone):%H:%M}"


def hour_range(time: str) -> tuple[int, int] | None:
    """The whole hours that a part of the day, or "HH:MM-HH:MM", covers. A range may run past midnight."""
    if "-" not in time:
        return PARTS.get(time)
    first, last = (int(clock[:2]) + int(clock[3:]) / 60 for clock in time.split("-"))
    return math.floor(first), math.ceil(last if last > first else last + 24)


def last_forecast_day(now: dt.datetime) -> dt.date:
    return now.astimezone(dt.UTC).date() + FORECAST_REACH


async def fetch_outlook(
    service: OpenMeteo, place: Place, now: dt.datetime, first: dt.date, last: dt.date, time: str
) -> Outlook:
    """The dates lie between FIRST_ARCHIVED and `last_forecast_day`."""
    record = await _fetch_record(service, place, now, first, last)
    dates = [first + DAY * n for n in range((last - first).days + 1)]
    periods = tuple(_period(record, place, now, date, time) for date in dates)
    hours = [hour for period in periods for hour in period.hours]
    ahead = [hour for hour in hours if hour.start + HOUR > now]
    figures = _figures(hours, [period.day for period in periods] if time == "all_day" else [])
    behind = hours[: len(hours) - len(ahead)]
    halves = (_figures(behind), _figures(ahead)) if behind and ahead else ()
    return Outlook(place, now, time, periods, figures, *halves)


async def _fetch_record(
    service: OpenMeteo, place: Place, now: dt.datetime, first: dt.date, last: dt.date
) -> Record:
    today = now.astimezone(place.zone).date()
    # A day to either side holds the night's end, the last hour's rain and any shift of the clocks.
    start, end = max(first - DAY, FIRST_ARCHIVED), min(last + DAY, last_forecast_day(now))
    if first >= today:
        # The same request for any of the next days, so that the cache answers a reply or a follow-up.
        end = today + _USUAL_REACH if end <= today + _USUAL_REACH else last_forecast_day(now)
        return await service.record(FORECAST, place, today - DAY, end)
    if last < today and end <= now.astimezone(dt.UTC).date():
        return await service.record(ARCHIVE, place, start, end)
    before, after = await asyncio.gather(
        service.record(ARCHIVE, place, start, today - DAY), service.record(FORECAST, place, today, end)
    )
    return Record(before.readings | after.readings, before.days | after.days)


def _period(record: Record, place: Place, now: dt.datetime, date: dt.date, time: str) -> Period:
    def after_midnight(hours: int, minutes: int = 0) -> dt.datetime:
        midnight = dt.datetime.combine(date, dt.time(), place.zone)
        return (midnight + dt.timedelta(hours=hours, minutes=minutes)).astimezone(dt.UTC)

    local = now.astimezone(place.zone)
    if bounds := hour_range(time):
        start, end = map(after_midnight, bounds)
        hours = _hours(record, start, end)
    else:
        if time != "now":
            start = end = after_midnight(*map(int, time.split(":")))
        elif date == local.date():
            start = end = now.astimezone(dt.UTC)
        else:
            start = end = after_midnight(local.hour, local.minute)
        # The nearest reading, and the rain of the hour that the moment falls in.
        hours = [_hour(record, _whole_hour(start + HOUR / 2), _whole_hour(start) + HOUR)]
    day = _day(record, date, after_midnight(0), after_midnight(24))
    return Period(date, start, end, tuple(hours), _figures(hours, [day] if time == "all_day" else []), day)


def _day(record: Record, date: dt.date, start: dt.datetime, end: dt.datetime) -> Day:
    """Across a change of the clocks, the service's day is not the place's."""
    day = record.days.get(date, Day())
    if day.start == start and end - start == DAY:
        return day
    figures = _figures(_hours(record, start, end))
    return replace(day, high=figures.high, low=figures.low)


def _hours(record: Record, start: dt.datetime, end: dt.datetime) -> list[Hour]:
    first = _whole_hour(start + HOUR - dt.timedelta.resolution)
    count = math.ceil((end - first) / HOUR)
    return [_hour(record, first + HOUR * n, first + HOUR * (n + 1)) for n in range(count)]


def _hour(record: Record, start: dt.datetime, end: dt.datetime) -> Hour:
    return Hour(start, record.readings.get(start, Reading()), record.readings.get(end, Reading()))


def _whole_hour(moment: dt.datetime) -> dt.datetime:
    return moment.replace(minute=0, second=0, microsecond=0)


def _figures(hours: list[Hour], whole_days: Sequence[Day] = ()) -> Figures:
    readings = [hour.at_start for hour in hours]
    codes = [code for hour in hours if (code := hour.code) is not None]
    dry = [code for code in codes if code < FIRST_WET_CODE]
    wet = [code for code in codes if code >= FIRST_WET_CODE]
    temperatures = [reading.temperature for reading in readings]
    feels = [reading.feels_like for reading in readings]
    rain = [hour.at_end.past_hour_rain for hour in hours]
    lows, highs = [day.low for day in whole_days], [day.high for day in whole_days]
    return Figures(
        hours=len(hours),
        codes=frozenset(codes),
        code=max(wet) if wet else mode(dry) if dry else None,
        otherwise=mode(dry) if 0 < len(wet) < len(dry) else None,
        low=_over(min, lows or temperatures),
        high=_over(max, highs or temperatures),
        feels_low=_over(min, feels),
        feels_high=_over(max, feels),
        humidity=_over(fmean, [reading.humidity for reading in readings]),
        wind=_over(max, [reading.wind for reading in readings]),
        rain=_over(sum, rain),
        rain_chance=_over(max, [hour.at_end.past_hour_rain_chance for hour in hours]),
        complete=len(codes) == len(hours) and None not in temperatures + rain,
    )


def _over(combine: Callable[[list[float]], float], values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return combine(known) if known else None
