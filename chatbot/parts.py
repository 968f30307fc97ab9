"""What a message is made of. The store, the events, the prompt and the export share these types."""

import re
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

Json = dict[str, Any]
Missing = Literal["time", "place", "approval", "input"]


@dataclass(frozen=True)
class Text:
    type: ClassVar[str] = "text"
    text: str


@dataclass(frozen=True)
class Reasoning:
    type: ClassVar[str] = "reasoning"
    text: str
    opaque: Json = field(default_factory=dict)  # A signature or the like, for the server that wrote it alone.


@dataclass(frozen=True)
class ToolCall:
    type: ClassVar[str] = "tool_call"
    id: str
    name: str
    args: Json
    label: str = ""  # One line for people, such as "Searching Wikipedia: Tokyo".
    quiet: bool = False  # Its result shows at once, so a line that announces it would be noise.
    notes: Json = field(default_factory=dict)  # What the tool has worked out, kept while a question waits.
    barred: str = ""  # Why it must not run. The model is told this in place of a result.
    opaque: Json = field(default_factory=dict)

    @property
    def safe_name(self) -> str:
        """Providers refuse a history that holds a call with any other kind of name."""
        return re.sub(r"[^A-Za-z0-9_-]", "_", self.name)[:64] or "unnamed"


@dataclass(frozen=True)
class ToolResult:
    type: ClassVar[str] = "tool_result"
    call: ToolCall  # As it ran, under the ID that the model gave it.
    text: str  # What the model is sent, and what `show` prints.
    answer: str = ""  # The reply in words, for when no model may word it.
    data: Json = field(default_factory=dict)  # For front ends: may hold a "card", "sources" or an "error".

    @property
    def name(self) -> str:
        return self.call.name


@dataclass(frozen=True)
class Question:
    """A tool asks the user something before its calls run."""

    type: ClassVar[str] = "question"
    missing: Missing
    text: str
    choices: tuple[str, ...] = ()
    calls: tuple[ToolCall, ...] = ()  # Those that wait for the reply.
    notes: Json = field(default_factory=dict)  # For the tool, when it reads the reply.
    tool: str = ""  # The one that reads the reply. The graph fills it in.
    again: bool = False  # Its turn is being run again, and still is once it has been answered.

    @property
    def once(self) -> bool:
        """Whether a reply counts only for the asking that its writer saw, and is never given again for them."""
        return self.missing in ("approval", "input")


@dataclass(frozen=True)
class Citation:
    """A passage that a tool found, under the number by which an answer cites it."""

    type: ClassVar[str] = "citation"
    number: int
    title: str  # Of a page, or a file's path.
    url: str = ""
    location: str = ""  # A page, a heading or lines.
    text: str = ""


@dataclass(frozen=True)
class Footer:
    """The program's own words under an answer, such as its sources. No model is sent them."""

    type: ClassVar[str] = "footer"
    text: str


@dataclass(frozen=True)
class File:
    """An image, or text in UTF-8. Once stored it is only a reference, and `data` is read when needed."""

    type: ClassVar[str] = "file"
    name: str
    media_type: str
    digest: str
    size: int
    data: bytes = field(default=b"", compare=False, repr=False)

    @classmethod
    def of(cls, name: str, media_type: str, data: bytes) -> Self:
        from hashlib import sha256

        return cls(name, media_type, sha256(data).hexdigest(), len(data), data)

    @classmethod
    def of_text(cls, name: str, text: str) -> Self:
        return cls.of(name, "text/plain", text.encode(errors="replace"))

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")


Part = Text | Reasoning | ToolCall | ToolResult | Question | Citation | Footer | File


@dataclass(frozen=True)
class Usage:
    """Tokens, as the server counted them."""

    input: int = 0
    output: int = 0
    cached: int = 0  # Of `input`: read from the provider's cache.
    cache_written: int = 0  # Of `input`: written to it.
    reasoning: int = 0  # Of `output`.

    def __add__(self, other: Usage) -> Usage:
        return Usage(**{name: count + getattr(other, name) for name, count in vars(self).items()})
