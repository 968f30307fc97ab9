"""Telling what a file is from its first bytes, because names mislead and a pipe has none."""

import re

_IMAGES = re.compile(
    rb"(?P<PNG>\x89PNG\r\n\x1a\n)|(?P<JPEG>\xff\xd8\xff)|(?P<GIF>GIF8[79]a(?=.{0,7}[\0-\x08\x80-\xff]))"
    rb"|(?P<WebP>RIFF.{4}WEBP)|(?P<HEIC>\0\0\0.ftyp(?:hei[cxms]|hev[cx]|m[is]f1))|(?P<AVIF>\0\0\0.ftypavi[fs])"
    rb"|(?P<BMP>BM.{4}\0{4})|(?P<TIFF>II\*\0|MM\0\*)",
    re.DOTALL,
)
_PACKED = re.compile(
    rb"(?P<PDF>(?:\xef\xbb\xbf)?\s{0,99}%PDF-\d)|(?P<ZIP>PK\x03\x04)|(?P<OLE>\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1)"
)
_OTHERS = re.compile(
    rb"(?P<RTF>\{\\rtf1)|(?P<gzip>\x1f\x8b)|(?P<SQLite>SQLite format 3\0)|(?P<ELF>\x7fELF)|(?P<RAR>Rar!\x1a)"
    rb"|(?P<MP3>ID3[\2-\4])|(?P<MP4>\0\0\0.ftyp)|(?P<WAV>RIFF.{4}WAVE)|(?P<Parquet>PAR1\x15)|(?P<xz>\xfd7zXZ)",
    re.DOTALL,
)


def kind_of(data: bytes) -> str | None:
    """The name of the format, or None for what may be text."""
    found = _IMAGES.match(data) or _PACKED.match(data) or _OTHERS.match(data)
    return found.lastgroup if found else None


def is_image(data: bytes) -> bool:
    return _IMAGES.match(data) is not None


def is_packed(data: bytes) -> bool:
    """Whether it is a PDF or may be an Office file, which only a reader turns into text."""
    return _PACKED.match(data) is not None
