"""Holding a weather or date call to what the user said. What a model made up is dropped, and so asked for."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from chatbot.engine.tool import Context
from chatbot.language.meaning import DAILY_TOPICS
from chatbot.language.places import says_there
from chatbot.language.reading import read
from chatbot.language.replies import read_place_reply
from chatbot.parts import ToolResult
from chatbot.plaintext import fold
from chatbot.store.records import Message
from chatbot.weather.asking.calls import WEATHER, Call, amended, as_call, valid_args
from chatbot.weather.services.japan import same_place, spellings

_LONGEST_QUOTE = 80
_MESSAGES_SEARCHED = 200

Args = dict[str, Any]


def ground(run: Context, calls: list[Call]) -> list[Call]:
    words = _Words(run)
    grounded: list[Call] = []
    for call in calls:
        for each in words.ground(call):
            if all({**each, "id": old["id"]} != old for old in grounded):
                grounded.append(each)
    return grounded


def _quoted(quote: str | None, text: str) -> bool:
    """Whether the text holds these words, and not just their letters: "Ise" is not in "otherwise"."""
    if not (quote and quote.strip() and len(quote) <= _LONGEST_QUOTE):
        return False
    return re.search(f"(?<![a-z]){re.escape(fold(quote))}(?![a-z])", fold(text)) is not None


def _without(args: Args, name: str) -> Args:
    return {key: value for key, value in args.items() if key != name}


class _Words:
    """The user's message. Where the grammar reads it, the grammar decides; elsewhere a model needs evidence."""

    def __init__(self, run: Context) -> None:
        self.run = run
        self.recent = run.store.messages.path(run.head.id, after_turn=run.head.turn - 2)
        self.text = next(m.content for m in self.recent if m.turn == run.head.turn)
        self.reading = read(self.text, run.settings.now())
        self.when = self.reading.when
        self.understood = self.reading.intent != "other" or self.reading.fragment

    def ground(self, call: Call) -> list[Call]:
        name, given = call["name"], valid_args(call)
        places = self._places(name, given)
        times = self._times(given) if name == WEATHER else ()
        if earlier := self._followed_up(name):
            topic = self.reading.weather_topic
            return [
                {**new, "id": call["id"]}
                for old in earlier
                for new in amended(old, self.text, self.when, places, times, topic)
            ]
        blank: Call = {"id": call["id"], "name": name, "args": {}}
        calls = amended(blank, self.text, self.when, places, times, self._topic(name, given))
        return [self._with_models_days(each, given) for each in calls]

    def _followed_up(self, tool: str) -> list[Call]:
        """The previous turn's calls, for "大阪は？" or "夜は雨？". A whole new question leans on nothing."""
        reading, when = self.reading, self.when
        earlier = self._calls_run(tool, self.run.head.turn - 1)
        if reading.fragment:
            return earlier
        partial = not reading.places and when.time != "now" if when.times else reading.weather_topic
        if tool == WEATHER and (when.relative or (partial and not (when.date or when.named_day))):
            return [{**call, "args": _without(call["args"], "topic")} for call in earlier]
        return earlier if when.relative else []

    def _calls_run(self, tool: str, turn: int) -> list[Call]:
        results = [m.result for m in self.recent if m.result and m.turn == turn and not m.result.call.barred]
        return [self._in_hand(result) for result in results if result.name == tool]

    def _in_hand(self, result: ToolResult) -> Call:
        """The call as it was made; or, to count on from it, with the day and time that it came to."""
        call = as_call(result.call)
        if not (self.when.relative and "date" in result.data):
            return call
        settled = {key: result.call.args[key] for key in call["args"]} | {"date": result.data["date"]}
        return {**call, "args": settled}

    def _with_models_days(self, call: Call, given: Args) -> Call:
        args, when = call["args"], self.when
        if holiday := given.get("holiday"):
            own = not self.run.guarded or _quoted(holiday, self.text)
            args |= {"holiday": name} if (name := holiday if own else self.reading.holiday) else {}
        if "date" not in given or when.impossible:
            return call
        if call["name"] == WEATHER and self.understood and when.date:
            # Within a span that the user named, a model may take the days one at a time.
            if not (when.end_date and str(when.date) <= given["date"] <= str(when.end_date)):
                return call
            args.setdefault("time", "all_day")
        args.pop("end_date", None)
        args |= {key: given[key] for key in ("date", "end_date") if key in given}
        if args.get("end_date") == args["date"]:
            del args["end_date"]
        elif "end_date" in args and self.understood and not when.end_date:
            call["unsaid_span"] = True
        return call

    def _topic(self, tool: str, given: Args) -> str | None:
        topic, own = given.get("topic"), self.reading.weather_topic
        if tool != WEATHER:
            return topic
        # A daily fact spares the time question, so the grammar has to see one too.
        invented = topic in DAILY_TOPICS and self.understood and own not in DAILY_TOPICS
        return own if invented or not topic or (own in DAILY_TOPICS and topic not in DAILY_TOPICS) else topic

    def _times(self, given: Args) -> Sequence[str]:
        time, quote = given.get("time"), given.get("time_quote", "")
        # What the user replied earlier in this turn; or in the last, if this may be a follow-up.
        turns = (self.run.head.turn, *(() if self.understood else (self.run.head.turn - 1,)))
        settled = [[c["args"].get("time") for c in self._calls_run(WEATHER, turn)] for turn in turns]
        if time and any(time in each for each in (self.when.times, [self.when.or_later], *settled)):
            return [time]
        typed = [m.content for m in self.recent if m.kind in ("prompt", "reply")]
        if time and _quoted(quote, self.text if self.when.date else "\n".join(typed)):
            if times := read(quote, self.run.settings.now()).when.times:
                return times
            if self._is_unread(quote):
                return [time]
        return self.when.times or [*filter(None, settled[0][-1:])]

    def _is_unread(self, quote: str) -> bool:
        """Whether these words are beyond the grammar. A model may quote "tomorrow", or the whole question."""
        reading = read(quote, self.run.settings.now())
        return reading.intent != "weather" and not (reading.when.date or reading.when.times or reading.places)

    def _places(self, tool: str, given: Args) -> Sequence[str]:
        place, quote, named = given.get("place"), given.get("place_quote", ""), self.reading.places
        if not place:
            there = self.run.head.memory.get("place") if not named and says_there(self.text) else None
            return [there] if there else named
        # A place that the user names now outranks any named before.
        text = self.text if named else self._history
        written = [
            name for name in spellings(place.split(",")[0].strip()) if not re.fullmatch("[ぁ-ゖ]+", name)
        ]
        candidates = [
            *([place] if _quoted(place, text) else []),
            *(name for name in named if same_place(name, place)),
            *(name for name in written if _quoted(name, text)),  # Not in kana: 雨なら is not Nara.
            *([quote] if _quoted(quote, text) and read_place_reply(quote) else []),
        ]
        if self.run.guarded:  # It shows none of a model's words.
            return candidates[:1] or named
        # A model's "Paris, France" finds more than パリ does. And a date has no place question to fall back on.
        return [place] if candidates or (tool != WEATHER and not self.understood) else named

    @cached_property
    def _history(self) -> str:
        """Where "there" may have been named."""
        back = islice(self.run.store.messages.back_from(self.run.head.id), _MESSAGES_SEARCHED)
        return "\n".join(message.content for message in back if self._may_name_a_place(message))

    def _may_name_a_place(self, message: Message) -> bool:
        # An inline question's examples are nobody's choice.
        return message.kind in (
            ("prompt", "reply") if self.run.guarded else ("prompt", "reply", "answer", "summary")
        )
