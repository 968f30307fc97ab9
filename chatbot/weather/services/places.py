"""A place, and the form in which two spellings of its name compare equal."""

import re
import unicodedata
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from chatbot.phrases import Lang
from chatbot.plaintext import fold

_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_ACCENTS = re.compile("[\u0300-\u036f]")
_SHORT_FORMS = {"st": "saint", "mt": "mount", "ft": "fort", "the": ""}


@dataclass(frozen=True)
class Place:
    name: str
    region: str  # Empty where unknown, like the country and its code.
    country: str
    country_code: str
    latitude: float
    longitude: float
    timezone: str
    stands_for_country: bool = False

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def label(self, lang: Lang) -> str:
        name, *around = dict.fromkeys(filter(None, (self.name, self.region, self.country)))
        if lang == "ja" and around:
            return f"{name}（{'、'.join(around)}）"
        return ", ".join((name, *around))


def words(name: str) -> list[str]:
    """Without case, width, accents, punctuation or the choice of kana."""
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", fold(name))))
    plain = re.sub("[ヶケヵ](?=[一-龠])", "が", plain).translate(_KATAKANA_TO_HIRAGANA)  # 茅ヶ崎, 茅ケ崎
    return [short for word in re.findall(r"\w+", plain) if (short := _SHORT_FORMS.get(word, word))]


def name_key(name: str) -> str:
    return "".join(words(name))
