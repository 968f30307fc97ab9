"""Files that the user adds to a message, in the form in which they are stored with it."""

import base64
import io
import logging
import math
import re
import stat
from pathlib import Path

from chatbot.phrases import UsageProblem
from chatbot.plaintext import one_line, storable

MB = 1024 * 1024
MOST_FILE_BYTES = 20 * MB
MOST_IMAGE_BYTES = 5 * MB
MOST_TEXT_BYTES = 2 * MB
MOST_PDF_PAGES = 300

_IMAGES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF.{4}WEBP", re.DOTALL),
}
_ENCODINGS = ["utf_8", "utf_16", "cp932"]  # Unrestricted, short Shift_JIS is taken for Korean.


def read_attachment(path: Path) -> dict[str, str]:
    """`{name, text}` for text and PDFs, `{name, media_type, base64}` for images. The content decides."""
    name, data = storable(path.name), read_bytes(path, MOST_FILE_BYTES)
    for media_type, signature in _IMAGES.items():
        if signature.match(data):
            _check_size(name, len(data), MOST_IMAGE_BYTES)
            return {"name": name, "media_type": media_type, "base64": base64.b64encode(data).decode()}
    if data.startswith(b"%PDF-"):
        return {"name": name, "text": _pdf_text(data, name)}
    _check_size(name, len(data), MOST_TEXT_BYTES)
    text = decode_text(data, name)
    if not text.strip():
        raise _empty(name)
    return {"name": name, "text": text}


def decode_text(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 or Shift_JIS, without its byte order mark and with Unix line ends."""
    from charset_normalizer import from_bytes

    # Its scores mislead on short texts: they reject 今夜、 and read 25°C as Shift_JIS. So the order decides.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=math.inf)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None or "\x00" in str(match):
        raise refusal(
            name,
            "is binary, or in an unknown encoding. Save it as text in UTF-8, UTF-16 or Shift_JIS.",
            "はバイナリか、未対応の文字コードです。UTF-8、UTF-16、Shift_JIS のテキストで保存してください。",
        )
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, most: int, *, first: int | None = None) -> bytes:
    """An ordinary file of at most `most` bytes, or its `first` few. A device or a pipe might never end."""
    name = str(path)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise refusal(
                name, "is a folder. Name a file in it.", "はフォルダです。中のファイルを指定してください。"
            )
        if not stat.S_ISREG(status.st_mode):
            raise refusal(
                name,
                "is a device or a pipe. Save its content to a file first.",
                "はデバイスかパイプです。内容をファイルに保存してから指定してください。",
            )
        _check_size(name, status.st_size, most)
        with path.open("rb") as file:
            data = file.read(first or status.st_size)
    except (FileNotFoundError, ValueError):
        raise refusal(
            name, "does not exist. Check the path.", "が見つかりません。パスを確認してください。"
        ) from None
    except OSError as error:
        raise refusal(
            name, f"cannot be read: {error.strerror}.", f"を読み込めません（{error.strerror}）。"
        ) from error
    if not data:
        raise _empty(name)
    return data


def refusal(name: str, en: str, ja: str) -> UsageProblem:
    """A sentence about a file."""
    name = one_line(name, 200)
    return UsageProblem(f"{name} {en}", f"{name} {ja}")


def _empty(name: str) -> UsageProblem:
    return refusal(name, "is empty.", "は空です。")


def _check_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise refusal(
            name,
            f"is too large: the limit is {most // MB:,} MB. Use a part of it, or a smaller copy.",
            f"は大きすぎます（上限 {most // MB:,} MB）。分割するか、小さくしてください。",
        )


def _pdf_text(data: bytes, name: str) -> str:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It logs every flaw that it reads past.
    texts, size = [], 0
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > MOST_PDF_PAGES:
            raise refusal(
                name,
                f"is too long: the limit is {MOST_PDF_PAGES} pages. Attach a part of it.",
                f"は長すぎます（上限 {MOST_PDF_PAGES} ページ）。必要なページだけを添付してください。",
            )
        for page in pages:
            texts.append(storable(page.extract_text()))
            size += len(texts[-1].encode())
            _check_size(name, size, MOST_TEXT_BYTES)
    except UsageProblem:
        raise
    except (FileNotDecryptedError, DependencyError):
        raise refusal(
            name,
            "is encrypted. Save a copy without a password, and attach that.",
            "は暗号化されています。パスワードなしで保存し直してから添付してください。",
        ) from None
    except Exception as error:  # A broken file can make pypdf raise almost anything.
        raise refusal(
            name, "is a damaged PDF. Save it again.", "は壊れた PDF です。保存し直してください。"
        ) from error
    if text := "\n\n".join(texts).strip():
        return text
    raise refusal(
        name,
        "holds no text; it may be a scan. Run OCR on it, or attach its pages as images.",
        "には文字データがありません。スキャンした PDF なら、OCR をかけるか画像として添付してください。",
    )
