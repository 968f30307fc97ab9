"""How people ask about the date and the time."""

import re

from chatbot.language.meaning import DateTopic
from chatbot.language.sentence import Sentence, any_of, any_word, has

_NAMED_DAY = any_word("""
    christmas(?:_eve|_day)? xmas new_year'?s?(?:_eve|_day)? halloween valentine'?s?(?:_day)? easter(?:_sunday)?
    thanksgiving(?:_day)? good_friday golden_week juneteenth (?:mother|father|veteran|president|children)'?s?'?_day
    (?:independence|labou?r|memorial|columbus|boxing|mlk|martin_luther_king|st\\.?_patrick'?s?|culture|sports|marine)_day
""") + "|" + any_of("""
    クリスマス(?:・?イ[ブヴ])? 元[日旦] お?正月 大晦日 大みそか ハロウィー?ン バレンタイン(?:デー)? ホワイトデー 七夕 節分 ひな祭り お盆
    ゴールデンウィーク イースター 感謝祭 (?:天皇誕生|憲法記念|建国記念|独立記念)日
    (?:成人|建国記念|春分|昭和|みどり|こども|子供|海|山|敬老|秋分|スポーツ|体育|文化|勤労感謝|母|父)の日
""")  # fmt: skip

# What may stand around a question of the clock or the calendar. Anything more makes it "what time is the game".
_ASIDES = any_word("""
    what which when is are was will be would it it'll the a this that of in on at for to from and or do does did can
    could you u me us i we i'd i'm please pls tell give show say know let need want like wonder(?:ing)? get check find
    out have got has happen hey hi hello ok okay so again exact(?:ly)? right correct actual precise present local
    here there over currently falls? lands? going gonna about today's full its with my our area location city
    alexa siri olly google ai assistant computer thanks kindly mind telling provide display read look up help
    time date day days month year week weekday zone timezone clock calendar standard eastern western central pacific
    mountain gmt utc est pst cst jst coast east west now any idea if should supposed information info state remind
    how many much long until till til since between left remaining remain more before passed been ago away far
    next last upcoming coming public national bank federal holidays? era japanese gregorian western convert number
""") + "|" + any_of("""
    [ぁ-ゖ] 教 知 言 分か 確認 表示 願 下さ 頂 調 聞 伝 欲 思 正確 現地 現在地 地元 地域 場所 標準 東部 西部 中部 太平洋 山岳 西海岸 東海岸
    タイムゾーン 時間帯 時[間刻計] 日[付時数] 年月日 曜日? 何 [時分日月年週間後前次私今残経] 祝祭? 祭 休 連 西暦 和暦 [元年]号 令和 平成 昭和
    大正 明治 換算 変換 直 国民 番目 第 当 一体 オリー アレクサ カレンダー ー
""")  # fmt: skip

_TOPICS: tuple[tuple[DateTopic, str], ...] = (
    ("era", r"和暦|西暦|[元年]号|(?:令和|平成|昭和|大正|明治).*何年|\b(?:reiwa|heisei|showa|taisho|meiji|japanese (?:era|year|calendar))\b"),
    ("days", r"\bhow (?:many (?:more )?(?:days|weeks)|long|far)\b.*\b(?:until|till?|since|between|to|before|left|ago|from|away)\b"
             r"|\bdays (?:left )?(?:until|till?|since|between)\b|(?:まで|から).*(?:何日|日数|どの[くぐ]らい)|あと何日|何日[間後前]"),
    ("holiday", r"\bholidays?\b|祝日|祭日|休日|連休|何の日"),
    ("weekday", r"\bday of (?:the )?week\b|\bweekday\b|\b(?:what|which) day\b(?! of)|曜日?(?<=何曜)|何曜|なん曜|なんようび|の曜日|^曜日"
                r"|^is (?:it |today |tomorrow )+(?:a )?\w+day\b|[月火水木金土日]曜日?(?:ですか|だっけ|でしたっけ|かな|\?)(?<!^....)(?<!^.....)"),
    ("time", r"\btime\b|\bwhat hour\b|\bclock say|何時(?!間)|なんじ|時刻|時間|日時"),
    ("date", r"\bdate\b|\b(?:what|which|the|current) (?:day|month|year)\b|\bwhat is (?:today|tomorrow)\W*$|^is (?:it|today) .*\dth"
             r"|何日|なんにち|何月|何年|日付|日にち|年月日"),
)  # fmt: skip


def named_day(sentence: Sentence) -> str | None:
    """A day such as Christmas, which is blanked out like any other day."""
    matches = list(sentence.take(_NAMED_DAY, "@"))
    return sentence.quote(*matches[0].span()) if matches else None


def date_topic(sentence: Sentence, places: tuple[str, ...], holiday: str | None) -> DateTopic | None:
    """What a date question asks for, or None if the sentence is not one."""
    rest = sentence.rest
    for place in places:
        rest = rest.replace(place.lower(), " ")
    if re.search(r"[^\W\d]", re.sub(_ASIDES, "", rest, flags=re.ASCII)):
        return None
    for topic, pattern in _TOPICS:
        if has(pattern, sentence.text):
            return topic
    return "date" if (holiday or "@" in rest) and has(r"\bwhen (?:is|was)\b|いつ(?!でも)", rest) else None
