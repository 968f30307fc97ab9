"""The places that a message names, as the user wrote them."""

import datetime as dt
import re
from typing import NamedTuple

from chatbot.language import gazetteer
from chatbot.language.sentence import Sentence, any_of, has
from chatbot.language.when import take_when

_LATIN_WORD = r"[a-zà-ɏ][a-zà-ɏ'-]*(?:(?<=\bst)\.|(?<=\bmt)\.|(?<=\bft)\.)?"
_JAPANESE_WORD = (
    r"(?:さいたま|つくば|いわき|ひたちなか|とうきょう|おおさか|むつ(?=市)|うるま|あきる野|みなとみらい|[一-鿿々ァ-ヺー・])"
    r"(?:[一-鿿々ァ-ヺー・]|(?<=[霞丘由江])[がの](?=[関丘島])|(?<=県)(?:さいたま|つくば|いわき))*"
)
# What a name may run straight into, as in "東京天気".
_SUBJECTS = any_of("""
    天気.* 天候.* 気象.* 予報 (?:最[高低]|平均|予想|体感|外)?気温.* 温度 湿度 気候 気圧 降[水雨雪].* 積雪.* 紫外線.* 風[速向].*
    [大小豪雷梅]?雨[具量天雲]? [大吹]?雪 台風 強風 ^[風霧雷嵐雲傘] 日傘 快?晴天? 曇 [暑寒暖涼]$ 日[没焼] 時刻 時間 何[時日曜度月].*
""")
_JAPANESE_ASKED = (
    r"(?:天気|天候|気象|予報|[最外平予体].{0,3}気温|気温|温度|湿度|気候|降[水雨雪]|積雪|紫外線|[大小]?[雨雪]|風|晴|曇|[暑寒暖涼]|傘|台風"
    r"|日の[出入]|日没|時刻|時間|日付|日時|現地時|何[時日曜度])"
)
_JAPANESE_BEFORE_QUESTION = (
    rf"(?:周辺|付近|近辺|あたり|辺り)?(?:の|での?|では|は|って|における|だと|[ 、@#])(?:[@#の、 はにでおどん]|ごろ|頃)*"
    rf"{_JAPANESE_ASKED}|{_JAPANESE_ASKED}"
)
_ENGLISH_BEFORE_NAME = (
    r"\b(?:in|near|around)(?: the)? $"
    r"|\b(?:weather|forecast|temperatures?|temp|conditions|report|time|like|be)[ @#]* (?:for|at|of|over) $"
    r"|^(?:weather|forecast) $"
)
_ENGLISH_AFTER_NAME = r"^[ @#]* (?:weather|forecast|temperature)\b"
_LINK = r" ?(?:,? ?(?:and|or|&|vs\.?)(?: in)?|,|と|や|、|および) ?"
_HOME = (
    r"^(?:(?:hi|hello|well|actually|by the way|btw|fyi)[, ]+)?(?:(?:i|we)(?: #+)? (?:live|stay|reside)|(?:i'?m|i am|we'?re|we are)"
    r"(?: #+)?(?: living| based| staying| located)?) (?:in|near) (?:the )?$"
    r"|^(?:i|we)(?:'ve| have)?(?: just)? moved to $|^my (?:home|location|city|town|hometown) is (?:in )?$"
)
_JAPANESE_HOME = r"^(?:に住んで(?:い?ます|い?る|おります)|在住|住まい|住み|に(?:います|いる)|に引っ越し(?:まし)?た)[ぁ-ゖ]{0,4}(?:[。!、 ]|$)"


class Name(NamedTuple):
    start: int
    end: int


def candidates(sentence: Sentence) -> list[Name]:
    """Every run of words that could be a name, in order."""
    rest = sentence.rest
    names: list[Name] = []
    for word in re.finditer(_LATIN_WORD, rest):
        stem = word[0].removesuffix("'s")
        end = word.start() + len(stem)
        if stem in gazetteer.ENGLISH_NON_NAMES or has(r"\d$", rest[: word.start()]):
            continue
        if names and _continues(sentence, names[-1], Name(word.start(), end)):
            names[-1] = Name(names[-1].start, end)
        else:
            names.append(Name(word.start(), end))
    for word in re.finditer(_JAPANESE_WORD, rest):
        stem = re.sub(rf"(?:{_SUBJECTS}|周辺|付近|近辺|在住|(?<=[都府県市])内)$", "", word[0])
        if stem:
            names.append(Name(word.start(), word.start() + len(stem)))
    return sorted(name for name in names if gazetteer.could_be_name(rest[name.start : name.end]))


def _continues(sentence: Sentence, name: Name, word: Name) -> bool:
    """Whether the word carries the name on: "New York", "Paris, Texas", "Isle of Man"."""
    first, gap, second = (sentence.rest[a:b] for a, b in (name, (name.end, word.start), word))
    if gap in (", ", ","):
        return (
            not (
                first in gazetteer.CITIES
                and any(f"{city} ".startswith(f"{second} ") for city in gazetteer.CITIES)
                and second != "new"
            )
            and "," not in first
        )
    if gap in (" of ", " on ", " of the "):
        return has(r"(?:isle|republic|district|gulf|bay|states|stoke)$", first)
    return gap == " "


def find_places(sentence: Sentence) -> tuple[str, ...]:
    """The places in a weather or date question whose days and times have been taken."""
    names = candidates(sentence)
    chosen = {name for name in names if _is_place(sentence, name)}
    neighbours = list(zip(names, names[1:], strict=False))
    for one, other in neighbours + neighbours[::-1]:
        if chosen & {one, other} and re.fullmatch(_LINK, sentence.rest[one.end : other.start]):
            chosen |= {one, other}
    return quote_all(sentence, sorted(chosen))


def quote_all(sentence: Sentence, names: list[Name]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(sentence.quote(*name) for name in names))


def is_known(sentence: Sentence, name: Name) -> bool:
    return gazetteer.is_known(sentence.rest[name.start : name.end].split(",")[0])


def is_capitalised(sentence: Sentence, name: Name) -> bool:
    return name.start > 0 and sentence.quote(*name)[0].isupper() and not sentence.written.isupper()


def _is_place(sentence: Sentence, name: Name) -> bool:
    before, after = sentence.rest[: name.start], sentence.rest[name.end :]
    if is_known(sentence, name) or re.match(_JAPANESE_BEFORE_QUESTION, after):
        return True
    if is_capitalised(sentence, name):
        return has(r"\b(?:in|near|around|for|at|of|to|from|is|will|does)(?: the)? $", before) or has(
            f"{_ENGLISH_AFTER_NAME}|^'s", after
        )
    if has(_ENGLISH_AFTER_NAME, after):
        return has(r"^(?:[@# ]*|.* the )$", before)
    return has(_ENGLISH_BEFORE_NAME, before) and not before.endswith("the ")


def home_place(text: str) -> str | None:
    """The place in a statement of where the user is, such as "I live in Leeds"."""
    sentence = Sentence(text)
    take_when(sentence, dt.datetime(2000, 1, 1))  # Only to blank out words such as "now".
    for name in candidates(sentence):
        before, after = sentence.rest[: name.start], sentence.rest[name.end :]
        # "I'm in trouble" and "会議室にいます" have the same shape as a statement of place.
        sure = (
            is_known(sentence, name) or is_capitalised(sentence, name) or has(r"liv|住|引っ越", sentence.text)
        )
        someone_else = has(r"(?<![私僕俺#])[はがも]、?$", before)
        if sure and (
            has(_HOME, before) or (has(_JAPANESE_HOME, after) and not someone_else and "か" not in after[-2:])
        ):
            return sentence.quote(*name)
    return None
