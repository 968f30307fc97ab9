"""The weather and date tools, as the graph sees them."""

from collections.abc import Sequence
from dataclasses import replace

from chatbot.engine.tool import Context, Function, Guard, Kit, Result, Tool
from chatbot.engine.typed import function_of, typed_tool
from chatbot.language.meaning import HERE, HOME
from chatbot.language.places import home_place, says_lives
from chatbot.language.reading import read
from chatbot.language.sentence import Sentence
from chatbot.language.weather_words import no_data
from chatbot.parts import Question, ToolCall
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.store.records import Thread
from chatbot.weather.asking import WeatherAsker
from chatbot.weather.asking.lookup import DATES, WEATHER, Lookup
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
    "One place's weather, from 1940 to 15 days ahead. Never ask for or guess a place or time: omit it. "
    "place may be 'home'. Dates: YYYY-MM-DD. Local time: HH:MM, now, morning, afternoon, evening, night or all_day."
)
_CALENDAR = "The current time anywhere, weekdays, day counts, Japanese eras, holidays. Dates: YYYY-MM-DD."


class WeatherKit(Kit):
    name = "weather"
    tool_names = (WEATHER, DATES)
    guarded = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.services = Services(settings)
        self._asker = WeatherAsker(self.services, function_of(WEATHER, _FORECAST, WeatherArgs))
        traits = {"repeatable": True, "quiet": True, "asker": self._asker}
        advice = "The user sees forecast figures; comment briefly."
        forecast = typed_tool(
            WEATHER,
            _FORECAST,
            WeatherArgs,
            self._forecast,
            _label,
            irreplaceable=True,
            advice=advice,
            **traits,
        )
        dates = typed_tool(DATES, _CALENDAR, DateArgs, self._date, _date_label, **traits)
        self._tools = [_within_reach(forecast), _within_reach(dates)]

    async def offer(self, settings: Settings, thread: Thread) -> Sequence[Tool]:
        return self._tools

    def hear(self, context: Context) -> None:
        if place := home_place(context.head.content):
            context.remember(
                place=place, **{HERE: place}, **({HOME: place} if says_lives(context.head.content) else {})
            )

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


def cannot_give(words: str, of_weather: bool) -> Phrase:
    lacks_data, words = no_data(Sentence(words)), one_line(words, 60)
    if of_weather and not lacks_data:
        return Phrase(
            f'I cannot work out "{words}". I can search the forecast for rain, snow and sunshine.',
            f"「{words}」は調べられません。予報から探せるのは、次の雨、雪、晴れです。",
        )
    if of_weather:
        return Phrase(
            f'I have no data on "{words}". I can give the sky, temperature, rain, snow, wind, humidity and UV.',
            f"「{words}」のデータはありません。お答えできるのは天気、気温、雨、雪、風、湿度、紫外線です。",
        )
    return Phrase(f'I cannot work out "{words}".', f"「{words}」は計算できません。")


def _within_reach(tool: Tool) -> Tool:
    """The tool, which says so when it is called for nothing but what it cannot give."""

    async def run(call: ToolCall, context: Context) -> Result | Question:
        if not (lookup := Lookup.of(call)).is_beyond:
            return await tool.run(call, context)
        words = cannot_give(str(lookup.beyond), tool.name == WEATHER).say(context.lang)
        return Result(words, words)

    return replace(tool, run=run)


def _label(args: WeatherArgs) -> Phrase:
    place = f": {one_line(args.place, 60)}" if args.place else ""
    return Phrase(f"Checking the weather{place}", f"天気を調べています{place}")


def _date_label(_: DateArgs) -> Phrase:
    return Phrase("Checking the calendar", "日付を調べています")
