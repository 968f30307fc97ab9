import pytest

from chatbot.decoding import decode
from tests.files.support import said, sample, text_of

SHORT = ["a", "Hi", "1+1=?", "天気", "はい", "今夜、", "①髙橋", "表示", "25°C", "★☆→"]
LINES = "明日の会議は十時からです。\nよろしくお願いします。\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_short_texts_read_correctly(encoding):
    assert [decode(text.encode(encoding)).text for text in SHORT] == SHORT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp932", "euc_jp", "iso2022_jp"])
def test_a_file_saved_on_windows_reads_like_any_other(encoding):
    assert decode(LINES.replace("\n", "\r\n").encode(encoding)).text == LINES


@pytest.mark.parametrize(
    ("name", "text", "remark"),
    [
        ("cut-utf8.txt", "明日の会\ufffd", "cut or damaged"),
        ("cut-utf8-b.txt", "これはテストで\ufffd", "cut or damaged"),
        ("cp1252.csv", "It’s 25°C and £5", "Windows-1252"),
        ("latin1.txt", "Les élèves étudient", "Windows-1252"),
        ("eucjp.txt", "こんにちは、世界", "EUC-JP"),
        ("iso2022.txt", "会議は十時です", "ISO-2022-JP"),
        ("mixed.diff", "旧コメント", "Shift_JIS"),
    ],
)
def test_the_user_is_told_how_a_file_was_read(name, text, remark):
    attached = sample(name)
    assert text in text_of(attached) and remark in said(attached) and name in said(attached)


def test_utf_8_cut_anywhere_loses_only_the_cut_character():
    data = LINES.encode()
    for cut in range(len(data)):
        for damaged in (data[cut:] + data, data + data[:cut], data[:cut] + b"\n" + data):
            assert LINES in decode(damaged).text


@pytest.mark.parametrize(
    "text",
    [
        '<meta charset="shift_jis"> 25°C',
        "\x1b[31mFAILED\x1b[0m test_a\n",
        "~{abcd~} a+AGE-",
        "x\n" * 150_000 + "東京",
    ],
    ids=["a charset that is only mentioned", "colour codes", "old escapes", "Japanese far down"],
)
def test_utf_8_is_not_taken_for_anything_else(text):
    assert decode(text.encode()) == (text, None)


def test_binary_data_is_not_text():
    assert decode(bytes(range(256))) is None


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "iso2022_jp", "utf-8"])
@pytest.mark.parametrize("lines", [1_000, 30_000])
def test_japanese_after_a_long_opening_in_ascii_is_read(encoding, lines):
    text = "total = add(total, 1)\n" * lines + "# 会議は十時です。資料を持ってきてください。\n"
    assert decode(text.encode(encoding)).text == text


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("text", ["質問があれば田中まで", "東京都渋谷区", "It’s a café — “naïve”"])
def test_a_line_break_after_a_cut_character_changes_nothing_before_it(text, line_end):
    decoded = decode(text.encode() + line_end + text.encode()[:-1] + line_end)
    assert decoded == (f"{text}\n{text[:-1]}\ufffd\n", None)
