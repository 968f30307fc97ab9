import re

import pytest
from wcwidth import wcswidth

from chatbot.terminal.markdown import code_blocks, render


def plain(text, width=80):
    return render(text, width, color=False)


def styled_with(code, text):
    """The pieces of the rendered text that carry one SGR code."""
    runs = re.findall(r"\x1b\[([\d;]+)m(.*?)\x1b\[0m", render(text, 80, color=True))
    return [piece for codes, piece in runs if str(code) in codes.split(";")]


@pytest.mark.parametrize(
    "text",
    [
        "Map<String, List<String>> and <div>",
        "snake_case_name and __init__.py",
        "2 * 3 * 4, 2*3*4 and 2**3**4",
        "handlers[name](event) and a[1][2]",
        r"C:\Users\me and ~/a ~/b",
        r"C:\me\.ssh and \\server\share",
        r"\(x^2\) and \{a\}",
        "https://a.test/_next_/a_b",
        "2. Or:\n\n       rm *tmp*",
        "cat a | sort\ncat b | uniq",
        "#hashtag and AT&T",
        "    x = a*b * _c_",
    ],
)
def test_text_that_only_looks_like_markup_survives(text):
    assert plain(text) == text


@pytest.mark.parametrize(
    ("text", "code", "piece", "shown"),
    [
        ("これは**「重要」**です", 1, "「重要」", "これは「重要」です"),
        ("**注意：**次へ", 1, "注意：", "注意：次へ"),
        ("a *soft* word", 3, "soft", "a soft word"),
        ("_see https://a.test/b_", 3, "see https://a.test/b", "see https://a.test/b"),
        ("- a\n      *b*", 3, "b", "• a\n  b"),
        (r"1\. \*a\* *b*", 3, "b", "1. *a* b"),
        ("a ~~wrong~~ word", 9, "wrong", "a wrong word"),
        ("run `a *b* c`", 36, "a *b* c", "run a *b* c"),
        ("## C# ##", 1, "C#", "C#"),
        ("[docs](https://a.test/天気)", 4, "docs", "docs (https://a.test/天気)"),
        ("<https://a.test/>", 4, "https://a.test/", "https://a.test/"),
        ("![cat](a.png)", 2, " (a.png)", "cat (a.png)"),
    ],
)
def test_markup_becomes_style(text, code, piece, shown):
    assert styled_with(code, text) == [piece]
    assert plain(text) == shown


def test_markup_holds_throughout_a_very_long_paragraph():
    source = "これは **two bold words** and `some code` with [a link](a.test) です。" * 200
    expected = "これは two bold words and some code with a link (a.test) です。" * 200
    assert plain(source, 100_000) == expected


@pytest.mark.parametrize("width", range(30, 42))
def test_wrapping_neither_joins_nor_splits_words(width):
    words = [f"w{number}" for number in range(600)]
    rows = plain(" ".join(words), width).split("\n")
    assert " ".join(rows).split() == words
    assert max(map(len, rows)) <= width


def test_entities_cannot_spell_control_characters():
    shown = render("&#27;[2J &#x9b; &#13; &#10; &#12; &#x202e; [a](b.c/&#13;) &amp;", 80, color=False)
    assert shown.isprintable()
    assert shown.endswith("&")


def test_lists_nest_and_wrap_under_their_own_text():
    source = "1. one two three four\n  - five\n    * [x] six\n    * [ ] seven\n2. eight\n\n\n> a\n>\n> - b"
    assert plain(source, 17).split("\n") == [
        "1. one two three",
        "   four",
        "   ◦ five",
        "     ☑ six",
        "     ☐ seven",
        "2. eight",
        "",
        "│ a",
        "│",
        "│ • b",
    ]


def test_japanese_rows_do_not_start_with_punctuation():
    assert plain("今日は晴れ。明日は「雨」", 10).split("\n") == ["今日は晴", "れ。明日は", "「雨」"]


def test_an_emoji_is_not_split_between_rows():
    family = "👨‍👩‍👧"
    assert plain(family * 5, 4).split("\n") == [family * 2, family * 2, family]


def test_a_long_address_is_left_whole_so_that_it_can_be_clicked():
    address = "https://a.test/" + "path/" * 20
    assert plain(f"see {address} now", 40).split("\n") == ["see", address, "now"]


TABLE = (
    "| 都市 | °C | Note |\n|---|--:|---|\n| 東京 ☀️ | 21 | **warm** a\\|b |\n| Paris 🌂 | 9 | "
    + "rain " * 12
    + "|"
)


@pytest.mark.parametrize("width", [30, 40, 100])
def test_table_columns_line_up_and_fit(width):
    rows = plain(TABLE, width).split("\n")
    bars = {tuple(wcswidth(row[: bar.start()]) for bar in re.finditer("[│┼]", row)) for row in rows}
    assert bars == {(9, 14)}
    assert max(map(wcswidth, rows)) <= width
    assert "".join(rows).count("rain") == 12
    assert "│ 21 │ warm a|b" in rows[2]
    assert "│  9 │" in rows[3]


def test_a_table_with_too_many_columns_for_the_screen_is_listed():
    rows = plain("first|second|third\n-|-|-\nalpha|beta|gamma", 16).split("\n")
    assert rows == ["─" * 16, "first: alpha", "second: beta", "third: gamma"]


def test_ragged_table_rows_lose_nothing():
    shown = plain("|a|b|\n|-|-|\n|1|\n|2|3|4<br>5|")
    assert re.findall(r"\w", shown) == list("ab12345")


CODE = "def f(x):\n\treturn '**a**' + " + "x + " * 30 + "1  \n\n\n    # | a | b |\n~~~"


@pytest.mark.parametrize(
    ("opening", "margin"), [("", ""), ("1. Run:\n\n", "   "), ("", "> "), ("- a\n", "\t")]
)
def test_code_is_shown_and_copied_exactly(opening, margin):
    source = opening + "".join(f"{margin}{line}\n" for line in f"```python\n{CODE}\n```".split("\n"))
    assert code_blocks(source) == [CODE]
    assert f"\n{CODE}\n" in re.sub(r"\x1b\[[\d;]*m", "", render(source, 40, color=True))


def test_nested_and_unclosed_fences_are_copied():
    assert code_blocks("````md\n```\na\n```\n````\ntext\n~~~\nb\n") == ["```\na\n```", "b"]


@pytest.mark.parametrize(
    ("language", "opener", "closer", "code"),
    [
        ("python", 'x = """', '"""', 32),
        ("js", "x = `", "`", 32),
        ("c", "/*", "*/", 2),
        ("ts", "/**", "*/", 2),
    ],
)
def test_strings_and_comments_keep_their_colour_across_lines(language, opener, closer, code):
    source = f"```{language}\n{opener} a\nif while\nb {closer}\nreturn 1\n```"
    assert "if while" in styled_with(code, source)
    assert styled_with(35, source) == ["return"]


@pytest.mark.parametrize(("language", "line"), [("sh", "ls /*"), ("python", '# 5" disk'), ("c", "// a /* b")])
def test_a_lookalike_opens_no_string_or_comment(language, line):
    assert styled_with(35, f"```{language}\n{line}\nif x\n```") == ["if"]


def test_an_unknown_language_is_plain_code():
    assert "\nif x\n" in render("```nonesuch\nif x\n```", 80, color=True)
