"""The questions that the weather and date tools ask. The grammar decides only what it has really read."""

from dataclasses import replace
from typing import Literal

from chatbot.engine.tool import Asker, Calls, Context, Function
from chatbot.language.replies import read_reply
from chatbot.parts import Question
from chatbot.settings import Settings
from chatbot.weather.asking.lookup import WEATHER, Lookup, distinct
from chatbot.weather.asking.questions import first_question
from chatbot.weather.asking.replies import take_reply
from chatbot.weather.asking.settling import locate, settle
from chatbot.weather.asking.veto import review
from chatbot.weather.forecast import fetch_ahead
from chatbot.weather.scene import Scene
from chatbot.weather.services.hub import Services


class WeatherAsker(Asker):
    def __init__(self, services: Services, forecast: Function) -> None:
        self._services = services
        self._forecast = forecast

    def scene(self, context: Context) -> Scene:
        return Scene(context.settings, self._services, context.lang)

    def review(self, calls: Calls, context: Context) -> Calls:
        return calls if context.interpreted else [each.as_call() for each in review(calls, context)]

    async def check(self, calls: Calls, context: Context) -> Calls | Question:
        scene = self.scene(context)
        lookups = distinct([await settle(Lookup.of(call), context, scene) for call in calls])
        settled = tuple(each.as_call() for each in lookups)
        if any(each.is_beyond for each in lookups):
            return settled
        if (question := await first_question(lookups, scene)) is None:
            return settled
        for lookup, call in zip(lookups, settled, strict=True):
            if lookup.tool == WEATHER or lookup.doubts or "unknown" in question.notes:
                context.announce(call)
            if lookup.tool == WEATHER and question.notes.get("slot") == "time":
                await self._prepare(lookup, context, scene)
        return replace(question, calls=settled)

    async def read(
        self, question: Question, reply: str, context: Context
    ) -> Calls | Literal["new_turn", "cancel"]:
        verdict = await take_reply(question, reply, context, self._forecast)
        return verdict if isinstance(verdict, str) else [each.as_call() for each in verdict]

    def is_reply(self, text: str, settings: Settings) -> bool:
        return read_reply(text, settings.now()) is not None

    async def _prepare(self, lookup: Lookup, context: Context, scene: Scene) -> None:
        """Only the time is missing, so the place is remembered, and its figures come while the user types."""
        if lookup.place:
            context.remember(place=lookup.place)
        if place := await locate(lookup.place or scene.settings.location, scene):
            self._services.in_background(fetch_ahead(place, lookup.date, scene))
