"""Finding words. Full-text tokenizers miss short Japanese words, so this matches folded substrings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice

from chatbot.plaintext import fold, printable, storable
from chatbot.store.database import Database, Row
from chatbot.store.messages import ANCESTORS, WHOLE_PATH, Messages
from chatbot.store.records import Hit, Message

Words = tuple[str, ...]

_MOST_WORDS = 12
_REACH = 40  # Characters on each side of a match.


class Search:
    """The text as typed is looked for first; failing that, all of its words in any order."""

    def __init__(self, db: Database, messages: Messages) -> None:
        self._db = db
        self._messages = messages

    def everywhere(self, text: str, limit: int, *, visitors: bool = False) -> list[Hit]:
        """Messages, newest first, and then threads that match only by their title."""
        sql = """
            SELECT message FROM search WHERE {matches} AND (
                SELECT public FROM messages m JOIN threads t ON t.id = m.thread WHERE m.id = message
            ) <= ? ORDER BY message DESC LIMIT ?
        """
        growing = [m for m in self._messages.growing() if visitors or not self._thread(m.thread)[1]]
        for words in _attempts(text):
            found = {m.id: m for m in self._matching(sql, words, (), (int(visitors), limit))}
            # The index has only the first piece of an answer that never ended.
            found |= {m.id: m for m in growing if _holds(m.content, words)}
            hits = [self._hit(found[each], words[0], _REACH) for each in sorted(found, reverse=True)[:limit]]
            if len(hits) < limit:
                hits += islice(self._titles(words, visitors, {hit.thread for hit in hits}), limit - len(hits))
            if hits:
                return hits
        return []

    def in_branch(self, head: int, text: str, before_turn: int, limit: int, *, without: str) -> list[Hit]:
        """`without` names the tool that searches, whose earlier results would crowd out the turns they quote."""
        sql = f"""
            {ANCESTORS} SELECT message FROM path
            JOIN messages m ON m.id = path.id JOIN search ON message = path.id
            WHERE {{matches}} AND turn < ? AND NOT (kind = 'result' AND parts LIKE ?) AND turn NOT IN (
                SELECT turn FROM path JOIN messages USING (id) WHERE status IN ('rejected', 'refused')
            )
            ORDER BY message DESC LIMIT ?
        """
        last = (before_turn, f'%"name":"{without}"%', limit)
        for words in _attempts(text):
            if found := self._matching(sql, words, (head, WHOLE_PATH), last):
                return [self._hit(message, words[0], reach=300) for message in found]
        return []

    def _matching(
        self, sql: str, words: Words, first: tuple[object, ...], last: tuple[object, ...]
    ) -> list[Message]:
        matches = " AND ".join([f"{self._db.find}(folded, ?) > 0"] * len(words))
        rows = self._db.query(sql.format(matches=matches), *first, *words, *last)
        return [self._messages.get(message) for (message,) in rows]

    def _titles(self, words: Words, visitors: bool, skipped: set[str]) -> Iterator[Hit]:
        sql = "SELECT id, title, updated FROM threads WHERE title <> '' AND public <= ? ORDER BY updated DESC"
        for thread, title, updated in self._db.query(sql, int(visitors)):
            if thread not in skipped and _holds(title, words):
                yield Hit(thread, 1, 0, *_excerpt(title, words[0], _REACH), title, updated)

    def _hit(self, message: Message, word: str, reach: int) -> Hit:
        excerpt = _excerpt(self._messages.searchable(message), word, reach)
        title = self._thread(message.thread)[0] or ""
        return Hit(message.thread, message.turn, message.id, *excerpt, title, message.created)

    def _thread(self, thread: str) -> Row:
        return next(iter(self._db.query("SELECT title, public FROM threads WHERE id = ?", thread)), ("", 1))


def _attempts(text: str) -> list[Words]:
    phrase = fold(storable(text)).strip()
    return [*dict.fromkeys([(phrase,), tuple(phrase.split()[:_MOST_WORDS])] if phrase else [])]


def _holds(text: str, words: Words) -> bool:
    folded = fold(text)
    return all(word in folded for word in words)


def _excerpt(text: str, word: str, reach: int) -> tuple[str, str, str]:
    start, end = _locate(word, text)
    left, right = max(0, start - reach), end + reach
    pieces = (
        "…" * (left > 0) + text[left:start],
        text[start:end],
        text[end:right] + "…" * (right < len(text)),
    )
    before, match, after = (re.sub(r"\s+", " ", printable(piece)) for piece in pieces)
    return before, match, after


def _locate(word: str, text: str) -> tuple[int, int]:
    """Where a folded word lies in the original, whose length folding may have changed."""
    folded = fold(text)
    start = max(0, folded.find(word))
    end = start + len(word)
    if fold(text[start:end]) == word:
        return start, end

    def folded_length(index: int) -> int:
        return len(fold(text[:index]))

    indexes = range(len(text) + 1)
    first = bisect_right(indexes, start, key=folded_length) - 1
    last = max(
        bisect_left(indexes, end, key=folded_length), bisect_right(indexes, end, key=folded_length) - 1
    )
    return first, last
