"""Days and spans: what each form in `date_forms` means."""

import datetime as dt
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from chatbot.language.almanac import ERAS, Almanac, Holidays, Span, nth_weekday, whole_month, whole_year
from chatbot.language.date_forms import FORMS, MONTHS, NAMED_DAYS, STEPS, UNITS, WEEKDAYS
from chatbot.language.meaning import When
from chatbot.language.named_days import FIXED, PERSONAL_DAY
from chatbot.language.patterns import Match, has
from chatbot.language.sentence import DAY, Sentence

Groups = dict[str, str]

_PAST = (
    r"\b(?:was|were|did|since|rained|snowed)\b(?! wondering| going| thinking)"
    r"|(?:でし|だっ|まし|[降ふ]っ|かっ|[れえて])た(?!ら|っけ|り|い|[ほ方])|経[っちつ過]|去る"
)
# What comes before this only sets the scene: "It was cold today, but what about Friday?"
TURN = r"\bbut\b|[.,] (?:so )?(?=(?:what|how|is|will|do|should)\b)|けれ?ども?|。|(?<=[すただ])が[、 ]|ので(?![すし])|、(?=その)"
_CORRECTS = r"ごめん|間違|じゃな|いや"  # 金曜だった is then no past tense.
_RANGE = r"\b(?:to|until|till|through|and)\b|から|[と~-]"
_UNTIL = (
    r"^(?!.*(?:how (?:many|long|far)|days|何日|日数|あと|どの[くぐ]らい)).*(?:\b(?:until|till|through) @+(?!@"
    r"| ?(?:at )?\d)|@まで)"
)
_NTH = {"最初": 1, "最後": -1, "最終": -1, "last": -1}


def _year(said: Groups, almanac: Almanac) -> int | None:
    if "years" in said:
        return almanac.today.year + STEPS[said["years"]]
    if "year" not in said:
        return None
    year = int(said["year"].replace(" ", "").lstrip("'"))
    if "era" in said:
        if year == 0:
            raise ValueError("an era starts with year 1")
        return ERAS[said["era"]] + year - 1
    return year if year >= 100 else year + (2000 if year < 50 else 1900)


def _month_number(said: Groups) -> int:
    name = said["month"]
    return int(name) if name.isdigit() else MONTHS.index(name[:3]) + 1


def _weekday_number(said: Groups) -> int:
    return WEEKDAYS.index(said["weekday"][:3]) % 7


def _stated_weekday(said: Groups) -> int | None:
    return _weekday_number(said) if "weekday" in said else None


def _month(said: Groups, almanac: Almanac) -> Span:
    if "month" not in said:
        return almanac.month(STEPS[said.get("months", "this")])
    year, month = _year(said, almanac), _month_number(said)
    return almanac.nearest_month(month) if year is None else whole_month(year, month)


def _date(said: Groups, almanac: Almanac) -> dt.date:
    if said.get("months", "the") == "the" and "month" not in said:
        return almanac.nearest_day(int(said["day"]))
    if said.keys() & {"year", "years", "months"}:
        return _month(said, almanac)[0].replace(day=int(said["day"]))
    if said.get("step") == "last":
        almanac = replace(almanac, backwards=True)
    return almanac.nearest_date(_month_number(said), int(said["day"]), _stated_weekday(said))


def _either_order(said: Groups, almanac: Almanac) -> dt.date:
    """Month first, unless only the other order can be meant."""
    if int(said["month"]) > 12:
        said = said | {"month": said["day"], "day": said["month"]}
    return _date(said, almanac)


def _days_of_month(said: Groups, almanac: Almanac) -> Span:
    first = _date(said, almanac)
    return first, Almanac(first, first).nearest_day(int(said["last"]))


def _weekday(said: Groups, almanac: Almanac) -> dt.date:
    weekday, step = _weekday_number(said), said.get("step", "this")
    if step in ("next", "following"):
        return almanac.weekday(weekday, 1)
    if STEPS[step] < 0:
        almanac = Almanac(almanac.today, almanac.shift(-1, "day"), backwards=True)
    elif step in ("次の", "今度の", "こんどの", "coming", "upcoming"):
        almanac = Almanac(almanac.today, almanac.shift(1, "day"))
    return almanac.nearest_weekday(weekday)


def _signed_count(said: Groups) -> int:
    return int(said.get("count", 1)) * (-1 if "back" in said else 1)


def _weekday_of_week(said: Groups, almanac: Almanac) -> dt.date:
    weeks = STEPS[said["step"]] if "step" in said else _signed_count(said)
    return almanac.weekday(_weekday_number(said), weeks)


def _counted_weekday(said: Groups, almanac: Almanac) -> dt.date:
    """The second Sunday after today, in "two Sundays from now"."""
    first = _weekday(said | {"step": "last" if "back" in said else "coming"}, almanac)
    count = _signed_count(said)
    return first + dt.timedelta(weeks=count + (1 if "back" in said else -1))


def _shift(said: Groups, almanac: Almanac) -> dt.date:
    """Months are added before days. Half a month is 15 days, and half a week is 3."""
    words = said.get("length") or f"{said.get('count', 1 + ('twice' in said))}{said['unit']}"
    total = dict.fromkeys(UNITS.values(), 0.0)
    for term in re.findall(r"\d[\d.]*\D+", words):
        unit = next(unit for name, unit in UNITS.items() if name in term)
        total[unit] += int(re.split(r"\D", term)[0]) + 0.5 * has(r"half|半|\.5", term)
    months, sign = 12 * total["year"] + total["month"], -1 if "back" in said else 1
    days = int(30 * (months % 1) + 7 * total["week"] + total["day"])
    return almanac.shift(sign * int(months), "month") + dt.timedelta(days=sign * days)


def _holiday(said: Groups, almanac: Almanac) -> Span:
    """Its next days, its last in the past tense, or those of its year. LookupError if they are not known."""
    year = _year({name.removeprefix("in_"): words for name, words in said.items()}, almanac)
    step = said.get("step") or said.get("ja_step")
    back = (
        step in ("last", "past", "previous", "この前") or "gone" in said or (almanac.backwards and not step)
    )

    def following(since: dt.date) -> Span:
        for pattern, (month, day, days) in FIXED.items():
            if re.fullmatch(pattern, said["name"], re.ASCII):
                first = Almanac(since, since - dt.timedelta(days=days - 1)).nearest_date(month, day)
                return first, first + dt.timedelta(days=days - 1)
        if span := almanac.holidays and almanac.holidays(said["name"], since):
            return span
        raise LookupError

    if year or not back:
        return following(dt.date(year, 1, 1) if year else almanac.anchor)
    span = following(almanac.anchor - dt.timedelta(days=380))
    while (later := following(span[1] + dt.timedelta(days=1)))[0] <= almanac.anchor:
        span = later
    return span


def _year_end_days(said: Groups, almanac: Almanac) -> Span:
    said = said | ({"years": said["this_or"]} if "this_or" in said else {})
    year = _year(said, almanac) or almanac.nearest_date(12, 29 if almanac.backwards else 31).year
    return dt.date(year, 12, 29), dt.date(year, 12, 31)


def _weekend(said: Groups, almanac: Almanac) -> Span:
    step = said.get("step", "this")
    under_way = almanac.today.weekday() >= 5
    if step in ("次の", "今度の", "こんどの"):
        return almanac.week(int(under_way), 5)
    gone_by = "step" not in said and almanac.backwards and not under_way
    return almanac.week(-1 if gone_by else STEPS[step], 5)


def _week(said: Groups, almanac: Almanac) -> Span:
    if said.get("step", "coming") in ("coming", "upcoming"):
        return _run({}, almanac)
    return almanac.week(STEPS[said["step"]])


def _run(said: Groups, almanac: Almanac) -> Span:
    """So many days from today on, or up to yesterday. With no length, a week."""
    edge = almanac.shift(_signed_count(said), UNITS[said.get("unit", "week")])
    first, after = sorted((almanac.today, edge))
    return first, max(first, after - dt.timedelta(days=1))


_MEANINGS: dict[str, Callable[[Groups, Almanac], dt.date | Span]] = {
    "date": _date,
    "either_order": _either_order,
    "days_of_month": _days_of_month,
    "day": lambda said, almanac: almanac.nearest_day(int(said["day"]), _stated_weekday(said)),
    "named": lambda said, almanac: almanac.shift(NAMED_DAYS[said["name"]], "day"),
    "weekday": _weekday,
    "weekday_of_week": _weekday_of_week,
    "counted_weekday": _counted_weekday,
    "same_day": lambda said, almanac: almanac.shift(STEPS[said["step"]], UNITS[said["unit"]]),
    "nth_weekday": lambda said, almanac: nth_weekday(
        _month(said, almanac), _weekday_number(said), _NTH.get(said["nth"]) or int(said["nth"][0])
    ),
    "month_end": lambda said, almanac: _month(said, almanac)[1],
    "year_start": lambda said, almanac: whole_year(_year(said, almanac) or almanac.today.year)[0],
    "year_end": lambda said, almanac: whole_year(_year(said, almanac) or almanac.today.year)[1],
    "year_end_days": _year_end_days,
    "holiday": _holiday,
    "shift": _shift,
    "edge": lambda said, almanac: almanac.shift(int(said.get("nth") or said.get("ja_nth") or 1) - 1, "day"),
    "run": _run,
    "weekend": _weekend,
    "week": _week,
    "month": lambda said, almanac: almanac.remaining(_month(said, almanac)),
    "year": lambda said, almanac: whole_year(_year(said, almanac) or 0),
}


@dataclass(frozen=True)
class _Mention:
    kind: str
    match: Match
    base: _Mention | None  # The "Friday" of "two days after Friday".

    def resolve(self, almanac: Almanac) -> tuple[dt.date, ...]:
        said = {name: words for name, words in self.match.groupdict().items() if words}
        if self.base:  # The day after a weekend counts from its end.
            onwards = self.kind == "shift" and "back" not in said and not has("週|week", self.match[0])
            from_end = onwards or (self.kind == "edge" and has("last|final|最[終後]", self.match[0]))
            almanac = replace(almanac, today=self.base.resolve(almanac)[-from_end])
        days = _MEANINGS[self.kind](said, almanac)
        if (
            isinstance(days, dt.date)
            and "day" in said
            and _stated_weekday(said) not in (None, days.weekday())
        ):
            raise ValueError("that date falls on another weekday")
        return tuple(dict.fromkeys(days)) if isinstance(days, tuple) else (days,)

    @property
    def root(self) -> _Mention:
        return self.base.root if self.base else self


def _could_match(pattern: str, text: str) -> bool:
    """A quick test that spares compiling the longest forms, which is most of the first reading's time."""
    if "(?P<day>" in pattern and not has(r"\d", text):
        return False
    return not pattern.isascii() or has(r"[a-z]|\d[-/. ]+\d|\d{4}", text)


def _mentions(sentence: Sentence) -> list[_Mention]:
    mentions: list[_Mention] = []
    for kind, pattern in FORMS:
        if not _could_match(pattern, sentence.text):
            continue
        for match in sentence.take(pattern, DAY):
            inside = [earlier for earlier in mentions if match.start() <= earlier.match.start() < match.end()]
            mentions = [earlier for earlier in mentions if earlier not in inside]
            mentions.append(_Mention(kind, match, inside[0] if inside else None))
    days = (mention for mention in mentions if mention.kind != "counted")  # "How many Fridays" names no day.
    return sorted(days, key=lambda mention: mention.match.start())


def is_past(text: str) -> bool:
    question = re.split(TURN, text.rstrip("。.、 "), flags=re.ASCII)
    return has(_PAST, question[-1] or question[-2 % len(question)]) and not has(_CORRECTS, text)


def take_dates(sentence: Sentence, today: dt.date, holidays: Holidays | None = None) -> When:
    """The first day that the sentence names, and the last if it names a span or a second day."""
    mentions = _mentions(sentence)
    # "My birthday on Friday" has its date beside it.
    mentions = [each for each in mentions if not re.fullmatch(PERSONAL_DAY, each.match[0])] or mentions
    if not mentions:
        return When()
    almanac = Almanac(today, today, is_past(sentence.text), holidays)
    found: list[tuple[dt.date, ...]] = []
    for mention in mentions:
        try:
            found.append(mention.resolve(Almanac(today, found[0][0], False, holidays) if found else almanac))
        except LookupError:
            return When(named_day=sentence.quote(*mention.root.match.span("name")))
        except ValueError, OverflowError:
            return When(impossible=sentence.quote(*mention.match.span()))
    first, last = found[0], found[-1]

    if has(_RANGE, gap := sentence.rest[mentions[0].match.end() : mentions[-1].match.start()]):
        # In "from 1 March to 5 May 2020" the end settles which 1 March is meant.
        with suppress(ValueError, OverflowError, LookupError):
            if last[0] < first[0] or mentions[-1].match.groupdict().get("year"):
                first = mentions[0].resolve(Almanac(today, last[0], True, holidays))
        return When(min(first + last), max(first + last))
    if len(found) == 1 and today < last[-1] and has(_UNTIL, sentence.rest):
        return When(today, last[-1])
    if [(each.kind, each.match.groupdict().get("step")) for each in mentions] == [("weekday", None)]:
        return When(first[0], any_week=True)
    # A day inside a span narrows it ("this weekend, on Sunday"), and a day said twice is one day.
    for day, other in ((first, last), (last, first)):
        if len(day) == 1 and other[0] <= day[0] <= other[-1]:
            return When(day[0])
    in_a_row = gap != "の" and 0 <= (last[0] - first[-1]).days < len(found)
    return When(first[0], last[-1], loose=len(found) > 1 and not in_a_row)
