"""The numbers of a Word list as they are drawn, since the text and its readers refer to them so."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase

_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN = [tens + units for tens in ("", "X", "XX", "XXX", "XL") for units in _UNITS][1:]
_KANJI = [tens + units for tens in ("", "十", "二十", "三十") for units in ("", *"一二三四五六七八九")][1:]
_AIUEO = "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
_IROHA = "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
_STYLES: dict[str, Sequence[str]] = {
    "lowerLetter": [letter * times for times in (1, 2) for letter in ascii_lowercase],
    "upperLetter": [letter * times for times in (1, 2) for letter in ascii_uppercase],
    "lowerRoman": [each.lower() for each in _ROMAN],
    "upperRoman": _ROMAN,
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "japaneseCounting": _KANJI,
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "aiueo": _AIUEO,
    "aiueoFullWidth": _AIUEO,
    "iroha": _IROHA,
    "irohaFullWidth": _IROHA,
}


def numeral(number: int, style: str) -> str:
    """Any other style, and a number past the end of its signs, is written in digits."""
    signs = _STYLES.get(style, "")
    return signs[number - 1] if 0 < number <= len(signs) else str(number)
