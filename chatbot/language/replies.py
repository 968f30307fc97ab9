"""Replies to the chatbot's own questions: "what time?" and "where?"."""

import datetime as dt
import re
from dataclasses import replace

from chatbot.language.fragments import is_filler, names_besides_filler
from chatbot.language.meaning import When
from chatbot.language.names import quote_all
from chatbot.language.places import find_places
from chatbot.language.reading import read
from chatbot.language.sentence import LONGEST, Sentence, any_of, any_word, has, vocabulary
from chatbot.language.when import read_when, take_when

# For readings in which only the words matter, not the day that they come to.
_ANY_MOMENT = dt.datetime(2000, 1, 1)

_ANY_TIME = vocabulary(
    r"""
    whenever any_?time ^any$ ^all$ (?:doesn'?t|does_not|don'?t)_(?:matter|care|mind) no_preference overall in_general
    """,
    r"""
    いつでも 何時でも なんじでも どこでも 全部 ぜんぶ 全体 指定なし 特にな ずっと お?まかせ お?任せ
    """,
)
_UNSURE = vocabulary(
    r"""
    (?:don'?t|do_not)_(?:know|understand) not_sure no_idea dunno idk what_do_you_mean ^(?:what|huh|sorry|pardon|eh)\W*$
    """,
    r"""
    [わ分]か[らりん] 知ら[なん] しらな どういう(?:こと|意味) ^(?:え|ん|何|なに)っ?\W*$ どうしよう 決めて
    """,
)
_SUM = r"\d ?[-+*/×÷=] ?\d"
_REQUEST = (
    r"^(?:(?:please|hey|ok|so|and|but|actually|btw|by the way)[, ]+)*"
    + any_word("""
        what who why how where when which is are do does did can could will would should tell write give show explain
        translate make help play set search find list create calculate summari[sz]e recommend draw sing define ignore
        my_name_is i_(?:want|need)_(?:you|a|an|to)
    """)
    + r" \S|\S.{2,}\?\W*$|の名前は"
    + r"|(?:[しえいっべせ]て|ください|下さい|[でま]すか|とは|[はて]何|なに|しろ|せよ|[しり]たい)[よね]?\W*$"
)
_CANCEL = any_of("""
    never_?mind nvm cancel(?:_(?:it|that))? forget_(?:about_)?(?:it|that) stop skip(?:_it)? abort no_thanks no_thank_you
    leave_it drop_it don'?t_bother no_need (?:やっぱり?|もう)、?(?:いい|結構|大丈夫)(?:です|や|よ|わ)?
    (?:やっぱり?、?)?(?:[や止]め(?:る|た|ます|て|とく|ておく|ておきます)?|なしで?)
    (?:キャンセル|中止|取り?消し?)(?:で|して|します|する)? 結構です いらない 忘れて
""")  # fmt: skip


def read_time_reply(text: str, now: dt.datetime) -> When:
    """As `read_when`, but a bare number is an hour, and "whenever" is the whole day."""
    sentence = Sentence(text)
    if has(r"^1日(?:で|$)", sentence.text):  # Here not the first of the month.
        return When(times=("all_day",))
    when = take_when(sentence, now, bare_numbers=not has(_SUM, sentence.text))
    if not is_filler(sentence, []):
        when = read_when(text, now)
    if not when.times and has(_ANY_TIME, sentence.text.rstrip("?!.。")):
        return replace(when, times=("all_day",))
    return when


def read_place_reply(text: str) -> tuple[str, ...]:
    """The places in an answer to "where?", in which any name will do."""
    sentence = Sentence(text)
    take_when(sentence, _ANY_MOMENT)
    if has(_UNSURE, sentence.text) or is_cancel(text):
        return ()
    names = names_besides_filler(sentence)
    if is_filler(sentence, names):
        return quote_all(sentence, names)
    reading = read(text, _ANY_MOMENT)
    if reading.intent != "weather" and (reading.intent != "other" or has(_REQUEST, sentence.text)):
        return ()
    return quote_all(sentence, find_places(sentence))


def is_new_request(text: str) -> bool:
    """Whether a reply is plainly a question or request of its own, and not even an attempt at an answer."""
    sentence = Sentence(text)
    if not sentence.text:
        return len(text.strip()) > LONGEST
    take_when(sentence, _ANY_MOMENT, bare_numbers=not has(_SUM, sentence.text))
    if has(_UNSURE, sentence.text) or has(_ANY_TIME, sentence.text) or is_filler(sentence, []):
        return False
    reading = read(text, _ANY_MOMENT)
    if reading.fragment or re.fullmatch(r"[a-z]+\W*", sentence.text):
        return False
    if reading.intent == "weather":
        return not reading.when.times  # "15時の天気を教えて" is an answer.
    return reading.intent != "other" or has(_REQUEST, sentence.text)


def is_cancel(text: str) -> bool:
    opening = r"(?:(?:oh|ok|actually|no|just|please|あ|いや|ごめん|じゃあ)[,、 ]*)*"
    closing = r"(?:[, ]*(?:please|thanks|then|ください|お願いします))?\W*"
    return re.fullmatch(opening + _CANCEL + closing, Sentence(text).text) is not None
