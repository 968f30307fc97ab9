"""The interpreter, which needs no key: it reads a message with the grammar, calls tools, and words their results."""

from collections.abc import Container
from dataclasses import replace

from chatbot.engine.tool import Calls, Context
from chatbot.language import gazetteer
from chatbot.language.meaning import When
from chatbot.language.places import home_place
from chatbot.language.reading import read
from chatbot.language.replies import is_aside, is_thanks
from chatbot.parts import ToolCall
from chatbot.phrases import Phrase
from chatbot.plaintext import fold
from chatbot.weather.asking.interpreting import interpret, lookups_run
from chatbot.weather.forecast.verdicts import verdict
from chatbot.weather.tools import cannot_give

_ABILITIES = Phrase(
    "I am the built-in interpreter, not a language model. I can give the weather "
    '("weather in Paris tomorrow"), dates ("what day is it?") and Wikipedia extracts '
    '("Search Wikipedia for Tokyo"). To chat freely, connect a model: run `chatbot setup`, '
    "or set OPENAI_API_KEY.",
    "私は内蔵の簡易インタープリターで、言語モデルではありません。天気（「明日の東京の天気は？」）、"
    "日付（「今日は何曜日？」）、ウィキペディアの検索（「東京をウィキペディアで調べて」）に答えられます。"
    "自由に会話するには、`chatbot setup` を実行するか OPENAI_API_KEY を設定して、モデルを接続してください。",
)
_WELCOME = Phrase("You're welcome.", "どういたしまして。")
_NOTED = Phrase("All right.", "わかりました。")
_NOTHING_TO_COMPARE = Phrase(
    "To compare, name two places or two days.", "比べるには、場所か日を2つ教えてください。"
)


class Builtin:
    def calls(self, context: Context, offered: Container[str]) -> Calls:
        reading, lookups = interpret(context)
        if reading.query:
            calls = [ToolCall("", "search_wikipedia", {"query": reading.query})]
        elif reading.beyond and not (reading.weather_topic or context.guarded):
            calls = []  # To the guard, no call would mean that the question is off its topic.
        else:
            calls = [lookup.as_call() for lookup in lookups]
        return [replace(call, id=f"call_{index}") for index, call in enumerate(calls) if call.name in offered]

    def is_sure(self, context: Context) -> bool:
        """Every word must be read. Even so, "保管温度は？" may ask about a manual: it names no time or known town."""
        reading = read(context.turn()[0].content, context.settings.now())
        towns = reading.places and all(fold(place) in gazetteer.table().names for place in reading.places)
        says_weather = reading.intent == "weather" and not reading.weather_topic
        return bool(reading.query or (reading.whole and (says_weather or towns or reading.when != When())))

    def words(self, context: Context) -> str:
        turn, lang = context.turn(), context.lang
        text, results = turn[0].content, [message.result for message in turn if message.result]
        reading, lookups = read(text, context.settings.now()), lookups_run(turn)
        said = [result.answer or result.text for result in results]
        if lookups and (comparison := lookups[0].comparison):
            found = verdict([result.data for result in results], comparison, lookups[0].topic, lang)
            said.insert(0, found or _NOTHING_TO_COMPARE.say(lang))
        if reading.beyond:
            said.insert(0, cannot_give(reading.beyond, reading.intent == "weather").say(lang))
        aside = _WELCOME if is_thanks(text) else _NOTED if is_aside(text) or home_place(text) else _ABILITIES
        return "\n\n".join(dict.fromkeys(said)) or aside.say(lang)
