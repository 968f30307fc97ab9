"""get_date: the clock and the calendar. Under the guard its answer is shown as it is, so it echoes no argument."""

import datetime as dt
import re
from typing import Annotated, Any

from chatbot.engine.tool import Result
from chatbot.language.meaning import DateTopic
from chatbot.phrases import Phrase
from chatbot.weather.arguments import ANY_CASE, Arguments, Date, require_place
from chatbot.weather.dates.eras import era_year
from chatbot.weather.dates.facts import FACTS
from chatbot.weather.dates.holiday_answer import Answer, days_around, named_day, public_holidays
from chatbot.weather.dates.words import (
    capitalized,
    date_span,
    day_count,
    distance,
    full_date,
    in_weeks,
    nearby_day,
    plain_date,
    weekday,
    whole_period,
)
from chatbot.weather.scene import Scene


class DateArgs(Arguments):
    date: Date = None
    end_date: Date = None
    place: str | None = None
    topic: Annotated[DateTopic | None, ANY_CASE] = None
    holiday: str | None = None


async def get_date(args: DateArgs, ctx: Scene) -> Result:
    place = await require_place(args.place, ctx) if args.place else None
    now = ctx.settings.now().astimezone(place.zone) if place else ctx.settings.now()
    today = now.date()
    label = place.label(ctx.lang) if place else None
    where = Phrase(f" in {label}", f"{label}では、") if label else Phrase("", "")
    first, last = sorted((args.date or today, args.end_date or args.date or today))
    end = last if last != first else None

    if args.holiday and args.topic == "days" and not (args.date or end):
        words, facts = await days_around(args.holiday, today, place, ctx)
    elif args.holiday:
        words, facts = await named_day(args.holiday, first, end, today, place, ctx)
    elif args.topic == "holiday":
        words, facts = await public_holidays(first if args.date else None, end, today, place, ctx)
    elif args.topic == "days":
        words, facts = _days(first, last, today)
    elif args.topic == "era":
        words, facts = _era(first, last, ctx)
    elif args.topic in FACTS:
        words, facts = FACTS[args.topic](first, last)
    elif args.topic == "difference":
        first, end = today, None
        words, facts = _difference(now, ctx.settings.now(), where)
    elif args.topic == "time" or not (args.topic or args.date or end):
        first, end = today, None
        words, facts = _time(now, where), {}
    elif args.topic == "weekday" and end:  # "That is February" would name no weekday.
        span = date_span(first, last)
        words, facts = Phrase(f"That is {span.en}{where.en}.", f"{where.ja}{span.ja}です。"), {}
    else:
        words, facts = _date(first, last, today, where), {}

    data: dict[str, Any] = {
        "date": first.isoformat(),
        "end_date": end and end.isoformat(),
        "weekday": weekday(first).say(ctx.lang),
        "now": now.isoformat(timespec="minutes"),
        "place": label,
    }
    answer = capitalized(words.say(ctx.lang))
    own_clock = not (place or ctx.settings.layers["option"].get("CHATBOT_TIMEZONE"))
    if own_clock and (args.topic == "days" or nearby_day(first, today)) and not re.search("UTC|\n", answer):
        answer += Phrase(f" ({_zone(now)})", f"（{_zone(now)}）").say(
            ctx.lang
        )  # The asker may be in another.
    return Result(answer, answer, data | facts)


def _zone(now: dt.datetime) -> str:
    return "UTC" + now.isoformat(timespec="minutes")[16:]


def _time(now: dt.datetime, where: Phrase) -> Phrase:
    date = full_date(now.date())
    return Phrase(
        f"It is {now:%H:%M} on {date.en}{where.en} ({_zone(now)}).",
        f"{where.ja}現在{date.ja}の{now:%H:%M}です（{_zone(now)}）。",
    )


def _difference(there: dt.datetime, here: dt.datetime, where: Phrase) -> Answer:
    hours = (there.replace(tzinfo=None) - here.replace(tzinfo=None)) / dt.timedelta(hours=1)
    time, zone, gap = _time(there, where), _zone(here), f"{abs(round(hours, 2)):g}"
    way = Phrase("ahead of", "進んで") if hours > 0 else Phrase("behind", "遅れて")
    words = Phrase(
        f"{time.en} That is {gap} hour{'s' * (gap != '1')} {way.en} {zone}.",
        f"{time.ja}{zone} より{gap}時間{way.ja}います。",
    )
    return (words if gap != "0" else time), {"hours_ahead": round(hours, 2)}


def _date(first: dt.date, last: dt.date, today: dt.date, where: Phrase) -> Phrase:
    verb = Phrase("was", "でした") if last < today else Phrase("is", "です")
    if first != last:
        span = whole_period(first, last) or date_span(first, last)
        return Phrase(f"That {verb.en} {span.en}{where.en}.", f"{where.ja}{span.ja}{verb.ja}。")
    if day := nearby_day(first, today):
        date = full_date(first)
        return Phrase(f"{day.en} {verb.en} {date.en}{where.en}.", f"{where.ja}{day.ja}は{date.ja}{verb.ja}。")
    date, name = plain_date(first), weekday(first)
    return Phrase(f"{date.en} {verb.en} a {name.en}.", f"{date.ja}は{name.ja}{verb.ja}。")


def _days(first: dt.date, last: dt.date, today: dt.date) -> Answer:
    if first == last:
        date, gap, weeks = full_date(first), distance(first, today), in_weeks(abs((first - today).days))
        words = Phrase(
            f"{date.en} is {'today' if first == today else gap.en}{weeks.en}.",
            f"{date.ja}{'までは' if first > today else 'は'}{gap.ja}です{weeks.ja}。",
        )
        return words, {"days": (first - today).days}
    days = (last - first).days
    start, end, count = full_date(first), full_date(last), day_count(days)
    words = Phrase(
        f"From {start.en} to {end.en} is {count.en} ({days + 1:,} counting both ends).",
        f"{start.ja}から{end.ja}までは{count.ja}です（両端を含めると{days + 1}日間）。",
    )
    return words, {"days": days}


def _era(first: dt.date, last: dt.date, ctx: Scene) -> Answer:
    subject = whole_period(first, last) or date_span(first, last)
    start, end = era_year(first), era_year(last)
    if end is None:
        words = Phrase(
            f"{subject.en} is before Meiji, the first era that I know.",
            f"{subject.ja}は明治より前のため、元号はお答えできません。",
        )
        return words, {"eras": []}
    if start is None or start == end:
        eras, name = [end], end.name
    elif first.year == last.year:
        change = plain_date(end.began)
        eras = [start, end]
        name = Phrase(
            f"{start.name.en}, and {end.name.en} from {change.en}",
            f"{start.name.ja}で、{change.ja}からは{end.name.ja}",
        )
    else:
        eras, name = (
            [start, end],
            Phrase(f"{start.name.en} to {end.name.en}", f"{start.name.ja}〜{end.name.ja}"),
        )
    words = Phrase(f"{subject.en} is {name.en} in the Japanese calendar.", f"{subject.ja}は{name.ja}です。")
    return words, {"eras": [era.name.say(ctx.lang) for era in eras]}
