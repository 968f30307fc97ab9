"""Pictures as models take them: upright, of a modest size, and with no word of where they were taken."""

import io
import zlib
from importlib import import_module
from typing import TYPE_CHECKING

from chatbot.files.kinds import kind_of
from chatbot.files.readers import reading
from chatbot.files.refusals import MB, about, too_large
from chatbot.parts import File
from chatbot.phrases import Phrase, Problem

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2000
MOST_PIXELS = 120_000_000
_LOSSLESS_BYTES = MB  # A screenshot stays sharp as a PNG. Beyond this size it is a photo, and JPEG serves.
_METADATA = (b"Exif", b"EXIF", b"eXIf", b"iTXt", b"zTXt", b"tEXt", b"xmpmeta", b"Photoshop")
_TURNS = dict(
    enumerate(
        (
            "FLIP_LEFT_RIGHT",
            "ROTATE_180",
            "FLIP_TOP_BOTTOM",
            "TRANSPOSE",
            "ROTATE_270",
            "TRANSVERSE",
            "ROTATE_90",
        ),
        2,
    )
)

# Each is opened by its own class: Image.open would need HEIC registered for the whole process.
_OPENERS = {
    "PNG": "PIL.PngImagePlugin.PngImageFile",
    "JPEG": "PIL.JpegImagePlugin.JpegImageFile",
    "GIF": "PIL.GifImagePlugin.GifImageFile",
    "WebP": "PIL.WebPImagePlugin.WebPImageFile",
    "AVIF": "PIL.AvifImagePlugin.AvifImageFile",
    "BMP": "PIL.BmpImagePlugin.BmpImageFile",
    "TIFF": "PIL.TiffImagePlugin.TiffImageFile",
    "HEIC": "pillow_heif.HeifImageFile",
}


def read_image(data: bytes, name: str) -> tuple[File, tuple[Phrase, ...]]:
    """The picture, and what the user should know about it."""
    kind = kind_of(data) or ""
    data = _without_broken_extras(data) if kind == "PNG" else data
    module, _, opener = _OPENERS[kind].rpartition(".")
    with reading(name, kind), getattr(import_module(module), opener)(io.BytesIO(data)) as image:
        if image.width * image.height > MOST_PIXELS:
            raise too_large(name, f"{MOST_PIXELS // 10**6} megapixels", f"{MOST_PIXELS // 10**4:,} 万画素")
        several = kind != "HEIC" and getattr(image, "is_animated", False)
        if kind == "JPEG":  # It can be decoded at a half or a quarter of its size, which is far quicker.
            image.draft("RGB", _fitted(image))
        file = as_file(_upright(image), name, lossless=kind not in ("JPEG", "HEIC"))
    first = about(
        name, "has several frames or pages. Only the first is sent.", "は最初の 1 枚だけを送ります。"
    )
    return file, (first,) if several else ()


def without_metadata(file: File) -> File | None:
    """An image that was imported, or stored by version 1, is as it was taken. None if it cannot be read."""
    if not any(mark in file.data for mark in _METADATA):
        return file
    try:
        return read_image(file.data, file.name)[0] if kind_of(file.data) in _OPENERS else None
    except Problem:
        return None


def as_file(image: Image, name: str, *, lossless: bool) -> File:
    """Only the pixels are copied, so no kind of metadata can come along."""
    from PIL import Image

    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 256)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    if max(image.size) > LONGEST_SIDE:
        image = image.resize(_fitted(image), Image.Resampling.BICUBIC, reducing_gap=2)
    pixels = Image.frombytes(mode, image.size, image.tobytes())
    if lossless:
        pixels.save(png := io.BytesIO(), "PNG", compress_level=3)
        if png.tell() <= _LOSSLESS_BYTES:
            return File.of(name, "image/png", png.getvalue())
    paper = Image.new("RGB", pixels.size, "white")
    paper.paste(pixels, mask=pixels if mode == "RGBA" else None)
    paper.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return File.of(name, "image/jpeg", jpeg.getvalue())


def _upright(image: Image) -> Image:
    """Pillow's `exif_transpose` also rewrites the other tags, and fails on a mistyped one."""
    from PIL import ExifTags
    from PIL.Image import Transpose

    image.load()  # A TIFF turns itself here.
    turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return image.transpose(Transpose[turn]) if turn else image


def _fitted(image: Image) -> tuple[int, int]:
    """Pillow's own `thumbnail` can round the short side of a strip to nothing."""
    width, height = (max(1, round(side * LONGEST_SIDE / max(image.size))) for side in image.size)
    return width, height


def _without_broken_extras(png: bytes) -> bytes:
    """Viewers skip an optional chunk whose checksum is wrong, where Pillow refuses the whole picture."""
    kept, at = [png[:8]], 8
    while at + 12 <= len(png) and png[at + 4 : at + 8].isalpha() and png[at + 4 : at + 8] != b"IDAT":
        chunk = png[at : (at := at + 12 + int.from_bytes(png[at : at + 4]))]
        is_needed = chunk[4:5].isupper()
        if is_needed or zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:]):
            kept.append(chunk)
    return b"".join([*kept, png[at:]])
