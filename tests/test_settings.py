"""A .env as people really save it."""

import re
from pathlib import Path

import pytest

from chatbot.phrases import UsageProblem
from chatbot.settings import load_settings

CLEAN = "CHATBOT_LOCATION=東京\nCHATBOT_CONTEXT_TOKENS=12000\n"


@pytest.fixture
def load(tmp_path):
    def load(content, options=None, **environ):
        (tmp_path / ".env").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(options, environ={"CHATBOT_HOME": str(tmp_path), **environ})

    return load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.lower().rstrip(),
        "export CHATBOT_LOCATION='東京'\n\n# A note\nCHATBOT_CONTEXT_TOKENS = \"12,000\"  # Another\n",
        "\u3000ＣＨＡＴＢＯＴ_LOCATION=東京\u3000\nCHATBOT_CONTEXT_TOKENS=１２０００\nUNSET\n",
    ],
)
def test_an_untidy_file_reads_like_a_clean_one(load, content):
    settings = load(content)
    assert (settings.location, settings.context_tokens) == ("東京", 12000)


@pytest.mark.parametrize(
    "line",
    ['OPENAI_API_KEY="sk-secret', "OPENAI_API_KEY: sk-secret", "OPENAI_API_KEY＝sk-secret", "sk-secret"],
)
def test_a_broken_line_is_named_and_not_shown(load, line):
    with pytest.raises(UsageProblem, match="Line 4 of") as caught:
        load(f"{CLEAN}\n{line}\n")
    assert "secret" not in str(caught.value).replace(str(load("").env_file), "")


@pytest.mark.parametrize("encoding", ["utf-16", "cp932"])
def test_another_encoding_is_read_and_named(load, encoding):
    settings = load(CLEAN.encode(encoding))
    assert (settings.location, settings.context_tokens) == ("東京", 12000)
    assert "Save it as UTF-8" in settings.encoding_notice.en


def test_options_beat_the_environment_which_beats_the_file_and_empty_is_unset(load):
    assert load(CLEAN, {"CHATBOT_LOCATION": "Nara"}, CHATBOT_LOCATION="Kobe").location == "Nara"
    assert load(CLEAN, {"CHATBOT_LOCATION": None}, CHATBOT_LOCATION="Kobe").location == "Kobe"
    assert load(CLEAN, CHATBOT_LOCATION=" ").location == "東京"


def test_a_file_cannot_copy_an_exported_key(load, monkeypatch):
    monkeypatch.setenv("SECRET", "sk-exported")
    assert load("OPENAI_API_KEY=${SECRET}", SECRET="sk-exported").get("OPENAI_API_KEY") == "${SECRET}"


@pytest.mark.parametrize(
    "line",
    ["CHATBOT_UNITS=kelvin", "CHATBOT_NOW=1/2/2027", "CHATBOT_GUARD=maybe", "CHATBOT_CONTEXT_TOKENS=-1"],
)
def test_a_wrong_value_names_its_variable(load, line):
    with pytest.raises(UsageProblem, match=line.split("=")[0]):
        load(line).check()


def test_the_example_file_sets_nothing_and_lists_each_of_the_chatbots_own_settings(load):
    root = Path(__file__).parent.parent
    example = (root / ".env.example").read_text("utf-8")
    source = "".join(path.read_text("utf-8") for path in (root / "chatbot").rglob("*.py"))
    assert load(example).layers["file"] == {}
    unlisted = set(re.findall(r'"(CHATBOT_\w+)"', source)) - set(re.findall(r"\w+", example))
    assert unlisted == {"CHATBOT_ALLOW"}  # Only --allow sets it: a file must not approve calls.


@pytest.mark.parametrize("zone", ["America/New_York", "america/new york", "Ａｍｅｒｉｃａ／Ｎｅｗ＿Ｙｏｒｋ"])
def test_a_time_zone_moves_the_clock_and_a_fixed_time(tmp_path, zone):
    settings = load_settings(environ={"CHATBOT_HOME": str(tmp_path)}).with_options({"CHATBOT_TIMEZONE": zone})
    assert str(settings.now().tzinfo) == "America/New_York"
    for fixed in ("2027-01-16T01:00+09:00", "2027-01-15T11:00"):
        moved = settings.with_options({"CHATBOT_NOW": fixed, "CHATBOT_TIMEZONE": " "})
        assert moved.now().isoformat() == "2027-01-15T11:00:00-05:00"


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Asia", "../UTC", "a\0b", "x" * 5000])
def test_an_unknown_time_zone_is_named(tmp_path, zone):
    with pytest.raises(UsageProblem, match="CHATBOT_TIMEZONE"):
        load_settings(environ={"CHATBOT_HOME": str(tmp_path), "CHATBOT_TIMEZONE": zone}).check()
