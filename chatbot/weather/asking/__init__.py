"""The questions that the weather and date tools ask: for a time, or for a place."""

from typing import Literal

from chatbot.engine.tool import Asker, Calls, Context, Function
from chatbot.language.reading import read
from chatbot.parts import Question
from chatbot.settings import Settings
from chatbot.weather.asking.calls import as_call, as_tool_call
from chatbot.weather.asking.gaps import check
from chatbot.weather.asking.grounding import ground
from chatbot.weather.asking.replies import read_reply
from chatbot.weather.scene import Scene
from chatbot.weather.services.hub import Services


class WeatherAsker(Asker):
    def __init__(self, services: Services, forecast: Function) -> None:
        self._services = services
        self._forecast = forecast

    def scene(self, context: Context) -> Scene:
        return Scene(context.settings, self._services, context.lang)

    def review(self, calls: Calls, context: Context) -> Calls:
        return [*map(as_tool_call, ground(context, [*map(as_call, calls)]))]

    async def check(self, calls: Calls, context: Context) -> Calls | Question:
        return await check(context, self.scene(context), [*map(as_call, calls)])

    async def read(
        self, question: Question, reply: str, context: Context
    ) -> Calls | Literal["new_turn", "cancel"]:
        return await read_reply(context, self.scene(context), question, reply, self._forecast)

    def is_reply(self, text: str, settings: Settings) -> bool:
        return read(text, settings.now()).fragment
