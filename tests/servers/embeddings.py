"""OpenAI's /embeddings. A text's vector counts the topics whose words it holds."""

import base64
import struct

from tests.servers.loopback import LoopbackServer, Reply

MOST_INPUTS = 2048
TOPICS = [("car", "automobile", "自動車"), ("doctor", "physician", "医者"), ("rain", "drizzle", "雨")]


class EmbeddingServer(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.key = "embeddings-key"
        self.padding = 0  # More dimensions, as when a server loads another model under the same name.
        self.texts = []

    @property
    def env(self):
        return {
            "CHATBOT_EMBEDDING_MODEL": "mistral:small",
            "MISTRAL_BASE_URL": f"{self.url}/v1",
            "MISTRAL_API_KEY": self.key,
        }

    def vector(self, model, text):
        """Each model has its own order of topics, so that mixing two finds the wrong passages."""
        counts = [float(sum(word in text.lower() for word in topic)) for topic in TOPICS]
        turn = len(model) % len(counts)
        return counts[turn:] + counts[:turn] + [0.0] * self.padding

    def handle(self, request):
        if (request.method, request.path) != ("POST", "/v1/embeddings"):
            return _error(404, "Unknown path")
        if (given := request.headers.get("Authorization")) != f"Bearer {self.key}":
            return _error(401, f"Incorrect API key provided: {given}")
        body = request.json
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        if not 0 < len(texts) <= MOST_INPUTS or not all(isinstance(text, str) and text for text in texts):
            return _error(400, "'$.input' is invalid")
        self.texts += texts
        vectors = [self.vector(body["model"], text) for text in texts]
        if body.get("encoding_format") == "base64":
            vectors = [base64.b64encode(struct.pack(f"<{len(v)}f", *v)).decode() for v in vectors]
        rows = [{"object": "embedding", "index": at, "embedding": v} for at, v in enumerate(vectors)]
        return Reply(
            {"object": "list", "model": body["model"], "data": rows[::-1]}
        )  # `index` gives the order.


def _error(status, message):
    return Reply({"error": {"message": message, "type": "invalid_request_error"}}, status)
