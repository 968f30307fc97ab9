"""Days that have a name, such as Christmas."""

import datetime as dt
import re
from contextlib import suppress
from dataclasses import replace

from chatbot.language.almanac import Almanac
from chatbot.language.dates import is_past
from chatbot.language.meaning import NamedDay, When
from chatbot.language.sentence import DAY, Sentence, has, vocabulary

# The days that fall on the same date in every year and country.
_FIXED = {
    vocabulary("(?:christmas|xmas)_eve", "クリスマス・?イ[ブヴ]"): (12, 24),
    vocabulary("(?:christmas|xmas)(?:_day)?(?!_island)", "クリスマス(?!島)"): (12, 25),
    vocabulary("new_year'?s?_eve", "大晦日 大みそか"): (12, 31),
    vocabulary("new_year'?s?(?:_day)?", "元[日旦] お?正月"): (1, 1),
    vocabulary("valentine'?s?(?:_day)?", "バレンタイン(?:デー)?"): (2, 14),
    vocabulary("halloween", "ハロウ[ィイ]ー?ン"): (10, 31),
    vocabulary("tanabata", "七夕"): (7, 7),
}
_OTHERS = vocabulary(
    r"""
    easter(?:_sunday|_monday)?(?!_island) thanksgiving(?:_day)? good_friday golden_week juneteenth hanukkah
    (?:mother|father|veteran|president|children|patrick|fool)'?s?'?_day st\.?_patrick'?s?_day
    (?:independence|labou?r|memorial|columbus|boxing|mlk|martin_luther_king|culture|sports|marine|mountain)_day
    """,
    """
    ホワイトデー 節分 ひな祭り お盆 ゴールデンウィーク イースター 感謝祭 メモリアルデー レイバーデー エイプリルフール
    (?:天皇誕生|憲法記念|建国記念|独立記念)日
    (?:成人|建国記念|春分|昭和|みどり|こども|子供|海|山|敬老|秋分|スポーツ|体育|文化|勤労感謝|母|父)の日(?!の[出入]|[付没時])
    """,
)
_PERSONAL = vocabulary(
    "(?:my|our|his|her|their)_(?:birthday|anniversary|wedding(?:_day)?)", "(?:誕生|(?:結婚)?記念)日"
)


def take_named_day(sentence: Sentence) -> str | None:
    """The first named day, as the user wrote it. All are blanked out like any other day."""
    matches = list(sentence.take("|".join([*_FIXED, _OTHERS]), DAY))
    return sentence.quote(*matches[0].span()) if matches else None


def on_named_day(when: When, holiday: str | None, sentence: Sentence, today: dt.date) -> When:
    """The day that a weather question names: the next, the last in the past tense, or that of its year."""
    own = re.search(_PERSONAL, sentence.rest, re.ASCII)
    name = holiday or (own and sentence.quote(*own.span()))
    if not name or when.impossible or when.time == "now":
        return when
    if has(rf"{re.escape(name.lower())}(?: week|の週)", sentence.text):  # Not this weekend, but Easter's.
        when = replace(when, date=None, end_date=None)
    if when.date and ((when.end_date or when.date) - when.date).days < 7:
        return when
    past = is_past(sentence) or has(rf"\blast {DAY}", sentence.rest)
    since = when.date or (today - dt.timedelta(days=364) if past else today)
    when = replace(when, date=None, end_date=None)
    for pattern, (month, day) in _FIXED.items():
        if re.fullmatch(pattern, name, re.ASCII | re.IGNORECASE):
            with suppress(ValueError):  # Past the calendar's last year.
                return replace(when, date=Almanac(today, since).nearest_date(month, day))
    return replace(when, named_day=NamedDay(name, since))
