"""The day and the time that a text names."""

import datetime as dt
from dataclasses import replace

from chatbot.language.dates import take_dates
from chatbot.language.meaning import When
from chatbot.language.sentence import Sentence
from chatbot.language.times import take_offset, take_times
from chatbot.language.zones import has_zoned_clock


def read_when(text: str, now: dt.datetime) -> When:
    return take_when(Sentence(text), now)


def take_when(sentence: Sentence, now: dt.datetime, *, bare_numbers: bool = False) -> When:
    """Read the days and times, and blank them out of `sentence.rest`."""
    offset = take_offset(sentence)
    when = take_dates(sentence, now.date())
    clock = take_times(sentence, bare_numbers=bare_numbers)
    if offset is not None and when.date in (None, now.date()):
        # Through UTC, because adding to a local time is an hour out across a daylight-saving change.
        then = (now.astimezone(dt.UTC) + offset).astimezone(now.tzinfo) if now.tzinfo else now + offset
        return replace(when, date=then.date(), times=(f"{then:%H:%M}",), offset=offset)
    if clock.times != ("now",) and has_zoned_clock(sentence.rest):
        return when  # Times are read as the place's own, so "3pm EST" is better asked about than misread.
    when = replace(when, times=clock.times, impossible=when.impossible or clock.impossible)
    if clock.past_midnight and not (when.end_date or when.impossible or when.date == dt.date.max):
        day = (when.date or now.date()) + dt.timedelta(days=1)
        return replace(when, date=day, day_assumed=when.date is None)
    return when
