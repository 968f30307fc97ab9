"""Replies to the chatbot's own questions: "what time?" and "where?"."""

import datetime as dt
import re

from chatbot.language.fragments import is_filler, names_besides_filler
from chatbot.language.meaning import HOME, Reading
from chatbot.language.names import AT_HOME, narrowest, quote_all
from chatbot.language.patterns import any_of, any_word, has, vocabulary
from chatbot.language.places import says_here
from chatbot.language.purposes import wants_other_work
from chatbot.language.reading import read
from chatbot.language.sentence import LONGEST, Sentence
from chatbot.language.unread import content_words, unread
from chatbot.language.when import take_when
from chatbot.plaintext import fold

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
_AGREEABLE = vocabulary("fine good works time", "良 大丈夫 結?構 時間")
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
_THANKS = (
    r"thanks?(?: you)?|thx|ty\b|cheers|ありがとう?|どうも|サンキュー|助かっ?(?:た|る|りま(?:す|した))|了解"
)
_ASIDE = (
    r"ok(?:ay)?|great|cool|perfect|got it|many|(?:so|very) much|a lot|that helps|ございま(?:す|した)|です|[ねよ]|なるほど"
    r"|[わ分]かった"
)
_CANCEL = any_of("""
    never_?mind nvm cancel(?:_(?:it|that))? forget_(?:about_)?(?:it|that) stop skip(?:_it)? abort no_thanks no_thank_you
    leave_it drop_it don'?t_bother no_need not_now (?:やっぱり?|もう|今は)、?(?:いい|結構|大丈夫)(?:です|や|よ|わ)?
    (?:やっぱり?、?)?(?:[や止]め(?:る|た|ます|て|とく|ておく|ておきます)?|なしで?)
    (?:キャンセル|中止|取り?消し?)(?:で|して|します|する)? 結構です いらない 忘れて
""")  # fmt: skip


def read_reply(text: str, now: dt.datetime) -> Reading | None:
    """The line as an answer to "when?", or None unless all of it reads as one. "Whenever" is the whole day."""
    spelt = Sentence(text).text.rstrip("?!.。")
    more = content_words(re.sub(f"{_ANY_TIME}|{_UNSURE}|{_AGREEABLE}", " ", spelt, flags=re.ASCII))
    if has(r"^1日(?:で|$)", spelt) or (has(_ANY_TIME, spelt) and not more):
        text = "all day"
    for bare_numbers in (False, not has(_SUM, spelt)):
        reading = read(text, now, bare_numbers=bare_numbers)
        named = (reading.places, reading.when.date, reading.weather_topic)
        asks_the_same = (
            reading.whole and sum(map(bool, named)) < 2 and not (reading.beyond or reading.comparison)
        )
        if not reading.unread and (reading.fragment or (reading.intent == "weather" and asks_the_same)):
            return reading
    return reading if reading.fragment else None


def read_place_reply(text: str) -> tuple[str, ...]:
    """The places in an answer to "where?", in which any name will do."""
    sentence = Sentence(text)
    take_when(sentence, _ANY_MOMENT)
    if has(_UNSURE, sentence.text) or is_cancel(text):
        return ()
    if re.fullmatch(rf"(?:at )?(?:{AT_HOME})(?:で|です)?\W*", sentence.text) and not says_here(text):
        return (HOME,)
    names = names_besides_filler(sentence)
    if is_filler(sentence, names):
        return quote_all(sentence, narrowest(sentence, names))
    reading = read(text, _ANY_MOMENT)
    return reading.places if reading.fragment else ()


def is_new_request(text: str) -> bool:
    """Of a line that is no reply, whether it is plainly a request of its own and not a try at an answer."""
    sentence = Sentence(text)
    if not sentence.text:
        return len(text.strip()) > LONGEST
    if has(_UNSURE, sentence.text) or re.fullmatch(r"[a-z]+\W*", sentence.text):
        return False
    take_when(sentence, _ANY_MOMENT)
    words = sentence.rest.lstrip("#@, ")
    return read(text, _ANY_MOMENT).intent != "other" or has(_REQUEST, words) or wants_other_work(words)


def may_tell_a_time(text: str) -> bool:
    """Whether a line that the grammar cannot read is still a try at "when?": "hmm", "when I get home"."""
    sentence = Sentence(text)
    words, doubts = content_words(sentence.text), unread(sentence, sentence.text, {"day", "time"})
    hints = any(each.slot != "place" and each.why != "faint" for each in doubts)
    return len(words) < 2 or has(_UNSURE, sentence.text) or hints


def says_yes(text: str) -> bool | None:
    """None if the line is neither a yes nor a no."""
    words = re.sub(r"\W|please|です|[よね]", "", fold(text[:30]))
    yes, no = (
        "y|yes|yeah|yep|right|correct|ok|sure|はい|うん|ええ|そう",
        "n|no|nope|いいえ|ううん|いや|(?:違|ちが)(?:う|います)",
    )
    return True if re.fullmatch(yes, words) else False if re.fullmatch(no, words) else None


def is_aside(text: str) -> bool:
    """Whether the line is only a word of thanks, or an "I see"."""
    return re.fullmatch(rf"(?:(?:{_THANKS}|{_ASIDE})\W*)+", fold(text[:60]).strip()) is not None


def is_thanks(text: str) -> bool:
    return is_aside(text) and has(_THANKS, fold(text))


def is_cancel(text: str) -> bool:
    """Whether the line gives up, and asks for nothing else."""
    opening = r"(?:(?:oh|ok|actually|no|nah|just|please|あ|いや|ごめん|じゃあ|やっぱり?|(?:今|いま|さっき)の|それ)[はも,、 ]*)*"
    closing = r"(?:[, ]*(?:please|thanks|then|ください|お願いします))?\W*"
    return re.fullmatch(opening + _CANCEL + closing, Sentence(text).text[:60]) is not None
