"""Reads the reply to a question: by the grammar first, then by the model."""

from typing import Literal

from chatbot.engine.tool import Calls, Context, Function
from chatbot.language.meaning import Reading, When
from chatbot.language.reading import read
from chatbot.language.replies import is_cancel, is_new_request, read_place_reply, read_time_reply
from chatbot.parts import Question
from chatbot.plaintext import fold
from chatbot.weather.asking.calls import (
    WEATHER,
    Call,
    amended,
    as_call,
    as_tool_call,
    on_local_clock,
    valid_args,
)
from chatbot.weather.scene import Scene

_INSTRUCTIONS = (
    "The user was asked for what time they want the weather. If their last message implies a time, call "
    "get_weather with it. If it is about something else, call change_subject. Otherwise reply 'unclear'."
)
_CHANGE_SUBJECT = Function(
    "change_subject", "The user has moved on from the weather question.", {"type": "object", "properties": {}}
)


async def read_reply(
    run: Context, scene: Scene, question: Question, text: str, forecast: Function
) -> Calls | Literal["new_turn", "cancel"]:
    now = run.settings.now()
    if is_cancel(text):
        return "cancel"

    reading, wants_place = read(text, now), question.missing == "place"
    on_topic = reading.intent == "weather" or reading.fragment
    if on_topic and not wants_place and _stands_alone(reading):
        return "new_turn"
    if not on_topic and (reading.intent != "other" or is_new_request(text)):
        return "new_turn"
    when, places = reading.when, reading.places if on_topic else ()
    if wants_place:
        places = places or (() if reading.intent == "weather" else read_place_reply(text))
    elif not when.times:
        when = read_time_reply(text, now)
        if when == When() and not on_topic:
            guessed = await _read_by_model(run, forecast)
            if guessed is None:
                return "new_turn"
            when = guessed

    calls: list[Call] = []
    for call in map(as_call, question.calls):
        args, changed = call["args"], [call]
        if call["name"] == WEATHER or "impossible" in call:
            # Of two calls, the one that already had what was asked for keeps it.
            has_place = (
                wants_place and "place" in args and args["place"] not in question.notes.get("unknown", ())
            )
            has_time = not wants_place and "time" in args and "impossible" not in call
            topic = reading.weather_topic if call["name"] == WEATHER else None
            in_hand = await on_local_clock(scene, call) if when.relative else call
            changed = amended(
                in_hand, text, when, () if has_place else places, () if has_time else when.times, topic
            )
        calls += [each for each in changed if each not in calls]
    return [*map(as_tool_call, calls)]


def _stands_alone(reading: Reading) -> bool:
    """Whether a weather question names so much of its own that it is no reply to the one that waits."""
    named = (reading.places, reading.when.date, reading.weather_topic)
    return reading.intent == "weather" and sum(map(bool, named)) > 1


async def _read_by_model(run: Context, forecast: Function) -> When | None:
    """The time that the model finds in the reply, or None if the subject has changed."""
    for call in await run.consult(_INSTRUCTIONS, [forecast, _CHANGE_SUBJECT]) or ():
        if call.name != WEATHER:
            return None
        args = valid_args(as_call(call))
        if "time" in args and fold(args.get("time_quote", "")) in fold(run.head.content):
            return When(times=(args["time"],))
    return When()
