"""Messages that are nothing but a day, a time or a place: "明後日は？", "and in Osaka?"."""

import re

from chatbot.language.meaning import HOME
from chatbot.language.names import (
    Name,
    candidates,
    is_capitalised,
    is_known,
    quote_place,
    with_neighbours,
    without,
)
from chatbot.language.patterns import has, vocabulary
from chatbot.language.sentence import Sentence
from chatbot.language.weather_words import ANY_UNIT

_FILLER = vocabulary(
    """
    and or but so then what_about how_about about around at in on for of from to until between near the it_is that_is
    like please pls thanks ok okay well um+ uh+ hm+ oh ah yes no actually maybe perhaps say
    let's that's thank_you i_mean i_meant i_think i_guess i'm i_am i_live i'd make(?:_it)? try instead also too again
    just only same early late later ish sharp roughly approximately sorry over there would fine works oops wait not rather
    than that back before after till one
    """,
    """
    それじゃあ? それでは それなら その日? ありがとう(?:ございます)? なるほど じゃあ? では ちなみに あと やっぱり?
    え[ーっえ]*と あの[ーう]? う[ー〜~]*ん はい いや (?:違|ちが)う
    たぶん 多分 だいたい 大体 とりあえず お?(?:願|ねが)い(?:いた|致)?(?:します)? よろしく ください 教えて おしえて 知りたい
    どうなる? どう いかが でしょう だったら? でしたら? だと なら です だよ だ かな[あー]? (?:が|で)いい に?して にします
    の(?:方|ほう|場合) [ごこ]ろ 頃 [くぐ]らい あたり 辺り 前後 過ぎ すぎ 以降 ちょうど 周辺 付近 から まで って
    ごめん(?:なさい|ね)? すみません 間違え(?:まし)?た じゃな(?:くて?|い) さらに それぞれ それ あ
    に?住んで(?:い?ます|い?る) に?います [はのでにとやもかねよを]
    """,
)
_ASKS_ABOUT = r"^(?:は|では|なら|だと|だったら|の(?:方|ほう|場合))"


def is_filler(sentence: Sentence, names: list[Name]) -> bool:
    """Whether nothing that matters is left once the days, the times and these names are gone."""
    rest = without(sentence, names)
    return not re.search(r"\w", re.sub(f"{ANY_UNIT}|{_FILLER}", "", rest, flags=re.ASCII))


def names_besides_filler(sentence: Sentence) -> list[Name]:
    filler = [m.span() for m in re.finditer(rf"{ANY_UNIT}|{_FILLER}|\b[fc]\b", sentence.rest, re.ASCII)]
    return [
        name for name in candidates(sentence) if not any(a <= name.start and name.end <= b for a, b in filler)
    ]


def fragment_places(sentence: Sentence, places: list[Name]) -> list[Name] | None:
    """The places in a fragment, which may be none, or None if the sentence is not a fragment."""
    names = names_besides_filler(sentence)
    homes = [name for name in places if quote_place(sentence, name) == HOME]
    if not is_filler(sentence, names + homes) or has(r"\bthanks for\b", sentence.text):
        return None
    offered = with_neighbours(sentence, names, [name for name in names if _is_offered(sentence, name)])
    return sorted(offered + homes) if offered == names else None


def _is_offered(sentence: Sentence, name: Name) -> bool:
    """Any word alone could be a village somewhere, so an unknown one has to be put forward as a place."""
    before, after = sentence.rest[: name.start], sentence.rest[name.end :]
    return (
        is_known(sentence, name)
        or has(r"\bin $", before)
        or (has(_ASKS_ABOUT, after) and not before.endswith("の"))
        or (is_capitalised(sentence, name) and has(r"\b(?:about|and|for) $", before))
    )
