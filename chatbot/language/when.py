"""The day and the time that a text names."""

import datetime as dt
import re
from dataclasses import replace

from chatbot.language.dates import take_dates
from chatbot.language.meaning import When
from chatbot.language.sentence import DAY, Sentence, has
from chatbot.language.times import take_offset, take_times
from chatbot.language.zones import has_zoned_clock

_RELATIVE = (
    r"\b(?:the )?(?:(?:next|following|previous) day|day (?:after|before))\b|\b\d+ [a-z]+ (?:later|earlier)\b"
    r"|翌々?日|前々?日|[次前]の日|その\d.*?[後前]"
)


def read_when(text: str, now: dt.datetime) -> When:
    return take_when(Sentence(text), now)


def take_when(sentence: Sentence, now: dt.datetime, *, bare_numbers: bool = False) -> When:
    """Read the days and times, and blank them out of `sentence.rest`."""
    offset = take_offset(sentence)
    when = take_dates(sentence, now.date())
    clock = take_times(sentence, bare_numbers=bare_numbers)
    if (when.date or offset) and _counts_from_elsewhere(sentence):
        when = replace(when, relative=True)
    if offset is not None and when.date in (None, now.date()):
        # Through UTC, because adding to a local time is an hour out across a daylight-saving change.
        then = (now.astimezone(dt.UTC) + offset).astimezone(now.tzinfo) if now.tzinfo else now + offset
        return replace(when, date=then.date(), times=(f"{then:%H:%M}",), offset=offset)
    if clock.times != ("now",) and has_zoned_clock(sentence.rest):
        return when  # Times are read as the place's own, so "3pm EST" is better asked about than misread.
    impossible = when.impossible or clock.impossible
    when = replace(when, times=clock.times, until=clock.until, or_later=clock.or_later, impossible=impossible)
    if clock.past_midnight and not (when.end_date or when.impossible or when.date == dt.date.max):
        # In the small hours, "tonight at 3" is the night under way.
        tonight = when.date is None or has("today night|今日の夜", sentence.text)
        still_to_come = tonight and f"{now:%H:%M}" < clock.times[0]
        day = (when.date or now.date()) + dt.timedelta(days=0 if still_to_come else 1)
        return replace(when, date=day, relative=when.relative or when.date is None)
    return when


def _counts_from_elsewhere(sentence: Sentence) -> bool:
    """Whether it says "the next day" or the like, and names no day to count from."""
    found = re.search(_RELATIVE, sentence.text, re.ASCII)
    return found is not None and DAY not in sentence.rest[: found.start()] + sentence.rest[found.end() :]
