"""What the grammar can find in a message."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Intent = Literal["weather", "date", "search", "other"]
WeatherTopic = Literal[
    "rain", "umbrella", "snow", "sun", "temperature", "clothing", "wind", "humidity",
    "high", "low", "sunrise", "sunset", "uv",
]  # fmt: skip
DateTopic = Literal["date", "weekday", "time", "days", "era", "holiday"]

# Facts about a whole day, for which nobody needs to be asked the time.
DAILY_TOPICS: frozenset[WeatherTopic] = frozenset({"high", "low", "sunrise", "sunset", "uv"})
NAMED_TIMES = ("now", "morning", "afternoon", "evening", "night", "all_day")


class NamedDay(NamedTuple):
    """A day whose date takes a calendar of holidays, or that only the user knows."""

    words: str
    since: dt.date  # Its first date from here on is meant.


@dataclass(frozen=True)
class When:
    """Only what the text says: a field is empty where it says nothing."""

    date: dt.date | None = None
    end_date: dt.date | None = None  # Inclusive. Set for a span, or the second of two dates.
    times: tuple[str, ...] = ()  # Each "HH:MM" or one of NAMED_TIMES, in the order said.
    until: str | None = None  # "HH:MM": the end of a range that starts at the one time in `times`.
    impossible: str | None = None  # The words of a date or time that cannot exist, such as 2月30日.
    offset: dt.timedelta | None = None  # For "in 2 hours", from which `date` and `times` were worked out.
    relative: bool = False  # "25時", "the next day": counted from now, but meant from the moment in hand.
    named_day: NamedDay | None = None
    or_later: str | None = field(default=None, compare=False)  # The 20:00 that a plain "at 8" may mean.

    @property
    def time(self) -> str | None:
        return self.times[0] if self.times else None


@dataclass(frozen=True)
class Reading:
    intent: Intent
    when: When
    places: tuple[str, ...] = ()  # As the user wrote them, such as "Paris, Texas".
    weather_topic: WeatherTopic | None = None
    date_topic: DateTopic | None = None
    holiday: str | None = None  # A named day that a date question is about, as the user wrote it.
    query: str | None = None  # What an explicit Wikipedia request asks for.
    fragment: bool = False  # Nothing but a day, time or place: "明後日は？", "and in the evening?"
