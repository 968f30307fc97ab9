"""Finds the first thing that calls still lack, and words the question for it."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress

from chatbot.language.meaning import PART_HOURS, Unread
from chatbot.language.places import places_named
from chatbot.language.unread import like_a_place
from chatbot.parts import Question
from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import fold, one_line
from chatbot.weather.asking.lookup import WEATHER, Lookup
from chatbot.weather.asking.settling import is_unknown, locate
from chatbot.weather.dates.words import nearby_day, plain_date
from chatbot.weather.forecast import has_figures
from chatbot.weather.scene import Scene

_ASKS = {
    "time": Phrase(
        'For what time? (for example "morning", "8 pm" or "all day")',
        "何時ごろの天気ですか？（例:「午前中」「20時」「一日中」）",
    ),
    "day": Phrase(
        'For what day? (for example "today" or "March 3")', "いつのことですか？（例:「今日」「3月3日」）"
    ),
    "place": Phrase(
        'For what place? (for example "Tokyo" or "Paris, Texas")', "どこの天気ですか？（例:「東京」「札幌」）"
    ),
    "unit": Phrase('In what units? ("metric" or "imperial")', "単位はどうしますか？（「摂氏」か「華氏」）"),
}
_TIMES = {
    "now": Phrase("now", "今"),
    "morning": Phrase("morning", "午前中"),
    "afternoon": Phrase("afternoon", "午後"),
    "evening": Phrase("evening", "夕方"),
    "night": Phrase("night", "夜"),
    "all_day": Phrase("all day", "一日中"),
}


async def first_question(lookups: Sequence[Lookup], scene: Scene) -> Question | None:
    """Whatever would make the time pointless comes before it. `notes` say which calls the reply is for."""
    home, now = scene.settings.location, scene.settings.now()
    for lookup in lookups:
        if doubt := next((doubt for doubt in lookup.doubts if doubt.slot == "day"), None):
            return _about(doubt, scene.lang, now.date())
    forecasts = [
        each
        for each in lookups
        if each.tool == WEATHER and (not each.date or has_figures(each.date, each.end_date or each.date, now))
    ]
    doubts = [doubt for each in lookups if each in forecasts or each.tool != WEATHER for doubt in each.doubts]
    if doubt := next((doubt for doubt in doubts if doubt.slot in ("place", "unit")), None):
        return _about(doubt, scene.lang, now.date(), home)
    names = dict.fromkeys(
        filter(None, (each.place or (home if each in forecasts else None) for each in lookups))
    )
    if unknown := [name for name in names if await is_unknown(name, scene)]:
        return _about_unknown(unknown, scene.lang)
    if timeless := next((each for each in forecasts if each.doubts or each.lacks_time), None):
        place = await locate(timeless.place or home, scene)
        choices = _times_that_fit(timeless, now.astimezone(place.zone) if place else now)
        doubt = max(timeless.doubts, key=lambda each: len(each.words), default=Unread("time", ""))
        return _about(doubt, scene.lang, now.date(), *(_TIMES[name].say(scene.lang) for name in choices))
    if not all(each.place or home for each in forecasts):
        return _about(Unread("place", ""), scene.lang, now.date())
    return None


def _times_that_fit(lookup: Lookup, now: dt.datetime) -> list[str]:
    if lookup.date not in (None, now.date()):
        return [*PART_HOURS, "all_day"]
    if lookup.past:
        return [*(part for part, (start, _) in PART_HOURS.items() if start <= now.hour), "all_day"]
    return ["now", *(part for part, (_, end) in PART_HOURS.items() if end > now.hour), "all_day"]


def _about(doubt: Unread, lang: Lang, today: dt.date, *usual: str | None) -> Question:
    """`usual` are the choices to offer when the words suggest no better."""
    words, ask = one_line(doubt.words, 60), _ASKS[doubt.slot]
    guesses = list(dict.fromkeys(_spoken(guess, lang, today) for guess in doubt.guesses))
    if doubt.why == "impossible":
        text = Phrase(
            f'There is no "{words}". What date or time do you mean?',
            f"「{words}」は存在しません。正しい日付や時刻を教えてください。",
        )
    elif doubt.why == "named":
        text = Phrase(f'What date is "{words}"?', f"「{words}」は何月何日ですか？")
    elif len(guesses) > 1:
        text = Phrase(f"Do you mean {' or '.join(guesses)}?", f"「{'」と「'.join(guesses)}」のどちらですか？")
    elif guesses and words in ("", guesses[0]):
        text = Phrase(
            f'Do you mean in "{guesses[0]}"? If not, name the place.',
            f"場所は「{guesses[0]}」ですか？違う場合は場所を教えてください。",
        )
    elif guesses:
        text = Phrase(
            f'By "{words}", do you mean {guesses[0]}?', f"「{words}」は「{guesses[0]}」のことですか？"
        )
    elif doubt.why == "denied":
        text = Phrase(f'Not "{words}", then. {ask.en}', f"「{words}」以外ですね。{ask.ja}")
    elif words:
        text = Phrase(f'I could not read "{words}". {ask.en}', f"「{words}」を読み取れませんでした。{ask.ja}")
    else:
        text = ask
    others = [] if len(guesses) > 1 or doubt.why == "denied" else filter(None, usual)
    choices = tuple(dict.fromkeys((*guesses, *others)))
    notes = {"slot": doubt.slot} | ({"guess": guesses[0]} if len(guesses) == 1 else {})
    return Question("place" if doubt.slot == "place" else "time", text.say(lang), choices, notes=notes)


def _spoken(guess: str, lang: Lang, today: dt.date) -> str:
    with suppress(ValueError):
        day = dt.date.fromisoformat(guess)
        return (nearby_day(day, today) or plain_date(day)).say(lang)
    return one_line(guess, 60).rstrip(".")


def _about_unknown(unknown: list[str], lang: Lang) -> Question:
    name, guess = one_line(unknown[0], 60), like_a_place(fold(unknown[0]), 0.8)
    guess = guess or next(iter(places_named(name.lower())), "").title()
    text = Phrase(
        f'I cannot find "{name}". What place do you mean? A nearby city, or "town, country", will do.',
        f"「{name}」が見つかりません。どこのことですか？近くの市の名前やローマ字でもかまいません。",
    )
    if not guess or fold(guess) == fold(name):
        return Question("place", text.say(lang), notes={"unknown": unknown})
    text = Phrase(
        f'I cannot find "{name}". Do you mean {guess}? If not, name the place.',
        f"「{name}」が見つかりません。「{guess}」のことですか？違う場合は場所を教えてください。",
    )
    return Question("place", text.say(lang), (guess,), notes={"unknown": unknown, "guess": guess})
