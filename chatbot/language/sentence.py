"""A message in the one spelling that the rules are written for."""

import copy
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches

from chatbot.language import gazetteer, numerals
from chatbot.language.patterns import Match

# Nobody asks for the weather at greater length, and the cap bounds the work of every pattern.
LONGEST = 400
DAY, TIME = "@", "#"
WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_ERA_LETTERS = {"r": "令和", "h": "平成", "s": "昭和"}
_KANA_HOURS = ("いち", "に", "さん", "よ", "ご", "ろく", "しち", "はち", "く", "じゅう", "じゅういち", "じゅうに")  # fmt: skip
_KANA_PARTS = {"あさ": "朝", "ひる": "昼", "よる": "夜"}
_READINGS = {
    "ついたち": "1日", "ほんじつ": "今日", "みょうにち": "明日", "みょうごにち": "明後日", "よくじつ": "翌日",
    "いっさくじつ": "一昨日", "さくじつ": "昨日", "ぜんじつ": "前日", "げつよう": "月曜", "かようび": "火曜日",
    "すいよう": "水曜", "もくよう": "木曜", "きんよう": "金曜", "どよう": "土曜", "にちよう": "日曜",
    "こんしゅうまつ": "今週末", "こんしゅう": "今週", "さらいしゅう": "再来週", "らいしゅう": "来週", "せんしゅう": "先週",
    "しゅうまつ": "週末", "ただいま": "只今", "あくる日": "翌日", "明くる日": "翌日", "次週": "来週", "明年": "来年",
    "てんき": "天気", "天き": "天気", "きおん": "気温", "ゆうがた": "夕方", "しょうご": "正午",
}  # fmt: skip
# A slip in one of these is mended, as no other word is so like them. A weekday's is offered back instead.
_MENDED = "tomorrow yesterday tonight morning afternoon evening weekend weather forecast temperature umbrella fahrenheit celsius"
_OF_DAYS = ["today", *WEEKDAY_NAMES, "tomorrow", "tonight", "weekend", "next"]


def resembles(word: str, words: Iterable[str], likeness: float) -> str | None:
    """The one of `words` that `word` may be a slip for."""
    near = [each for each in words if each[0] == word[0] and abs(len(each) - len(word)) < 3]
    return next(iter(get_close_matches(word, near, 1, likeness)), None)


def slip_for(word: str) -> str | None:
    """The word for a day that `word` may be a slip for, or short for: "thrusday", "tdy", "tomoz". Only for a-z."""
    letters = ".*".join(word) if re.fullmatch("(?!.ry)[^aeiou]{3,}", word) else word[:4] * (len(word) > 3)
    short = (each for each in _OF_DAYS if letters and len(word) < 6 and re.match(letters, each))
    return (len(word) > 4 and resembles(word, _OF_DAYS, 0.8)) or next(short, None)


def _mended(match: Match) -> str:
    word = match[0]
    meant = resembles(word, _MENDED.split(), 0.83) or word
    return word if word.startswith(meant) or abs(len(meant) - len(word)) > 1 else meant


def _from_katakana(match: Match) -> str:
    """アシタ and ナゴヤ, as telegrams and half-width keyboards give them."""
    word = "".join(chr(ord(char) - 0x60) for char in match[0])
    if word in _READINGS or re.fullmatch("あした|きょう|あさって|じ", word):
        return word
    return gazetteer.table().readings.get(word, match[0])


def _places_in_kana(text: str) -> Iterator[Match]:
    """A short reading, such as なら, is a place only where it stands apart from other words."""
    readings = sorted((each for each in gazetteer.table().readings if each in text), key=len, reverse=True)
    shapes = {
        1: "(?!){}",
        2: r"(?:^|(?<= )){}(?=[のはで ]|$)",
        3: r"(?:^|(?<=[ 、はのあ])){}(?=[のはでと 、?]|$)",
    }
    pattern = "|".join(shapes.get(len(each), "{}").format(each) for each in readings) or "(?!)"
    return re.finditer(f"(?!きょうと(?:あ[しすさ]|きの|[明昨]))(?:{pattern})", text)


_SPELLINGS: tuple[tuple[str, str | Callable[[Match], str]], ...] = (
    (r"@", " at "),
    (r" ?# ?", lambda m: " " * (m.start() > 0)),
    (r"[’‘`]", "'"),
    (r"^(?:morning|evening|afternoon)(?=[!,] (?:what|how|is|will|do|can|any)\b)", ""),  # A greeting.
    (r"\b(?!whether|wetter|moaning)[a-z]{6,12}\b", _mended),
    (r"[ァ-ヶ]+", _from_katakana),
    (r"[〜–—−‐]", lambda m: "~" if m[0] == "〜" else "-"),
    (r"(?<=[ぁ-鿿]) (?=\d)|(?<=\d) (?=[年月日時分])", ""),
    (r"\b(what|how|it|when|where|that|who)'?s\b", r"\1 is"),
    (r"\bwhat'll\b", "what will"),
    (r"(?<![a-z])([ap]) ?\. ?m\b\.?|(?<=\d )([ap]) m\b", lambda m: f"{m[1] or m[2]}m"),
    (r"\b(?:[a-z]\. ?){1,3}[a-z]\b\.?", lambda m: re.sub("[. ]", "", m[0])),
    (r"\bin the ([ap]m)\b", r"\1"),
    (r"\bo[' ]?clock\b", "oclock"),
    (r"\b(?:tom+or+ow|tmrw?|tomm?oro|2moro)(?:'?s)?\b", "tomorrow"),
    (r"(?:\b(tonight|week|weekend|morning|afternoon|evening|[a-z]{2,6}day)'|(today))s\b", r"\1\2"),
    (r"\b(?:the )?same (?:time|day) next week", "1 week later"),
    (r"来週の同じ(?:曜日|時間)", "その1週間後"),
    (r"(?<=\bthe )us\b", "usa"),
    (r"\b((?:fri|sat)(?:\W+| to | and | or )|(?:rain|snow|weather) )sun\b", r"\1sunday"),
    (r"^(?:after tomorrow|before yesterday)", r"day \g<0>"),
    (r"\b(?:beginning|start)(?= of (?:(?:this|next) (?:month|year)))", "first day"),
    (r"\b(?:this|(?:the )?same) time(?= (?:tomorrow|yesterday))", "now"),
    (r"(?<=日の)(?:(?:この|同じ)時[間刻]|今頃|今ごろ)", "now"),
    (r"\b(?:(?:to|2)ni(?:ght|te)s?|overnight)\b", "today night"),
    (r"\bthis (early |late )?(morning|afternoon|evening|night|noon)\b", r"today \1\2"),
    (r"\blast (night|evening)\b", r"yesterday \1"),
    (r"\b(night|evening|morning) before last\b", r"day before yesterday \1"),
    (r"\b(next|following|previous) (morning|afternoon|evening|night)\b", r"\1 day \2"),
    (r"\bthe (morning|night|evening) (before|after)\b", r"\1 of the day \2"),
    (r"(?<=day )(after|before) (?:that|then)\b", r"\1"),
    (r"今夜|今晩|今宵|こんや|こんばん(?![はわ])", "今日の夜"),
    (r"今朝|けさ(?=[のは])", "今日の朝"),
    (r"今夕", "今日の夕方"),
    (r"昨[夜晩]|ゆうべ|夕べ", "昨日の夜"),
    (r"([明翌])([朝晩夜])|(?<![時午名駅])(前)の?([晩夜])", r"\1\3日の\2\4"),
    (r"次の(?=[朝晩夜])", "翌日の"),
    (r"(?<=[明大正昭平令][治正和成])元年", "1年"),
    ("|".join(_READINGS), lambda m: _READINGS[m[0]]),
    (r"(?<=曜)び", "日"),
    (r"(?<![^の 日曜])(?:あさ|よる|お?ひる)(?=[のは ?ごでかくあゆ]|$)", lambda m: _KANA_PARTS[m[0][-2:]]),
    (rf"^({'|'.join(_KANA_HOURS)})じ(?=$|はん|[ごでかくの])", lambda m: f"{_KANA_HOURS.index(m[1]) + 1}時"),
    (r"(?<=\d)じ(?!ゃ)", "時"),
    (r"(?<=\d時)はん", "半"),
    (numerals.KANJI_NUMBER, lambda m: numerals.from_kanji(m[0])),
    (numerals.ENGLISH_NUMBER, lambda m: numerals.from_english(m[0])),
    (r"(?<=\d)(?:st|nd|rd)\b", "th"),
    (r"(?<=\d)[ -]oh?[ -](\d)\b", r" 0\1"),
    (r"\b(?:a )?(?:couple|pair)(?: of)?\b", "2"),
    (r"\b(?:a )?few\b|\bseveral\b|数(?=日|時間)", "3"),
    (r"\b(?:a |1 )?fortnight\b", "2 weeks"),
    (r"\b(?:3/4|3[ -]quarters)(?: of)?(?: an)? ?h(?:ou)?r?\b", "45 minutes"),
    (r"\b(?:1/2|(?<!and a )(?<!and an )(?:a )?half)(?: of)?(?: an)?[ -]?h(?:ou)?r?\b", "30 minutes"),
    (r"\b(?:1/4|(?:a |1 )?quarter)(?: of)?(?: an)?[ -]?h(?:ou)?r?\b", "15 minutes"),
    (r"\b([01]\d|2[0-3]) ?([0-5]\d) ?(?:hours|hrs)\b(?! (?:ago|from|later))", r"\1:\2"),
    (r"(?<=\d) more(?= (?:minute|hour|day|week))|\banother (?=\d)", ""),
    (r"(?<=[日間分月])(?:[くぐ]らい|ほど|程度?)(?=[後前先]|あと|した|[経た]っ)", ""),
    (r"(?<=\d)(/\d\d?) ?- ?(?=\d\d?/)", r"\1~"),
    (r"(?<=から)\d泊(\d)日", r"\1日間"),
    (r"半時間", "30分"),
    (r"(?<=\bin )(\d\d?)h(\d\d)\b", r"\1 hours \2 minutes"),
    (r"(?:(?<=[分日間月年])(?:[経た](?:ったら|つと)|したら))", "後"),
    (r"(?<=\d時)[のを](?=\d\d?分(?:前|過ぎ))", ""),
    (r"正午の?(?=\d\d?分)", "12時"),
    (r"(?<=月)の?(?:初日|最初の日|朔日)", "1日"),
    (r"(?<=週の)[月火水木金土](?=$|[はの?])", r"\g<0>曜"),
    (r"(?:この間|こないだ|先日|前回)の(?=.曜)", "この前の"),
    (r"(?<![a-z])([ap])m ?(?=\d\d?時)", lambda m: "午前" if m[1] == "a" else "午後"),
    (r"半日(?=[後前])", "12時間"),
    (r"半年(?=[後前])|\bhalf a year\b", lambda m: "6 months" if m[0].isascii() else "6か月"),
    (r"半月(?=[後前])", "15日"),
    (r"週明け", "来週の月曜日"),
    (r"(?<=連休)明け", "の翌日"),
    (r"(?<![a-z])pm ?2\.5", "smog"),
    (r"(?<=[日曜])[はの]?1日(?=の|は|で|$)|^1日(?=の天気)|(?<=、)1日(?=で)", " 終日"),
    (
        r"(?<![a-z])([rhs])(\d\d?)[./](\d\d?)[./](\d\d?)",
        lambda m: f"{_ERA_LETTERS[m[1]]}{m[2]}年{m[3]}月{m[4]}日",
    ),
    (r"\ban? (?=(?:minute|hour|day|week|month|year)\b)", "1 "),
)


class Sentence:
    """`text` is lower-case, with digits for numerals. `rest` is `text` with days and times blanked out.

    Both are empty for a message longer than LONGEST.
    """

    def __init__(self, message: str) -> None:
        line = " ".join(message.split(maxsplit=LONGEST))
        line = unicodedata.normalize("NFKC", line) if len(line) <= LONGEST else ""
        line = "".join(char for char in line if char.isprintable()).strip()
        self.written = line if len(line) <= LONGEST else ""
        self.text = "".join(char.lower()[0] for char in self.written)
        self._origins = [(index, index + 1) for index in range(len(self.text))]
        for pattern, replacement in _SPELLINGS:
            for match in reversed(list(re.finditer(pattern, self.text))):
                spelling = replacement(match) if callable(replacement) else match.expand(replacement)
                if spelling != match[0]:
                    self._respell(*match.span(), spelling)
        for match in reversed(list(_places_in_kana(self.text))):
            self._respell(*match.span(), gazetteer.table().readings[match[0]])
        self.rest = self.text

    def _respell(self, start: int, end: int, spelling: str) -> None:
        self.text = self.text[:start] + spelling + self.text[end:]
        self._origins[start:end] = [(self._origins[start][0], self._origins[end - 1][1])] * len(spelling)

    def afresh(self, without: Iterable[tuple[int, int]] = ()) -> Sentence:
        """A copy with nothing read yet, and with these spans of `text` cut out."""
        other = copy.copy(self)
        other._origins = list(self._origins)
        for index in sorted({index for span in without for index in range(*span)}, reverse=True):
            other._respell(index, index + 1, "")
        for gap in reversed(list(re.finditer("^ +| (?= |$)", other.text))):
            other._respell(*gap.span(), "")
        other.rest = other.text
        return other

    def quote(self, start: int, end: int) -> str:
        """What the user wrote for `text[start:end]`."""
        return self.written[self._origins[start][0] : self._origins[end - 1][1]]

    def take(self, pattern: str, blank: str) -> Iterator[Match]:
        """Find the pattern in `rest` and blank it out, so that no later rule reads the same words."""
        for match in list(re.finditer(pattern, self.rest, re.ASCII)):
            self.rest = self.rest[: match.start()] + blank * len(match[0]) + self.rest[match.end() :]
            yield match
