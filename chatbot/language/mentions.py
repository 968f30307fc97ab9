"""The days, times, places and units of a message in order: which are taken back, and which belong together."""

import re
from itertools import pairwise
from typing import NamedTuple

from chatbot.language.dates import TURN, is_past
from chatbot.language.gazetteer import ENGLISH_NON_NAMES
from chatbot.language.meaning import Slot
from chatbot.language.names import TRAVEL, Name, is_known
from chatbot.language.patterns import has
from chatbot.language.places import says_there
from chatbot.language.sentence import Sentence
from chatbot.language.unread import content_words
from chatbot.language.weather_words import ANY_UNIT, WEATHER_WORD

_TO = " ?(?:to|until|till?|through|[-~]|から) ?"
_DAYS = rf"(?<=between )@+ and @+|@+と@+(?=の間)|@+(?:(?:{_TO}| of | on | |の)@+)*"
_TIMES = rf"(?<=between )#+ and #+|#+(?:(?:{_TO}| in the | at | |の)#+)*"
_ADJACENT = r"[ のを]*(?:(?:at|in|on|of|the) )*"
_LISTED = (
    r"\b(?:and|or|vs|versus|than|then|above|below|compared|with|both|too)\b|[&・]|(?<![ぁ-ゖー])と|や(?!な)|より|それとも"
    r"|^[か、,/ ]*$"
)
_NO_LINK = r"^(?: | on | \w+ing |は)$"
_BREAK = r"\b(?:and|or|then|than|vs)\b|[,;.、。と]|より"
_DENIED_BEFORE = (
    r"(?:\b(?:not|no|(?:any|every)\w* ?\w* but|rather than|instead of|except|other than|apart from|forget|never mind|skip)"
    r"|n'?t (?:care about|mean|need|want|do|use|understand))(?: (?:in|on|at|for|about|the))* $"
)
_DENIED_AFTER = (
    r"^(?:の(?:こと|天気|話))?(?:(?:じゃ|や|では?)な(?:くて?|かった|い(?![かの?]))|以外"
    r"|は(?:もう)?(?:いい|どうでも|いらな|やめ|[わ分]か[らり]|中止|無理))"
)
_CORRECTION = r"\b(?:scratch that|i meant?|make (?:that|it)|sorry|no|wait|actually|oops)\b|いや|ごめん|やっぱ|間違|もとい|訂正"
_ORIGIN_BEFORE, _ORIGIN_AFTER = (
    r"\b(?:from|out of|leav\w+|depart\w*|live in) $",
    r"^(?:から|[を]?[#@の]*[出発]|に住|在住)",
)
# The old day or hour of a plan that has moved. It makes no range with the new one.
_MOVED = (
    r"(?:mov|push|chang|shift|switch|postpon|reschedul)ed(?: \w+)? (from [@#]+ to )[@#]"
    r"|([@#]+から)[@#]+に(?:[変延移]|なっ|なりま|ずれ)"
)
_GONE_BY = "today|yesterday|last|ago|今日|[昨先前]|きのう|おととい"
_CLAUSE_END = r"[.,;!?。、] ?|\bbut\b|けど"
_CALLED_OFF = r"\b(?:not|cancel+ed|skip\w*|instead)\b|n't|'s off\W*$|(?<!が)な[いく]|中止|やめ|キャンセル"
# What makes the place of an aside the place of the question.
_BOUND_FOR = rf"[@#]|\b(?:to|in|at|for|visiting|mean|doing)\b|{TRAVEL}|[行着来泊帰]|に[い居]|で"
_OF_PEOPLE = ("see", "say", "says", "think", "tell", "know")  # Elsewhere they only frame a question.


class Mention(NamedTuple):
    start: int
    end: int
    slot: Slot


def mentions(sentence: Sentence, places: list[Name]) -> list[Mention]:
    """Those of a sentence whose days and times have been taken. A range is one mention."""
    patterns: dict[Slot, str] = {"day": _DAYS, "time": _TIMES, "unit": ANY_UNIT}
    found = [
        Mention(*match.span(), slot)
        for slot in patterns
        for match in re.finditer(patterns[slot], sentence.rest, re.ASCII)
    ]
    return sorted(found + [Mention(*name, "place") for name in places])


def _gap(sentence: Sentence, one: Mention, other: Mention) -> str:
    return sentence.rest[min(one.end, other.end) : max(one.start, other.start)]


def is_now(sentence: Sentence, mention: Mention) -> bool:
    """Not of "this time tomorrow", which is spelt as "now" too."""
    now = has(r"^(?:(?:right |just )?now|current\w*|at the moment|今|いま|現在)$", _words(sentence, mention))
    return now and not has("time|時|頃|ごろ", sentence.quote(mention.start, mention.end))


def _rival(sentence: Sentence, one: Mention, other: Mention) -> bool:
    """Whether the two answer the same question. "Now" is a day as well as a time."""
    slots = {one.slot, other.slot}
    return len(slots) == 1 or (
        slots == {"day", "time"} and (is_now(sentence, one) or is_now(sentence, other))
    )


def taken_back(sentence: Sentence, said: list[Mention]) -> tuple[list[tuple[int, int]], list[Mention]]:
    """The spans that are denied, corrected or mere background; and the denials that nothing replaces."""
    rest = sentence.rest
    spans = [moved.span(moved.lastindex or 0) for moved in re.finditer(_MOVED, rest)]
    dropped = _mere_nows(sentence, said)
    bare = []
    for mention in said:
        before = re.search(_DENIED_BEFORE, rest[: mention.start])
        after = re.match(_DENIED_AFTER, rest[mention.end :])
        if not (before or after) or (
            before and has(r"\b(?:or|if|will it|is it) not", rest[: mention.start][-16:])
        ):
            continue
        replaced = _replaced(sentence, said, mention, onwards=bool(before))
        repeated = any(m != mention and _words(sentence, m) == _words(sentence, mention) for m in said)
        dropped.update(replaced or [mention])
        excepted = has("except|other than|apart|以外", (before or after or [""])[0])
        settled = mention in replaced if mention.slot == "place" else replaced
        bare += [] if (settled and not excepted) or repeated else [mention]
        spans.append(before.span() if before else (mention.end, mention.end + len(after[0] if after else "")))
    for turn in re.finditer(f"{_CORRECTION}|{TURN}", rest, re.ASCII):
        later = [m for m in said if m.start >= turn.end() and m not in dropped]
        if has(r"\b(?:than|too|compared?|as)\b|より|[@#]も|比べ", rest[turn.end() :]):
            continue
        clause, *others = re.split(TURN, rest[turn.end() :], flags=re.ASCII)
        aside = [m for m in later if m.start < turn.end() + len(clause)]
        asks_later = has(WEATHER_WORD, " ".join(others)) and not has(WEATHER_WORD, clause)
        if asks_later and not has(_CORRECTION, turn[0]) and all(m.slot != "place" for m in aside):
            later = later[len(aside) :]  # "Free tomorrow but working Friday" does not say which is meant.
        history = is_past(sentence.text[: turn.start()]) and not is_past(sentence.text)
        for earlier in (m for m in said if m.end <= turn.start()):
            if any(_rival(sentence, earlier, other) for other in later) or (
                history and earlier.slot == "day" and has(_GONE_BY, _words(sentence, earlier))
            ):
                dropped.add(earlier)
    places = [m for m in said if m.slot == "place" and m not in dropped]
    if here := re.search(
        rf"(?:{TURN}|[,、]).*(?:\b(?:here|about us|about me)\b|こっち|こちら)(?!より|と)", rest, re.ASCII
    ):
        dropped.update(
            m for m in places if m.end <= here.start() and not has(r"\b(?:than|or|and|vs)\b", here[0])
        )
    origins = {m for m in places if has(_ORIGIN_BEFORE, rest[: m.start]) or has(_ORIGIN_AFTER, rest[m.end :])}
    for origin in origins if len(origins) < len(places) else ():
        dropped.update(_replaced(sentence, said, origin, onwards=True))
    if (
        spans
        and (ending := re.search(r"(?:だっ|でし)た\W*$", rest))
        and any(m.end == ending.start() for m in said)
    ):
        spans.append(ending.span())  # Of a correction, and so no past tense.
    return spans + [(m.start, m.end) for m in dropped], bare


def _mere_nows(sentence: Sentence, said: list[Mention]) -> set[Mention]:
    """The "now" of "it's now Sunday, rain at noon?" only brings in the day."""
    if sum(m.slot == "time" for m in said) < 2:
        return set()
    before_days = ((one, _gap(sentence, one, day)) for one, day in pairwise(said) if day.slot == "day")
    return {one for one, gap in before_days if is_now(sentence, one) and has(_NO_LINK, gap)}


def left_behind(sentence: Sentence, said: list[Mention], spans: list[tuple[int, int]]) -> list[Mention]:
    """Places that went with another day than the one asked about: "I'm in Osaka today. Will it rain on Friday?"."""
    *aside, question = re.split(TURN, sentence.rest.rstrip("。"), flags=re.ASCII)
    end, kept = len(sentence.rest.rstrip("。")) - len(question), [m for m in said if m[:2] not in spans]
    moved_on = any(m.slot == "day" and m.end <= end and m not in kept for m in said)
    if not moved_on or has(f"{WEATHER_WORD}|{_CORRECTION}|{TRAVEL}|[行着]| to ", " ".join(aside)):
        return []
    places = [m for m in kept if m.slot == "place"]
    return [] if says_there(question) or (places and places[-1].end > end) else places


def is_in_passing(sentence: Sentence, place: Mention, alone: bool) -> bool:
    """Whether the weather may not be wanted for it. Unless it is the one place named, only a negation counts."""
    before, after = sentence.rest[: place.start], sentence.rest[place.end :]
    start = max((turn.end() for turn in re.finditer(_CLAUSE_END, before)), default=0)
    end = place.end + len(re.split(_CLAUSE_END, after)[0])
    clause = sentence.rest[start:end]
    aside = has(WEATHER_WORD, sentence.rest) and not has(WEATHER_WORD, clause)
    if aside and has(_CALLED_OFF, clause):
        return True
    if not alone:
        return False
    if (is_past(sentence.text[start:end]) and not is_past(sentence.text)) or has(
        r"\b(?:from|with|my \w+) $", before
    ):
        return True
    if has("^(?:から|と[会一遊飲])|^(?:の|に住ん)[^@#、]{1,6}が(?!ある|あっ)", after if aside else after[:2]):
        return True
    says_more = content_words(before[start:] + " " + after[: end - place.end])
    if aside and says_more and not (has(_BOUND_FOR, clause) or says_there(sentence.text)):
        return True
    return _is_part_of_a_phrase(sentence, place, aside)


def _is_part_of_a_phrase(sentence: Sentence, place: Mention, aside: bool) -> bool:
    """An unread word that touches a name may make something else of it: "Kobe beef", "north of Osaka", 大阪の隣."""
    before, after = (
        re.sub(
            f"{WEATHER_WORD}|{ANY_UNIT}|{TRAVEL}|[行着来泊周付方発辺]|[市都府県]?内|[何外]",
            "*",
            side,
            flags=re.ASCII,
        )
        for side in (sentence.rest[: place.start], sentence.rest[place.end :])
    )
    if not is_known(sentence, Name(*place[:2])) and has("^[、暑寒暖涼]", sentence.rest[place.end :]):
        return True  # It stands where a form of address or an adverb would.
    if has(r"^[一-鿿ァ-ー](?!\*)" if aside else r"^の?[一-鿿ァ-ー]++(?![*な])", after):
        return True
    if has(r"\b(?:(?:next|close) to|outside(?: of)?|[a-z]+(?<!city) of) $", before):
        return not aside
    if has(r"\b(?:in|to|for|at|near|of|visiting) $", before):
        return False
    beside = re.findall(r"([a-z']+) $", before) + re.findall(r"^ ([a-z']+)", after)
    return not after.startswith(" *") and any(
        w in _OF_PEOPLE or {w, w.removesuffix("s")}.isdisjoint(ENGLISH_NON_NAMES) for w in beside
    )


def _replaced(sentence: Sentence, said: list[Mention], mention: Mention, onwards: bool) -> list[Mention]:
    """All of "not Friday morning" goes, as far as something else is offered for it."""
    phrase = [mention]
    for other in [m for m in said if m > mention] if onwards else [m for m in said[::-1] if m < mention]:
        if other.slot not in {m.slot for m in phrase} and re.fullmatch(
            _ADJACENT, _gap(sentence, phrase[-1], other)
        ):
            phrase.append(other)
    return [m for m in phrase if any(_rival(sentence, m, other) for other in said if other not in phrase)]


def _words(sentence: Sentence, mention: Mention) -> str:
    return sentence.text[mention.start : mention.end]


def clauses(sentence: Sentence, said: list[Mention]) -> list[list[Mention]]:
    """The mentions that belong together. A clause takes what it lacks from the nearest that has it."""
    groups: list[list[Mention]] = [[]]
    for mention in (m for m in said if m.slot != "unit"):
        group = groups[-1]
        same = [index for index, other in enumerate(group) if _rival(sentence, other, mention)]
        tail = [*group[same[-1] :], mention] if same else []
        if (
            len(tail) == 3
            and tail[1].slot == "day"
            and has("^ (?:on )?@+ $", _gap(sentence, tail[0], mention))
        ):
            tail = []  # "At 8 tomorrow night" is one time.
        if len(tail) > 2 or (tail and tail[0].slot != mention.slot and has(_LISTED, _gap(sentence, *tail))):
            breaks = [later for one, later in pairwise(tail) if has(_BREAK, _gap(sentence, one, later))]
            cut = breaks[-1] if breaks else mention
            groups[-1:] = [[m for m in group if m < cut], [m for m in group if m >= cut]]
        groups[-1].append(mention)

    def borrowed(index: int, slot: Slot) -> list[Mention]:
        if any(m.slot == slot or (slot == "day" and is_now(sentence, m)) for m in groups[index]):
            return []
        lenders = [*groups[:index][::-1], *groups[index + 1 :]]
        dated = any(m.slot == "day" for m in said)
        offers = (
            [m for m in each if m.slot == slot and not (dated and is_now(sentence, m))] for each in lenders
        )
        return next(filter(None, offers), [])

    return [
        sorted(group + borrowed(i, "place") + borrowed(i, "day") + borrowed(i, "time"))
        for i, group in enumerate(groups)
    ]


def are_listed(sentence: Sentence, same_slot: list[Mention]) -> bool:
    """Whether all are asked about, as in "Tokyo and Osaka", and not just in the same sentence."""
    gaps = [_gap(sentence, one, other) for one, other in pairwise(same_slot)]
    # Of "an exam on Thursday and a match on Saturday", the question's own words may pick one.
    rest = re.sub(WEATHER_WORD, lambda word: " " * len(word[0]), sentence.rest, flags=re.ASCII)
    _, *question = re.split(TURN, rest[same_slot[-1].end :], flags=re.ASCII) if gaps else [""]
    picks = content_words(" ".join(question)) and any(map(content_words, gaps))
    return not picks and all(has(_LISTED, gap) for gap in gaps)
