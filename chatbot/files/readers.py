"""Any file that holds text, as a Document."""

from chatbot.files.attachments import _pdf_text, decode_text
from chatbot.files.document import Document, Section


def read_document(data: bytes, name: str) -> Document:
    """Raises Problem, which names the file, if it holds no text that can be read."""
    text = _pdf_text(data, name) if data.startswith(b"%PDF-") else decode_text(data, name)
    return Document((Section(text),))
