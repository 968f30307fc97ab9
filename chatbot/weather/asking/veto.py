"""A model's call stands. The grammar fills in what it left out, and has one veto, over a message that it read whole."""

import re
from dataclasses import replace
from itertools import islice

from chatbot.engine.tool import Calls, Context
from chatbot.language.meaning import HOME, Intent, Slot, Unread, When
from chatbot.language.patterns import has
from chatbot.language.places import says_there
from chatbot.language.reading import read
from chatbot.parts import File, ToolCall
from chatbot.plaintext import fold
from chatbot.weather.arguments import as_meant
from chatbot.weather.asking.interpreting import interpret, lookups_run
from chatbot.weather.asking.lookup import WEATHER, Lookup, distinct
from chatbot.weather.asking.subjects import in_its_setting, words_about
from chatbot.weather.forecast.spells import SPELLS
from chatbot.weather.services.gazetteer import is_town
from chatbot.weather.services.japan import same_place, spellings

_MESSAGES_SEARCHED = 200
_SURROUNDINGS = r"\b(?:near(?:by)?|outside|around(?! \d| noon))\b|周辺|付近|近[辺郊く]"


def review(calls: Calls, context: Context) -> list[Lookup]:
    message = _Message(context)
    return distinct(each for call in calls for each in message.review(call))


def _holds(text: str, words: str) -> bool:
    """Whether the text holds these words, and not just their letters: "Ise" is not in "otherwise"."""
    return re.search(f"(?<![a-z]){re.escape(fold(words))}(?![a-z])", fold(text)) is not None


class _Message:
    def __init__(self, context: Context) -> None:
        self.context, turn = context, context.turn()
        self.text = turn[0].content
        self.reading = read(self.text, context.settings.now())
        self.plain = self.reading.intent == "weather" and self.reading.whole
        # A model may take two places one at a time, and the user is asked for the time only once.
        self.replied = lookups_run(turn)[-1:] if any(message.kind == "reply" for message in turn) else []

    def review(self, call: ToolCall) -> list[Lookup]:
        lookup = Lookup.of(replace(call, notes={}))
        own, given = self._own(lookup.tool), as_meant(call.args)
        if ("date" in given and not lookup.date) or ("end_date" in given and not lookup.end_date):
            # The model's is no date, and neither today nor a shorter span must stand in for it.
            said = When() if own else self.reading.when
            lookup = replace(lookup, date=said.date, end_date=said.end_date)
            lookup = lookup if said.date else lookup.doubting(Unread("day", ""))
        if lookup.tool == WEATHER and self.plain:
            if lookup.place and not self._has_a_source(lookup.place):
                lookup = replace(lookup, place=None)
            if all(each.lacks_time and not each.doubts for each in own) and not self.replied:
                lookup = replace(lookup, time=None, end_time=None).doubting(Unread("time", ""))
        if self.context.guarded:
            lookup = self._without_its_words(lookup)
        matching = [each for each in own if _agree(each, lookup)] or own
        filled = [_filled(lookup, each) for each in matching] or [lookup]
        if not self.reading.whole:
            filled = [in_its_setting(each, self.text, self.context.settings.now()) for each in filled]
        return [_filled(each, *self.replied) if self.replied and each.lacks_time else each for each in filled]

    def _own(self, tool: str) -> list[Lookup]:
        """What the grammar would look up, going only by the clauses that ask for this tool."""
        intent: Intent = "weather" if tool == WEATHER else "date"
        words = (
            self.text if self.reading.whole else words_about(intent, self.text, self.context.settings.now())
        )
        return [each for each in interpret(self.context, words)[1] if each.tool == tool]

    def _has_a_source(self, place: str) -> bool:
        name, context = place.split(",")[0].strip(), self.context
        # A region, a misspelling or a name in another script leaves the model something to work out.
        if any(not is_town(said) or same_place(said, name) for said in self.reading.places):
            return True
        if self.reading.places and has(_SURROUNDINGS, fold(self.text)):
            return True
        if name.lower() == HOME or says_there(self.text) or (self.reading.places and not is_town(name)):
            return True
        sent = [context.thread.system or "", context.settings.location or ""]
        for message in islice(context.store.messages.back_from(context.head.id), _MESSAGES_SEARCHED):
            if any(file.is_image for file in message.of(File)):
                return True
            if message.kind != "question":  # Its examples are nobody's choice.
                sent += [message.content, *map(context.store.files.text, message.of(File))]
        sent.append(context.store.messages.get(context.head.summary).content if context.head.summary else "")
        written = [
            each for each in spellings(name) if not re.fullmatch("[ぁ-ゖ]+", each)
        ]  # 雨なら is not Nara.
        text = "\n".join(sent)
        return any(_holds(text, each) for each in {name, *written})

    def _without_its_words(self, lookup: Lookup) -> Lookup:
        if lookup.holiday and not _holds(self.text, lookup.holiday):
            lookup = replace(lookup, holiday=self.reading.holiday)
            lookup = lookup if lookup.holiday or lookup.date else lookup.doubting(Unread("day", ""))
        if not lookup.place or lookup.place == HOME or _holds(self.text, lookup.place):
            return lookup
        self.context.scratch[Lookup, lookup.id] = lookup.place, self.reading.places
        return replace(lookup, place=None, withheld=True)


def _agree(own: Lookup, given: Lookup) -> bool:
    place = not (own.place and given.place) or same_place(own.place, given.place.split(",")[0])
    # A call for now is not the one for "yesterday at noon".
    return place and (
        own.date == given.date if given.date else given.time != "now" or own.time == "now" or not own.date
    )


def _filled(lookup: Lookup, own: Lookup) -> Lookup:
    """What the model left out is taken from the user's words, with any doubt about them."""
    open_slots: set[Slot] = set()
    dated = bool(lookup.date)  # A call for one day must not become a search.
    same_everywhere = lookup.date and (lookup.topic or own.topic) in ("date", "weekday")
    if not (lookup.place or lookup.withheld or same_everywhere):
        lookup = replace(lookup, place=own.place)
        open_slots.add("place")
    if not (lookup.date or lookup.holiday or lookup.time == "now"):
        lookup = replace(
            lookup.sure_of("day") if own.date else lookup,
            date=own.date,
            end_date=lookup.end_date or own.end_date,
            holiday=own.holiday,
            said="" if lookup.end_date else own.said,
            said_at=own.said_at,
            part=own.part,
        )
        open_slots.add("day")
    if not lookup.time:
        whole_day = "all_day" if own.end_date and not lookup.end_date and own.tool == WEATHER else None
        lookup = replace(
            lookup,
            time=own.time or whole_day,
            end_time=own.end_time,
            unsettled=own.unsettled,
            or_later=own.or_later,
            either_half=own.either_half,
        )
        open_slots.add("time")
    return replace(
        lookup.doubting(
            *(doubt for doubt in own.doubts if doubt.slot in open_slots and doubt.why != "faint")
        ),
        topic=lookup.topic or (None if dated and own.topic in SPELLS else own.topic),
        units=lookup.units or own.units,
        past=own.past,
        comparison=own.comparison,
    )
