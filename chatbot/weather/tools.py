"""The weather and date tools, as the graph sees them."""

from collections.abc import Sequence
from dataclasses import replace

from chatbot.engine.tool import Context, Function, Guard, Kit, Result, Tool
from chatbot.engine.typed import function_of, typed_tool
from chatbot.language.places import home_place
from chatbot.language.reading import read
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.store.records import Thread
from chatbot.weather.asking import WeatherAsker
from chatbot.weather.asking.calls import DATES, WEATHER
from chatbot.weather.dates import DateArgs, get_date
from chatbot.weather.forecast import WeatherArgs, get_weather
from chatbot.weather.services.hub import Services

GUARD = Guard(
    "You route messages for a weather and date assistant. Always reply with tool calls and no text. "
    "Call refuse unless the last message asks only for the weather, a date or the time. Refuse a "
    "request that merely mentions weather or a day, such as for a poem about it.",
    Function(
        "refuse", "The message is not a weather or date question.", {"type": "object", "properties": {}}
    ),
    Phrase(
        "Sorry, I can only answer questions about the weather and dates.",
        "すみません、お答えできるのは天気と日付についての質問だけです。",
    ),
)
_FORECAST = (
    "The weather in one place: now, up to 15 days ahead, or any past day since 1940. Call it once for each "
    "place. Leave out whatever the user did not say, and never ask for a missing place or time yourself: "
    "the tool asks. Dates and times are the place's own."
)
_CALENDAR = (
    "The date, weekday or time, here or in another place; days until, since or between dates; Japanese era "
    "years; public holidays. Leave out whatever the user did not say, and never ask for it yourself."
)


class WeatherKit(Kit):
    name = "weather"
    tool_names = (WEATHER, DATES)
    guarded = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.services = Services(settings)
        self._asker = WeatherAsker(self.services, function_of(WEATHER, _FORECAST, WeatherArgs))
        traits = {"repeatable": True, "quiet": True, "asker": self._asker}
        advice = (
            "Weather comes only from tools. The user already sees a forecast's figures, so comment briefly."
        )
        self._tools = [
            typed_tool(
                WEATHER,
                _FORECAST,
                WeatherArgs,
                self._forecast,
                _label,
                irreplaceable=True,
                advice=advice,
                **traits,
            ),
            typed_tool(DATES, _CALENDAR, DateArgs, self._date, _date_label, **traits),
        ]

    async def offer(self, settings: Settings, thread: Thread) -> Sequence[Tool]:
        return self._tools

    def hear(self, context: Context) -> None:
        if place := home_place(context.head.content):
            context.remember(place=place)

    def warm_up(self) -> None:
        read("Will it rain in Tokyo tomorrow at 3 pm? 明日の天気", self.settings.now())

    def forget(self) -> None:
        self.services.open_meteo.forget()

    async def aclose(self) -> None:
        await self.services.aclose()

    async def _forecast(self, args: WeatherArgs, context: Context) -> Result:
        somewhere = args.model_copy(update={"place": args.place or context.settings.location})
        result = await get_weather(somewhere, self._asker.scene(context))
        return replace(result, remember={"place": args.place}) if args.place else result

    async def _date(self, args: DateArgs, context: Context) -> Result:
        return await get_date(args, self._asker.scene(context))


def _label(args: WeatherArgs) -> Phrase:
    place = f": {one_line(args.place, 60)}" if args.place else ""
    return Phrase(f"Checking the weather{place}", f"天気を調べています{place}")


def _date_label(_: DateArgs) -> Phrase:
    return Phrase("Checking the calendar", "日付を調べています")
