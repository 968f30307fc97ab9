"""Which of several forecasts, or which day of one, is the warmer, drier or better."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

from chatbot.language.meaning import Comparison
from chatbot.parts import Json
from chatbot.phrases import Lang, Phrase
from chatbot.weather.dates.words import capitalized, date_span
from chatbot.weather.forecast.card import PART_NAMES


class _Measure(NamedTuple):
    name: Phrase
    keys: tuple[str, ...]  # The first that a forecast has is its figure.
    quantity: str = ""  # Under which a forecast names its unit, if that is not percent.


_TEMPERATURE = _Measure(Phrase("temperature", "気温"), ("temperature",), "temperature")
_HIGH = _Measure(Phrase("high", "最高気温"), ("temperature_max", "day_high"), "temperature")
_LOW = _Measure(Phrase("low", "最低気温"), ("temperature_min", "day_low"), "temperature")
_RAIN = _Measure(Phrase("precipitation", "降水量"), ("precipitation",), "precipitation")
_CHANCE = _Measure(Phrase("chance of rain", "降水確率"), ("precipitation_probability",))
_WIND = _Measure(Phrase("wind", "風速"), ("wind",), "wind")
_HUMIDITY = _Measure(Phrase("humidity", "湿度"), ("humidity",))

# For each: the measures to try until one differs, whether more of it wins, and the words for two and for many.
_RULES: dict[Comparison, tuple[tuple[_Measure, ...], bool, str, str, str]] = {
    "warm": ((_TEMPERATURE, _HIGH), True, "warmer", "warmest", "暖かい"),
    "cold": ((_TEMPERATURE, _HIGH), False, "colder", "coldest", "寒い"),
    "wet": ((_RAIN, _CHANCE), True, "wetter", "wettest", "降りやすい"),
    "dry": ((_RAIN, _CHANCE), False, "drier", "driest", "降りにくい"),
    "fine": ((_RAIN, _CHANCE, _WIND), False, "better", "best", "天気がよい"),
    "windy": ((_WIND,), True, "windier", "windiest", "風が強い"),
    "calm": ((_WIND,), False, "calmer", "calmest", "風が弱い"),
    "humid": ((_HUMIDITY,), True, "more humid", "most humid", "湿度が高い"),
}


def verdict(forecasts: Sequence[Json], comparison: Comparison, topic: str | None, lang: Lang) -> str:
    """From the data of `get_weather`'s results. It is empty unless there are two things to compare."""
    rivals = _rivals(forecasts, lang)
    if len(rivals) < 2:
        return ""
    measures, more_wins, *_ = _RULES[comparison]
    if topic in ("high", "low") and _HIGH in measures:
        measures = (_LOW if topic == "low" else _HIGH,)

    def ranked(measure: _Measure) -> list[tuple[float, str]]:
        figures = [(_figure(data, measure), name) for name, data in rivals.items()]
        known = [(figure, name) for figure, name in figures if figure is not None]
        return sorted(known, key=lambda each: each[0], reverse=more_wins) if len(known) == len(rivals) else []

    sentences = []
    compared = [measure for measure in measures if ranked(measure)]
    for measure in compared:
        ranking = ranked(measure)
        if ranking[0][0] != ranking[1][0]:
            sentences.append(_sentence(ranking, measure, comparison, forecasts[0]["units"]))
            # A mild afternoon may follow the colder dawn.
            lows = ranked(_LOW) if measure == _HIGH and topic != "high" else []
            if lows and lows[0][1] != ranking[0][1] and lows[0][0] != lows[1][0]:
                low = _sentence(lows, _LOW, comparison, forecasts[0]["units"])
                sentences.append(Phrase(f"But by the lows, {low.en}", f"ただし最低気温で比べると、{low.ja}"))
            return Phrase(" ", "").say(lang).join(capitalized(each.say(lang)) for each in sentences)
        rivals = {name: rivals[name] for figure, name in ranking if figure == ranking[0][0]}
    if not compared:
        return Phrase(
            "There is not enough data to compare them.", "データが足りないため比べられません。"
        ).say(lang)
    return Phrase(f"It is a tie: {'; '.join(rivals)}.", f"{'と'.join(rivals)}は同じくらいです。").say(lang)


def _figure(data: Json, measure: _Measure) -> float | None:
    return next((data[key] for key in measure.keys if data.get(key) is not None), None)


def _rivals(forecasts: Sequence[Json], lang: Lang) -> dict[str, Json]:
    """The figures of each, under as much of its place, day and time as tells it from the others."""
    rivals = [{**each["days"][0], **each} for each in forecasts if "days" in each]
    if len(rivals) == 1:
        rivals = [
            {"place": rivals[0]["place"], "time": rivals[0]["time"], **day} for day in rivals[0]["days"]
        ]

    def names(data: Json) -> tuple[str, ...]:
        first, last = (
            dt.date.fromisoformat(day) for day in (data["date"], data.get("end_date") or data["date"])
        )
        times = PART_NAMES | {"now": Phrase("now", "現在"), "all_day": Phrase("all day", "終日")}
        time = times[data["time"]].say(lang) if data["time"] in times else data["time"]
        return data["place"], date_span(first, last).say(lang), time

    differs = [len(set(column)) > 1 for column in zip(*map(names, rivals), strict=True)]
    return {
        " ".join(name for name, kept in zip(names(data), differs, strict=True) if kept): data
        for data in rivals
    }


def _sentence(
    ranking: list[tuple[float, str]], measure: _Measure, comparison: Comparison, units: Json
) -> Phrase:
    (best, winner), (second, other) = ranking[:2]
    unit = units.get(measure.quantity, "%")
    a, b, gap = (
        f"{round(n, 3):g}{'' if unit[0] in '°%' else ' '}{unit}" for n in (best, second, abs(best - second))
    )
    _, _, more, most, ja = _RULES[comparison]
    name = measure.name
    if len(ranking) == 2:
        return Phrase(
            f"{winner} is {more} than {other}, by {gap} ({name.en} {a} against {b}).",
            f"{winner}のほうが{other}より{ja}です（{name.ja}は{a}と{b}で、差は{gap}）。",
        )
    return Phrase(
        f"{winner} is the {most}, by {gap} ({name.en} {a}; next is {other} with {b}).",
        f"いちばん{ja}のは{winner}です（{name.ja}は{a}。次は{other}の{b}で、差は{gap}）。",
    )
