"""Calendar arithmetic. A day that does not exist raises ValueError."""

import calendar
import datetime as dt
from collections.abc import Callable, Iterable
from dataclasses import dataclass

Span = tuple[dt.date, dt.date]
Holidays = Callable[[str, dt.date], Span | None]  # The days of that name which end on or after a date.

ERAS = {"明治": 1868, "大正": 1912, "昭和": 1926, "平成": 1989, "令和": 2019}
ERAS |= dict(zip(("meiji", "taisho", "showa", "heisei", "reiwa"), ERAS.values(), strict=True))


@dataclass(frozen=True)
class Almanac:
    today: dt.date
    anchor: dt.date  # Where the search for an incomplete date starts: today, or the start of a span.
    backwards: bool = False
    holidays: Holidays | None = None

    def shift(self, count: int, unit: str) -> dt.date:
        if unit in ("day", "week"):
            return self.today + dt.timedelta(days=count * (7 if unit == "week" else 1))
        first, last = self.month(count * (12 if unit == "year" else 1))
        return first.replace(day=min(self.today.day, last.day))

    def weekday(self, weekday: int, weeks: int) -> dt.date:
        """Weeks run from Monday (0) to Sunday (6)."""
        return self.shift(7 * weeks + weekday - self.today.weekday(), "day")

    def week(self, weeks: int, first_weekday: int = 0, last_weekday: int = 6) -> Span:
        return self.remaining((self.weekday(first_weekday, weeks), self.weekday(last_weekday, weeks)))

    def month(self, months: int) -> Span:
        year, month = divmod(self.today.year * 12 + self.today.month - 1 + months, 12)
        return whole_month(year, month + 1)

    def remaining(self, span: Span) -> Span:
        """A span that is under way means the rest of it, or the part gone by in a question about the past."""
        if not span[0] <= self.today <= span[1]:
            return span
        return (span[0], self.today) if self.backwards else (self.today, span[1])

    def nearest_weekday(self, weekday: int) -> dt.date:
        days = (self.anchor + dt.timedelta(days=days) for days in range(-6, 7))
        return self._nearest(day for day in days if day.weekday() == weekday)

    def nearest_date(self, month: int, day: int, weekday: int | None = None) -> dt.date:
        # Eight years always hold a 29 February.
        dates = _existing((self.anchor.year + years, month, day) for years in range(-8, 9))
        agreeing = [date for date in dates if date.weekday() == weekday and date.year == self.anchor.year]
        return agreeing[0] if agreeing else self._nearest(dates)

    def nearest_day(self, day: int, weekday: int | None = None) -> dt.date:
        """The 13th, or Friday the 13th, which is this month's if the weekday agrees."""
        months = (divmod(self.anchor.year * 12 + self.anchor.month - 1 + n, 12) for n in range(-24, 25))
        dates = _existing((year, month + 1, day) for year, month in months)
        if weekday is None:
            return self._nearest(dates)
        dates = [date for date in dates if date.weekday() == weekday]
        this_month = [date for date in dates if date.replace(day=1) == self.anchor.replace(day=1)]
        return this_month[0] if this_month else self._nearest(dates)

    def nearest_month(self, month: int) -> Span:
        if not 1 <= month <= 12:
            raise ValueError("no such month")
        ahead = (month - self.today.month) % 12
        return self.month(ahead - 12 if self.backwards and ahead else ahead)

    def _nearest(self, dates: Iterable[dt.date]) -> dt.date:
        if self.backwards:
            return max(date for date in dates if date <= self.anchor)
        return min(date for date in dates if date >= self.anchor)


def whole_month(year: int, month: int) -> Span:
    first = dt.date(year, month, 1)
    return first, first.replace(day=calendar.monthrange(year, month)[1])


def whole_year(year: int) -> Span:
    return dt.date(year, 1, 1), dt.date(year, 12, 31)


def nth_weekday(month: Span, weekday: int, nth: int) -> dt.date:
    """`nth` counts from 1; -1 is the last."""
    days = [month[0].replace(day=day) for day in range(1, month[1].day + 1)]
    matching = [day for day in days if day.weekday() == weekday]
    if not 0 < abs(nth) <= len(matching):
        raise ValueError("no such weekday in the month")
    return matching[nth - 1 if nth > 0 else nth]


def _existing(dates: Iterable[tuple[int, int, int]]) -> list[dt.date]:
    return [
        dt.date(year, month, day)
        for year, month, day in dates
        if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    ]
