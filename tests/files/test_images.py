import base64
import io
import json
import random
import re

import pillow_heif
import pytest
from PIL import ExifTags, Image

from chatbot.files.attachments import from_bytes
from chatbot.files.images import LONGEST_SIDE
from chatbot.parts import File
from tests.files.support import picture, refused, said


def sent(data):
    (file,) = from_bytes(data, "photo.txt", sees=True).files
    image = Image.open(io.BytesIO(file.data))
    assert file.media_type == image.get_format_mimetype()
    return image, file


def on_its_side(kind):
    """A photo as a phone saves it. Upright, it is tall with red at the top."""
    image, saved, exif = Image.new("RGB", (128, 64), "blue"), io.BytesIO(), Image.Exif()
    image.paste("red", (0, 0, 64, 64))
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "MY-HOUSE"}
    if kind == "HEIC":
        pillow_heif.from_pillow(image).save(saved, exif=exif.tobytes())
    else:
        image.save(saved, kind, exif=exif.tobytes(), comment=b"MY-HOUSE", xmp=b"MY-HOUSE")
    return saved.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIC", "TIFF", "AVIF"])
def test_a_photo_goes_upright_and_without_its_location(kind):
    data = on_its_side(kind)
    image, file = sent(data)
    assert b"MY-HOUSE" in data and b"MY-HOUSE" not in file.data and not image.getexif()
    assert image.size == (64, 128) and image.getpixel((32, 10))[0] > 200 > image.getpixel((32, 118))[0]


def test_a_24_megapixel_photo_is_scaled_down():
    assert sent(picture("JPEG", (6000, 4000)))[0].size == (LONGEST_SIDE, 1333)


def test_a_screenshot_keeps_its_pixels_and_a_noisy_png_becomes_a_jpeg():
    assert sent(picture(colour=(1, 2, 3)))[0].getpixel((0, 0)) == (1, 2, 3)
    Image.frombytes("RGB", (700, 700), random.Random(1).randbytes(1_470_000)).save(
        noise := io.BytesIO(), "PNG"
    )
    assert sent(noise.getvalue())[1].media_type == "image/jpeg"


@pytest.mark.parametrize(
    ("mode", "level", "kind"), [("I;16", 32768, "PNG"), ("CMYK", (0, 0, 0, 127), "JPEG")]
)
def test_grey_stays_grey_in_unusual_colour_modes(mode, level, kind):
    Image.new(mode, (8, 8), level).save(saved := io.BytesIO(), kind)
    assert sent(saved.getvalue())[0].getpixel((0, 0)) == pytest.approx((128, 128, 128), abs=2)


def test_the_user_hears_that_only_the_first_frame_is_sent():
    data = picture("GIF", save_all=True, append_images=[Image.new("RGB", (8, 8), "blue")])
    assert "Only the first" in said(from_bytes(data, "a.gif", sees=True))


def test_an_image_that_cannot_be_sent_says_why():
    Image.new("1", (12_000, 12_000)).save(huge := io.BytesIO(), "PNG")
    assert "megapixels" in refused(from_bytes, huge.getvalue(), "a.png", sees=True)
    assert "damaged PNG" in refused(from_bytes, picture()[:40], "a.png", sees=True)
    assert "/model" in refused(from_bytes, picture(), "a.png", sees=False)


def test_a_png_with_a_wrong_checksum_on_an_optional_chunk_is_read():
    whole = picture(dpi=(72, 72))
    broken = whole.replace(b"pHYs\0", b"pHYs\1")
    assert broken != whole and from_bytes(broken, "a.png", sees=True) == from_bytes(whole, "a.png", sees=True)


def test_a_thin_strip_keeps_a_row_of_pixels():
    strip = from_bytes(picture(size=(9000, 3)), "strip.png", sees=True).files[0]
    assert Image.open(io.BytesIO(strip.data)).size == (2000, 1)


async def test_a_photo_that_was_stored_as_taken_is_sent_without_its_location(model, open_chat):
    photo = File.of("old.jpg", "image/jpeg", on_its_side("JPEG"))
    conversation = open_chat().conversation
    assert await conversation.attempt(conversation.send("What is this?", [photo])) == "answered"
    [encoded] = re.findall(r"base64,([\w+/=]+)", json.dumps(model.prompts[-1]))
    assert b"MY-HOUSE" not in base64.b64decode(encoded)


def test_a_mistyped_tag_does_not_spoil_a_photo():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.XResolution] = 6, 72.0
    Image.new("RGB", (40, 20)).save(saved := io.BytesIO(), "JPEG", exif=exif)
    as_text = re.sub(
        rb"\x01\x1a\x00\x05.{8}",
        b"\x01\x1a\0\x02\0\0\0\x0372\0\0",
        saved.getvalue(),
        count=1,
        flags=re.DOTALL,
    )
    assert as_text != saved.getvalue() and sent(as_text)[0].size == (20, 40)
