"""A message in the one spelling that the rules are written for."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from chatbot.language import numerals

# Nobody asks for the weather at greater length, and the cap bounds the work of every pattern.
LONGEST = 400
DAY, TIME = "@", "#"

Match = re.Match[str]

_SPELLINGS: tuple[tuple[str, str | Callable[[Match], str]], ...] = (
    (r"@", " at "),
    (r"#", " "),
    (r"[’‘`]", "'"),
    (r"[〜–—−‐]", lambda m: "~" if m[0] == "〜" else "-"),
    (r"(?<=[ぁ-鿿]) (?=\d)|(?<=\d) (?=[ぁ-鿿])", ""),
    (r"\b(what|how|it|when|where|that|who)'?s\b", r"\1 is"),
    (r"(?<![a-z])([ap]) ?\. ?m\b\.?|(?<=\d )([ap]) m\b", lambda m: f"{m[1] or m[2]}m"),
    (r"\bo[' ]?clock\b", "oclock"),
    (r"\b(?:tom+or+ow|tmrw?|tomm?oro|2moro)(?:'?s)?\b", "tomorrow"),
    (r"\b(today|yesterday|tonight|week|weekend|morning|afternoon|evening|[a-z]{3,6}day)'s\b", r"\1"),
    (r"\btodays\b", "today"),
    (r"\b(?:toni(?:ght|te)s?|overnight)\b", "today night"),
    (r"\bthis (early |late )?(morning|afternoon|evening|night|noon)\b", r"today \1\2"),
    (r"\blast (night|evening)\b", r"yesterday \1"),
    (r"今夜|今晩|今宵|こんや|こんばん(?![はわ])", "今日の夜"),
    (r"今朝|けさ(?=[のは])", "今日の朝"),
    (r"今夕", "今日の夕方"),
    (r"一昨[夜晩]", "一昨日の夜"),
    (r"昨[夜晩]|ゆうべ|夕べ", "昨日の夜"),
    (r"[明翌]朝", "明日の朝"),
    (r"明[晩夜]", "明日の夜"),
    (r"(?<=[明大正昭平令][治正和成])元年", "1年"),
    (r"ついたち", "1日"),
    (numerals.KANJI_NUMBER, lambda m: numerals.from_kanji(m[0])),
    (numerals.ENGLISH_NUMBER, lambda m: numerals.from_english(m[0])),
    (r"(?<=\d)(?:st|nd|rd)\b", "th"),
    (r"(?<=\d)[ -]oh?[ -](\d)\b", r" 0\1"),
    (r"\b(?:a )?couple(?: of)?\b", "2"),
    (r"\b(?:a )?few\b|\bseveral\b|数(?=日|時間)", "3"),
    (r"\b(?:a |1 )?fortnight\b", "2 weeks"),
    (r"\ban? (?=(?:minute|hour|day|week|month|year)\b)", "1 "),
)


class Sentence:
    """`text` is lower-case, with digits for numerals. `rest` is `text` with days and times blanked out.

    Both are empty for a message longer than LONGEST.
    """

    def __init__(self, message: str) -> None:
        line = " ".join(message.split())
        line = unicodedata.normalize("NFKC", line) if len(line) <= LONGEST else ""
        line = "".join(char for char in line if char.isprintable()).strip()
        self.written = line if len(line) <= LONGEST else ""
        self.text = "".join(char.lower()[0] for char in self.written)
        self._origins = [(index, index + 1) for index in range(len(self.text))]
        for pattern, replacement in _SPELLINGS:
            for match in reversed(list(re.finditer(pattern, self.text))):
                self._respell(
                    match, replacement(match) if callable(replacement) else match.expand(replacement)
                )
        self.rest = self.text

    def _respell(self, match: Match, spelling: str) -> None:
        start, end = match.span()
        self.text = self.text[:start] + spelling + self.text[end:]
        self._origins[start:end] = [(self._origins[start][0], self._origins[end - 1][1])] * len(spelling)

    def quote(self, start: int, end: int) -> str:
        """What the user wrote for `text[start:end]`."""
        return self.written[self._origins[start][0] : self._origins[end - 1][1]]

    def take(self, pattern: str, blank: str) -> Iterator[Match]:
        """Find the pattern in `rest` and blank it out, so that no later rule reads the same words."""
        for match in list(re.finditer(pattern, self.rest, re.ASCII)):
            self.rest = self.rest[: match.start()] + blank * len(match[0]) + self.rest[match.end() :]
            yield match


def has(pattern: str, text: str) -> bool:
    """Search with ASCII word boundaries, so that a Latin word may touch a Japanese one."""
    return re.search(pattern, text, re.ASCII) is not None


def any_of(words: str) -> str:
    """One pattern from alternatives set apart by white space. An underscore in them stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


def any_word(words: str) -> str:
    return rf"\b{any_of(words)}\b"
