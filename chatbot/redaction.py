"""Keeping keys and passwords off the screen."""

import re
from collections.abc import Iterable

from chatbot.settings import Settings


def is_secret(variable: str) -> bool:
    return variable.upper().endswith(("KEY", "TOKEN", "SECRET", "PASSWORD"))


def redact(text: str, settings: Settings) -> str:
    """Remove every configured key, token and URL password, even one that a stronger setting hides."""
    pairs = [pair for layer in settings.layers.values() for pair in layer.items()]
    secrets = [value for name, value in pairs if is_secret(name)]
    passwords = [found[1] for _, value in pairs if (found := re.match(r"[\w+]+://[^/:@]*:(.+)@", value))]
    for password in passwords:  # However short.
        text = text.replace(f":{password}@", ":***@")
    return without(text, secrets + passwords)


def without(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= 6:  # A shorter one is a placeholder, and would match ordinary words.
            text = text.replace(secret, "***")
    return text
