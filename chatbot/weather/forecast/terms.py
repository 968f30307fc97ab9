"""Weather figures as people read them: conditions, icons and units."""

from dataclasses import dataclass
from typing import NamedTuple

from chatbot.language.meaning import Units
from chatbot.phrases import Lang, Phrase
from chatbot.weather.services.codes import CONDITIONS
from chatbot.weather.services.outlook import Figures

UNKNOWN = Phrase("unknown", "不明")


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
_SPEEDS = {"km/h": Unit(" km/h", 0), "m/s": Unit(" m/s", 1, 1 / 3.6), "knots": Unit(" kn", 0, 1 / 1.852)}


@dataclass(frozen=True)
class Terms:
    lang: Lang
    usually_imperial: bool
    asked: Units | None = None

    @property
    def imperial(self) -> bool:
        return self.asked == "imperial" or (self.usually_imperial and self.asked != "metric")

    @property
    def degrees(self) -> Unit:
        return Unit("°F", 1, 1.8, 32) if self.imperial else Unit("°C", 1)

    @property
    def speed(self) -> Unit:
        if self.asked in _SPEEDS:
            return _SPEEDS[self.asked]
        if self.imperial:
            return Unit(" mph", 0, 1 / 1.609344)
        return _SPEEDS["m/s" if self.lang == "ja" else "km/h"]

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
        return self.say(*CONDITIONS[code][1:]) if code in CONDITIONS else UNKNOWN.say(self.lang)


def icon(code: int | None, dark: bool = False) -> str:
    if dark and code in (0, 1):
        return "🌙"
    return CONDITIONS[code][0] if code in CONDITIONS else "?"
