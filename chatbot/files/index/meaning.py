"""Search by meaning: giving every passage a vector, and finding those nearest to a question's."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import numpy as np

from chatbot.files.index.database import Index
from chatbot.files.index.embeddings import PAUSES, STORED, Embedder
from chatbot.files.index.progress import Watcher, saving
from chatbot.phrases import Phrase

BATCH = 32  # The most that some local servers take in one request.
AT_ONCE = 4
_EMBEDDING = Phrase("Embedding", "ベクトル化")

Vectors = Sequence[tuple[int, bytes]]


def embed_missing(index: Index, embedder: Embedder, watcher: Watcher, size: int | None = None) -> None:
    """`size` is the bytes in one of the model's vectors, if that is known."""
    if not (missing := index.without_vectors(embedder.identity, size)):
        return
    watcher.notify(
        Phrase(
            f"Sending the text of {len(missing):,} passage{'s' * (len(missing) > 1)} to {embedder.title} for embeddings.",
            f"ベクトル化のため、{len(missing):,} 件の文章を {embedder.title} に送信します。",
        )
    )

    def embed(texts: dict[int, str]) -> Vectors:
        return list(zip(texts, embedder.embed([*texts.values()], PAUSES), strict=True)) if texts else []

    pool = ThreadPoolExecutor(AT_ONCE)
    running: deque[Future[Vectors]] = deque()
    try:
        with saving(partial(index.store_vectors, embedder.identity)) as keep:
            for start in range(0, len(missing), BATCH):
                watcher.advance(_EMBEDDING, start, len(missing))
                found = {id_: index.passage(id_) for id_ in missing[start : start + BATCH]}
                running.append(
                    pool.submit(embed, {id_: row[1].searched for id_, row in found.items() if row})
                )
                if len(running) == AT_ONCE:
                    keep(running.popleft().result())
            while running:
                keep(running.popleft().result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def nearest(index: Index, model: str, vector: bytes, limit: int) -> list[int]:
    """The passages with the greatest cosine to the vector. All are compared, a few at a time."""
    question = np.frombuffer(vector, STORED).astype(np.float32)
    ids: list[int] = []
    cosines = [np.empty(0, np.float32)]
    for rows in index.vectors(model, len(vector)):
        ids += [id_ for id_, _ in rows]
        matrix = np.frombuffer(b"".join([each for _, each in rows]), STORED).reshape(len(rows), -1)
        cosines.append(matrix.astype(np.float32) @ question)
    scores = np.concatenate(cosines)
    return [ids[at] for at in np.argsort(-scores, kind="stable")[:limit] if scores[at] > 0]
