"""Runs of words that could be a place's name. `places` decides which of them are."""

import re
from itertools import pairwise
from typing import NamedTuple

from chatbot.language import gazetteer
from chatbot.language.sentence import Sentence, any_of, has

_LETTER = "a-zà-ɏͰ-ӿḀ-ỿ가-힣"
_WESTERN_WORD = rf"\d+|[{_LETTER}][{_LETTER}'-]*(?:(?<=\bst)\.|(?<=\bmt)\.|(?<=\bft)\.)?"
# Hiragana is mostly grammar, so a name in it needs 市 or の天気 after it.
_HIRAGANA_NAME = (
    r"(?:^|(?<=[@#][の、 ]))"
    r"(?![こそあど](?:[のこれっ]|ち[らの]|そこ|たり)|うち|わたし|ぼく|いつ|ところで|ちなみに|じゃあ|では|すみ|ねえ"
    r"|あなた|まず|だいたい|おおよそ|ほんと|ふつう|あと|つぎ|そと|みんな)"
    r"[ぁ-ねは-ゖ]{2,8}(?:[市町村]|(?=の[@#の]*天気))"
)
_JAPANESE_WORD = (
    f"{_HIRAGANA_NAME}|"
    r"(?:さいたま|つくば|いわき|ひたちなか|とうきょう|おおさか|むつ(?=市)|うるま|よこはま|なごや|さっぽろ|ふくおか"
    r"|あきる野|みなとみらい|[一-鿿々ァ-ヺー・])"
    r"(?:[一-鿿々ァ-ヺー・]|(?<=[霞丘由江])[がの](?=[関丘島])|(?<=県)(?:さいたま|つくば|いわき))*"
)
# What a name may run straight into, as in "東京天気".
_SUBJECTS = any_of("""
    天気.* 天候.* 気象.* 予報 (?:最[高低]|平均|予想|体感|外)?気温.* 温度 湿度 気候 気圧 降[水雨雪].* 積雪.* 紫外線.*
    風[速向].* (?:[大小豪雷梅]|暴風)?雨[具量天雲]? [大吹]?雪 熱帯.* [高低]気圧 台風 [強暴]風 肌寒 ^[風霧雷嵐雲傘] 日傘
    快?晴天? 曇 [暑寒暖涼]$ 日[没焼] 時刻 時間 何[時日曜度月].*
""")
_LINK = r" ?(?:,? ?(?:and|or|&|vs\.?)(?: in)?|,|と|や|、|および) ?"


class Name(NamedTuple):
    start: int
    end: int


def candidates(sentence: Sentence) -> list[Name]:
    """Every run of words that could be a name, in order."""
    rest = sentence.rest
    names: list[Name] = []
    for word in re.finditer(_WESTERN_WORD, rest):
        stem = word[0].removesuffix("'s")
        end = word.start() + len(stem)
        if not _is_name_word(sentence, Name(word.start(), end)):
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


def _is_name_word(sentence: Sentence, word: Name) -> bool:
    before, spelling = sentence.rest[: word.start], sentence.rest[word.start : word.end]
    if spelling.isdigit():
        return is_capitalised(sentence, word)  # Three Rivers
    if has(r"\d$", before):
        return False
    if has(r"[a-z], ?$", before) and re.fullmatch("[A-Z]{2}", sentence.quote(*word)):
        return is_capitalised(sentence, word)  # A state, though OR and ME are also words.
    if spelling in gazetteer.ENGLISH_IF_CAPITALISED:
        alone = sentence.written == spelling.title()
        return alone or (is_capitalised(sentence, word) and _invites_name(sentence, word.start))
    return spelling not in gazetteer.ENGLISH_NON_NAMES or sentence.rest.startswith("the hague", word.start)


def _invites_name(sentence: Sentence, position: int) -> bool:
    """Whether the word before is a preposition, or the start of a name."""
    previous = re.search(r"([a-z]+) $", sentence.rest[:position])
    if previous is None:
        return False
    if previous[1] in gazetteer.ENGLISH_NON_NAMES:
        return previous[1] in ("in", "for", "at", "near", "about")
    return is_capitalised(sentence, Name(*previous.span(1)))


def _continues(sentence: Sentence, name: Name, word: Name) -> bool:
    """Whether the word carries the name on: "New York", "Paris, Texas", "Isle of Man"."""
    first, gap, second = (sentence.rest[a:b] for a, b in (name, (name.end, word.start), word))
    if gap in (", ", ","):
        two_cities = first in gazetteer.CITIES and any(city.split()[0] == second for city in gazetteer.CITIES)
        return "," not in first and not two_cities
    if gap in (" of ", " on ", " of the "):
        return has(r"(?:isle|republic|district|gulf|bay|states|stoke|city|federation)$", first)
    return gap == " "


def with_neighbours(sentence: Sentence, names: list[Name], places: list[Name]) -> list[Name]:
    """The places, and the names that are listed together with one of them."""
    chosen = set(places)
    neighbours = list(pairwise(names))
    for one, other in neighbours + neighbours[::-1]:
        if chosen & {one, other} and re.fullmatch(_LINK, sentence.rest[one.end : other.start]):
            chosen |= {one, other}
    return sorted(chosen)


def without(sentence: Sentence, names: list[Name]) -> str:
    """`sentence.rest` with spaces for the names, so that Hot Springs says nothing about the heat."""
    rest = sentence.rest
    for start, end in names:
        rest = rest[:start] + " " * (end - start) + rest[end:]
    return rest


def quote_all(sentence: Sentence, names: list[Name]) -> tuple[str, ...]:
    """The names as written. Of 北海道の札幌 only the narrower is kept."""
    wider = {one for one, other in pairwise(names) if sentence.rest[one.end : other.start] == "の"}
    return tuple(dict.fromkeys(sentence.quote(*name) for name in names if name not in wider))


def is_known(sentence: Sentence, name: Name) -> bool:
    return gazetteer.is_known(sentence.rest[name.start : name.end].split(",")[0])


def is_title(sentence: Sentence, name: Name) -> bool:
    """Whether the name is several capitalised words, which then mean nothing of their own: Story City."""
    return " " in sentence.quote(*name) and sentence.quote(*name).istitle()


def is_capitalised(sentence: Sentence, name: Name) -> bool:
    return name.start > 0 and sentence.quote(*name)[0].isupper() and not sentence.written.isupper()
