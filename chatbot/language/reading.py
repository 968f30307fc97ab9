"""What a message asks for."""

import datetime as dt
import re
from dataclasses import replace

from chatbot.language.date_words import checks_a_day, converts_a_time, counts_from_today, date_topic
from chatbot.language.fragments import fragment_places
from chatbot.language.meaning import DAILY_TOPICS, Reading, When
from chatbot.language.named_days import on_named_day, take_named_day
from chatbot.language.names import is_title, quote_all, without
from chatbot.language.places import find_places
from chatbot.language.purposes import wants_other_work
from chatbot.language.sentence import Sentence
from chatbot.language.weather_words import asks_weather, asks_when, weather_topic
from chatbot.language.when import take_when
from chatbot.language.zones import has_utc_offset, zone_cities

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


def read(text: str, now: dt.datetime) -> Reading:
    sentence = Sentence(text)
    if query := _wikipedia_query(sentence):
        return Reading("search", When(), query=query)
    holiday = take_named_day(sentence)
    when = take_when(sentence, now)
    names = find_places(sentence)
    if wants_other_work(without(sentence, [name for name in names if is_title(sentence, name)])):
        return Reading("other", when)

    places, without_places = quote_all(sentence, names), without(sentence, names)
    dated = on_named_day(when, holiday, sentence, now.date())
    if asks_weather(sentence, without_places):
        topic = weather_topic(without_places)
        if asks_when(sentence) and not dated.times and topic not in DAILY_TOPICS:
            dated = replace(dated, times=("all_day",))
        return Reading("weather", dated, places, weather_topic=topic, holiday=holiday)
    if asked := date_topic(sentence, without_places):
        if has_utc_offset(sentence.text) or (asked == "time" and (when.offset or converts_a_time(sentence))):
            return Reading("other", when)
        places = places or zone_cities(sentence.text)
        if checks_a_day(sentence):
            when = replace(when, end_date=None)
        elif asked == "days" and when.date and when.end_date and counts_from_today(sentence):
            when = When(when.date if when.date > now.date() else when.end_date)
        return Reading("date", when, places, date_topic=asked, holiday=holiday)
    if (offered := fragment_places(sentence)) is not None:
        return Reading("other", dated, offered, holiday=holiday, fragment=True)
    return Reading("other", when)


def _wikipedia_query(sentence: Sentence) -> str | None:
    request = re.sub(
        r"(?i)^(?:(?:please|can you|could you),? )+|,? please$", "", sentence.written.rstrip("?!.。 ")
    )
    for pattern in _SEARCHES:
        if match := re.fullmatch(pattern, request, re.IGNORECASE):
            return match[1].strip(" \"'「」『』“”")
    return None
