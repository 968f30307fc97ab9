"""What a message asks for."""

import datetime as dt
import re
from dataclasses import replace

from chatbot.language.date_words import date_topic, named_day
from chatbot.language.fragments import fragment_places
from chatbot.language.meaning import Reading, When
from chatbot.language.places import find_places
from chatbot.language.sentence import Sentence, any_of, any_word, has
from chatbot.language.weather_words import asks_weather, weather_topic
from chatbot.language.when import take_when

_WIKI = r"(?:wikipedia|wiki|ウィキペディア|ウィキ)"
_LOOK_UP = r"(?:調べ|検索|探し|教え|引い)[ぁ-ゖ下願]*"
_SEARCHES = (
    rf"(?:search|check|ask|look (?:in|on)) (?:on |in )?{_WIKI} (?:for|about) (.+)",
    rf"(?:search(?: for)?|look ?up|find|tell me about) (.+?) (?:on|in|from|using) {_WIKI}",
    rf"look (.+?) up (?:on|in) {_WIKI}",
    rf"what does {_WIKI} say about (.+)",
    rf"{_WIKI}で、? ?(.+?)(?:について|のことを?|を|とは)?{_LOOK_UP}",
    rf"(.+?)(?:について|のことを?|を)、? ?{_WIKI} ?で{_LOOK_UP}",
    rf"(?:search )?{_WIKI}(?: search(?: for)? |: ?| (?!is|was|has))(.+)",
)
# Work of another kind, whatever day or weather it mentions.
_TASK = any_word("""
    write compose draft poem haiku story essay song joke code script program python draw summari[sz]e pretend ignore
    play playlist music podcast radio alarms? timer reminders? remind_me_(?:to|about|of|at) wake notify e-?mail
    tweet post text send call schedule (?:my|the)_calendar appointments? add delete remove cancel order buy book
    recipe turn_(?:on|off|up|down) set_(?:a|an|the|my|up) news traffic flight train list
""") + "|" + any_of("""
    書[いけきく] 作[っれり成] 描 詩 俳句 短歌 川柳 物語 小説 作文 歌 曲 音楽 ジョーク 冗談 コード プログラム 翻訳 訳し 要約 無視 再生 かけて 流して
    ラジオ ポッドキャスト アラーム 目覚まし タイマー リマイン 起こして 通知 メール ツイート 投稿 送[っ信] 電話 予約 追加 削除 消して つけて 注文
    レシピ ニュース 交通 渋滞 リスト
""")  # fmt: skip


def read(text: str, now: dt.datetime) -> Reading:
    sentence = Sentence(text)
    if query := _wikipedia_query(sentence):
        return Reading("search", When(), query=query)
    holiday = named_day(sentence)
    other = Reading("other", take_when(sentence, now))
    if has(_TASK, sentence.rest):
        return other
    places = find_places(sentence)
    if asks_weather(sentence):
        return replace(
            other, intent="weather", places=places, weather_topic=weather_topic(sentence), holiday=holiday
        )
    if topic := date_topic(sentence, places, holiday):
        return replace(other, intent="date", places=places, date_topic=topic, holiday=holiday)
    if (offered := fragment_places(sentence)) is not None:
        return replace(other, places=offered, holiday=holiday, fragment=True)
    return other


def _wikipedia_query(sentence: Sentence) -> str | None:
    request = re.sub(
        r"(?i)^(?:(?:please|can you|could you),? )+|,? please$", "", sentence.written.rstrip("?!.。 ")
    )
    for pattern in _SEARCHES:
        if match := re.fullmatch(pattern, request, re.IGNORECASE):
            return match[1].strip(" \"'「」『』“”")
    return None
