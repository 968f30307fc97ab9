"""Runs of words that could be a place's name. `places` decides which of them are."""

import re
from itertools import pairwise
from typing import NamedTuple

from chatbot.language import gazetteer
from chatbot.language.meaning import HOME
from chatbot.language.patterns import any_of, has
from chatbot.language.sentence import Sentence

_LETTER = "a-zà-ɏͰ-ӿḀ-ỿ가-힣"
_WESTERN_WORD = rf"\d+|[{_LETTER}][{_LETTER}'-]*(?:(?<=\bst)\.|(?<=\bmt)\.|(?<=\bft)\.)?"
# Hiragana is mostly grammar, so a name in it needs 市, の天気 or は雨 after it.
_HIRAGANA_NAME = (
    r"(?:^|(?<=[@#][の、 ]))"
    r"(?![こそあど](?:[のこれっ]|ち[らの]|そこ|たり)|うち|わたし|ぼく|いつ|ところで|ちなみに|じゃあ|では|すみ|ねえ"
    r"|あなた|まず|だいたい|おおよそ|ほんと|ふつう|あと|つぎ|そと|みんな)"
    r"[ぁ-ねは-ゖ]{2,8}(?:[市町村]|(?=の[@#の]*天気)|(?<=[ぁ-ゖ]{3})(?<!のほう|あいだ)(?=は[雨雪晴寒暑]))"
)
_JAPANESE_WORD = (
    rf"{_HIRAGANA_NAME}|(?:さいたま|つくば|いわき|ひたちなか|むつ(?=市)|うるま|あきる野|みなとみらい|お(?=台場)|[一-鿿々ァ-ヺー・])"
    r"(?:[一-鿿々ァ-ヺー・]|(?<=[霞丘由江丸])[がの](?=[関丘島内])|(?<=県)(?:さいたま|つくば|いわき))*"
)
AT_HOME = "home|here|自宅|うち|家|ここ|こっち|こちら"
TRAVEL = "(?:出張|旅行|観光|遠征|帰省|留学|滞在|赴任)"
# Words that make another place of a known one: New London, Kansas City.
_RENAMES = r"\b(?:new|port|san|fort|lake|st|mount|little|north|south|east|west|city|beach|springs|falls|heights|island)\b"
# What a name may run straight into, as in "東京天気".
_SUBJECTS = any_of("""
    天気.* 天候.* 気象.* 予報 (?:最[高低]|平均|予想|体感|外)?気温.* 温度 湿度 気候 気圧 降[水雨雪].* [雨雪]降 積雪.* 紫外線.*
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
        stem = re.sub(
            rf"(?:{_SUBJECTS}|周辺|付近|近辺|在住|方面|(?<=[ァ-ヺー])行|(?<=[都府県市])内|(?<=..){TRAVEL}.*)$",
            "",
            word[0],
        )
        if stem:
            names.append(Name(word.start(), word.start() + len(stem)))
    names = [part for name in names for part in _known_within(sentence, name) or [name]]
    return sorted(name for name in names if gazetteer.could_be_name(rest[name.start : name.end]))


def _known_within(sentence: Sentence, name: Name) -> list[Name]:
    """The places buried in a longer run, as in "my aunt's Sapporo flat" and 大阪城見物."""
    run, known = sentence.rest[name.start : name.end], gazetteer.table().names
    if is_known(sentence, name) or "," in run or has(_RENAMES, run) or is_title(sentence, name):
        return []
    western = has(f"[{_LETTER}]", run)
    edges = [m.span() for m in re.finditer(r"[^ -]+" if western else "[ァ-ヺー]+|.", run)]
    found: list[Name] = []
    for start, _ in edges:
        ends = [end for _, end in edges if run[start:end].removesuffix("'s") in known and end - start > 1]
        if (
            ends
            and not (found and name.start + start < found[-1].end)
            and not has("^[語人酒食料風製産犬海]", run[ends[-1] :])
        ):
            found.append(Name(name.start + start, name.start + ends[-1]))
    if len(found) > 1 and found[0].end + western == found[1].start:  # paris texas, 神奈川横浜
        return [Name(found[0].start, found[-1].end)]
    if (
        found
        and western
        and found[0].start > name.start
        and "'s" not in run
        and has(r"\b(?:in|for|at) $", sentence.rest[: name.start])
    ):
        return []  # Lenexa Kansas
    return found


def _is_name_word(sentence: Sentence, word: Name) -> bool:
    before, spelling = sentence.rest[: word.start], sentence.rest[word.start : word.end]
    if spelling.isdigit():
        return is_capitalised(sentence, word)  # Three Rivers
    if has(r"\d$", before):
        return False
    if has(r"[a-z], ?$", before) and re.fullmatch("[A-Z]{2}", sentence.quote(*word)):
        return is_capitalised(sentence, word)  # A state, though OR and ME are also words.
    if spelling in gazetteer.ENGLISH_IF_CAPITALISED:
        town = spelling in gazetteer.table().towns and has(r"\bin $", before)
        return (
            town
            or sentence.written == spelling.title()
            or (is_capitalised(sentence, word) and _invites_name(sentence, word.start))
        )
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
        _, towns, capitals, _ = gazetteer.table()
        two_cities = first in towns and any(city.split()[0] == second for city in towns)
        two_cities |= first in capitals and second in (capitals | towns) - {first}
        two_cities |= (
            first in towns and second in capitals and has("^(?:,| or | and )", sentence.rest[word.end :])
        )
        region = gazetteer.is_known(second) or is_capitalised(sentence, word) or len(second) == 2
        return "," not in first and not two_cities and (region or first not in towns)
    if gap in (" of ", " on ", " of the "):
        return has(r"(?:isle|port|republic|district|gulf|bay|states|stoke|city|federation)$", first)
    if gap == "'s ":
        return is_capitalised(sentence, word) and not is_known(sentence, word)
    if gap != " " or gazetteer.is_known(f"{first} {second}"):
        return gap == " "
    if is_capitalised(sentence, word):  # "Neighbouring Delft"
        return not (sentence.quote(*name).islower() and has("(?:ing|ed)$", first))
    return not (is_capitalised(sentence, name) and is_known(sentence, name) and len(second) > 3)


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


def narrowest(sentence: Sentence, names: list[Name]) -> list[Name]:
    """北海道の札幌 is one place. Of 群馬の草津 and "Paris in Texas", the region picks among namesakes, and so stays."""
    table, kept = gazetteer.table(), names[:1]
    for name in names[1:]:
        gap = sentence.rest[kept[-1].end : name.start]
        if gap not in ("の", " in "):
            kept.append(name)
            continue
        wide, narrow = (kept[-1], name) if gap == "の" else (name, kept[-1])
        is_region = sentence.rest[wide.start : wide.end] in table.names - table.towns
        picks = is_region and not (gap == "の" and sentence.rest[name.start : name.end] in table.names)
        kept[-1] = Name(kept[-1].start, name.end) if picks else narrow
    return kept


def quote_all(sentence: Sentence, names: list[Name]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(quote_place(sentence, name) for name in names))


def quote_place(sentence: Sentence, name: Name) -> str:
    at_home = has(f"^(?:{AT_HOME})$", sentence.rest[name.start : name.end])
    return HOME if at_home else re.sub("(?i) in ", ", ", sentence.quote(*name))


def is_known(sentence: Sentence, name: Name) -> bool:
    return gazetteer.is_known(sentence.rest[name.start : name.end].split(",")[0])


def is_title(sentence: Sentence, name: Name) -> bool:
    """Whether the name is several capitalised words, which then mean nothing of their own: Story City."""
    return " " in sentence.quote(*name) and sentence.quote(*name).istitle()


def is_capitalised(sentence: Sentence, name: Name) -> bool:
    return (
        name.start > 0
        and sentence.quote(*name)[0].isupper()
        and not (sentence.written.isupper() and sentence.written.isascii())
    )
