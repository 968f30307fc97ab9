"""Clock times and parts of the day."""

import datetime as dt
import re
from typing import NamedTuple

from chatbot.language.meaning import PART_HOURS, When
from chatbot.language.patterns import Match, any_of, has, vocabulary
from chatbot.language.sentence import TIME, Sentence

_PARTS = {
    "all_day": vocabulary(
        "all[_-]day(?:_long)? (?:whole|entire|full)_day (?:throughout|during|rest_of)_the_day daytime hourly hour_by_hour",
        "丸?1日中 丸1日 1日を?通して 終日 全日 日中 いちにち(?:じゅう|中) 1?時間ごと",
    ),
    "afternoon": vocabulary(
        "(?:mid[_-]?)?(?<!good_)after_?noons? after_lunch ^pm$ (?<=@_)pm",
        "午後 ごご お?昼[過す]ぎ 昼下がり 昼間",
    ),
    "morning": vocabulary(
        "(?:mid[_-]?)?(?<!good_)mornings? dawn daybreak breakfast(?:_?time)? before_lunch forenoon ^am$ (?<=@_)am(?!_i\\b)",
        "午前中? ごぜん(?:ちゅう)? 早朝 明け方 夜明け 未明 昼前 朝(?![鮮霞倉日来]|ご[は飯])(?:[方1一]|イチ)? ^あさ(?!ひ)",
    ),
    "evening": vocabulary(
        "(?<!good_)evenings? (?<=the_)eve dusk end_of_(?:the_)?day after_sunset (?:dinner|supper)_?time after_work",
        "夕方 日没後 夕刻 夕暮れ 日暮れ",
    ),
    "night": vocabulary(
        "(?<!good_)night (?<!\\d_)nights nite night_?time bedtime after_dark",
        "一晩中 深夜 真?(?<!熱帯)夜[中間]?(?!景|ご[は飯]) 晩(?!ご|御|飯) ^よる",
    ),
}
_NOW = vocabulary(
    "(?:right_|just_)?now currently current(?!_(?:location|position|place|city)) presently at_present"
    " at_(?:the|this)_(?:moment|minute|time) atm this_instant immediately asap as_soon_as_possible",
    "(?:ただ|只)?今(?![日週月年度後回治市宮池夏冬春秋]|いる|帰仁)(?:すぐ|現在)? 現在(?!地|位置) 現時[点刻]"
    " (?<![ぁ-ゖ])いま(?![すせし])",
)

_HOUR = r"(?<![\d:.])(?P<hour>\d\d?)"
_HALF = r"(?P<half>[ap])m?\b"
_OF_DAY = r"(?= (?:in the |at |@+ )?(?:early |late )?(?:morning|afternoon|evening|night\b))"
_NOT_COUNTED = (
    r"(?![\d/%]|[.:-]\d| ?(?:th|degree|percent|min|hour|day|week|month|year|mile|km|people)|[a-z°])"
)
_BEFORE_HOUR = (
    r"\bat around about \bby after before until till #_to \d_to between_\d_and between_\d\d_and"
    " morning noon evening night"
)
_AT = any_of(" ".join(f"(?<={words}_)" for words in _BEFORE_HOUR.split()))
_CLOCKS = (
    r"(?<!\d)(?P<hour>\d\d?)時(?!間)(?:(?P<fraction>半)|(?P<minute>\d\d?)(?:分(?:\d\d?秒)?|(?![\d日月時]))(?P<to>前)?)?",
    # Without "at", "10 to 2" is taken as a range, which holds the other reading too.
    r"\b(?:a )?(?:(?P<fraction>half|quarter)|(?P<minute>\d\d?)(?: min(?:ute)?s?)?) (?:past|after"
    r"|(?P<to>(?:(?<!\d )|(?<=15 |2[05] )(?<!from .. )|(?<=at 5 )|(?<=at 10 ))(?:to|till?)|before"
    r"|of(?= \d\d?(?: ?[ap]m|$))))"
    rf" (?P<hour>\d\d?|noon|midnight)(?![\d:])(?: oclock)?(?: ?{_HALF})?",
    rf"\b(?P<fraction>half) (?P<hour>\d\d?)\b(?! hour)(?: ?{_HALF})?",
    rf"(?:\b(?P<before>[ap])m ?|(?<=@)t|(?<![\d:]))(?P<hour>\d\d?) ?: ?(?P<minute>\d\d)(?::\d\d)?(?!\d)(?: ?{_HALF})?",
    rf"{_HOUR}(?:[ .-]?(?P<minute>\d\d))?(?: oclock)?(?:ish)? ?(?P<half>[ap])(?:m|(?<=\d[ap]))\b",
    rf"\b(?P<before>[ap])m ?(?P<hour>\d\d?){_NOT_COUNTED}",
    rf"{_HOUR}(?: ?oclock|ish|h(?P<minute>\d\d)?)\b",
    r"(?:\b12 )?\b(?P<hour>noon|mid[ -]?day|lunch ?time|mid[ -]?night)(?:ish)?\b(?: 12\b)?",
    r"(?P<hour>正午|真夜中(?!の?#)|お?昼(?![過す前間下食寝]|ご[は飯]|の?#))",
    rf"{_HOUR}(?:[ .]?(?P<minute>\d\d))?{_OF_DAY}",
    rf"{_AT}(?P<hour>\d\d?)(?:[ .]?(?P<minute>\d\d))?{_NOT_COUNTED}",
    r"(?<=@ )(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?$",
    rf"{_HOUR}(?= ?(?:-|~|to|till?|until|and|or) ?#)",
)
BARE_CLOCK = rf"{_HOUR}(?:[ .]?(?P<minute>\d\d))?(?![\d日])"

_LENGTH = (
    r"(?:(?P<days>\d\d?) days?,?(?: and)? )?(?P<amount>\d{1,4}(?:\.\d\d?)?|\.\d\d?)(?P<and_half> and an? half)? ?"
    r"(?P<unit>h(?:ou)?rs?|h|min(?:ute)?s?|m|sec(?:ond)?s?)\b"
    r"(?:(?P<half> and a half)|,?(?: and)? (?P<minutes>\d\d?) min(?:ute)?s?)?"
)
_OFFSETS = (
    rf"\b{_LENGTH} (?:from now|later|hence|after that|(?P<back>ago|earlier|before (?:now|that)))\b",
    rf"\b(?:in|after|within|next)(?: about| around)? {_LENGTH}(?! format| clock)(?: time)?",
    r"(?P<soon>今からあと|あと|今から|これから|今後|この先)?(?<![時\d])(?:(?P<days>\d\d?)日と)?(?P<amount>\d{1,4})(?P<unit>時間|分)(?:(?P<half>半)|(?P<minutes>\d\d?)分)?"
    r"(?:後|先|したら|(?P<back>前)|あと|以内|で$|(?(soon)で?|(?!)))",
)
_NAMED_HOURS = {"midnight": 24, "真夜中": 24}
_SECONDS = {"h": 3600, "時": 3600, "m": 60, "分": 60, "s": 1}
_FRACTIONS = {"半": 30, "half": 30, "quarter": 15}
_DAY, _HALF_DAY = 24 * 60, 12 * 60
_PLAIN_HOUR = r"^(?!.*\b[ap]m|.*\d[ap])(?:\D*\b)?(?:[1-9]|1[0-2])(?!\d)"
_FROM_TO = r"#(?: @+)? ?(?:to|until|till?|through|[-~]|から) ?#|\bbetween # and #|#と#の間"
# The hour may close a clause, as in "before I get home at 7".
_CLAUSE = r"(?: @+| (?:i|we|he|she|they|my|the) [a-z' ]{3,30})?(?: at| around| about)? #"
_FROM = (
    rf"\b(?:after|from){_CLAUSE}|# onwards?\b|#(?:以[降後]|から(?=[先はのずも 、?]|$|[雨雪降晴寒冷])"
    r"|を?過ぎ(?:たら|てから)|より[後あ])"
)
_UNTIL = (
    rf"\b(?:before|until|till?|up to|now (?:to|through)|between now and){_CLAUSE}|#(?:まで|以前|より前|の?前[にはの])"
    rf"|#に[^#、]{{1,8}}(?:まで|前に)"
)
# What people do only in one half of the day.
_IN_THE_MORNING = vocabulary(
    r"wak(?:e|ing) get_up before_(?:work|school) to_(?:work|school) early",
    "起[きこ床] [出通][勤学社] 登校 始発 朝",
)
_IN_THE_EVENING = vocabulary(
    r"dinner supper drinks party pub (?:get|be|head|walk|come|driv)\w*_home (?:finish|leave|off)_work later bed",
    "帰[りる宅] 退[勤社] 仕事が?終 飲[み会] 夕[食飯] 晩 夜 寝 ディナー 宴会 新年会",
)


class _Clock(NamedTuple):
    match: Match
    minutes: int
    either_half: bool  # Nothing says whether it is before or after noon.


def take_offset(sentence: Sentence) -> dt.timedelta | None:
    """How far from now "in 2 hours" or "30分前" is."""
    for pattern in _OFFSETS:
        for match in sentence.take(pattern, TIME):
            said = match.groupdict()
            count = float(said["amount"]) + (0.5 if said["half"] or said.get("and_half") else 0)
            length = dt.timedelta(
                days=int(said.get("days") or 0),
                minutes=int(said["minutes"] or 0),
                seconds=count * _SECONDS[said["unit"][0]],
            )
            return -length if said.get("back") else length
    return None


def take_times(sentence: Sentence, *, bare_numbers: bool = False) -> When:
    """`relative` marks a first time that is of the day after the one named: 25時, "tonight at 1"."""
    patterns = (*_CLOCKS, BARE_CLOCK) if bare_numbers else _CLOCKS
    clocks = sorted(
        (match for pattern in patterns for match in sentence.take(pattern, TIME)), key=re.Match.start
    )
    parts = [(match, name) for name, pattern in _PARTS.items() for match in sentence.take(pattern, TIME)]
    parts += [(match, "afternoon") for match in sentence.take("昼", TIME)]
    hours = sentence.rest
    says_now = bool(list(sentence.take(_NOW, TIME)))
    cues = {"morning": _IN_THE_MORNING, "evening": _IN_THE_EVENING}
    cued = [half for half, words in cues.items() if has(words, sentence.rest)]

    read: list[_Clock] = []
    qualifiers: set[Match] = set()
    for clock in clocks:
        beside = sorted(
            (part for part in parts if _qualifies(sentence, part[0], clock)), key=lambda p: _gap(p[0], clock)
        )
        qualifiers.update(match for match, _ in beside)
        part = beside[0][1] if beside else _shared_half(sentence, clock, clocks)
        either_half = not part and has(_PLAIN_HOUR, clock[0]) and not re.fullmatch(r"\d+:\d\d", sentence.text)
        if either_half and len(cued) == len(clocks) == 1 and clock["hour"] != "12":
            part, either_half = cued[0], False
        try:
            read.append(_Clock(clock, _minutes(clock, part), either_half))
        except ValueError:
            return When(impossible=sentence.quote(*clock.span()))
    named = [(match.start(), name) for match, name in parts if match not in qualifiers]
    open_half = len(read) in (1, 2) and all(each.either_half for each in read) and read[0].minutes < _HALF_DAY
    if not named and (bounds := _range(hours, read)):
        start, end = bounds
        later = (start and start + _HALF_DAY, end + _HALF_DAY * (end < _DAY))
        or_later = (
            f"{_written(later[0])}-{_closing(later[1])}" if open_half and not _HALF_DAY < end < _DAY else None
        )
        return When(times=(_written(start),), until=_closing(end), relative=start >= _DAY, or_later=or_later)
    if len(named) == 1 and not read and (hours_of := PART_HOURS.get(named[0][1])):
        if early := re.search("未明|明け方|夜明け|早朝|dawn|daybreak|early morning", sentence.text):
            since, till = ("00:00", "06:00") if early[0] == "未明" else ("04:00", "08:00")
            return When(times=(since,), until=till)
        if has(_UNTIL, _shape(hours)):
            return When(times=("00:00",), until=_closing(min(hours_of[1], 24) * 60))
        if has(_FROM, _shape(hours)) and named[0][1] != "night":
            return When(times=(_written(hours_of[0] * 60),), until="24:00")
    if open_half and read[-1].minutes < read[0].minutes:
        read[1] = read[1]._replace(minutes=read[1].minutes + _HALF_DAY)  # "Out at 8 and back at 6."
    found = sorted(named + [(clock.match.start(), _written(clock.minutes)) for clock in read])
    if (
        len(found) == 2
        and has(_FROM_TO, _shape(hours))
        and not has("@", hours.partition("#")[2].rpartition("#")[0])
    ):
        (_, since), (_, till) = found  # "From noon till evening."
        since = _written(PART_HOURS[since][0] * 60) if since in PART_HOURS else since
        till = _closing(min(PART_HOURS[till][1], 24) * 60) if till in PART_HOURS else till
        if ":" in since and ":" in till:
            return When(times=(since,), until=till)
    times = tuple(dict.fromkeys(time for _, time in found))
    if says_now and (
        not times or (has(r"#,? (?:and|or|vs|than)\b|#(?:と|より)", sentence.rest) and len(times) == 1)
    ):
        times = ("now", *times)
    plain = len(times) == len(read) == 1 and read[0].either_half
    or_later = _written(read[0].minutes + _HALF_DAY) if open_half and len(times) == 1 else None
    next_day = bool(read) and read[0].minutes >= _DAY
    return When(times=times, relative=next_day, or_later=or_later, plain_hour=plain)


def _closing(minutes: int) -> str:
    return _written(minutes).replace("00:00", "24:00")


def _shape(rest: str) -> str:
    """One mark for each time."""
    return re.sub(
        "#+(?:(?: in the | at | |の)#+)*|[ごこ]ろ|頃|[くぐ]らい", lambda m: "#" * ("#" in m[0]), rest
    )


def _written(minutes: int) -> str:
    return "{:02}:{:02}".format(*divmod(minutes % _DAY, 60))


def _range(rest: str, clocks: list[_Clock]) -> tuple[int, int] | None:
    """The minutes from and until which "9 to 5", "after 3pm" or 15時まで runs."""
    if len(clocks) not in (1, 2):
        return None
    first, last = clocks[0], clocks[-1]
    shape = _shape(rest)
    if first is not last:
        if not has(_FROM_TO, shape):
            return None
        # A plain closing hour is the first one after the opening: the 2 of "22時から2時".
        length = (last.minutes - first.minutes) % (_HALF_DAY if last.either_half else _DAY)
        return first.minutes, first.minutes + (length or _HALF_DAY)
    if has(_FROM, shape) and first.minutes < _DAY:
        return first.minutes, _DAY
    return (0, first.minutes) if has(_UNTIL, shape) and 0 < first.minutes <= _DAY else None


def _gap(one: Match, other: Match) -> int:
    return max(one.start() - other.end(), other.start() - one.end())


def _qualifies(sentence: Sentence, part: Match, clock: Match) -> bool:
    """Whether the two are one time ("8 at night") and not a list of two ("at 8 and at night")."""
    between = sentence.rest[min(part.end(), clock.end()) : max(part.start(), clock.start())]
    return not has(r"\b(?:and|or|to|until)\b|と|や|から", between)


def _shared_half(sentence: Sentence, clock: Match, clocks: list[Match]) -> str | None:
    """The "pm" of "7 to 9pm", and the 午後 of "午後7時から9時", hold for both hours."""
    for other in clocks:
        if other.groupdict().get("half") == "p" and other["hour"].isdigit() and clock["hour"].isdigit():
            return "evening" if int(clock["hour"]) <= int(other["hour"]) < 12 else None
    opening = re.search(r"(?:午後|夕方|夜)の?(\d+)時半?(?:と|から|~)$", sentence.text[: clock.start()])
    return (
        "evening" if opening and clock["hour"].isdigit() and int(opening[1]) <= int(clock["hour"]) else None
    )


def _minutes(clock: Match, part: str | None) -> int:
    """Minutes since midnight: 24 hours or more for the small hours of the next day."""
    said = {name: words for name, words in clock.groupdict().items() if words}
    minute = _FRACTIONS.get(said.get("fraction", "")) or int(said.get("minute", 0))
    if minute > 59:
        raise ValueError("no such minute")
    if said["hour"].isdigit():
        hour = _hour(int(said["hour"]), said.get("half") or said.get("before"), part, clock)
    else:
        hour = _NAMED_HOURS.get(re.sub("[ -]", "", said["hour"]), 12)
    return hour * 60 + (-minute if "to" in said else minute)


def _hour(hour: int, half: str | None, part: str | None, clock: Match) -> int:
    before = clock.string[: clock.start()]
    japanese = not clock.string.isascii() or "時" in clock[0]
    # Japanese timetables count on past midnight, as far as 29時.
    if hour > (29 if japanese else 24) or (hour > 12 and (half == "a" or part == "morning")):
        raise ValueError("no such hour")
    if hour > 23 and (half == "p" or part == "afternoon"):
        raise ValueError("no such hour after noon")
    if hour > 12:
        return hour
    if part == "night" and half != "p" and (hour % 12 < 5 or half == "a"):
        return 24 + hour % 12
    if half:
        return hour % 12 + (12 if half == "p" else 0)
    if part == "morning":
        return hour % 12
    if part in ("afternoon", "evening", "night"):
        return hour if part == "afternoon" and hour >= 10 and has("昼の?$", before) else hour % 12 + 12
    # With nothing to go by, "at 3" and "3時" are the afternoon, while "03:00" and a lone "3:00" are as written.
    literal = clock["hour"][0] == "0" or (":" in clock[0] and not before.endswith("at "))
    return hour + 12 if hour <= 5 and not literal else hour
