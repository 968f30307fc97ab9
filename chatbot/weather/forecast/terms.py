"""Weather figures as people read them: conditions, icons and units."""

from dataclasses import dataclass
from typing import NamedTuple

from chatbot.phrases import Lang, Phrase
from chatbot.weather.services.outlook import Figures

UNKNOWN = Phrase("unknown", "不明")

# By WMO code. No icon needs a variation selector, on whose width terminals disagree.
_CONDITIONS = {
    0: ("🌞", "clear", "快晴"),
    1: ("🌞", "mostly clear", "晴れ"),
    2: ("⛅", "partly cloudy", "晴れ時々曇り"),
    3: ("☁", "overcast", "曇り"),
    45: ("🌁", "fog", "霧"),
    48: ("🌁", "rime fog", "着氷性の霧"),
    51: ("💧", "light drizzle", "弱い霧雨"),
    53: ("💧", "drizzle", "霧雨"),
    55: ("💧", "dense drizzle", "強い霧雨"),
    56: ("🧊", "light freezing drizzle", "弱い着氷性の霧雨"),
    57: ("🧊", "dense freezing drizzle", "強い着氷性の霧雨"),
    61: ("☔", "light rain", "小雨"),
    63: ("☔", "rain", "雨"),
    65: ("☔", "heavy rain", "大雨"),
    66: ("🧊", "light freezing rain", "弱い着氷性の雨"),
    67: ("🧊", "heavy freezing rain", "強い着氷性の雨"),
    71: ("⛄", "light snow", "小雪"),
    73: ("⛄", "snow", "雪"),
    75: ("⛄", "heavy snow", "大雪"),
    77: ("⛄", "snow grains", "霧雪"),
    80: ("☔", "light showers", "弱いにわか雨"),
    81: ("☔", "showers", "にわか雨"),
    82: ("☔", "violent showers", "激しいにわか雨"),
    85: ("⛄", "light snow showers", "弱いにわか雪"),
    86: ("⛄", "heavy snow showers", "強いにわか雪"),
    95: ("⚡", "thunderstorms", "雷雨"),
    96: ("⚡", "thunderstorms with hail", "ひょうを伴う雷雨"),
    99: ("⚡", "thunderstorms with heavy hail", "激しいひょうを伴う雷雨"),
}
SUNNY_CODES = frozenset({0, 1, 2})
SNOW_CODES = frozenset({71, 73, 75, 77, 85, 86})


class Unit(NamedTuple):
    """Converts from the service's metric figure."""

    symbol: str
    digits: int
    scale: float = 1
    zero: float = 0

    def value(self, metric: float | None, digits: int | None = None) -> float | None:
        if metric is None:
            return None
        digits = self.digits if digits is None else digits
        return round(metric * self.scale + self.zero, digits or None) + 0  # Adding turns -0.0 into 0.0.


PERCENT = Unit("%", 0)
INDEX = Unit("", 1)


@dataclass(frozen=True)
class Terms:
    lang: Lang
    imperial: bool

    @property
    def degrees(self) -> Unit:
        return Unit("°F", 1, 1.8, 32) if self.imperial else Unit("°C", 1)

    @property
    def speed(self) -> Unit:
        if self.imperial:
            return Unit(" mph", 0, 1 / 1.609344)
        return Unit(" m/s", 1, 1 / 3.6) if self.lang == "ja" else Unit(" km/h", 0)

    @property
    def depth(self) -> Unit:
        return Unit(" in", 3, 1 / 25.4) if self.imperial else Unit(" mm", 1)

    def say(self, en: str, ja: str) -> str:
        return Phrase(en, ja).say(self.lang)

    def amount(self, metric: float | None, unit: Unit) -> str:
        return UNKNOWN.say(self.lang) if metric is None else f"{unit.value(metric):g}{unit.symbol}"

    def temperatures(self, low: float | None, high: float | None) -> str:
        ends = dict.fromkeys(self.amount(end, self.degrees) for end in (low, high))
        return self.say(" to ", "〜").join(ends)

    def condition(self, figures: Figures) -> str:
        main, usual = self._sky(figures.code), self._sky(figures.otherwise)
        if figures.otherwise is None:
            return main
        return self.say(f"{usual} with {main} at times", f"{usual}、一時{main}")

    def _sky(self, code: int | None) -> str:
        return self.say(*_CONDITIONS[code][1:]) if code in _CONDITIONS else UNKNOWN.say(self.lang)


def icon(code: int | None, dark: bool = False) -> str:
    if dark and code in (0, 1):
        return "🌙"
    return _CONDITIONS[code][0] if code in _CONDITIONS else "?"
