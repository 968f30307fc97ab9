"""Which language a message is in."""

import re
import unicodedata

from chatbot.phrases import Lang

_SAMPLE = 2000
_JAPANESE = re.compile("[ぁ-ゖァ-ヺー々一-鿿]+")
_HIRAGANA = re.compile("[ぁ-ゖ]")
_WORD = re.compile(r"(?<![a-z\d-])[a-z]{2,}(?![a-z\d])")
# Both languages borrow these, so they prove nothing.
_SHARED = frozenset({"am", "pm", "ok", "jst", "utc", "id", "thread"})
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_ENGLISH_GRAMMAR = re.compile(
    r"\b(?:the|is|are|was|in|at|for|of|to|and|what|how|does|do|will|it|me|my|you|about|please|weather"
    r"|forecast|today|tomorrow|translate|explain)\b"
)
_JAPANESE_GRAMMAR = re.compile(
    r"[a-z\d」\"'] ?(?:[はをのがでとに]|って)|(?:[はてか]|です|ます|ください)[?。!]*$"
)


def language_of(text: str, default: Lang) -> Lang:
    """The language whose grammar holds the message together, or `default` where nothing tells."""
    sample = _UUID.sub("", unicodedata.normalize("NFKC", text.lstrip()[:_SAMPLE]).lower()).strip()
    words = [word for word in _WORD.findall(sample) if word not in _SHARED]
    japanese = _JAPANESE.findall(sample)
    if not japanese:
        return "en" if words else default
    if not _ENGLISH_GRAMMAR.search(sample):
        return "ja"
    if _JAPANESE_GRAMMAR.search(sample):
        return "ja"
    return "ja" if len(_HIRAGANA.findall(sample)) > 2 * len(words) else "en"
