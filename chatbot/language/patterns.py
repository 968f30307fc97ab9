"""Writing and matching the grammar's patterns."""

import re

Match = re.Match[str]


def has(pattern: str, text: str) -> bool:
    """Search with ASCII word boundaries, so that a Latin word may touch a Japanese one."""
    return re.search(pattern, text, re.ASCII) is not None


def any_of(words: str) -> str:
    """One pattern from alternatives set apart by white space. An underscore in them stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


def any_word(words: str) -> str:
    return rf"\b{any_of(words)}\b"


def vocabulary(english: str, japanese: str) -> str:
    """One pattern for words of both languages. Only English has word boundaries."""
    return f"(?:{any_word(english)}|{any_of(japanese)})"
