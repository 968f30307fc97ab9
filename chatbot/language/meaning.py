"""What the grammar can find in a message."""

import datetime as dt
import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Intent = Literal["weather", "date", "search", "other"]
WeatherTopic = Literal[
    "rain", "umbrella", "snow", "sun", "temperature", "clothing", "wind", "humidity",
    "high", "low", "sunrise", "sunset", "uv", "next_rain", "next_snow", "next_sun",
]  # fmt: skip
DateTopic = Literal[
    "date", "weekday", "time", "days", "era", "holiday", "leap_year", "length", "week", "difference"
]
Units = Literal["metric", "imperial", "km/h", "m/s", "knots"]
Comparison = Literal["warm", "cold", "wet", "dry", "windy", "calm", "humid", "fine"]
Slot = Literal["day", "time", "place", "unit"]

# Questions about whole days, for which nobody needs to be asked the time.
DAILY_TOPICS: frozenset[WeatherTopic] = frozenset(
    {"high", "low", "sunrise", "sunset", "uv", "next_rain", "next_snow", "next_sun"}
)
NAMED_TIMES = ("now", "morning", "afternoon", "evening", "night", "all_day")
# From and until, in hours after the day's midnight.
PART_HOURS = {"morning": (6, 12), "afternoon": (12, 18), "evening": (17, 21), "night": (19, 30)}
HOME, HERE = "home", "here"  # They stand for where the user lives, and is.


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
    named_day: str | None = None  # The words of a day that no calendar at hand has, such as "my birthday".
    loose: bool = field(default=False, compare=False)  # Days far apart, with no word to make a span of them.
    plain_hour: bool = field(default=False, compare=False)  # "At 3", in either half of the day.
    any_week: bool = field(default=False, compare=False)  # A plain "Friday", maybe of the week in hand.
    # The "20:00" that a plain "at 8" may mean, or the "00:00-20:00" of "before 8".
    or_later: str | None = field(default=None, compare=False)

    @property
    def time(self) -> str | None:
        return self.times[0] if self.times else None


class Part(NamedTuple):
    """One thing to look up. "Paris on Friday and London on Saturday" has two."""

    place: str | None
    when: When


class Unread(NamedTuple):
    """Words that the grammar could not read, and that may say where, when or in what unit."""

    slot: Slot
    words: str
    guesses: tuple[str, ...] = ()
    # Any noun might be a town, so "faint" words count only if a map has them. For a day, they count only while
    # no day or hour is in hand. "Not in Tokyo" is "denied".
    why: Literal["unread", "faint", "denied", "named", "impossible"] = "unread"

    @classmethod
    def impossible(cls, words: str) -> Unread:
        return cls(
            "time" if re.search(r"(?i)[:時]|[ap]\.?m|clock|^\d+$", words) else "day", words, why="impossible"
        )


@dataclass(frozen=True)
class Reading:
    intent: Intent
    when: When
    places: tuple[str, ...] = ()  # As the user wrote them, such as "Paris, Texas".
    weather_topic: WeatherTopic | None = None
    date_topic: DateTopic | None = None
    holiday: str | None = None  # The one named day that a date question is about, as the user wrote it.
    query: str | None = None  # What an explicit Wikipedia request asks for.
    fragment: bool = False  # Nothing but a day, time, place or unit: "明後日は？", "and in the evening?"
    parts: tuple[Part, ...] = field(default=(), compare=False)  # `when` and `places`, paired.
    unread: tuple[Unread, ...] = ()
    whole: bool = field(default=False, compare=False)  # No word that matters is left over.
    past: bool = False  # It is in the past tense.
    units: Units | None = None
    comparison: Comparison | None = None
    beyond: str | None = None  # The words for what there is no data on, or no way to work out.
