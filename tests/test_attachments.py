import base64
import os

import pytest
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from chatbot.files import attachments
from chatbot.files.attachments import decode_text, read_attachment
from chatbot.phrases import UsageProblem

ENCODINGS = {
    "utf-8": str.encode,
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16 little-endian": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "utf-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "shift_jis": lambda text: text.encode("cp932"),
}
SHORT = ["a", "Hi", "1+1=?", "雨", "天気", "はい", "今夜、", "ﾒﾓ", "①髙橋", "表示", "25°C", "…", "★☆→"]


def write_pdf(path, *pages, password=None):
    def entries(**given):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in given.items()})

    writer = PdfWriter()
    font = entries(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page = writer.add_blank_page(200, 200)
        page[NameObject("/Resources")] = entries(Font=entries(F1=font))
        stream = ContentStream(None, writer)
        stream.set_data(f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(path)
    return path


def cause(path):
    with pytest.raises(UsageProblem) as raised:
        read_attachment(path)
    assert path.name in str(raised.value) and path.name in raised.value.phrase.ja
    return str(raised.value)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_shortest_texts_read_correctly_in_each_encoding(encoding):
    assert [decode_text(ENCODINGS[encoding](text), "note") for text in SHORT] == SHORT


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_file_saved_on_windows_reads_like_any_other(tmp_path, encoding):
    path = tmp_path / "メモ.txt"
    path.write_bytes(ENCODINGS[encoding]("会議は3時\r\nRoom 4\r\n"))
    assert read_attachment(path) == {"name": "メモ.txt", "text": "会議は3時\nRoom 4\n"}


def test_a_charset_that_the_text_only_mentions_is_not_obeyed():
    text = '<meta charset="shift_jis"> 25°C'
    assert decode_text(text.encode(), "page.html") == text


@pytest.mark.parametrize(
    ("start", "media_type"),
    [
        (b"\x89PNG\r\n\x1a\n", "image/png"),
        (b"\xff\xd8\xff\xe0", "image/jpeg"),
        (b"GIF89a", "image/gif"),
        (b"RIFF\n\0\0\0WEBP", "image/webp"),
    ],
)
def test_an_image_is_known_by_its_content_whatever_its_name(tmp_path, start, media_type):
    path = tmp_path / "photo.txt"
    path.write_bytes(start + bytes(range(256)))
    encoded = base64.b64encode(path.read_bytes()).decode()
    assert read_attachment(path) == {"name": "photo.txt", "media_type": media_type, "base64": encoded}


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_that_opens_without_a_password_gives_the_text_of_every_page(tmp_path, password):
    path = write_pdf(tmp_path / "a.pdf", "First page", "Second page", password=password)
    assert read_attachment(path) == {"name": "a.pdf", "text": "First page\n\nSecond page"}


def test_a_pdf_that_cannot_be_read_says_why(tmp_path):
    assert "encrypted" in cause(write_pdf(tmp_path / "a.pdf", "Secret", password="open"))
    assert "scan" in cause(write_pdf(tmp_path / "b.pdf", ""))
    assert "300 pages" in cause(write_pdf(tmp_path / "c.pdf", *["x"] * 301))
    (tmp_path / "d.pdf").write_bytes((tmp_path / "b.pdf").read_bytes()[:200])
    assert "damaged" in cause(tmp_path / "d.pdf")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"\x7fELF\2\1\1\0\0\0", "binary"),
        ("今日は晴れです".encode("euc_jp"), "encoding"),
    ],
)
def test_a_file_without_text_says_why(tmp_path, content, reason):
    (tmp_path / "file").write_bytes(content)
    assert reason in cause(tmp_path / "file")


def test_a_path_that_is_no_file_says_why(tmp_path):
    assert "does not exist" in cause(tmp_path / "gone.txt")
    assert "folder" in cause(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Needs named pipes")
def test_a_pipe_is_refused_instead_of_waited_for(tmp_path):
    os.mkfifo(tmp_path / "queue")
    assert "pipe" in cause(tmp_path / "queue")


@pytest.mark.parametrize(
    ("start", "limit"),
    [
        (b"text", attachments.MOST_TEXT_BYTES),
        (b"GIF89a", attachments.MOST_IMAGE_BYTES),
        (b"%PDF-", attachments.MOST_FILE_BYTES),
    ],
)
def test_a_file_over_its_limit_is_told_the_limit(tmp_path, start, limit):
    (tmp_path / "big").write_bytes(start.ljust(limit + 1))
    assert f"limit is {limit // attachments.MB} MB" in cause(tmp_path / "big")
