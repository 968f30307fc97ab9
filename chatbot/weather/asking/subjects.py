"""A message may have several subjects. The places and days of one must not leak into the call for another."""

import datetime as dt
import re

from chatbot.language.meaning import Intent, Reading, Unread
from chatbot.language.patterns import has
from chatbot.language.places import home_place, places_named, says_then, says_there
from chatbot.language.reading import read, read_when
from chatbot.language.replies import is_new_request
from chatbot.language.sentence import LONGEST
from chatbot.plaintext import fold
from chatbot.weather.asking.lookup import WEATHER, Lookup

# The stop of "St. Louis" or "Sept. 9" ends nothing.
_BOUNDARY = (
    r"(?i)(?<=[?!。？！\n])|(?<=\w{4}\.|.\d[ap]m\.|...\d\.) (?=[a-z])|(?<=[とて]、)"
    r"|(?:, |,? (?=(?:and|also|but)\b))(?=(?:(?:and|also|but),? )?(?:wh|how\b|is\b|will\b|tell\b))"
)
# Not "when I land" or 行くと、, which set the scene.
_OPEN_QUESTION = (
    r"^\W*(?:and )?(?:wh(?:at|o|y|en|ere|ich)|how|tell|explain)\b(?! (?:i|we|he|she|they|my|the|about)\b)"
    r"|(?:は\?|教えて|[^ぁ-ゖ]と、)\W*$|[何誰](?![かも])"
)


def words_about(intent: Intent, text: str, now: dt.datetime) -> str:
    """The clauses that ask for the weather, or for a date. With a model, the others are the model's to read."""
    # What comes before けど is the setting of a forecast (明日大阪出張なんだけど), but seldom of the clock.
    clauses = _clauses(text.replace("けど", "けど。") if intent == "date" else text, now)
    kept = [words for words, reading in clauses if reading.intent == intent or reading.fragment]
    return text if len(kept) == len(clauses) else " ".join(kept)


def borrowed(reading: Reading, text: str, now: dt.datetime) -> list[Unread]:
    """Doubts about a place or a day that only another question names: "Who founded Paris? What time is it?"."""
    clauses = [] if reading.whole else _clauses(text, now)
    kept = [
        words
        for words, each in clauses
        if each.intent == reading.intent or each.fragment or not has(_OPEN_QUESTION, fold(words))
    ]
    if len(kept) == len(clauses) or (own := read(" ".join(kept), now)).intent != reading.intent:
        return []
    doubts = [Unread("place", "", reading.places)] if set(reading.places) - set(own.places) else []
    if reading.when.date and own.when.date != reading.when.date:
        days = dict.fromkeys(map(str, (reading.when.date, own.when.date or now.date())))
        doubts += [Unread("day", "", tuple(days))] if len(days) > 1 else []
    return doubts


def in_its_setting(lookup: Lookup, text: str, now: dt.datetime) -> Lookup:
    """After "I'm off to Sendai on Friday", neither home nor today goes without saying."""
    clauses = re.split(_BOUNDARY, text) if len(text) <= LONGEST else []
    said = " ".join(each for each in clauses if not (is_new_request(each) or home_place(each)))
    day, asked = read_when(said, now).date, now.date() if lookup.time == "now" else lookup.date
    if lookup.tool != WEATHER or (day and (day < now.date() or asked not in (None, day))):
        return lookup
    if not (lookup.place or lookup.withheld) and (places := places_named(said)):
        lookup = lookup.doubting(Unread("place", "", tuple(places)))
    if day and not asked and day != now.date():
        lookup = lookup.doubting(Unread("day", "", (str(day), str(now.date()))))
    return lookup


def _clauses(text: str, now: dt.datetime) -> list[tuple[str, Reading]]:
    """Empty if there is only one, or if "there" or "then" ties them together."""
    clauses = (
        []
        if len(text) > LONGEST
        else [each.strip() for each in re.split(_BOUNDARY, text) if has(r"[^\s?!]", each)]
    )
    if len(clauses) < 2 or says_there(clauses[-1]) or says_then(clauses[-1]):
        return []
    return [(words, read(words, now)) for words in clauses]
