"""Dates in words. `strftime` would follow the process's locale, not the user's message."""

import datetime as dt
from calendar import monthrange

from chatbot.phrases import Phrase

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAYS_JA = "月火水木金土日"
_NEARBY = {
    -2: Phrase("the day before yesterday", "一昨日"),
    -1: Phrase("yesterday", "昨日"),
    0: Phrase("today", "今日"),
    1: Phrase("tomorrow", "明日"),
    2: Phrase("the day after tomorrow", "明後日"),
}


def weekday(date: dt.date) -> Phrase:
    return Phrase(_WEEKDAYS[date.weekday()], _WEEKDAYS_JA[date.weekday()] + "曜日")


def plain_date(date: dt.date) -> Phrase:
    return Phrase(
        f"{_MONTHS[date.month - 1]} {date.day}, {date.year}", f"{date.year}年{date.month}月{date.day}日"
    )


def full_date(date: dt.date) -> Phrase:
    day, plain = weekday(date), plain_date(date)
    return Phrase(f"{day.en}, {plain.en}", f"{plain.ja}（{day.ja}）")


def short_date(date: dt.date) -> Phrase:
    day = weekday(date)
    return Phrase(f"{day.en[:3]} {date.day}", f"{date.day}日({day.ja[0]})")


def date_span(first: dt.date, last: dt.date) -> Phrase:
    start, end = full_date(first), full_date(last)
    return start if first == last else Phrase(f"{start.en} to {end.en}", f"{start.ja}〜{end.ja}")


def whole_period(first: dt.date, last: dt.date) -> Phrase | None:
    """The name of the year or month that a span covers exactly."""
    if first.day != 1 or first.year != last.year or last.day != monthrange(last.year, last.month)[1]:
        return None
    if first.month == last.month:
        return Phrase(f"{_MONTHS[first.month - 1]} {first.year}", f"{first.year}年{first.month}月")
    return Phrase(str(first.year), f"{first.year}年") if (first.month, last.month) == (1, 12) else None


def nearby_day(date: dt.date, today: dt.date) -> Phrase | None:
    return _NEARBY.get((date - today).days)


def day_count(days: int) -> Phrase:
    return Phrase(f"{days:,} day{'' if days == 1 else 's'}", f"{days}日")


def in_weeks(days: int) -> Phrase:
    """An aside for a long count of days."""
    weeks, rest = divmod(days, 7)
    if weeks < 2:
        return Phrase("", "")
    more = Phrase(f" and {day_count(rest).en}", f"と{rest}日") if rest else Phrase("", "")
    return Phrase(f" ({weeks:,} weeks{more.en})", f"（{weeks}週間{more.ja}）")


def distance(date: dt.date, today: dt.date) -> Phrase:
    count = day_count(abs((date - today).days))
    if date == today:
        return Phrase("which is today", "今日")
    if date > today:
        return Phrase(f"{count.en} from today", f"あと{count.ja}")
    return Phrase(f"{count.en} ago", f"{count.ja}前")


def capitalized(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
