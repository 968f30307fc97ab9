"""Which model to talk to, where, and in which dialect. Quick to import."""

from chatbot.providers.catalogue import price
from chatbot.providers.choice import EFFORTS, ModelChoice, Provider
from chatbot.providers.choosing import choose_model, choose_on_server, known_specs
from chatbot.providers.endpoints import embeddings_endpoint
from chatbot.providers.table import PROVIDERS
from chatbot.redaction import redact

__all__ = [
    "EFFORTS",
    "PROVIDERS",
    "ModelChoice",
    "Provider",
    "choose_model",
    "choose_on_server",
    "embeddings_endpoint",
    "known_specs",
    "price",
    "redact",
]
