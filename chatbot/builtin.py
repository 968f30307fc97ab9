"""The interpreter, which needs no key: it reads a message with the grammar, calls tools, and words their results."""

from collections.abc import Container
from itertools import islice
from typing import Any

from chatbot.engine.tool import Calls, Context
from chatbot.language.reading import read
from chatbot.parts import ToolCall
from chatbot.phrases import Phrase

_ABILITIES = Phrase(
    "I am the built-in interpreter, not a language model. I can give the weather "
    '("weather in Paris tomorrow"), dates ("what day is it?") and Wikipedia extracts '
    '("Search Wikipedia for Tokyo"). To chat freely, connect a model: run `chatbot setup`, '
    "or set OPENAI_API_KEY.",
    "私は内蔵の簡易インタープリターで、言語モデルではありません。天気（「明日の東京の天気は？」）、"
    "日付（「今日は何曜日？」）、ウィキペディアの検索（「東京をウィキペディアで調べて」）に答えられます。"
    "自由に会話するには、`chatbot setup` を実行するか OPENAI_API_KEY を設定して、モデルを接続してください。",
)


class Builtin:
    def calls(self, context: Context, offered: Container[str]) -> Calls:
        prompt = context.turn()[0]
        reading = read(prompt.content, context.settings.now())
        tool = {"weather": "get_weather", "date": "get_date", "search": "search_wikipedia"}.get(
            reading.intent
        )
        if reading.fragment:
            before = islice(context.store.messages.back_from(prompt.parent), 2)
            tool = next((message.result.name for message in before if message.result), tool)
        when, places = reading.when, reading.places or (None,)
        days = {"date": when.date, "end_date": when.end_date}
        calls: list[dict[str, Any]] = []
        if tool == "get_weather":
            topic = reading.weather_topic
            calls = [
                {"place": p, **days, "time": t, "topic": topic} for p in places for t in when.times or (None,)
            ]
        elif tool == "get_date":
            calls = [
                {"place": p, **days, "topic": reading.date_topic, "holiday": reading.holiday} for p in places
            ]
        elif reading.query:
            calls = [{"query": reading.query}]
        return [
            ToolCall(f"call_{index}", tool, {name: str(value) for name, value in args.items() if value})
            for index, args in enumerate(calls)
            if tool and tool in offered
        ]

    def words(self, context: Context) -> str:
        results = [message.result for message in context.turn() if message.result]
        return "\n\n".join(result.answer or result.text for result in results) or _ABILITIES.say(context.lang)
