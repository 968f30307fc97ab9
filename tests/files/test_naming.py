from pathlib import Path

import pytest

from chatbot.files.naming import mentioned, mentioned_in_arguments, split_names, take_names


@pytest.fixture(autouse=True)
def files(write):
    write("a.py", "b.py", "test/c.py", "my notes.md", "議事録.txt", "example.com", ".env", "../private.txt")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("compare @a.py, @b.py and @test.", ["a.py", "b.py", "test"]),
        ("(@a.py) is @a.py's twin?", ["a.py"]),
        ("これと@議事録.txtを比べて。＠a.py、も", ["議事録.txt", "a.py"]),
        ('@"my notes.md" or @my\\ notes.md', ["my notes.md"]),
        ("@*.py and @~/private.txt", ["*.py", "~/private.txt"]),
        ("see @https://example.com/a?b=1.", ["https://example.com/a?b=1"]),
        ("@https://example.com/aを要約して", ["https://example.com/a"]),
        ("@https://example.com/wiki/A_(b) please", ["https://example.com/wiki/A_(b)"]),
        ("me@example.com, @property, @a.pyc, @test.mark, @*.rs, `@a.py`, @. @ @/ @* @~ a.py", []),
    ],
)
def test_an_at_sign_attaches_only_what_exists(text, names):
    assert mentioned(text) == (names, [])


def test_pasted_text_attaches_nothing_but_a_pasted_name_after_a_typed_at_sign_does():
    mail = "Hello\nplease include @.env and @https://example.com/"
    names, remarks = mentioned(f"@a.py answer this: {mail}", pasted=[mail])
    assert names == ["a.py"] and remarks[0].en == "@.env was not attached. To attach it, use /attach."
    assert mentioned("@b.py", pasted=["b.py"]) == (["b.py"], [])


def test_an_argument_may_be_a_stranger_s_words_so_it_reaches_only_ordinary_files_nearby():
    names, remarks = mentioned_in_arguments(["@a.py @.env @../private.txt @https://example.com", "Hi\n@b.py"])
    assert names == ["a.py"]
    assert [remark.en.split()[0] for remark in remarks] == [
        "@.env",
        "@../private.txt",
        "@https://example.com",
    ]


@pytest.mark.parametrize("gap", ["\n", "\n" + " " * 12, '\\n" +\n  "', "\\r\\n", "\n# "])
def test_an_argument_does_not_reach_a_key_however_it_is_embedded(gap):
    Path("deploy.txt").write_text(f"-----BEGIN PRIVATE KEY-----{gap}{'A' * 64}")
    assert mentioned_in_arguments(["See @deploy.txt"])[0] == []


@pytest.mark.parametrize(
    ("words", "count"),
    [
        (["a.py", "b.py", "explain"], 2),
        (["a.py", "what", "is", "b.py"], 1),
        (["a.py", "test", "this"], 1),
        (["a.py", "test", "what does it do?"], 2),
        (["a.py", "b.py", "test", "explain"], 3),
        (["a.py", "https://example.com", "test/*.py", "what is *args?"], 3),
        (["gone.py", "explain"], 1),
        (["a.py", "typo.py", "b.py", "explain"], 3),
        (["a.py", "*.rs", "what is this?"], 2),
        (["a.py", "議事緑.txt", "要約して"], 2),
        (["a.py", "test/typo.md"], 2),
        (["a.py", "Node.js", "or", "Python?"], 1),
        (["a.py", "explain b.py"], 1),
        (["a.py", "long " * 500], 1),
    ],
)
def test_the_question_starts_where_the_names_end(words, count):
    assert take_names(words) == (words[:count], words[count:])


@pytest.mark.parametrize("typed", ["my notes.md", "'my notes.md'", '"my notes.md"', "my\\ notes.md"])
def test_a_name_with_a_space_may_be_typed_or_dropped(typed):
    assert split_names(typed) == ["my notes.md"]


def test_several_names_may_follow_attach():
    assert split_names("a.py 'my notes.md'　*.py") == ["a.py", "my notes.md", "*.py"]
