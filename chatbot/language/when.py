"""The day and the time that a text names."""

import datetime as dt
import re
from dataclasses import replace

from chatbot.language.almanac import Holidays
from chatbot.language.dates import take_dates
from chatbot.language.meaning import When
from chatbot.language.patterns import has
from chatbot.language.sentence import DAY, Sentence
from chatbot.language.times import take_offset, take_times
from chatbot.language.zones import has_zoned_clock

_RELATIVE = (
    r"\b(?:the )?(?:(?:next|following|previous) day|(?:day|week) (?:after|before))\b"
    r"|\b\d+ [a-z]+ (?:later|earlier|after$|(?:after|before|from) (?:that|then))\b|翌々?日|前々?日|[次前]の日"
    r"|(?:その|さらに)\d.*?[後前]|^\d+(?:時間|分)前は"
)
_STRETCH = r"\bnext \d|\bwithin\b|以内|(?:これから|今後|この先)\d"


def take_when(
    sentence: Sentence, now: dt.datetime, holidays: Holidays | None = None, *, bare_numbers: bool = False
) -> When:
    """Read the days and times, and blank them out of `sentence.rest`."""
    offset = take_offset(sentence)
    when = take_dates(sentence, now.date(), holidays)
    clock = take_times(sentence, bare_numbers=bare_numbers)
    if (when.date or offset) and _counts_from_elsewhere(sentence):
        when = replace(when, relative=True)
    if offset is not None and when.date in (None, now.date()) and clock.times in ((), ("now",)):
        # Through UTC, because adding to a local time is an hour out across a daylight-saving change.
        then = (now.astimezone(dt.UTC) + offset).astimezone(now.tzinfo) if now.tzinfo else now + offset
        if has(_STRETCH, sentence.text) and then > now:
            if offset < dt.timedelta(hours=24):
                return replace(
                    when, times=(f"{now:%H:%M}",), until=f"{then:%H:%M}", offset=offset, date=now.date()
                )
            return replace(when, date=now.date(), end_date=then.date())
        return replace(when, date=then.date(), times=(f"{then:%H:%M}",), offset=offset)
    # "3pm EST", and hours counted from another day, are better asked about. "Now until Friday" is whole days.
    if offset is not None or (when.end_date if clock.times == ("now",) else has_zoned_clock(sentence.rest)):
        return when
    when = replace(when, times=clock.times, until=clock.until, or_later=clock.or_later)
    when = replace(when, plain_hour=clock.plain_hour, impossible=when.impossible or clock.impossible)
    if clock.relative and not (
        when.end_date or when.impossible or when.named_day or when.date == dt.date.max
    ):
        # In the small hours, "tonight at 3" is the night under way.
        tonight = when.date is None or has("today night|今日の夜", sentence.text)
        still_to_come = tonight and f"{now:%H:%M}" < clock.times[0]
        day = (when.date or now.date()) + dt.timedelta(days=0 if still_to_come else 1)
        return replace(when, date=day, relative=when.relative or when.date is None)
    return when


def open_offset(text: str) -> str | None:
    """The 2時間後 of a follow-up, which may count from now or from the moment in hand."""
    found = re.search(r"(?<!から|らに)(?<![\dの])\d+(?:時間半?|日|週間)(?:後|あと|先)", Sentence(text).text)
    return found[0] if found else None


def _counts_from_elsewhere(sentence: Sentence) -> bool:
    """Whether it says "the next day" or the like, and names no day to count from."""
    found = re.search(_RELATIVE, sentence.text, re.ASCII)
    return found is not None and DAY not in sentence.rest[: found.start()] + sentence.rest[found.end() :]
