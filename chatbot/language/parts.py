"""Pairing each place with its own day and time."""

import datetime as dt
from collections.abc import Callable
from dataclasses import replace

from chatbot.language.meaning import HOME, Part, Unread, When
from chatbot.language.mentions import Mention, are_listed, clauses, is_in_passing, is_now
from chatbot.language.names import Name, quote_place
from chatbot.language.patterns import has
from chatbot.language.sentence import Sentence

Reader = Callable[[Sentence, dt.datetime], When]


def pair_up(
    sentence: Sentence, said: list[Mention], take: Reader, now: dt.datetime, compares: bool
) -> tuple[list[Part], list[Unread]]:
    """The parts; and any days or places of which only one can be meant, with nothing to say which."""
    parts: list[Part] = []
    rivals = []

    def read(kept: list[Mention], before: dt.date | None) -> When:
        alone = sentence.afresh(m[:2] for m in said if m.slot in ("day", "time") and m not in kept)
        when = take(alone.afresh(), now)
        if when.relative and before:  # "…, then Osaka the next morning"
            return replace(take(alone, dt.datetime.combine(before, now.timetz())), relative=False)
        if (
            when.any_week
            and not compares
            and when.date
            and parts
            and when.date < (parts[-1].when.date or when.date)
        ):
            return replace(when, date=when.date + dt.timedelta(weeks=1))  # A journey's days come in order.
        return when

    for clause in clauses(sentence, said):
        places, days, times = ([m for m in clause if m.slot == slot] for slot in ("place", "day", "time"))
        whens: list[When] = []
        for kept in [[day, *times] for day in days] or [times]:
            whens.append(read(kept, (whens[-1] if whens else parts[-1].when if parts else When()).date))
        if not (compares or are_listed(sentence, days)):
            whens = _narrowed(whens)
        counts = len({_words(sentence, m) for m in places}), len(whens), len(whens[0].times)
        for same, count in zip((places, days, times), counts, strict=True):
            if count > 1 and not (compares or are_listed(sentence, same)):
                rivals.append(Unread(same[0].slot, "", tuple(_words(sentence, m) for m in same)))
        nows = [_words(sentence, m) for m in times if is_now(sentence, m)]
        if nows and days and whens[0].date != now.date():
            rivals.append(Unread("day", "", (nows[0], _words(sentence, days[0]))))
        rivals += [Unread("day", _words(sentence, day)) for day in days if read([day], None).loose]
        names: list[str | None] = [_words(sentence, m) for m in places]
        if len(names) > 1 and has(r"\brespectively\b|それぞれ[、 ]?[@#]", sentence.rest):
            each = [replace(when, times=(time,)) for when in whens[:1] for time in when.times]
            if len(each := whens if len(whens) > 1 else each) == len(names):
                parts += map(Part, names, each, strict=True)
                continue
        whens = whens if compares else _joined(whens)
        parts += [Part(name, when) for name in names or [None] for when in whens]
    places = [m for m in said if m.slot == "place"]
    named = tuple(dict.fromkeys(_words(sentence, m) for m in places))
    if any(is_in_passing(sentence, m, len(places) == 1) for m in places if _words(sentence, m) != HOME):
        rivals.append(Unread("place", "", named))
    for slot in ("day", "time"):
        same = [m for m in said if m.slot == slot]
        if len(same) > 1 and any(is_in_passing(sentence, m, alone=False) for m in same):
            rivals.append(Unread(same[0].slot, "", tuple(_words(sentence, m) for m in same)))
    parts = list(dict.fromkeys(parts))
    return (_with_counterpart(sentence, parts, now.date()) if compares else parts), rivals


def _words(sentence: Sentence, mention: Mention) -> str:
    return quote_place(sentence, Name(mention.start, mention.end))


def _narrowed(whens: list[When]) -> list[When]:
    """A date outranks a name for the day, and a day outranks the span that it lies in."""
    dated = list(dict.fromkeys(when for when in whens if not when.named_day)) or whens
    days = [when.date for when in dated if when.date and not when.end_date]
    return [
        w for w in dated if not (w.date and w.end_date and any(w.date <= day <= w.end_date for day in days))
    ]


def _joined(whens: list[When]) -> list[When]:
    """Days that follow one another are one span."""
    days = sorted({when.date for when in whens if when.date and not when.end_date})
    if len(days) == len(whens) > 1 and (days[-1] - days[0]).days == len(days) - 1:
        return [replace(whens[0], date=days[0], end_date=days[-1], relative=False)]
    return [replace(when, times=when.times or ("all_day",)) for when in whens] if len(whens) > 1 else whens


def _with_counterpart(sentence: Sentence, parts: list[Part], today: dt.date) -> list[Part]:
    """ "Is it warmer than yesterday?" leaves today unsaid, and "colder than Osaka?" leaves the place in hand."""
    place, when = parts[0]
    if len(parts) == 1 and when.date and when.end_date and has("than @|@より|@[とに]比", sentence.rest):
        weeks = dt.timedelta(weeks=(today.toordinal() - 1) // 7 - (when.date.toordinal() - 1) // 7)
        return [Part(place, replace(when, date=when.date + weeks, end_date=when.end_date + weeks)), *parts]
    if len(parts) > 1 or when.end_date or when.named_day or len(when.times) > 1:
        return parts
    if when.date not in (None, today):
        return [Part(place, replace(when, date=today)), *parts]
    return [Part(None, when), *parts] if place not in (None, HOME) else parts
