"""How users name what they attach: after -a, after /attach, and with @ in a message."""

# ruff: noqa: PTH110, PTH112
# These tests in os.path answer False for a path that is too long or forbidden, where those of Path raise.

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

from chatbot.files.disk import read_bytes
from chatbot.files.refusals import FileProblem, about
from chatbot.files.spelling import as_saved
from chatbot.files.walking import Tree, holds_key, split_glob, walk
from chatbot.phrases import Phrase

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://\S+")
_WORD = re.compile(r""""([^"\n]+)"|'([^'\n]+)'|((?:\\.|\S)+)""")
_UNFINISHED = r"""("[^"\n]*|(?:\\ |[^\s"])*)\Z"""
# Not the @ of an e-mail address. Japanese has no spaces, so any other character may come before it.
_MENTION = re.compile(r"(?<![A-Za-z0-9_.+/\\@`-])[@＠]")
# A path may end before punctuation, or where Japanese follows it.
_ENDING = re.compile(
    r"""[.,;:!?)\]}>'"]+(?![\w/])|[,;]|(?<=[!-~])[^!-~]|[、。，？！）」』のをにとはがでも]"""
)
_URL_END = re.compile(r"[.,;:!?)>、。？！）」]*$|[、。？！）」].*|(?<=[!-.0-<>-~])[ぁ-ん].*")
_FILE_NAME = re.compile(r"[^\s?？、。]+\.[A-Za-z][A-Za-z0-9]{0,4}")
_LONGEST_NAME = 2048
_MOST_ENDINGS = 24


def is_url(name: str) -> bool:
    return _URL.fullmatch(name) is not None


def as_glob(name: str) -> tuple[Path, tuple[str, ...]] | None:
    """The folder that a glob starts from, and the rest of it."""
    start, pattern = split_glob(str(as_saved(name)))
    return (start, pattern) if pattern and os.path.isdir(start) else None


def take_names(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Parts the words after -a into the names that lead them, and the start of the question."""

    def is_name(word: str) -> bool:
        return _names_something(word) or os.path.lexists(word) or _meant_as_name(word, words)

    names = [words[0], *takewhile(is_name, words[1:])]
    quoted = len(words) == len(names) + 1 and not re.fullmatch("[!-~]+", words[-1])
    # In `-a app.py test this`, the word is part of the question even beside a folder named test.
    if not quoted and not as_saved(words[0]).is_dir() and all(map(_is_bare_folder, names[1:])):
        del names[1:]
    return names, list(words[len(names) :])


def split_names(argument: str) -> list[str]:
    """The names after /attach. A terminal quotes or escapes a file that is dropped on it."""
    if _exists(argument):
        return [argument]
    return [_unquoted(*word.groups()) for word in _WORD.finditer(argument)]


def mentioned(text: str, pasted: Sequence[str] = ()) -> tuple[list[str], list[Phrase]]:
    """The paths that exist, and the URLs, that follow an @, with a remark for each that is passed over.

    Someone else wrote what was `pasted`, so an @word in it is never an attachment, however it was edited.
    """
    foreign = {word for paste in pasted for word in _words_after_at(paste)}
    lengths = {len(word) for word in foreign}
    return _mentions(text, lambda word, _: foreign.isdisjoint(word[:each] for each in lengths), "/attach")


def mentioned_in_arguments(words: Sequence[str]) -> tuple[list[str], list[Phrase]]:
    """Like `mentioned`, for a command line.

    An argument may be someone else's words, as in "$(cat mail)". So only an argument of one line counts, and
    only for what attaching the current folder would send.
    """
    text = "\n".join(word for word in words if "\n" not in word)
    return _mentions(text, lambda _, name: _is_nearby(name), "-a")


def unfinished_mention(text: str) -> str | None:
    """The start of a name after an @, if the text ends within one."""
    found = re.search(rf"{_MENTION.pattern}{_UNFINISHED}", text[-_LONGEST_NAME:])
    return found[1] if found else None


def unfinished_name(argument: str) -> str:
    """The start of the last name after /attach."""
    found = re.search(rf"(?<![^\s])(?<!\\ ){_UNFINISHED}", argument[-_LONGEST_NAME:])
    return found[1] if found else ""


def _mentions(text: str, trusted: Callable[[str, str], bool], way: str) -> tuple[list[str], list[Phrase]]:
    """`trusted` is given a word and the name in it. `way` is how else the user can attach that."""

    def counts(word: str, name: str) -> bool:
        return trusted(word, name) and _names_something(name)

    names, remarks = [], []
    for word in dict.fromkeys(_words_after_at(text)):
        if name := _meant(word, partial(counts, word)):
            names.append(name)
        elif name := _meant(word, lambda name: is_url(name) or _exists(name)):
            en, ja = (
                f"was not attached. To attach it, use {way}.",
                f"は添付していません。添付するには {way} を使います。",
            )
            remarks.append(about(f"@{name}", en, ja))
    return [*dict.fromkeys(names)], [*dict.fromkeys(remarks)]


def _words_after_at(text: str) -> Iterator[str]:
    for mention in _MENTION.finditer(text):
        if word := _WORD.match(text, mention.end(), mention.end() + _LONGEST_NAME):
            yield _unquoted(*word.groups())


def _meant(word: str, counts: Callable[[str], bool]) -> str | None:
    """The longest start of the word that counts as a name."""
    if is_url(word):
        url = _URL_END.sub("", word, count=1)
        url += ")" * (url.count("(") > url.count(")"))
        names = [url] if url.lower().startswith(("http://", "https://")) else []
    else:
        names = [
            word,
            *reversed([word[: end.start()] for end in islice(_ENDING.finditer(word), _MOST_ENDINGS)]),
        ]
    # Punctuation alone, as in "@." or "@*", would be a whole folder that nobody asked for.
    return next((name for name in names if (re.search(r"\w", name) or name == "./") and counts(name)), None)


def _is_nearby(name: str) -> bool:
    start = glob[0] if (glob := as_glob(name)) else as_saved(name)
    if is_url(name) or not _exists(str(start)) or Tree(Path()).reason_against(start.resolve()):
        return False
    try:
        return not holds_key(read_bytes(start).decode(errors="replace"))
    except (
        FileProblem
    ):  # A folder is screened as it is walked. Attaching reports any other, and keeps the question.
        return True


def _unquoted(double: str | None, single: str | None, bare: str | None) -> str:
    return double or single or (re.sub(r"\\(.)", r"\1", bare or "") if os.sep == "/" else bare or "")


def _exists(name: str) -> bool:
    return bool(name) and os.path.exists(as_saved(name))


def _meant_as_name(word: str, words: Sequence[str]) -> bool:
    """A mistyped name must be refused, not asked about. `Node.js` may just as well open a question."""
    if not _FILE_NAME.fullmatch(word):
        return False
    path, is_quoted = as_saved(word), re.search(r"\s|[ぁ-ん]", words[-1]) and word != words[-1]
    in_a_folder = "/" in word and os.path.isdir(path.parent)
    return bool(is_quoted or in_a_folder or path.suffix == Path(words[0]).suffix)


def _is_bare_folder(name: str) -> bool:
    return name.isalnum() and Path(name).is_dir()


def _names_something(name: str) -> bool:
    if is_url(name) or _exists(name):
        return True
    glob = as_glob(name) if "*" in name and " " not in name else None
    return glob is not None and any(not entry.left_out for entry in walk(*glob))
