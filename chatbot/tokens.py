"""Token counts without a tokenizer, which would be a download and fit only one vendor."""

_ASCII_PER_TOKEN = 3.6
_TOKENS_PER_KANJI = 1.1
IMAGE_TOKENS = 1_200
MESSAGE_TOKENS = 4


def count_tokens(text: str) -> int:
    """A little above what current tokenizers give for English and Japanese prose."""
    if text.isascii():
        return int(len(text) / _ASCII_PER_TOKEN) + 1
    wide = (len(text.encode(errors="replace")) - len(text)) / 2  # Kana and kanji take three bytes.
    return int(max(0, len(text) - wide) / _ASCII_PER_TOKEN + wide * _TOKENS_PER_KANJI) + 1


def clip(text: str, tokens: int) -> str:
    """The start of the text that fits."""
    while text and (size := count_tokens(text)) > tokens:
        text = text[: max(0, len(text) * tokens // size - 1)]
    return text
