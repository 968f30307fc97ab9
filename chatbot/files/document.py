"""A file's text, in the pieces that a citation can point to."""

from dataclasses import dataclass

from chatbot.phrases import Phrase


@dataclass(frozen=True)
class Section:
    text: str
    location: str = ""  # "page 3", "slide 2", a sheet or a heading. Empty for plain text, cited by its lines.


@dataclass(frozen=True)
class Document:
    sections: tuple[Section, ...]
    remarks: tuple[Phrase, ...] = ()  # What a reader must know: an encoding, or pages without text.
