"""The words that no rule has read. Any that could change the answer must be asked about, not passed over."""

import copy
import re
from collections.abc import Iterator

from chatbot.language import gazetteer
from chatbot.language.meaning import Slot, Unread
from chatbot.language.names import TRAVEL, Name, candidates, is_capitalised, without
from chatbot.language.patterns import has
from chatbot.language.sentence import WEEKDAY_NAMES, Sentence, resembles, slip_for
from chatbot.language.weather_words import ANY_UNIT, WEATHER_WORD, indirect_when, thing_measured
from chatbot.language.zones import OTHERS_TIME

_KANJI = "[一-鿿々ァ-ヺー]"
_SUBJECT = "i|we|he|she|they|my|our|the"
# Leftover words for a stretch of time, a number, or a relation to a day, change what was read beside them.
_ALWAYS: tuple[tuple[Slot, str], ...] = (
    ("day", r"\b(?:\w+ )?(?:(?:week|month|year|half|end|middle|start|eve|side)s? of"
            r"|(?:day|week|month|1)s? (?:and|after|before|from|following|but)) @+"),
    ("day", r"\b\d+ (?:day|week(?:end)?|month|year)s?\b|\b(?:day|week|month|year)s? (?:ago|later)\b|\band a half\b"
            r"|\b(?:early|late|mid)[ -]@{9,}|\b(?:day|week|1) (?:after|before)\b|\b(?:the|this|that) 1\b"),
    ("day", r"@+の?(?:[前後]半|半ば|中[頃旬]|[上下初]旬|初め|頭|終わ?り|末|明け|[前後次翌]の?[週月]|以[降前]|平日)"
            r"|\d+(?:週|[かヶ]?月|年|日)|(?:やの|[次前]の|(?<![一-鿿])[月火水木金土])@+"),
    ("day", r"\b(?:next|last|previous) (?:[a-z]+day (?:of |in )?)?@+|@+ (?:next|after|before)(?=[?,. ]*$)"
            r"|\b\d+th\b(?! (?:floor|time|half|birthday|thing))|\d+[、,~-]@+|@+[、,~-]\d+(?![\d:時])|\d+(?:泊| nights)"
            r"|@+から@+に(?!かけ)|\b(?:after|before) @+(?![@ ]*(?:at )?#)|@+の(?:次|前|後|あと)"
            r"|@+の[春夏秋冬]|@+[月火水木金](?![一-鿿])"),
    ("time", rf"#+から#+に(?!かけ)|{OTHERS_TIME}|\d+ hours?|\d時間"
             r"|\bpm\b|(?<!\bi )\bam(?= *(?:[,.?!]|$|not\b))"
             r"|(?<![\d.-])(?<!above )(?<!below )(?<!over )(?<!under )(?<!than )"
             r"\d[\d:]*(?=[,?!.。]|$| (?:in|on|at|or) | ?[@#]|時)"),
    ("place", r"\b(?:every|any|some|else)where\b|\bcities\b|どこ[かがで?]|どこ$|全国|各地"),
)  # fmt: skip
# What could fill a slot that nothing else has filled.
_IF_EMPTY: tuple[tuple[Slot, str], ...] = (
    ("day", r"\b(?:\w+ )?(?<!a )(?<!the )(?<!that )(?<!nice )(?<!good )(?<!  )(?:day|week|month|year|holiday|break|eve|season"
            r"|spring|summer|autumn|winter)s?\b"
            rf"|\b(?:[a-z][a-z]+(?:day|week)s?|the day (?:of|that|when|{_SUBJECT})(?: [a-z']+)*|soon|recently|lately|usually)\b"
            r"|\b\d\d? [jfmasond][a-z]+[yhlert]\b(?=[?., #]*$)"),
    ("day", rf"{_KANJI}*(?:(?<![いなの毎1半])日(?![差傘焼本中和陰向帰]|の[出入]|[がは]?[出沈暮昇])|[週曜旬]"
            r"|(?<![お])月(?!が)|(?<![例平])年|休み|休暇)"
            rf"{_KANJI}*|{_KANJI}+[ぁ-ゖ]?の日(?![の]?[出入])|[春夏秋冬](?=[はのにご頃])|この[前間]|そのうち|最近|[一-鿿]+[始納]め"),
    ("time", rf"\b(?:when|while|after|before|until|by the time) (?:{_SUBJECT}|school|work|\w+ing)\b[\w' ]*"
             r"|\bduring [\w ]+|\b(?:later|earlier|(?:after|before)(?:[a-z]+| that| then))\b(?! @)"
             r"|\b(?:commute|lunch|dinner|\w+ hour|1th thing|on (?:the|my) way(?: \w+)?)\b"
             rf"|(?<!その)(?!何|時)(?:{_KANJI}+[ぁ-ゖ]{{0,2}}|おやつの)(?:[ごこ]ろ|頃|とき|時間?)"
             r"|帰[り宅]|[通出退]勤|(?:あと|後)で|さっき|そ[のれ](?:あと|まえ|まで|以?[後前降])|[早遅][いくめ]"),
    ("place", r"\b(?:my|our|his|her|their) (?:\w+'s|\w+s')"
              r"|\b(?:my|our|the) (?:hometown|destination|hotel|cabin|resort|airport|coast|mountains)\b"
              r"|\bwhere (?:i'm|i am|we are|we're|my \w+) \w+|\b(?:abroad|overseas|up north|down south)\b"
              r"|\b(?:in|on|at) (?:an|the )other \w+|\bacross the \w+|(?:[他別]|ほか)の[一-鿿]+"
              rf"|{_KANJI}+の(?:ほう|方)(?![がでを])"
              rf"|実家|地元|(?:{TRAVEL}|行き|旅|外出)先|目的地|海外|{TRAVEL}|空港|(?<!{_KANJI})(?:山|海沿い|[東西南北]の(?:ほう|方))(?!{_KANJI})"),
)  # fmt: skip
# With no day and no hour, an adverb or a closing phrase may be what says when: しばらく雨, "dry for a while".
_HOW_LONG = r"(?<![^、 ])(?!ところで|ちなみに|やっぱ|じゃあ)[ぁ-ゖ]{3,}(?= )|\b(?:for|in) (?:an?|some|the) [a-z][a-z ]*(?=\W*$)"
# A phrase that hangs on the question itself, as in "the weather at the beach", and not on a plan.
_WHEREABOUTS = (
    r"(?<=[@# ] )(?:in|at) the (?:next )?(?!city|shade)([a-z]+)(?: over)?(?= *(?:[@#,.?!]|$|at |on ))"
)
_GOES_TO = r"\b(?:(?:off|head\w*|fly\w*|driv\w*|trip|travel\w*|go|(?:^|i'm |am |we're )going) to|visiting) $"
_GONE_TO = "^(?:[にへ]?(?:[行着向泊]|い[くきま])|に出|へ)"
_BEFORE_A_DAY = r"\b(?:on|(?:on|for|over) (?:the|my|our)|this|next|last) $"
_TELEGRAPHIC = r"(?:^|[,.?!:-])[@# ]*$|\b(?:at|from|for|about|going to) $"
_KANA_GRAMMAR = (
    r"[ぁ-ゖー]+(?=[?!.。 ]*$)|(?<![ぁ-ゖ])[ぁ-ゖ]{1,3}(?![ぁ-ゖ])|どの[くぐ]らい|どんな|について|ところで|ちなみに"
    r"|それぞれ"
)


def leftover(sentence: Sentence, places: list[Name]) -> str:
    """`sentence.rest` without its places, units and words for the weather."""
    when = indirect_when(sentence)
    words = without(sentence, [*places, Name(*when)] if when else places)
    return re.sub(f"{ANY_UNIT}|{WEATHER_WORD}", lambda match: " " * len(match[0]), words, flags=re.ASCII)


def content_words(left: str) -> list[str]:
    """The leftover words that do more than hold the question together."""
    left = re.sub(f"{_KANA_GRAMMAR}|[教知調願何降外感]|予想", " ", left)
    return [
        word
        for word in re.findall(r"[a-z']+|[^\W_a-z]+", left)
        if word not in gazetteer.ENGLISH_GRAMMAR and word != "'s"
    ]


def unread(sentence: Sentence, left: str, empty: set[Slot]) -> Iterator[Unread]:
    """What in `left` could be a day, a time or a place. `empty` holds the slots that the message leaves open."""
    for slip in re.finditer(r"[a-z]+", left):
        if slip[0] not in gazetteer.ENGLISH_NON_NAMES and (day := slip_for(slip[0])):
            yield Unread("day", sentence.quote(*slip.span()), (day.title(),) * (day in WEEKDAY_NAMES))
            left = left.replace(slip[0], " " * len(slip[0]))
    for slot, pattern in (*_ALWAYS, *(rule for rule in _IF_EMPTY if rule[0] in empty)):
        if found := re.search(pattern, left, re.ASCII):
            yield Unread(slot, sentence.quote(*found.span()).strip())
            left = left.replace(found[0], " " * len(found[0]))
    if {"day", "time"} <= empty and (found := re.search(_HOW_LONG, left)):
        yield Unread("day", sentence.quote(*found.span()), why="faint")
    if "place" in empty:
        spans = [m.span() for m in re.finditer(_WHEREABOUTS, left) if m[1] not in gazetteer.ENGLISH_NON_NAMES]
        yield from (Unread("place", sentence.quote(*span)) for span in spans + thing_measured(sentence, left))
        readings = gazetteer.table().readings
        yield from (
            Unread("place", kana, (readings[kana],)) for kana in readings if len(kana) > 2 and kana in left
        )
    yield from filter(None, (_doubt_about(sentence, left, noun, empty) for noun in nouns(sentence, left)))


def _doubt_about(sentence: Sentence, left: str, noun: Name, empty: set[Slot]) -> Unread | None:
    """What a noun could be, by the words that stand around it."""
    word, before, after = left[noun.start : noun.end], left[: noun.start], left[noun.end :]
    words, goes_to = sentence.quote(*noun), has(_GOES_TO, before) or has(_GONE_TO, after)
    if "day" in empty and has(_BEFORE_A_DAY, before) and not word.startswith("way"):
        return Unread("day", words)
    matters = goes_to or "place" in empty or word in gazetteer.table().names
    if not matters or len(word) < 2 or has("^(?:さん|くん|ちゃん)", after):
        return None
    guess = next(filter(None, map(like_a_place, word.split())), None)
    proper = is_capitalised(sentence, noun) and not has(r"(?:[.!?:]|\b(?:my|our|with)) $", before)
    misspelt = has("^[ぁ-ねは-ん]の  ", after)  # 名古やの天気
    if guess or proper or misspelt or (goes_to and has("^[a-zァ-ヺ]", word)):
        return Unread("place", words, (guess or words,))
    if word.isascii():
        stands_alone = has(_TELEGRAPHIC, before) and not has("(?:ing|ed|ly)$", word)
    else:
        stands_alone = not has("^[をがしす]", after)
    return Unread("place", words, (words,), "faint") if goes_to or stands_alone else None


def nouns(sentence: Sentence, left: str) -> list[Name]:
    """What is left that could name something."""
    remains = copy.copy(sentence)
    remains.rest = left
    return candidates(remains)


def like_a_place(word: str, likeness: float = 0.85) -> str | None:
    guess = resembles(word, gazetteer.table().names, likeness) if len(word) > 4 else None
    return guess and guess.title()
