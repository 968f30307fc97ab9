"""The model that needs no key: it reads a message with the grammar, calls tools, and words their results."""

import json
from collections.abc import AsyncIterator, Sequence
from itertools import takewhile
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk, BaseMessage, ToolMessage
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from pydantic import ConfigDict

from chatbot.language.detect import language_of
from chatbot.language.reading import read
from chatbot.phrases import Phrase
from chatbot.settings import Settings

_ABILITIES = Phrase(
    "I am the built-in interpreter, not a language model. I can give the weather "
    '("weather in Paris tomorrow"), dates ("what day is it?") and Wikipedia extracts '
    '("Search Wikipedia for Tokyo"). To chat freely, connect a model: run `chatbot setup`, '
    "or set OPENAI_API_KEY.",
    "私は内蔵の簡易インタープリターで、言語モデルではありません。天気（「明日の東京の天気は？」）、"
    "日付（「今日は何曜日？」）、ウィキペディアの検索（「東京をウィキペディアで調べて」）に答えられます。"
    "自由に会話するには、`chatbot setup` を実行するか OPENAI_API_KEY を設定して、モデルを接続してください。",
)


class BuiltinModel(BaseChatModel):
    model_config = ConfigDict(defer_build=True)

    settings: Any  # Settings, which pydantic has no need to look into.
    tools: frozenset[str] = frozenset()

    @property
    def _llm_type(self) -> str:
        return "builtin"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Self:
        return self.model_copy(update={"tools": frozenset(tool["function"]["name"] for tool in tools)})

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages))])

    async def _astream(
        self, messages: list[BaseMessage], *_: Any, **__: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        yield ChatGenerationChunk(message=self._reply(messages), generation_info={"finish_reason": "stop"})

    def _reply(self, messages: Sequence[BaseMessage]) -> AIMessageChunk:
        if results := _closing_results(messages):
            return AIMessageChunk(content="\n\n".join(result.artifact for result in results))
        tool, calls = interpret(messages, self.settings)
        if tool not in self.tools:
            lang = language_of(messages[-1].text, self.settings.lang)
            return AIMessageChunk(content=_ABILITIES.say(lang))
        chunks = [
            tool_call_chunk(name=tool, args=json.dumps(args, default=str), id=f"call_{index}", index=index)
            for index, args in enumerate(calls)
        ]
        return AIMessageChunk(content="", tool_call_chunks=chunks)


def interpret(messages: Sequence[BaseMessage], settings: Settings) -> tuple[str | None, list[dict[str, Any]]]:
    """The tool that the last message asks for, if any, and the arguments of each call."""
    reading = read(messages[-1].text, settings.now())
    tool = {"weather": "get_weather", "date": "get_date", "search": "search_wikipedia"}.get(reading.intent)
    if reading.fragment and (earlier := _closing_results(messages[:-2])):
        tool = earlier[-1].name
    when, places = reading.when, reading.places or (None,)
    days = {"date": when.date, "end_date": when.end_date}
    calls: list[dict[str, Any]]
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
    else:
        return None, []
    return tool, calls


def _closing_results(messages: Sequence[BaseMessage]) -> list[ToolMessage]:
    last = takewhile(lambda message: isinstance(message, ToolMessage), reversed(messages))
    return [message for message in last if isinstance(message, ToolMessage)][::-1]
