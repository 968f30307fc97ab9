"""Waits for the user's reply, and reads it: by the grammar first, then by the model."""

import re
from contextlib import suppress

from langgraph.types import interrupt

from chatbot.engine.calls import day_after, lacks_time
from chatbot.engine.context.request import NoTools, request
from chatbot.engine.grounding import LONGEST_SAID, valid_args
from chatbot.engine.model import ModelFault
from chatbot.engine.run import Run
from chatbot.engine.state import Call, State
from chatbot.engine.tools.tool import function_schema
from chatbot.engine.tools.weather import WEATHER
from chatbot.events import Text
from chatbot.language.meaning import When
from chatbot.language.reading import read
from chatbot.language.replies import is_cancel, is_new_request, read_place_reply, read_time_reply
from chatbot.phrases import Phrase
from chatbot.plaintext import fold
from chatbot.store.records import Message

_INSTRUCTIONS = (
    "The user was asked for what time they want the weather. If their last message implies a time, call "
    "get_weather with it. If it is about something else, call change_subject. Otherwise reply 'unclear'."
)
_CHANGE_SUBJECT = function_schema("change_subject", "The user has moved on from the weather question.")
_CLOCK_WORDS = re.compile(r"[:時]|\d ?[ap]\.?m|o'clock")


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

    reading = read(text, now)
    on_topic = reading.intent == "weather" or reading.fragment
    if not on_topic and (reading.intent != "other" or is_new_request(text)):
        return _change_subject(run)
    when, places = reading.when, reading.places if on_topic else ()
    if question.data["missing"] == "place":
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
        calls += [each for each in _amend(call, text, when, places, question) if each not in calls]
    return run.then("check", calls)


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


def _amend(call: Call, text: str, when: When, places: tuple[str, ...], question: Message) -> list[Call]:
    """The call with what the reply adds: one for each place and time that it gives."""
    if call["name"] != WEATHER.name and "impossible" not in call:
        return [call]
    call = {**call, "args": dict(call["args"])}
    args = call["args"]
    wants_time = lacks_time(call) or "impossible" in call or question.data["missing"] == "place"
    if when.date or (when.times and _CLOCK_WORDS.search(fold(call.get("impossible", "")))):
        call.pop("impossible", None)
    if when.impossible:
        call["impossible"] = when.impossible
    day = (when.day_assumed and day_after(call)) or when.date
    if day or when.time == "now":
        args.pop("date", None)
        args.pop("end_date", None)
    if day:
        args |= {"date": str(day)} | ({"end_date": str(when.end_date)} if when.end_date else {})
        call["said"] = text[:LONGEST_SAID]
    if call["name"] != WEATHER.name:
        return [call]
    place_is_settled = "place" in args and args["place"] not in question.data["unknown"]
    keep_place = not places or (question.data["missing"] == "place" and place_is_settled)
    return [
        {**call, "args": args | place | time}
        for place in ([{}] if keep_place else [{"place": name} for name in places])
        for time in ([{"time": each} for each in when.times if wants_time] or [{}])
    ]
