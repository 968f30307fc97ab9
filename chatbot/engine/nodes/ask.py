"""Waits for the user's reply, and reads it: by the grammar first, then by the model."""

from contextlib import suppress

from langgraph.types import interrupt

from chatbot.engine.calls import amended, on_local_clock, valid_args
from chatbot.engine.context.request import NoTools, request
from chatbot.engine.models.model import ModelFault
from chatbot.engine.old_tool import function_schema
from chatbot.engine.run import Run
from chatbot.engine.state import Call, State
from chatbot.events import Text
from chatbot.language.meaning import Reading, When
from chatbot.language.reading import read
from chatbot.language.replies import is_cancel, is_new_request, read_place_reply, read_time_reply
from chatbot.phrases import Phrase
from chatbot.plaintext import fold
from chatbot.weather.tools import WEATHER

_INSTRUCTIONS = (
    "The user was asked for what time they want the weather. If their last message implies a time, call "
    "get_weather with it. If it is about something else, call change_subject. Otherwise reply 'unclear'."
)
_CHANGE_SUBJECT = function_schema("change_subject", "The user has moved on from the weather question.")


async def ask(run: Run, state: State) -> State:
    question = run.store.messages.get(state["head"])
    run.head = run.store.messages.get(
        interrupt({"missing": question.data["missing"], "text": question.content})
    )
    text, now = run.head.content, run.settings.now()
    if is_cancel(text):
        words = Phrase("All right.", "わかりました。").say(run.lang)
        run.append("answer", words, status="cancelled")
        run.emit(Text(words))
        return run.then("__end__")

    reading, wants_place = read(text, now), question.data["missing"] == "place"
    on_topic = reading.intent == "weather" or reading.fragment
    if on_topic and not wants_place and _stands_alone(reading):
        return _change_subject(run)
    if not on_topic and (reading.intent != "other" or is_new_request(text)):
        return _change_subject(run)
    when, places = reading.when, reading.places if on_topic else ()
    if wants_place:
        places = places or (() if reading.intent == "weather" else read_place_reply(text))
    elif not when.times:
        when = read_time_reply(text, now)
        if when == When() and not on_topic:
            guessed = await _read_by_model(run)
            if guessed is None:
                return _change_subject(run)
            when = guessed

    calls: list[Call] = []
    for call in state["calls"]:
        args, changed = call["args"], [call]
        if call["name"] == WEATHER.name or "impossible" in call:
            # Of two calls, the one that already had what was asked for keeps it.
            has_place = wants_place and "place" in args and args["place"] not in question.data["unknown"]
            has_time = not wants_place and "time" in args and "impossible" not in call
            topic = reading.weather_topic if call["name"] == WEATHER.name else None
            in_hand = await on_local_clock(run, call) if when.relative else call
            changed = amended(
                in_hand, text, when, () if has_place else places, () if has_time else when.times, topic
            )
        calls += [each for each in changed if each not in calls]
    return run.then("check", calls)


def _stands_alone(reading: Reading) -> bool:
    """Whether a weather question names so much of its own that it is no reply to the one that waits."""
    named = (reading.places, reading.when.date, reading.weather_topic)
    return reading.intent == "weather" and sum(map(bool, named)) > 1


def _change_subject(run: Run) -> State:
    """The reply turns out to open a turn of its own."""
    run.rewrite(kind="prompt", turn=run.head.turn + 1)
    return run.then(run.opening)


async def _read_by_model(run: Run) -> When | None:
    """The time that the model finds in the reply, or None if the subject has changed."""
    if not run.model.routes:
        return When()
    with suppress(NoTools):
        try:
            completion, _ = await request(run, _INSTRUCTIONS, [WEATHER.schema, _CHANGE_SUBJECT])
        except ModelFault as fault:
            run.notify(fault.phrase)  # The wait goes on: a plainer reply needs no model.
            return When()
        for call in completion.calls:
            if call["name"] != WEATHER.name:
                return None
            args = valid_args(call)
            if "time" in args and fold(args.get("time_quote", "")) in fold(run.head.content):
                return When(times=(args["time"],))
    return When()
