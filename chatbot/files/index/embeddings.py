"""A client for a provider's /embeddings. Imported only when CHATBOT_EMBEDDING_MODEL is set."""

import base64
import threading
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import httpx2
import numpy as np

from chatbot.network import CONNECT_SECONDS, client_options
from chatbot.phrases import Problem
from chatbot.plaintext import one_line
from chatbot.providers import embeddings_endpoint
from chatbot.redaction import redact
from chatbot.settings import Settings

TIMEOUT = httpx2.Timeout(120, connect=CONNECT_SECONDS)  # A local server may first have to load the model.
PAUSES = (0.5, 2.0, 8.0)  # Before each retry, unless the server names one.
LONGEST_PAUSE = 60
STORED = np.dtype("<f2")  # Half the size of what is sent, and the same ranking.
_PASSING_FAULTS = (408, 429, 500, 502, 503, 504)


class Embedder:
    def __init__(self, settings: Settings, spec: str) -> None:
        self._settings = settings
        self._url, headers, self._model = embeddings_endpoint(settings, spec)
        self._client = httpx2.Client(**client_options(self._url), timeout=TIMEOUT)
        self._client.headers.update(headers)
        self._closed = threading.Event()
        self.title = f"{spec} ({urlsplit(self._url).netloc})"
        self.identity = f"{self._model} {self._url.partition('?')[0]}"  # Two servers may use one name.

    def embed(self, texts: Sequence[str], pauses: Sequence[float] = ()) -> list[bytes]:
        """A vector of length one for each text. It may be called from several threads."""
        reply = self._post({"model": self._model, "input": texts}, pauses)
        try:
            rows = sorted(reply.json()["data"], key=lambda row: row.get("index") or 0)
            vectors = np.array([_numbers(row["embedding"]) for row in rows], np.float32)
            if (
                vectors.ndim != 2
                or len(vectors) != len(texts)
                or not vectors.size
                or not np.isfinite(vectors).all()
            ):
                raise ValueError
        except ValueError, LookupError, TypeError, AttributeError:
            raise self._problem("did not send a vector for each text", "ベクトルが正しく返りません") from None
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return [vector.tobytes() for vector in (vectors / np.where(lengths, lengths, 1)).astype(STORED)]

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _post(self, body: dict[str, Any], pauses: Sequence[float]) -> httpx2.Response:
        try:
            reply = self._client.post(self._url, json=body)
        except httpx2.HTTPError as error:
            kind = type(error).__name__  # Its text may hold a key.
            raise self._problem(f"is unreachable ({kind})", f"接続できません（{kind}）") from None
        if reply.is_success:
            return reply
        if pauses and reply.status_code in _PASSING_FAULTS:
            asked = reply.headers.get("Retry-After", "")
            pause = float(asked) if asked.isdecimal() else pauses[0]
            if pause <= LONGEST_PAUSE and not self._closed.wait(pause):
                return self._post(body, pauses[1:])
        detail = f"HTTP {reply.status_code}: {one_line(redact(reply.text, self._settings), 200)}"
        raise self._problem(f"refused the request ({detail})", f"エラーが返りました（{detail}）")

    def _problem(self, en: str, ja: str) -> Problem:
        return Problem(
            f"{self.title} {en}. Check CHATBOT_EMBEDDING_MODEL, and the provider's URL and key.",
            f"{self.title}: {ja}。CHATBOT_EMBEDDING_MODEL と、プロバイダーの URL とキーを確認してください。",
        )


def _numbers(embedding: Any) -> Any:
    return np.frombuffer(base64.b64decode(embedding), "<f4") if isinstance(embedding, str) else embedding
