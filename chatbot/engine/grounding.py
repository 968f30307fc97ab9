"""Holding a weather or date call to what the user said. What a model made up is dropped, and so asked for."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import ValidationError

from chatbot.engine.calls import day_after
from chatbot.engine.run import Run
from chatbot.engine.state import Call
from chatbot.engine.tools import GROUNDED
from chatbot.engine.tools.weather import WEATHER
from chatbot.language.meaning import DAILY_TOPICS, Reading, When
from chatbot.language.reading import read
from chatbot.plaintext import fold
from chatbot.services.japan import same_place, spellings

LONGEST_SAID = 1_000
_LONGEST_NAME = 80
_MESSAGES_SEARCHED = 200


@dataclass(frozen=True)
class _Words:
    """The user's message, and what it may lean on."""

    text: str
    reading: Reading
    earlier: list[Call]  # The previous turn's calls, if this message follows them up.


def ground(run: Run, calls: list[Call]) -> list[Call]:
    if not any(call["name"] in GROUNDED for call in calls):
        return calls
    text = run.turn()[0].content
    reading = read(text, run.settings.now())
    grounded: list[Call] = []
    for call in calls:
        words = _Words(text, reading, _followed_up(run, reading, call["name"]))
        for each in _ground(run, call, words) if call["name"] in GROUNDED else [call]:
            if each not in grounded:
                grounded.append(each)
    return grounded


def valid_args(call: Call) -> dict[str, Any]:
    """The arguments that the tool's schema takes, in their standard form. The rest are dropped."""
    schema, args = GROUNDED[call["name"]].args, call["args"]
    try:
        parsed = schema.model_validate(args)
    except ValidationError as error:
        wrong = {problem["loc"][0] for problem in error.errors() if problem["loc"]} or set(args)
        return valid_args({**call, "args": {key: args[key] for key in args.keys() - wrong}})
    return dict(parsed.model_dump(mode="json", exclude_none=True))


def _ground(run: Run, call: Call, words: _Words) -> list[Call]:
    given, when = valid_args(call), words.reading.when
    args = {key: value for key, value in given.items() if key in ("date", "end_date", "topic")}
    args["place"] = _place(run, given, words)
    if when.date and "date" not in args:
        args |= {"date": str(when.date), "end_date": when.end_date and str(when.end_date)}
    if call["name"] == WEATHER.name:
        args |= _weather(run, given, args, words)
    elif (holiday := given.get("holiday")) and run.guarded:
        args["holiday"] = holiday if _quoted(holiday, words.text) else words.reading.holiday
    else:
        args["holiday"] = holiday
    grounded: Call = {"name": call["name"], "args": {key: value for key, value in args.items() if value}}
    if when.impossible:
        grounded["impossible"] = when.impossible
        if not when.date:
            grounded["args"].pop("date", None)
    if when.date:
        grounded["said"] = words.text[:LONGEST_SAID]
    return [_inherit(grounded, earlier, when) for earlier in words.earlier] or [grounded]


def _weather(run: Run, given: dict[str, Any], args: dict[str, Any], words: _Words) -> dict[str, Any]:
    """The three arguments that would each spare the time question."""
    reading, when = words.reading, words.reading.when
    time, topic, end = given.get("time"), args.get("topic"), args.get("end_date")
    quote = given.get("time_quote")
    if time not in when.times and not (_quoted(quote, words.text) and _is_unread(run, quote)):
        time = when.time
    if reading.intent == "weather" and (topic is None or topic in DAILY_TOPICS):
        topic = (
            reading.weather_topic
            if reading.weather_topic not in DAILY_TOPICS
            else topic or reading.weather_topic
        )
    if end == args.get("date") or (reading.intent == "weather" and when.date and not when.end_date):
        end = None
    return {"time": time or when.time, "topic": topic, "end_date": end}


def _is_unread(run: Run, quote: Any) -> bool:
    """Whether these words are beyond the grammar. A model may quote "tomorrow", or the whole question."""
    reading = read(quote, run.settings.now())
    return reading.intent != "weather" and not (reading.when.date or reading.when.times or reading.places)


def _place(run: Run, given: dict[str, Any], words: _Words) -> str | None:
    place, quote, named = given.get("place"), given.get("place_quote"), words.reading.places
    if not place:
        return named[0] if named else None
    # A place that the user names now outranks any named before.
    texts = [words.text]
    if not named:
        back = islice(run.store.messages.back_from(run.head.id), _MESSAGES_SEARCHED)
        texts += [m.content for m in back if m.kind in ("prompt", "reply", "summary")]
    text = "\n".join(texts)
    town = place.split(",")[0].strip()
    if _quoted(place, text):
        return str(place)
    own = next((name for name in named if same_place(name, place)), None)
    written = [name for name in spellings(town) if not re.fullmatch("[ぁ-ゖ]+", name)]  # 雨なら is not Nara.
    own = own or next((name for name in written if _quoted(name, text)), None)
    if not own and _quoted(quote, text) and (named or _is_unread(run, quote)):
        own = quote
    if own:
        # A model's "Paris, France" finds more than パリ does, but the guard shows none of its words.
        return own if run.guarded else str(place)
    return named[0] if named else None


def _quoted(quote: str | None, text: str) -> bool:
    """Whether the text holds these words, and not just their letters: "Ise" is not in "otherwise"."""
    if not (quote and quote.strip() and len(quote) <= _LONGEST_NAME):
        return False
    return re.search(f"(?<![a-z]){re.escape(fold(quote))}(?![a-z])", fold(text)) is not None


def _followed_up(run: Run, reading: Reading, tool: str) -> list[Call]:
    """ "大阪は？" and "傘はいる？" lean on the previous turn; a whole new question does not."""
    when = reading.when
    only_a_topic = reading.weather_topic and not (when.date or when.times or reading.places)
    if not (reading.fragment or (tool == WEATHER.name and (only_a_topic or reading.intent == "other"))):
        return []
    recent = run.store.messages.path(run.head.id, after_turn=run.head.turn - 2)
    results = [m.data for m in recent if m.kind == "result" and m.turn < run.head.turn]
    return [data["call"] for data in results if data["name"] == tool and "call" in data]


def _inherit(call: Call, earlier: Call, when: When) -> Call:
    args, kept = call["args"], dict(earlier["args"])
    if when.day_assumed and (day := day_after(earlier)):
        args = args | {"date": day}
    if "date" in args:
        was_span = kept.pop("end_date", None)
        kept.pop("holiday", None)
        if kept.get("time") == "now" or ("end_date" in args and "time" not in args):
            kept.pop("time", None)
        elif was_span and "end_date" not in args and call["name"] == WEATHER.name:
            kept.setdefault("time", "all_day")
    elif "impossible" in call:
        kept = {key: kept[key] for key in kept.keys() & {"place", "topic"}}
    elif "said" in earlier:
        call = {**call, "said": earlier["said"]}
    if "time" in args and kept.get("topic") in DAILY_TOPICS:
        del kept["topic"]
    if args.get("time") == "now":
        kept = {key: kept[key] for key in kept.keys() - {"date", "end_date"}}
    return {**call, "args": kept | args}
