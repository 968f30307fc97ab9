"""What describes a provider, and a model that has been chosen on one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from chatbot.settings import Settings

Protocol = Literal["chat", "responses", "anthropic", "watsonx"]

# From least to most. A model that lacks a level gets its nearest.
EFFORTS = ("none", "low", "medium", "high", "xhigh", "max")

# On Chat Completions, these refuse tools while reasoning, or are not served at all.
NEEDS_RESPONSES = re.compile(r"gpt-(5\.[6-9]|[6-9]|5.*-(pro|codex))", re.IGNORECASE)


class Quirks(NamedTuple):
    """The ways in which a server strays from OpenAI's Chat Completions."""

    max_tokens_field: str = "max_tokens"
    ask_usage: bool = True  # It takes `stream_options`.
    efforts: tuple[str, ...] = EFFORTS
    effort_form: Literal["plain", "nested", "switch", "template"] = "plain"
    # Where reasoning goes back beside a tool call, if it came there. "content" means as blocks.
    reasoning_field: str = "reasoning_content"
    needs_reasoning: bool = False  # It refuses a tool call that has none beside it.
    signature_form: Literal["google", "openrouter", "databricks"] = "google"  # For Gemini's tool calls.
    strict_history: bool = False  # Call IDs are nine letters or digits, and no user follows a tool.
    takes_tool_choice: bool = True
    takes_schema: bool = True  # If not, it can only be asked for some JSON object.
    local: Literal["ollama", "lmstudio", "llamacpp"] | None = None  # Each tells its window in its own way.


class Provider(NamedTuple):
    name: str
    title: str
    url: str = ""  # Where it is, unless a variable moves it.
    urls: tuple[str, ...] = ()  # Variables: the usual name first, then others that also work.
    keys: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    protocol: Protocol = "chat"
    quirks: Quirks = Quirks()
    needs_key: bool = True
    automatic: bool = False  # Setting one of its variables is enough to choose it.
    catalogue: str = ""  # Its ID in the list of prices and windows.
    window: int | None = None  # For a model that neither the server nor the catalogue describes.
    example_url: str = ""
    # Finishes a choice where data is not enough, such as a URL that depends on an API version.
    adjust: Callable[[ModelChoice, Settings], ModelChoice] | None = None

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.urls, *self.keys, *self.others)

    @property
    def url_setting(self) -> str:
        """Where the user sets its URL, for messages."""
        return self.urls[0] if self.urls else f"[providers.{self.name}] in chatbot.toml"


@dataclass(frozen=True)
class ModelChoice:
    """A model and all that is needed to call it. With no name, it stands for the server alone."""

    entry: Provider = field(repr=False)
    name: str = ""
    url: str = ""  # Also the server's identity, which a thread records.
    key: str = field(default="", repr=False)
    key_withheld: bool = False  # A key is set, but for another endpoint.
    protocol: Protocol = "chat"
    quirks: Quirks = field(default=Quirks(), repr=False)
    temperature: float | None = None
    max_tokens: int | None = None
    context_tokens: int | None = None  # The window, if chatbot.toml gives it.
    timeout: float = 120  # Seconds of silence. A reasoning model is silent while it thinks.
    api_version: str = ""  # One of Azure's dated APIs.
    extra_headers: tuple[tuple[str, str], ...] = ()
    options: tuple[tuple[str, str], ...] = ()  # What only this provider's protocol understands.

    @property
    def builtin(self) -> bool:
        return self.entry.name == "builtin"

    @property
    def spec(self) -> str:
        return "builtin" if self.builtin else f"{self.entry.name}:{self.name}"

    @property
    def headers(self) -> dict[str, str]:
        """All that identifies the user to the server."""
        if self.protocol == "anthropic":
            return {"anthropic-version": "2023-06-01"} | ({"x-api-key": self.key} if self.key else {})
        if self.api_version:
            return {"api-key": self.key}
        return dict(self.extra_headers) | ({"Authorization": f"Bearer {self.key}"} if self.key else {})

    def address(self, path: str) -> str:
        """The URL of one of the server's operations, such as "chat/completions"."""
        if not self.api_version:
            return f"{self.url}/v1/{path}" if self.protocol == "anthropic" else f"{self.url}/{path}"
        deployment = "" if path == "responses" else f"/deployments/{self.name}"
        return f"{self.url}/openai{deployment}/{path}?api-version={self.api_version}"
