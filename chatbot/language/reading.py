"""What a message asks for."""

import datetime as dt
import re
from dataclasses import replace
from functools import partial

from chatbot.language import date_words, weather_words
from chatbot.language.almanac import Holidays
from chatbot.language.dates import is_past
from chatbot.language.fragments import fragment_places
from chatbot.language.meaning import DAILY_TOPICS, DateTopic, Part, Reading, Slot, Unread, When
from chatbot.language.mentions import are_listed, left_behind, mentions, taken_back
from chatbot.language.named_days import NAMED_DAY
from chatbot.language.names import Name, is_title, narrowest, quote_all, without
from chatbot.language.parts import Reader, pair_up
from chatbot.language.patterns import has
from chatbot.language.places import find_places
from chatbot.language.purposes import wants_other_work
from chatbot.language.sentence import Sentence
from chatbot.language.unread import content_words, leftover, nouns, unread
from chatbot.language.when import take_when
from chatbot.language.zones import has_utc_offset, zone_cities

_MOST_MENTIONS = 24  # Of days, times and places. Each is read again by itself.
_WIKI = r"(?:wikipedia|wiki|ウィキペディア|ウィキ)"
_LOOK_UP = r"(?:調べ|検索|探し|教え|引い)[ぁ-ゖ下願]*"
_SEARCHES = (
    rf"(?:search|check|ask|look (?:in|on)) (?:on |in )?{_WIKI} (?:for|about) (.+)",
    rf"(?:search(?: for)?|look ?up|find|tell me about) (.+?) (?:on|in|from|using) {_WIKI}",
    rf"look (.+?) up (?:on|in) {_WIKI}",
    rf"what does {_WIKI} say about (.+)",
    rf"{_WIKI}で、? ?(.+?)(?:について|のことを?|を|とは)?{_LOOK_UP}",
    rf"(.+?)(?:について|のことを?|を)、? ?{_WIKI} ?で{_LOOK_UP}",
    rf"(?:search )?{_WIKI}(?: search(?: for)? |: ?| (?!is|was|has))(.+)",
)


def read(
    text: str, now: dt.datetime, holidays: Holidays | None = None, *, bare_numbers: bool = False
) -> Reading:
    """With `bare_numbers`, as in a reply to "what time?", a number alone is an hour."""
    message = _Message(text, now, holidays, bare_numbers)
    sentence, names, when = message.sentence, message.names, message.when
    if query := _wikipedia_query(sentence):
        return Reading("search", When(), query=query)
    if wants_other_work(without(sentence, [name for name in names if is_title(sentence, name)])):
        return Reading("other", when)
    words = content_words(leftover(sentence, names))
    if weather_words.asks_weather(sentence, without(sentence, names), not words and len(sentence.text) > 4):
        return message.as_weather(names)
    if topic := date_words.date_topic(sentence, without(sentence, names)):
        return message.as_date(topic)
    offered = fragment_places(sentence, names)
    if offered is not None and (offered or has("[@#]", sentence.rest) or message.units):
        return replace(message.as_weather(offered), intent="other", fragment=True)
    # "How is Saturday looking in Kobe?" and "what about thrusday?" have no other subject.
    reading = message.as_weather(names)
    if len(words) == 1 and any(each.slot == "day" and each.guesses for each in reading.unread):
        return replace(reading, intent="other", fragment=True)
    setting = bool(names) + (when != When()) + bool(reading.comparison or reading.units)
    if (
        setting > 1
        and len(words) <= 1 + 2 * bool(reading.comparison)
        and weather_words.asks_how_it_is(sentence)
    ):
        return reading
    return Reading("other", when)


def read_when(text: str, now: dt.datetime) -> When:
    return _Message(text, now, None, bare_numbers=False).when


class _Message:
    """A sentence with its days, times and places found, and without those that it takes back."""

    def __init__(self, text: str, now: dt.datetime, holidays: Holidays | None, bare_numbers: bool) -> None:
        self.now = now
        self.take: Reader = partial(take_when, holidays=holidays, bare_numbers=bare_numbers)
        whole = self.sentence = Sentence(text)
        self.when, self.names = self.take(whole, now), find_places(whole)
        if len(said := mentions(whole, narrowest(whole, self.names))) > _MOST_MENTIONS:
            whole = self.sentence = Sentence("")
            self.when, self.names, said = When(), [], []
        spans, denied = taken_back(whole, said)
        spans += weather_words.denied_topics(whole)
        self.doubts = [Unread(m.slot, whole.quote(m.start, m.end), why="denied") for m in denied]
        self.doubts += [Unread("place", "", (whole.quote(*m[:2]),)) for m in left_behind(whole, said, spans)]
        if spans:
            self.sentence = whole.afresh(spans)
            kept = [(m.start, m.end) for m in said if (m.start, m.end) not in spans]
            first = self.take(whole.afresh(kept), now).date
            if (
                first and self.take(self.sentence.afresh(), now).relative
            ):  # "Not tomorrow, but the day after."
                take, then = self.take, dt.datetime.combine(first, now.timetz())
                self.take = lambda sentence, _: replace(take(sentence, then), relative=False)
            self.when, self.names = self.take(self.sentence, now), find_places(self.sentence)
        units = [name for name, pattern in weather_words.UNITS.items() if has(pattern, self.sentence.rest)]
        self.units = units[0] if units else None
        self.doubts += [Unread("unit", "")] if "imperial" in units and len(units) > 1 else []

    def as_weather(self, names: list[Name]) -> Reading:
        sentence, words = self.sentence, without(self.sentence, names)
        left, names = leftover(sentence, names), narrowest(sentence, names)
        topic = weather_words.weather_topic(sentence, words)
        past, today = is_past(sentence.text), self.now.date()
        # "When will it get warmer?" is answered with the week's warmest day.
        seeks_a_day = not self.when.date and weather_words.searches(sentence)
        scans = seeks_a_day and topic not in DAILY_TOPICS and not weather_words.asks_its_end(sentence)
        comparison = weather_words.comparison(words, implied=scans and not past)
        parts, doubts = pair_up(
            sentence, mentions(sentence, names), self.take, self.now, bool(comparison) and not scans
        )
        beyond = weather_words.no_data(sentence)
        if scans and not (past or beyond) and weather_words.has_threshold(words):
            beyond, topic = sentence.written.rstrip("?。"), None
        if scans:
            other = today + dt.timedelta(days=-13 if past else 6)
            week = When(min(today, other), max(today, other))
            parts = [Part(place, week) for place, _ in parts]
        if weather_words.asks_when(sentence) and topic not in DAILY_TOPICS:
            parts = [Part(place, replace(when, times=when.times or ("all_day",))) for place, when in parts]
        when = parts[0].when
        filled: dict[Slot, bool] = {
            "place": bool(names),
            "day": has("@", sentence.rest) or when.time == "now" or bool(when.offset) or seeks_a_day,
            "time": bool(self.when.times),
        }
        doubts += [*self.doubts, *unread(sentence, left, {slot for slot in filled if not filled[slot]})]
        if seeks_a_day and not names and not sentence.text.isascii():  # 嵐のライブいつ？ is no forecast.
            doubts += [Unread("day", sentence.quote(*n)) for n in nouns(sentence, left.partition("いつ")[0])]
        return Reading(
            "weather",
            when,
            quote_all(sentence, names),
            weather_topic=topic,
            parts=tuple(parts),
            unread=tuple(doubts),
            whole=not (doubts or content_words(left)),
            past=past,
            units=self.units,
            comparison=comparison,
            beyond=beyond,
        )

    def as_date(self, topic: DateTopic) -> Reading:
        sentence, when, today = self.sentence, self.when, self.now.date()
        converts = topic == "time" and (when.offset or date_words.converts_a_time(sentence))
        if converts or has_utc_offset(sentence.text):
            return Reading("other", when)
        past = is_past(sentence.text)
        if date_words.checks_a_day(sentence):
            when = replace(when, end_date=None)
        elif topic == "days" and when.date and when.end_date and date_words.counts_from_today(sentence):
            when = When(when.date if when.date > today or past else when.end_date)
        # Of a named day alone, the calendar gives the name and the country too.
        named = re.search(NAMED_DAY, sentence.text, re.ASCII)
        alone = (
            named and sentence.rest.count("@") <= len(named[0]) + 4 and not has(r"\d|[翌前次]", sentence.text)
        )
        places = quote_all(sentence, narrowest(sentence, self.names)) or zone_cities(sentence.text)
        left = without(sentence, self.names)
        left = left.replace("before", "until ") if topic == "days" else left
        doubts = [*self.doubts, *unread(sentence, left, set())]
        if not doubts and when.date and (count := re.search(r"\d+[^\d@,.、。]{0,8}@+", left)):
            doubts.append(Unread("day", sentence.quote(*count.span())))  # 2つ先の金曜
        days = [mention for mention in mentions(sentence, []) if mention.slot == "day"]
        if when.end_date and topic in ("date", "weekday") and (when.loose or not are_listed(sentence, days)):
            doubts.append(Unread("day", sentence.quote(days[0].start, days[-1].end)))
        return Reading(
            "date",
            when,
            places,
            date_topic=topic,
            holiday=sentence.quote(*named.span()) if named and alone and topic != "length" else None,
            parts=tuple(Part(place, when) for place in places or [None]),
            unread=tuple(each for each in doubts if each.slot == "day" and "days ago" not in each.words),
            past=past,
            beyond=None if topic == "difference" else date_words.other_count(sentence),
        )


def _wikipedia_query(sentence: Sentence) -> str | None:
    request = re.sub(
        r"(?i)^(?:(?:please|can you|could you),? )+|,? please$", "", sentence.written.rstrip("?!.。 ")
    )
    for pattern in _SEARCHES:
        if match := re.fullmatch(pattern, request, re.IGNORECASE):
            return match[1].strip(" \"'「」『』“”")
    return None
