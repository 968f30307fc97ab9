"""Finding words. Full-text tokenizers miss short Japanese words, so this matches folded substrings."""

import re
from bisect import bisect_left, bisect_right

from chatbot.plaintext import fold, printable, storable
from chatbot.store.database import Database
from chatbot.store.messages import ANCESTORS, WHOLE_PATH, Messages, searchable
from chatbot.store.records import Hit

_MOST_WORDS = 12


class Search:
    """The text as typed is looked for first; failing that, all of its words in any order."""

    def __init__(self, db: Database, messages: Messages) -> None:
        self._db = db
        self._messages = messages

    def everywhere(self, text: str, limit: int, *, visitors: bool = False) -> list[Hit]:
        sql = """
            SELECT message FROM search WHERE {matches} AND (
                SELECT public FROM messages m JOIN threads t ON t.id = m.thread WHERE m.id = message
            ) <= ? ORDER BY message DESC LIMIT ?
        """
        return self._hits(text, sql, (), (int(visitors), limit), reach=40)

    def in_branch(self, head: int, text: str, before_turn: int, limit: int) -> list[Hit]:
        # Earlier results of this very search would crowd out the turns that they quote.
        sql = f"""
            {ANCESTORS} SELECT message FROM path
            JOIN messages m ON m.id = path.id JOIN search ON message = path.id
            WHERE {{matches}} AND turn < ? AND NOT (kind = 'result' AND data LIKE ?) AND turn NOT IN (
                SELECT turn FROM path JOIN messages USING (id) WHERE status IN ('rejected', 'refused')
            )
            ORDER BY message DESC LIMIT ?
        """
        after = (before_turn, '{"name":"recall"%', limit)
        return self._hits(text, sql, (head, WHOLE_PATH), after, reach=300)

    def _hits(
        self, text: str, sql: str, first: tuple[object, ...], last: tuple[object, ...], reach: int
    ) -> list[Hit]:
        phrase = fold(storable(text)).strip()
        for words in dict.fromkeys([(phrase,), tuple(phrase.split()[:_MOST_WORDS])] if phrase else []):
            matches = " AND ".join([f"{self._db.find}(folded, ?) > 0"] * len(words))
            if rows := self._db.query(sql.format(matches=matches), *first, *words, *last):
                return [self._hit(message, words[0], reach) for (message,) in rows]
        return []

    def _hit(self, message_id: int, word: str, reach: int) -> Hit:
        message = self._messages.get(message_id)
        text = searchable(message)
        start, end = _locate(word, text)
        left, right = max(0, start - reach), end + reach
        parts = (
            "…" * (left > 0) + text[left:start],
            text[start:end],
            text[end:right] + "…" * (right < len(text)),
        )
        before, match, after = (re.sub(r"\s+", " ", printable(part)) for part in parts)
        return Hit(message.thread, message.turn, message.id, before, match, after)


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
