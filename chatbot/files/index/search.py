"""The two things done with a set: bringing its index up to date, and searching it, which does that first."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from chatbot.files.index.database import Index, OtherFormatError
from chatbot.files.index.passages import MOST_TOKENS
from chatbot.files.index.progress import Watcher
from chatbot.files.index.refresh import refresh
from chatbot.files.index.sets import DocumentSet
from chatbot.files.index.terms import match_query
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.tokens import clip

if TYPE_CHECKING:
    from chatbot.files.index.embeddings import Embedder

EMBEDDING_MODEL = "CHATBOT_EMBEDDING_MODEL"
RANK_OFFSET = 60  # The usual constant of reciprocal rank fusion.
CANDIDATES = 50  # From each ranking that is fused.


class Found(NamedTuple):
    path: str  # Absolute.
    name: str  # Relative to the set's folders.
    location: str
    text: str


def update_set(settings: Settings, documents: DocumentSet, watcher: Watcher) -> Counter[Phrase]:
    """Returns how many files were left out, by reason."""
    with _embedder(settings) as embedder:

        def update(index: Index) -> Counter[Phrase]:
            left_out = refresh(index, documents, watcher)
            if embedder:
                from chatbot.files.index.meaning import embed_missing

                embed_missing(index, embedder, watcher)
            return left_out

        return with_index(documents, update)


def search_sets(
    settings: Settings, sets: Sequence[DocumentSet], question: str, limit: int, watcher: Watcher
) -> list[Found]:
    """The best passages first, from the files as they are now."""

    def search(documents: DocumentSet, index: Index) -> list[Found]:
        refresh(index, documents, watcher)
        most, query = max(limit, CANDIDATES), match_query(question)
        by_words = index.matching(query, most)
        best = _fused([by_words, _by_meaning(settings, index, question, most, watcher)])[:limit]
        rows = filter(None, map(index.passage, best))
        return [Found(path, documents.relative(path), each.location, each.text) for path, each in rows]

    rankings = [with_index(each, partial(search, each)) for each in sets]
    # Sets may overlap, and then name one file differently.
    found = {(each.path, each.location, each.text): each for each in _fused(rankings)}
    return [*found.values()][:limit]


def with_index[Value](documents: DocumentSet, work: Callable[[Index], Value]) -> Value:
    """An index that is damaged, or of another version, is thrown away and the work begins again."""
    try:
        try:
            with Index.open(documents.index) as index:
                return work(index)
        except sqlite3.DatabaseError as error:
            if type(error) not in (sqlite3.DatabaseError, OtherFormatError):  # Subclasses are other faults.
                raise
        documents.discard_index()
        with Index.open(documents.index) as index:
            return work(index)
    except (sqlite3.Error, OSError) as error:
        raise Problem(
            f"The index {documents.index} cannot be used: {error}. Check the disk's free space and the file's "
            f"permissions, or run `chatbot docs rebuild {documents.name}`.",
            f"索引 {documents.index} を使えません（{error}）。ディスクの空きとファイルの権限を確認するか、"
            f"`chatbot docs rebuild {documents.name}` を実行してください。",
        ) from error


def _by_meaning(settings: Settings, index: Index, question: str, limit: int, watcher: Watcher) -> list[int]:
    """Nothing if embeddings are off or fail: the search by words does not depend on a server."""
    try:
        with _embedder(settings) as embedder:
            if embedder is None:
                return []
            from chatbot.files.index.meaning import embed_missing, nearest

            [vector] = embedder.embed([clip(one_line(question, 2000), MOST_TOKENS)])
            embed_missing(index, embedder, watcher, len(vector))
            return nearest(index, embedder.identity, vector, limit)
    except Problem as problem:
        en, ja = problem.phrase
        watcher.notify(Phrase(f"Searched by words alone. {en}", f"語句だけで検索しました。{ja}"))
        return []


@contextmanager
def _embedder(settings: Settings) -> Iterator[Embedder | None]:
    if spec := settings.get(EMBEDDING_MODEL):
        from chatbot.files.index.embeddings import Embedder

        with closing(Embedder(settings, spec)) as embedder:
            yield embedder
    else:
        yield None


def _fused[Key: Hashable](rankings: Iterable[Sequence[Key]]) -> list[Key]:
    """One ranking from several whose scores cannot be compared."""
    scores: defaultdict[Key, float] = defaultdict(float)
    for ranking in rankings:
        for rank, key in enumerate(ranking, 1):
            scores[key] += 1 / (RANK_OFFSET + rank)
    return sorted(scores, key=scores.__getitem__, reverse=True)
