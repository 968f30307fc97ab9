import datetime as dt

import pytest

from chatbot.language.replies import is_cancel, is_new_request, may_tell_a_time, read_place_reply, read_reply

NOW = dt.datetime(2025, 6, 11, 10, 0)


@pytest.mark.parametrize(
    ("time", "replies"),
    [
        ("15:00", ["15", "3", "１５", "さんじ", "around three, please", "15時の天気を教えて？"]),
        ("15:30", ["1530"]),
        ("12:00", ["noon", "ひる"]),
        ("afternoon", ["pm", "午後で"]),
        ("all_day", ["いつでも", "whenever", "一日中", "一日"]),
        (None, ["hmm", "I have 3 cats", "1+1は？", "わからない"]),
    ],
)
def test_a_reply_to_what_time(time, replies):
    assert {
        reply: (found := read_reply(reply, NOW)) and found.when.time for reply in replies
    } == dict.fromkeys(replies, time)


def test_a_bare_number_that_is_no_hour_is_impossible():
    assert read_reply("99", NOW).when.impossible == "99"


@pytest.mark.parametrize(
    ("reply", "places"),
    [
        ("大阪です", ["大阪"]),
        ("沼津と三島でお願いします", ["沼津", "三島"]),
        ("in Paris, Texas", ["Paris, Texas"]),
        ("osaka please", ["osaka"]),
        ("とうきょう", ["とうきょう"]),
        ("Nice", ["Nice"]),
        ("The Hague", ["The Hague"]),
        *[
            (reply, [])
            for reply in ("わからない", "hmm", "ここ", "never mind", "What is the capital of France?")
        ],
    ],
)
def test_a_reply_to_where(reply, places):
    assert list(read_place_reply(reply)) == places


@pytest.mark.parametrize(
    "text", ["1+1は？", "tell me a joke", "What is the capital of France?", "私の名前は何？", "今何時？"]
)
def test_a_question_of_its_own_is_a_new_request(text):
    assert is_new_request(text)


@pytest.mark.parametrize("text", ["えーと", "わからない", "hmm", "banana", "when I get home"])
def test_a_try_at_an_answer_is_asked_about_again(text):
    assert may_tell_a_time(text)


@pytest.mark.parametrize("text", ["now explain closures", "morning routines for kids", "3時のおやつ食べたい"])
def test_a_line_is_a_reply_only_if_all_of_it_reads_as_one(text):
    assert read_reply(text, NOW) is None


def test_only_a_whole_reply_cancels():
    assert all(map(is_cancel, ["やっぱりいい", "Never mind.", "oh, forget it", "キャンセルで"]))
    assert not any(map(is_cancel, ["15時でいい", "cancel my meeting", "when will the rain stop"]))
