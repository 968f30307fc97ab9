"""An outlook in two sentences: a direct answer to what was asked, then the weather itself."""

import datetime as dt

from chatbot.language.meaning import WeatherTopic
from chatbot.phrases import Phrase
from chatbot.weather.dates.words import capitalized, short_date
from chatbot.weather.forecast.card import when
from chatbot.weather.forecast.terms import INDEX, PERCENT, Terms
from chatbot.weather.services.codes import FIRST_WET_CODE, SNOW_CODES, SUNNY_CODES
from chatbot.weather.services.outlook import Figures, Outlook

_LIKELY, _POSSIBLE = 50, 30  # Chances of rain, in percent.
_WET = 1.0  # Millimetres that count as rain whatever the chance.
_NO_DATA = Phrase("there is not enough data to say", "データが足りないため判断できません")

# The advice for a feels-like temperature below each figure, in °C.
_CLOTHES = (
    (5, Phrase("wear a heavy coat and gloves", "厚手のコートと手袋がおすすめです")),
    (12, Phrase("wear a coat", "コートがおすすめです")),
    (18, Phrase("take a jacket or a sweater", "上着かセーターがあると安心です")),
    (24, Phrase("long sleeves will do, with no coat", "上着なしの長袖で過ごせそうです")),
    (float("inf"), Phrase("short sleeves will do", "半袖で過ごせそうです")),
)


def answer(outlook: Outlook, topic: WeatherTopic | None, terms: Terms) -> str:
    lead = topic and (_fact(outlook, topic, terms) or _verdict(outlook, topic))
    opening = terms.say(f"{capitalized(lead.en)}. ", f"{lead.ja}。") if lead else ""
    return opening + _summary(outlook, terms)


def _summary(outlook: Outlook, terms: Terms) -> str:
    figures, place, time = outlook.figures, outlook.place.label(terms.lang), when(outlook, terms)
    on = "on" if len(outlook.periods) == 1 else "from"
    if figures.code is None and figures.high is None and figures.rain_chance is None:
        return terms.say(
            f"Open-Meteo has no figures for {place} {on} {time}, so the weather is unknown.",
            f"{place}の{time}の天気は、Open-Meteo にデータがないため不明です。",
        )
    sky, degrees = terms.condition(figures), terms.temperatures(figures.low, figures.high)
    if outlook.past:
        opening = f"The weather in {place} {on} {time} was"
        depth = terms.amount(figures.rain, terms.depth)
        rain = Phrase(f"precipitation {depth}", f"降水量は{depth}でした")
    else:
        opening = f"The forecast for {place} {on} {time} is"
        chance = terms.amount(figures.rain_chance, PERCENT)
        peak = Phrase("up to ", "最大") if figures.hours > 1 and figures.rain_chance else Phrase("", "")
        rain = Phrase(f"chance of rain {peak.en}{chance}", f"降水確率は{peak.ja}{chance}です")
        if figures.rain or (terms.asked and figures.rain is not None):
            depth = terms.amount(figures.rain, terms.depth)
            rain = Phrase(f"precipitation {depth}, {rain.en}", f"降水量は{depth}、{rain.ja}")
    gaps = Phrase("", "")
    if not figures.complete and figures.hours > 1:
        gaps = Phrase("; some hours have no data", "、一部の時間帯はデータなし")
    return terms.say(
        f"{opening} {sky}, temperature {degrees}, {rain.en} (Open-Meteo{gaps.en}).",
        f"{place}の{time}の天気は{sky}、気温は{degrees}、{rain.ja}（出典: Open-Meteo{gaps.ja}）。",
    )


def _fact(outlook: Outlook, topic: WeatherTopic, terms: Terms) -> Phrase | None:
    """The answer to a question that asks for one figure."""
    figures, days = outlook.figures, [period.day for period in outlook.periods]
    several = figures.hours > 1
    amount = terms.amount
    match topic:
        case "temperature":
            feels = terms.temperatures(figures.feels_low, figures.feels_high)
            name, value = Phrase("the temperature", "気温"), terms.temperatures(figures.low, figures.high)
            value += terms.say(f" (feels like {feels})", f"（体感 {feels}）")
        case "high":
            high = figures.high if several else days[0].high
            name, value = Phrase("the high", "最高気温"), amount(high, terms.degrees)
        case "low":
            low = figures.low if several else days[0].low
            name, value = Phrase("the low", "最低気温"), amount(low, terms.degrees)
        case "wind":
            name = Phrase("the strongest wind", "最大風速") if several else Phrase("the wind", "風速")
            value = amount(figures.wind, terms.speed)
        case "humidity":
            name = Phrase("the average humidity", "平均湿度") if several else Phrase("the humidity", "湿度")
            value = amount(figures.humidity, PERCENT)
        case "uv":
            peak = max((day.uv for day in days if day.uv is not None), default=None)
            name, value = Phrase("the peak UV index", "UV指数の最大値"), amount(peak, INDEX)
            if peak is not None and round(peak) >= 3 and not outlook.past:
                value += terms.say(" (use sunscreen)", "（日焼け対策が必要）")
        case "sunrise":
            name, value = Phrase("sunrise", "日の出"), _clocks(outlook, [day.sunrise for day in days], terms)
        case "sunset":
            name, value = Phrase("sunset", "日の入り"), _clocks(outlook, [day.sunset for day in days], terms)
        case _:
            return None
    verb = Phrase("was", "でした") if outlook.past else Phrase("is", "です")
    return Phrase(f"{name.en} {verb.en} {value}", f"{name.ja}は{value}{verb.ja}")


def _clocks(outlook: Outlook, moments: list[dt.datetime | None], terms: Terms) -> str:
    """Of a span, the first and last days'."""

    def clock(index: int) -> str:
        moment = moments[index]
        return terms.say("at ", "") + outlook.clock(moment) if moment else terms.amount(None, INDEX)

    if len(moments) == 1:
        return clock(0)
    ends = [f"{clock(i)} ({short_date(outlook.periods[i].date).say(terms.lang)})" for i in (0, -1)]
    return terms.say(" and ", "、").join(ends)


def _verdict(outlook: Outlook, topic: WeatherTopic) -> Phrase:
    """The answer to a yes-or-no question. This morning's rain is no reason for an umbrella tonight."""
    if not (outlook.behind and outlook.ahead):
        return _judge(outlook.figures, topic, outlook.past)
    ahead = _judge(outlook.ahead, topic, past=False)
    if topic in ("umbrella", "clothing"):
        return Phrase(f"from now on, {ahead.en}", f"この後は、{ahead.ja}")
    # The arguments do not tell "did it rain today?" from "will it?".
    behind = _judge(outlook.behind, topic, past=True)
    return Phrase(
        f"until now, {behind.en}. From now on, {ahead.en}", f"これまでは、{behind.ja}。この後は、{ahead.ja}"
    )


def _judge(figures: Figures, topic: WeatherTopic, past: bool) -> Phrase:
    if topic == "clothing":
        feels = figures.low if figures.feels_low is None else figures.feels_low
        verdict = None if feels is None else next(advice for below, advice in _CLOTHES if feels < below)
    elif topic == "snow":
        verdict = _snow(figures, past)
    elif topic == "sun":
        verdict = _sun(figures, past)
    else:
        verdict = _rain(figures, past, umbrella=topic == "umbrella")
    return verdict or _NO_DATA


def _rain(figures: Figures, past: bool, umbrella: bool) -> Phrase | None:
    chance, depth = figures.rain_chance, figures.rain or 0
    snow, wet = figures.code in SNOW_CODES, (figures.code or 0) >= FIRST_WET_CODE
    kind = Phrase("snow", "雪") if snow else Phrase("rain", "雨")
    if past and depth:
        return Phrase(f"there was {kind.en}", f"{kind.ja}が降りました")
    if past and wet:
        return Phrase(f"there was at most a trace of {kind.en}", f"{kind.ja}は降ってもごくわずかでした")
    if past:
        return Phrase("it did not rain", "雨は降りませんでした") if figures.complete else None
    if (chance or 0) >= _LIKELY or depth >= _WET:
        if umbrella:
            return Phrase("take an umbrella", "傘が必要です")
        return Phrase(f"{kind.en} is likely", f"{kind.ja}が降りそうです")
    if (chance or 0) >= _POSSIBLE or depth or wet:
        if umbrella:
            return Phrase("take a folding umbrella, just in case", "折りたたみ傘があると安心です")
        return Phrase(f"{kind.en} is possible", f"{kind.ja}が降るかもしれません")
    if not figures.complete:
        return None
    if umbrella:
        return Phrase("you should not need an umbrella", "傘はいらないでしょう")
    return Phrase("rain is unlikely", "雨は降らないでしょう")


def _snow(figures: Figures, past: bool) -> Phrase | None:
    if figures.codes & SNOW_CODES:
        return (
            Phrase("it snowed", "雪が降りました") if past else Phrase("snow is expected", "雪が降りそうです")
        )
    if not figures.complete:
        return None
    if past:
        return Phrase("it did not snow", "雪は降りませんでした")
    return Phrase("no snow is expected", "雪は降らないでしょう")


def _sun(figures: Figures, past: bool) -> Phrase | None:
    if figures.code is None:
        return None
    if figures.code in SUNNY_CODES:
        return Phrase("it was fair", "晴れました") if past else Phrase("it should be fair", "晴れそうです")
    if figures.codes & SUNNY_CODES:
        if past:
            return Phrase("it was fair only at times", "晴れたのは一部の時間帯でした")
        return Phrase("it should be fair only at times", "晴れるのは一部の時間帯になりそうです")
    if past:
        return Phrase("it was not sunny", "晴れませんでした")
    return Phrase("sunshine is unlikely", "晴れそうにありません")
