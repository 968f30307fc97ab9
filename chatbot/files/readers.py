"""Any file that holds text, as a Document."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath

from chatbot.decoding import decode
from chatbot.files.document import Document, Section
from chatbot.files.kinds import kind_of
from chatbot.files.refusals import (
    BINARY,
    MB,
    MOST_FILE_BYTES,
    MOST_TEXT_BYTES,
    MOST_UNPACKED_BYTES,
    FileProblem,
    check_size,
    check_text_size,
    damaged,
    empty,
    encrypted,
    refusal,
    too_large,
)
from chatbot.phrases import Phrase

MOST_HTML_BYTES = 10 * MB

_OFFICE_FOLDERS = {"word": "Word", "xl": "Excel", "ppt": "PowerPoint"}
_OLD_OFFICE_STREAMS = {
    "WordDocument": "Word 97-2003 (.doc)",
    "Workbook": "Excel 97-2003 (.xls)",
    "PowerPoint Document": "PowerPoint 97-2003 (.ppt)",
}
_PAGE = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)
_NOTEBOOK = re.compile(r'\s*\{\s*"cells"\s*:')


def read_document(data: bytes, name: str, most_text: int = MOST_TEXT_BYTES) -> Document:
    """Raises FileProblem, which names the file, if it holds no text that can be read."""
    return with_text(parse(data, name, most_text=most_text), name)


def parse(data: bytes, name: str, suffix: str | None = None, most_text: int = MOST_TEXT_BYTES) -> Document:
    """Like `read_document`, but it may hold no text. `suffix` stands in for that of the name."""
    check_size(name, len(data), MOST_FILE_BYTES)
    if (kind := kind_of(data)) is None:
        document = _text(data, name, PurePath(name).suffix.lower() if suffix is None else suffix)
    else:
        kind = _zipped(data, name) if kind == "ZIP" else _old_office(data, name) if kind == "OLE" else kind
        with reading(name, kind):
            document = _packed(data, name, kind, most_text)
    check_text_size(name, sum(len(section.text.encode()) for section in document.sections), most_text)
    return document


def with_text(document: Document, name: str) -> Document:
    if document.has_text:
        return document
    if not document.scans:
        raise empty(name)
    raise refusal(
        name,
        "holds no readable text; it may be a scan. Run OCR on it, or attach it for a model that takes images.",
        "には読み取れる文字がありません。スキャンした PDF なら、OCR をかけるか、画像に対応したモデルに添付してください。",
        Phrase("scan", "スキャン"),
    )


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """A broken file can make a library raise almost anything."""
    try:
        yield
    except FileProblem:
        raise
    except Exception as error:
        raise damaged(name, kind) from error


def _text(data: bytes, name: str, suffix: str) -> Document:
    if (decoded := decode(data)) is None:
        raise _unsupported(
            name, f"binary {suffix}".strip() + " (NUL bytes)", f"NUL を含むバイナリ {suffix}".strip()
        )
    document = Document((Section(decoded.text),))
    if suffix in (".html", ".htm", ".xhtml") or (not suffix and _PAGE.match(decoded.text)):
        from chatbot.files.formats import html

        check_size(name, len(data), MOST_HTML_BYTES)
        with reading(name, "HTML"):
            page = html.read(decoded.text)
        document = page if page.has_text else document  # A page that is all script has only its source.
    elif (suffix == ".ipynb" and decoded.text.strip()) or (not suffix and _NOTEBOOK.match(decoded.text)):
        from chatbot.files.formats import notebook

        with reading(name, "Jupyter"):
            document = notebook.read(decoded.text)
    return replace(document, remarks=decoded.remarks(name))


def _packed(data: bytes, name: str, kind: str, most_text: int) -> Document:
    match kind:
        case "PDF":
            from chatbot.files.formats import pdf

            return pdf.read(data, name, most_text)
        case "Excel":
            from chatbot.files.formats import excel

            return excel.read(data, name, most_text)
        case "Word":
            from chatbot.files.formats import word

            return word.read(data)
        case "PowerPoint":
            from chatbot.files.formats import powerpoint

            return powerpoint.read(data)
    raise _unsupported(name, kind)


def _zipped(data: bytes, name: str) -> str:
    from zipfile import ZipFile

    with reading(name, "Office or ZIP"), ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    names = {member.filename for member in members}
    if "xl/workbook.bin" in names:
        return "Excel binary (.xlsb)"
    if "[Content_Types].xml" in names:
        for folder, kind in _OFFICE_FOLDERS.items():
            if any(each.startswith(f"{folder}/") for each in names):
                # The stated sizes can be trusted: zipfile reads no further than they say.
                if sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
                    most = MOST_UNPACKED_BYTES // MB
                    raise too_large(name, f"{most} MB unpacked", f"展開後 {most} MB")
                return kind
    if b"application/vnd.oasis.opendocument" in data[:100]:
        return "OpenDocument"
    return "EPUB" if b"application/epub" in data[:100] else "ZIP"


def _old_office(data: bytes, name: str) -> str:
    def holds(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in data

    if holds("EncryptedPackage"):
        raise encrypted(name)
    return next((kind for stream, kind in _OLD_OFFICE_STREAMS.items() if holds(stream)), "old Office")


def _unsupported(name: str, kind: str, ja: str = "") -> FileProblem:
    return refusal(
        name,
        f"is in a format that cannot be read as text: {kind}. Save it as text, PDF, .docx, .xlsx or .pptx.",
        f"はテキストとして読めない形式です（{ja or kind}）。テキスト、PDF、.docx、.xlsx、.pptx で保存してください。",
        BINARY,
    )
