"""PDF: the text of each page with what was filled in on it, and pictures of the pages that have none."""

import ctypes
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from typing import TYPE_CHECKING, Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from chatbot.files.document import Document, Section
from chatbot.files.refusals import about, check_text_size, encrypted, too_large
from chatbot.plaintext import printable

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PAGES = 5000
_STAMP_CHARACTERS = 100  # A scanner may print this much, such as a date, over the picture of a page.
_SAMPLED_CHARACTERS = 100
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe, even across documents.
_NOTES = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_HIGHLIGHT)
# Japanese fonts share one glyph between a kanji and its radical, and the PDF often names the radical.
_RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)}
_RADICALS |= dict(zip(map(ord, "⺠⻄⻑⻘⻝⻤⻨⻩⻫⻭⻯⻲⼾⿊"), "民西長青食鬼麦黄斉歯竜亀戸黒", strict=True))


def read(data: bytes, name: str, most_text: int) -> Document:
    sections, scans, textless, size = [], [], [], 0
    with _opened(data, name) as pdf:
        if len(pdf) > MOST_PAGES:
            raise too_large(name, f"{MOST_PAGES:,} pages", f"{MOST_PAGES:,} ページ")
        for number in range(1, len(pdf) + 1):
            with closing(pdf[number - 1]) as page:
                text = _text(page)
                if _is_scan(page, text):
                    scans.append(number)
                if not text or number in scans[-1:]:
                    textless.append(number)
                text = "\n".join([text, *_filled_in(pdf, page)]).strip()
            check_text_size(name, size := size + len(text.encode()), most_text)
            sections.append(Section(text, f"page {number}"))
    pages, noun = ranges(textless), "pages" if len(textless) > 1 else "page"
    remark = about(
        name, f"has no readable text on {noun} {pages}.", f"の {pages} ページには読み取れる文字がありません。"
    )
    return Document(tuple(sections), (remark,) if textless else (), labelled=True, scans=tuple(scans))


def pictures(data: bytes, name: str, numbers: Sequence[int], longest_side: int) -> list[Image]:
    images = []
    with _opened(data, name) as pdf:
        for number in numbers:
            with closing(pdf[number - 1]) as page:
                scale = (longest_side - 1) / max(page.get_size())
                with closing(page.render(scale=scale)) as bitmap:
                    images.append(bitmap.to_pil().copy())
    return images


def ranges(numbers: Sequence[int]) -> str:
    """Such as "2, 5-9"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[Any]:
    with _ONE_AT_A_TIME:
        try:
            pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise encrypted(name) from None
            raise
        with pdf:
            pdf.init_forms()
            yield pdf


def _text(page: Any) -> str:
    """Empty where the fonts do not say which characters they draw: what comes out then is glyph numbers."""
    with closing(page.get_textpage()) as characters:
        text: str = characters.get_text_range()
        count = characters.count_chars()
        sample = range(0, count, count // _SAMPLED_CHARACTERS + 1)
        unmapped = sum(raw.FPDFText_HasUnicodeMapError(characters, index) == 1 for index in sample)
    text = text.replace("\r\n", "\n").replace("\ufffe", "-\n")  # Its mark for a hyphen that ends a line.
    if unmapped * 2 > len(sample) and not _reads_as_english(text):
        return ""
    return printable(text).translate(_RADICALS).strip()


def _reads_as_english(text: str) -> bool:
    """Old TeX fonts name no characters either, but number their glyphs as ASCII does."""
    return len({"the", "of", "and", "to", "in", "is", "for"} & set(text.split())) >= 2


def _is_scan(page: Any, text: str) -> bool:
    if len(text) > _STAMP_CHARACTERS:
        return False
    if not text:
        return bool(raw.FPDFPage_CountObjects(page))
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return bool(
        sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) > width * height * 0.7
    )


def _filled_in(pdf: Any, page: Any) -> Iterator[str]:
    """The values of form fields, and comments. Neither is part of the page's own text."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(note)
            if kind == raw.FPDF_ANNOT_WIDGET and pdf.formenv:
                yield from _field(pdf.formenv, note)
            elif kind in _NOTES and (said := _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")):
                yield f"(Comment) {said}"
        finally:
            raw.FPDFPage_CloseAnnot(note)


def _field(form: Any, widget: Any) -> Iterator[str]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind == raw.FPDF_FORMFIELD_RADIOBUTTON and not raw.FPDFAnnot_IsChecked(form, widget):
        return  # Every button of a group would repeat the group's value.
    if value := _string(raw.FPDFAnnot_GetFormFieldValue, form, widget):
        label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        yield f"(Form field) {label or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)}: {value}"


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return printable(bytes(buffer).decode("utf-16-le", errors="replace").replace("\r", "\n")).strip()
