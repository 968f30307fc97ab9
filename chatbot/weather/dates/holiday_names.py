"""Days by name: the well-known ones that need no country, and what people call public holidays."""

import datetime as dt
import re
from collections.abc import Callable, Sequence

from chatbot.language.almanac import Span
from chatbot.language.named_days import LONG_WEEKEND
from chatbot.phrases import Phrase
from chatbot.weather.dates.holiday_calendar import Calendar, Holiday, holiday_key, two_years


def _on(month: int, day: int) -> Callable[[int], dt.date]:
    return lambda year: dt.date(year, month, day)


def _sunday(month: int, nth: int) -> Callable[[int], dt.date]:
    return lambda year: dt.date(year, month, 7 * nth - dt.date(year, month, 1).weekday())


def _easter(year: int) -> dt.date:
    """Gauss's rule for the Gregorian calendar, in Lichtenberg's form."""
    century, cycle = year // 100, year % 19
    leaps = (3 * century + 3) // 4
    moon = (19 * cycle + 15 + leaps - (8 * century + 13) // 25) % 30
    full_moon = dt.date(year, 3, 21) + dt.timedelta(days=moon - (moon + cycle // 11) // 29)
    return full_moon + dt.timedelta(days=7 - full_moon.isoweekday() % 7)


# The date in a year, the name, and other names.
_OBSERVED: tuple[tuple[Callable[[int], dt.date], Phrase, tuple[str, ...]], ...] = (
    (_on(1, 1), Phrase("New Year's Day", "元日"), ("new year", "正月", "お正月", "元旦", "新年")),
    (_on(2, 14), Phrase("Valentine's Day", "バレンタインデー"), ("st valentine", "バレンタイン")),
    (_on(3, 3), Phrase("Hinamatsuri", "ひな祭り"), ("ひなまつり", "雛祭り", "桃の節句")),
    (_on(3, 14), Phrase("White Day", "ホワイトデー"), ()),
    (_on(3, 17), Phrase("St Patrick's Day", "聖パトリックの祝日"), ("セントパトリックスデー",)),
    (_easter, Phrase("Easter Sunday", "イースター"), ("easter", "復活祭")),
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

_LONGER = {"goldenweek": 7, holiday_key("ゴールデンウィーク"): 7, "obon": 4, "お盆": 4}  # In days.

# Where to look for a name that the user's own country lacks.
ELSEWHERE = tuple(map(Calendar, ("JP", "US", "GB", "CN")))


def _observed_day(name: str, start: dt.date) -> Holiday | None:
    """The first such day from `start` on, for days that need no country."""
    for date_in, known, others in _OBSERVED:
        if holiday_key(name) in map(holiday_key, (*known, *others)):
            dates = map(date_in, two_years(start))
            return next((Holiday(date, known) for date in dates if date >= start), None)
    return None


def _public_holiday(name: str, start: dt.date, calendar: Calendar) -> Holiday | None:
    keys = {
        holiday_key(name),
        *(
            holiday_key(official)
            for said, official in _OFFICIAL_NAMES.items()
            if holiday_key(said) == holiday_key(name)
        ),
    }
    # Two holidays on one date share an entry.
    named = [
        holiday
        for holiday in calendar.upcoming(start)
        if not keys.isdisjoint(holiday_key(one) for names in holiday.name for one in names.split(";"))
    ]
    return min(named, key=lambda holiday: holiday.minor, default=None)


def find_holiday(
    name: str, start: dt.date, calendars: Sequence[Calendar]
) -> tuple[Holiday | None, Calendar | None]:
    """Its first date from `start` on, with the first of the calendars that has it."""
    if holiday := _observed_day(name, start):
        return holiday, None
    for calendar in calendars:
        if holiday := _public_holiday(name, start, calendar):
            return holiday, calendar
    return None, None


def days_named(calendars: Sequence[Calendar], name: str, start: dt.date) -> Span | None:
    """The first and last days of a holiday or a long weekend, as the grammar asks for them."""
    if re.fullmatch(LONG_WEEKEND, name):
        return calendars[0].long_weekend(start)
    more = dt.timedelta(days=_LONGER.get(holiday_key(name), 1) - 1)
    holiday, _ = find_holiday(name, start - more, calendars)
    return holiday and (holiday.date, holiday.date + more)
