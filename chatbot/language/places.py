"""The places that a message names."""

import datetime as dt
import re

from chatbot.language.names import TRAVEL, Name, candidates, is_capitalised, is_known, with_neighbours
from chatbot.language.patterns import has
from chatbot.language.purposes import has_other_subject
from chatbot.language.sentence import LONGEST, Sentence, slip_for
from chatbot.language.weather_words import ANY_UNIT, WEATHER_WORD
from chatbot.language.when import take_when
from chatbot.language.zones import OTHERS_TIME
from chatbot.plaintext import fold

_JAPANESE_ASKED = (
    r"(?:熱帯|天気|天候|気象|予報|[最外平予体].{0,3}気温|気温|温度|湿度|気候|降[水雨雪]|積雪|紫外線"
    r"|[大小]?[雨雪]|風|晴|曇|[暑寒暖涼]|傘|台風"
    r"|日の[出入]|日没|時刻|時間|日付|日時|現地時|何[時日曜度])"
)
_JAPANESE_BEFORE_QUESTION = (
    rf"(?:周辺|付近|近辺|あたり|辺り)?(?:の|での?|では|は|って|が(?=#*何時)|に(?=[@#は雨雪])|における|だと|[ 、@#])"
    r"(?:[@#の、 はにでお]|ごろ|頃|どの[くぐ]らい|どれ[くぐ]らい|どんな|どのような|いつ|これから|外)*"
    rf"{_JAPANESE_ASKED}|{_JAPANESE_ASKED}"
)
_ENGLISH_BEFORE_NAME = (
    r"\b(?:in|near|around)(?: the)? $"
    r"|\b(?:weather|forecast|temperatures?|temp|conditions|report|like|be)(?:(?: for| on| at)? [@#]+)* (?:for|at|of|over) $"
    r"|\btime is it at $"
    r"|^(?:weather|forecast|time) $"
)
_ENGLISH_AFTER_NAME = r"^[ @#]* (?:weather|forecast|temperature)\b"
_ENGLISH_BEFORE_CAPITAL = r"\b(?:in|near|around|for|at|of|to|from|is|will|does|by|within|over)(?: the)? $"
_AT_HOME = (
    r"\b(?:at|back|about|than|and|or) (home)\b|\b(?:than|and|or|vs) (here)\b|\b(here) (?:and|or|vs) (?!#)"
    r"|(?<![一-鿿のぁ-ゖ])(自宅|家|うち)(?=の(?:[ほ方あ辺近天気]|@|#)|は|より)|(ここ|こっち|こちら)(?=より|と|は\??$)"
)
_JAPANESE_TIME_OF = r"^(?:の|は|って)[@、]*(?:時[間刻]|日[付時]|何[時日曜])"
_HOME_HINT = r"^.{0,15}\b(?:(?:i|we)\b.{0,30} (?:in|near|moved)|im|my \w+ is) |住|にい[まる]|引っ越"
_HOME = (
    r"^(?:(?:hi|hello|well|actually|by the way|btw|fyi)[, ]+)?(?:(?:i|we)(?: #+)? (?:live|stay|reside)"
    r"|(?:i'?m|i am|we'?re|we are)"
    r"(?: #+)?(?: living| based| staying| located)?) (?:in|near) (?:the )?$"
    r"|^(?:i|we)(?:'ve| have)?(?: just)? moved to $|^my (?:home|location|city|town|hometown) is (?:in )?$"
)
_JAPANESE_HOME = (
    r"^(?:に住んで(?:い?ます|い?る|おります)|在住|住まい|住み|に(?:います|いる)|に引っ越し(?:まし)?た)"
    r"[ぁ-おが-ゖ]{0,4}(?:[。!、 ]|$)"
)


def find_places(sentence: Sentence) -> list[Name]:
    """The places in a weather or date question whose days and times have been taken."""
    others = [
        match.span()
        for match in re.finditer(f"{ANY_UNIT}|{OTHERS_TIME}|{WEATHER_WORD}", sentence.rest, re.ASCII)
    ]
    names = [
        name for name in candidates(sentence) if not any(a <= name.start and name.end <= b for a, b in others)
    ]
    places = with_neighbours(sentence, names, [name for name in names if _is_place(sentence, name)])
    homes = [
        Name(*match.span(match.lastindex or 0)) for match in re.finditer(_AT_HOME, sentence.rest, re.ASCII)
    ]
    return sorted(places + homes)


def places_named(text: str) -> list[str]:
    """The well-known places in a message of any kind."""
    sentence = Sentence(text)
    take_when(sentence, dt.datetime(2000, 1, 1))
    return [sentence.quote(*name) for name in candidates(sentence) if is_known(sentence, name)]


def _is_place(sentence: Sentence, name: Name) -> bool:
    before, word, after = _around(sentence, name)
    slip = (
        has("^[a-z]+$", word) and slip_for(word) and not (is_known(sentence, name) or before.endswith("in "))
    )
    if slip or has(r"^(?:さん|くん|ちゃん|様|先生)", after):
        return False
    if has(f"^{TRAVEL}", after):
        return True
    if is_capitalised(sentence, name):
        if has("^'s [a-z]", after) and not (is_known(sentence, name) or has(_ENGLISH_AFTER_NAME, after[2:])):
            return False  # Jim's wedding
        if has(_ENGLISH_BEFORE_CAPITAL, before) or has(f"{_ENGLISH_AFTER_NAME}|^'s", after):
            return True
    if is_known(sentence, name):
        return True
    if before.endswith(("my ", "our ", "your ")) or has_other_subject(word):
        return False
    if re.match(_JAPANESE_BEFORE_QUESTION, after):
        # "Xの時間" is mostly the time of some event, unless it is the time now or X looks like a foreign name.
        return not has(_JAPANESE_TIME_OF, after) or "#" in sentence.rest or has("[ァ-ヺ]$", word)
    if has(r"(?:\bin the|#) $", before) and has(r"^ (?:area|region|time)\b", after):
        return True
    if has(_ENGLISH_AFTER_NAME, after):
        return has(r"^(?:[@# ]*|.* the )$", before)
    return has(_ENGLISH_BEFORE_NAME, before) and not before.endswith("the ")


def _says(text: str, pattern: str) -> bool:
    return has(pattern, fold(text[:LONGEST]))


def says_there(text: str) -> bool:
    """Whether the text points back to a place that was named earlier."""
    return _says(
        text,
        r"(?<!\bis )(?<!\bare )(?<!\bhi )\bthere\b(?! (?:is|are)\b)|そ(?:こ|っち|ちら)|あっち|あちら|向こう|現地",
    )


def says_then(text: str) -> bool:
    """Whether the text points back to a day that was named earlier."""
    return _says(
        text,
        r"\b(?:that|same) (?:day|date|morning|evening|night)\b|(?:\w then|date is that|day is that)\W*$"
        r"|それ(?:は|って)何[日曜]|(?:その|同じ)[日夜]",
    )


def says_too(text: str) -> bool:
    """Whether the text carries on from the last question: "and the weather in Kobe?"."""
    return _says(
        text, r"^and\b|\b(?:what about|how about|too|also|as well)\b|^(?:じゃあ|では|あと)|(?:天気|予報)も"
    )


def says_here(text: str) -> bool:
    return _says(
        text,
        r"\b(?:here|outside)\b|ここ(?!\d)|こっち|こちら|この(?:辺|あたり)|現在地|(?<![一-鿿])外(?![一-鿿])",
    )


def says_lives(text: str) -> bool:
    return _says(text, r"liv|moved|my home|住|引っ越")


def home_place(text: str) -> str | None:
    """The place in a statement of where the user is, such as "I live in Leeds"."""
    # Every message comes through here on its way to the model, and the full grammar takes 90 ms to compile.
    if not _says(text, _HOME_HINT):
        return None
    sentence = Sentence(text)
    take_when(sentence, dt.datetime(2000, 1, 1))  # Only to blank out words such as "now".
    for name in candidates(sentence):
        before, _, after = _around(sentence, name)
        someone_else = has(r"(?<![私僕俺#])[はがも]、?$", before)
        stated = has(_HOME, before) or (has(_JAPANESE_HOME, after) and not someone_else)
        # "I'm in trouble" and "会議室にいます" have the same shape as a statement of place.
        dwells = says_lives(text) and not before.endswith("the ")
        if stated and (dwells or is_known(sentence, name) or is_capitalised(sentence, name)):
            return sentence.quote(*name)
    return None


def _around(sentence: Sentence, name: Name) -> tuple[str, str, str]:
    return sentence.rest[: name.start], sentence.rest[name.start : name.end], sentence.rest[name.end :]
