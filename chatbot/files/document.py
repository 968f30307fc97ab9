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
    labelled: bool = False  # Whether locations must be shown beside the text. A heading is already in it.
    scans: tuple[int, ...] = ()  # The pages of a PDF that can be read only by looking at them.

    @property
    def has_text(self) -> bool:
        return any(section.text.strip() for section in self.sections)

    @property
    def text(self) -> str:
        return "\n\n".join(
            f"[{each.location}]\n{each.text or '(no text)'}" if self.labelled else each.text
            for each in self.sections
        )
