"""Kanji and spelled-out numbers as digits."""

import re

_KANJI_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")
_KANJI_POWERS = {"十": 10, "百": 100, "千": 1000}
# Only before a counter, and not in names or idioms such as 四日市, 十日町 and 一時的.
KANJI_NUMBER = (
    r"[〇零一二三四五六七八九十百千]{1,8}"
    r"(?=時(?!的|停止|雨)|分|秒|日(?!市|町|月)|月(?!雨)|年|週|[かヶケカヵ箇]月|番目|連休)"
    r"|(?<=第)[一二三四五]|(?<=時)[〇零一二三四五六七八九十]{1,3}"
)

_CARDINALS = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
]  # fmt: skip
_ORDINALS = [
    "zeroth", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth",
    "nineteenth", "twentieth",
]  # fmt: skip
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = (
    {word: value for words in (_CARDINALS, _ORDINALS) for value, word in enumerate(words)}
    | {word: 20 + 10 * index for index, word in enumerate(_TENS)}
    | {"thirtieth": 30, "a": 1}
)
_UNIT = "|".join(_CARDINALS[1:10] + _ORDINALS[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -]?(?:{_UNIT}))?|{'|'.join(_CARDINALS + _ORDINALS)}|thirtieth)\b"
ENGLISH_NUMBER = rf"\b(?:(?:a|{_UNIT}) (?:hundred|thousand)\b(?:(?: and)? {_BELOW_100})?|{_BELOW_100})"
_NUMBER_WORD = "|".join(sorted([*_VALUES, "hundred", "thousand", "and"], key=len, reverse=True))


def from_kanji(numeral: str) -> str:
    """二十五 and 二五 are both "25"."""
    digits = numeral.translate(_KANJI_DIGITS)
    if digits.isdigit():
        return digits
    terms = re.findall(r"(\d*)([十百千])|(\d+)", digits)
    return str(sum(int(count or ones or 1) * _KANJI_POWERS.get(power, 1) for count, power, ones in terms))


def from_english(numeral: str) -> str:
    """Give "twenty-one" as "21", and "twenty-first" as "21th": one suffix marks every ordinal."""
    total = 0
    words = re.findall(_NUMBER_WORD, numeral)
    for word in words:
        total = total * {"hundred": 100, "thousand": 1000}.get(word, 1) + _VALUES.get(word, 0)
    return f"{total}th" if words[-1] in (*_ORDINALS, "thirtieth") else str(total)
