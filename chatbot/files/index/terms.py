"""Text as the terms that the word search indexes and looks for.

Japanese has no spaces, so a run of it is indexed as every pair of neighbouring characters and every single
kanji. That needs no dictionary. SQLite splits and stems all other words.
"""

import re
from itertools import pairwise
from operator import add

from chatbot.plaintext import fold

TOKENIZER = "porter unicode61 remove_diacritics 2"
LONGEST_QUESTION = 2000
MANY_TERMS = 12
MOST_QUERY_TERMS = 100

_HIRAGANA = "ぁ-ゖゝゞ"
_KANJI = "々〆〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_UNSPACED = f"{_HIRAGANA}{_KANJI}ァ-ヺー-ヾ가-힣"
# PDFs and wrapped text break lines in mid-word.
_RUN = re.compile(rf"(?:[{_UNSPACED}]++\s*+)++")
_ONE_KANJI = re.compile(f"[{_KANJI}]")
_ONLY_HIRAGANA = re.compile(f"[{_HIRAGANA}]+")
# A pair that starts in hiragana or ends in a particle lies across two words, or is an ending.
_GRAMMAR = re.compile(f"[{_HIRAGANA}]|.[のはがをにでと]")
# Soft hyphens, zero-width characters and the selectors that choose a kanji's shape.
_INVISIBLE = re.compile("[\xad\u200b-\u200d\u2060\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2000-\u206f\u3000-\u3004\u3008-\u303f・\x00-\x1f\ud800-\udfff]+")
_STOP_WORDS = frozenset(
    "a about an and any are as at be been but by can could did do does for from had has have he her his how i if "  # noqa: SIM905
    "in into is it its many me much my of on or our s she should so t tell than that the their them then there "
    "these they this those to was we were what when where which who whom whose why will with would you your".split()
)


def index_terms(text: str) -> str:
    """The text in the form that SQLite's tokenizer is given."""
    if text.isascii():
        return text
    return _RUN.sub(_spaced, fold(_INVISIBLE.sub("", text)))


def match_query(question: str) -> str:
    """An FTS5 query for any of the question's telling terms. It is empty if the question has no terms."""
    terms = _WORD.findall(index_terms(question[:LONGEST_QUESTION]).lower())
    telling = [term for term in terms if term not in _STOP_WORDS and not _GRAMMAR.match(term)]
    if len(telling) > MANY_TERMS:  # The kanji of a compound then add little, and take half of the time.
        compounds = "".join(term for term in telling if len(_ONE_KANJI.findall(term)) == 2)
        telling = [term for term in telling if len(term) > 1 or term not in compounds]
    # Two hiragana are mostly grammar, but three in a row can be a word such as うどん.
    triples = [
        f"{first} {second}"
        for first, second in pairwise(terms)
        if first[1:] == second[:1] and _ONLY_HIRAGANA.fullmatch(first + second)
    ]
    chosen = list(dict.fromkeys(telling + triples or terms))
    return " OR ".join(f'"{term}"' for term in chosen[:MOST_QUERY_TERMS])


def _spaced(match: re.Match[str]) -> str:
    run = "".join(match[0].split())
    return " ".join(
        ["", *map(add, run, run[1:], strict=False), *(_ONE_KANJI.findall(run) if run[1:] else run), ""]
    )
