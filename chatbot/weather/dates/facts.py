"""Facts of the calendar that are the same everywhere."""

import calendar
import datetime as dt
from collections.abc import Callable

from chatbot.phrases import Phrase
from chatbot.weather.dates.holiday_answer import Answer
from chatbot.weather.dates.words import date_span, day_count, full_date, whole_period


def _leap_year(first: dt.date, _: dt.date) -> Answer:
    year = first.year
    later = next(each for each in range(year + 1, year + 9) if calendar.isleap(each))
    verdict = Phrase("is", "です") if calendar.isleap(year) else Phrase("is not", "ではありません")
    words = Phrase(
        f"{year} {verdict.en} a leap year. The next one is {later}.",
        f"{year}年はうるう年{verdict.ja}。次のうるう年は{later}年です。",
    )
    return words, {"leap_year": calendar.isleap(year)}


def _length(first: dt.date, last: dt.date) -> Answer:
    days, period = (last - first).days + 1, whole_period(first, last) or date_span(first, last)
    return Phrase(f"{period.en} has {day_count(days).en}.", f"{period.ja}は{days}日あります。"), {
        "days": days
    }


def _week(first: dt.date, _: dt.date) -> Answer:
    date, (year, week, _weekday) = full_date(first), first.isocalendar()
    words = Phrase(
        f"{date.en} is in week {week} of {year} (ISO 8601).",
        f"{date.ja}は{year}年の第{week}週です（ISO 8601）。",
    )
    return words, {"week": week}


FACTS: dict[str | None, Callable[[dt.date, dt.date], Answer]] = {
    "leap_year": _leap_year,
    "length": _length,
    "week": _week,
}
