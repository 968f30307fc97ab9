"""How people ask about the date and the time."""

import re

from chatbot.language.gazetteer import ENGLISH_GRAMMAR
from chatbot.language.meaning import DateTopic
from chatbot.language.patterns import has, vocabulary
from chatbot.language.purposes import has_other_subject
from chatbot.language.sentence import Sentence
from chatbot.language.zones import has_zoned_clock

# What may stand around a question of the clock or the calendar. Anything more makes it "what time is the game".
_ASIDES = vocabulary(
    " ".join(ENGLISH_GRAMMAR)
    + r"""
    we're not u wish find got happen exact correct actual precise present falls? lands? comes? full area location city
    other inform state curious sure pm wanna kindly mind telling provide display read help share confirm time dates? days?
    months? year weeks? weekday hours? minutes? seconds? zones? timezones? clock calendar standard eastern western central
    pacific mountain gmt utc [ecmp][sd]?t jst bst ces?t coast east west idea information info remind long until till til
    since left remaining remain more before after past pass(?:ed)? ago away far next last upcoming coming public national
    bank federal holidays? format late yet quick(?:ly)? real can't don't end era reiwa heisei showa taisho meiji japanese
    gregorian convert number difference ahead behind th leap already wait business working weekends s
    """,
    """
    [ぁ-ゖー] 教 知 言 分か 確認 表示 願 下さ 頂 調 聞 伝 欲 思 正[確し] 現地 現在地? 地[元域帯方] 場所 標準 [東西中]部
    太平洋 山岳 [東西]海岸 グリニッジ 協定世界 タイム ゾーン 時間帯 時[間刻計差] 日[付時数] 曜 何
    [時分秒日月年週間後前次私今残経他別目回過違] 都市 祝 祭 休 連 西暦 和暦 [元年]号 令和 平成 昭和 大正 明治 換算 変換
    直 国民 番 第 当 一体 カレンダー チェック 情報 閏 平 午[前後] 末 始 終 合 丁度 詳 国 街 町 現 形式 忘 見 読 正
    細 進 遅 早 世界 指 (?<=み)上 必要 取得 説明 報告 更新 今度 地域 エリア 国内 海外 可能 是非 具体的 本当 営業
    """,
)
# These can mean nothing else, whatever stands around them.
_UNMISTAKABLE = (
    r"\bwhat (?:time|day|date|year|month)(?: of (?:the )?(?:day|week|month))? (?:is it|it is)\b"
    r"(?! (?:due|[a-z]+ed|open|going|supposed|best|safe|that|when)\b)|\b(?:today|tomorrow) date\b"
    r"|\bcurrent (?:time|date)\b(?! zone)"
    r"|(?:今|いま)は?、?何時(?![間にま])|現在の?時刻|(?:今日|明日|本日)(?:は何曜日|の日付)"
)
# These hold unless the sentence is about a meeting, a bill or the like.
_LIKELY = (
    r"\b(?:the|local|exact) (?:time|date) (?:in (?!which|my)|is\W*$|[@#]|right #)|\btime (?:difference|is it)\b(?! best| safe)"
    r"|\bday of (?:the )?week\b|\bwhat is the (?:time|date)\W*$|\b(?:need|know) the (?:time|date)(?: for (?:my|this)\b|\W*$)"
    r"|\b(?:what|which) (?:day|date)\b(?: (?:is|was|will|does|it|be|on|the))* @|@ (?:falls?|comes?|lands?) on (?:what|which)"
    r"|@[はがって]*(?:何曜|何日(?!間))|@の(?:日付|曜日)|#の?(?:時間|時刻|日付|日時)[はをが]|時差|現地時[間刻]"
)
_COUNTS_DAYS = (
    r"\bhow (?:many (?:more )?(?:days|weeks|months)|long|far)\b.*\b(?:until|till?|since|between|to|before|left|ago|from|away)\b.*"
    r"|\bdays (?:left )?(?:until|till?|since|between)\b|(?:まで|から).*(?:何日|何週間|日数|どの[くぐ]らい)"
    r"|(?:あと|残り[はが]?)何(?:日|週)|何日[間後前]|の日数"
)
_ERA = (
    r"和暦|西暦|[元年]号|(?:令和|平成|昭和|大正|明治)(?:で[は言い]?.{0,2})?何年"
    r"|(?:令和|平成|昭和|大正|明治)\d+年(?:は|って)(?:何年|いつ)"
    r"|\b(?:year|when|convert|era)\b.*\b(?:reiwa|heisei|showa|taisho|meiji)\b|\bjapanese (?:era|year|calendar)\b"
    r"|\b(?:reiwa|heisei|showa|taisho|meiji)\b.*\b(?:year|western|gregorian)\b|\d (?:in|to) (?:reiwa|heisei|showa)\b"
)
_FACTS: tuple[tuple[DateTopic, str], ...] = (
    ("leap_year", r"\bleap year|(?:うるう|閏)年"),
    (
        "week",
        r"\bweek (?:number|of the year|of @)|\b(?:what|which) (?:iso |calendar )?week\b|第何週|何週目|週番号",
    ),
    (
        "length",
        r"\bhow many days (?:are |were |will |does |has )?(?:there )?(?:be )?(?:in @|@+ have|@+\W*$)"
        r"|@[はって]+何日(?:まで|間?あ)",
    ),
    ("difference", r"\btime difference|\b(?:hours|far|much) (?:ahead|behind)|時差|何時間(?:進|遅れ|早|違)"),
)
# What cannot be given: counts that are not of days, and any holiday but the next.
_OTHER_COUNTS = (
    r"\bhow many (?:more )?(?:@+|(?:business|working|week) ?days|weekends|hours|minutes|seconds|years|months)"
    r"|\b(?:business|working) days?"
    r"|\bday (?:number|of the year)|\bnumber day|何回|いくつ|何[分秒]|何時間|何[かヶ]月|何日目|営業日"
    r"|\b(?:last|previous) (?:\w+ )?holiday|(?:前回?|次の次)の祝日"
)
_TOPICS: tuple[tuple[DateTopic, str], ...] = (
    ("holiday", r"\b(?:public|national|bank|federal|next|a|any|what|which|upcoming) holidays?\b|\bholidays\b"),
    ("holiday", r"祝日|祭日|休日|平日|連休|何の日"),
    ("weekday", r"\bday of (?:the )?week\b|\bweekday\b|\b(?:what|which) day\b(?! of)|何曜|なん曜|なんようび"),
    ("weekday", r"(?<![月火水木金土日])曜日"),
    ("time", r"(?<!^what is )(?<!much )(?<!last )(?<!more )(?<!a )\btime\b(?! ?zones?\b)"),
    ("time", r"\b(?:what|the|#|exact|local) hour\b|\bclock\b"),
    ("time", r"何時(?!間)|なんじ|時刻|(?<![\d何])時間(?![がは]?[あな]|を(?:くだ|下)さ)|日時|#.*何[分秒]"),
    ("date", r"(?<!\ba )\bdate\b|\b(?:what|which|the|#) (?:day|month|year|week)\b"),
    ("time", r"時計|\btime ?zone (?:of|in)\b|のタイムゾーン"),
    ("date", r"@ (?:is|was|will be) (?:the )?what\b|\bday of @|@[はが](?:何回|いくつ)|何回@"),
    ("date", r"\b(?:how many|number of) (?:@+|days|weeks) (?:.* )?@"),
    ("date", r"どの[日月年]|@の日は|(?<!\ba )@ (?:day|month|year)\b"),
    ("date", r"何日|なんにち|何月|何年|何週|日付|日にち|年月日"),
)  # fmt: skip
# "Is today Friday?": one day, and a guess at it.
_CHECKS_DAY = (
    r"^\W*(?:is|was) (?:it|this|@+) (?:a |the |on )*(?:@|\d+th)|^are we (?:in |on )?@"
    r"|^does @+ (?:fall|land)|^it is @+,? right|\b(?:if|whether) (?:it|@+) is @"
    r"|@ is @.*(?:\?|\b(?:right|not|is it|isn't it)\b)"
    r"|@(?:は|が|って)@+(?:か|それとも|$|です[かよ]|だっけ|でした|だった|かな|なの|だよね|で[合あ]|\?)"
)
_ASKS_WHAT_DAY = (
    r"\bwhat(?: is| was)? (?:the )?(?:today|tomorrow|yesterday|current day|day after tomorrow)\W*$"
    r"|\bwhat (?:is|was) \d+ (?:day|week|month)s? (?:from|after|before|ago)"
    r"|\bwhat (?:is|was) the (?:last|\dth) \w*day (?:of|in)"
)
_CHECKS_TIME = (
    r"^\W*is it (?:already |past |after |before )?#+(?: or #+)?(?: yet| already| in .*)?\W*$"
    r"|[^@は]は[@の]*#+ですか|^もう#+(?:です|を?過ぎ|になり)"
)
_CONVERTS_TIME = (
    r"\b(?:when|if) it is \d|\bwhat (?:time )?(?:is )?\d[\d:]* ?(?:[ap]m|oclock)"
    r"|\d時半?(?:の(?:とき|時)|なら|だと|は.*何時)"
)


def counts_from_today(sentence: Sentence) -> bool:
    """Whether a count of days names only one end, as in "days until the weekend" or 今年はあと何日."""
    return not has(r"@.*(?:\b(?:and|to|until|till)\b|から|と|~).*@", sentence.rest)


def converts_a_time(sentence: Sentence) -> bool:
    """The time now would pass for an answer to "what is 3pm EST in Tokyo?", and be wrong."""
    return has(_CONVERTS_TIME, sentence.text) or (
        has(r"\d", sentence.text) and has_zoned_clock(sentence.rest)
    )


def other_count(sentence: Sentence) -> str | None:
    found = re.search(_OTHER_COUNTS, sentence.rest, re.ASCII)
    return sentence.quote(*found.span()) if found and not has("何時何分", sentence.rest) else None


def checks_a_day(sentence: Sentence) -> bool:
    return has(_CHECKS_DAY, sentence.rest)


def date_topic(sentence: Sentence, without_places: str) -> DateTopic | None:
    """What a date question asks for, or None if the sentence is not one."""
    text, rest = sentence.text, sentence.rest
    says_more = re.search(r"[^\W\d]", re.sub(_ASIDES, "", without_places, flags=re.ASCII))
    likely = has(_LIKELY, rest) and not has_other_subject(without_places)
    if has("旧暦|lunar", text):
        return None
    if says_more and not likely and not has(_UNMISTAKABLE, text):
        return None
    if has(_ERA, text):
        return "era"
    if fact := next((topic for topic, pattern in _FACTS if has(pattern, rest)), None):
        return fact
    if has(_COUNTS_DAYS, rest) and has("@|まで|until", rest):
        return "days"
    for topic, pattern in _TOPICS:
        if has(pattern, rest):
            return topic
    if has(_ASKS_WHAT_DAY, text):
        return "date"
    if checks_a_day(sentence):
        return "weekday" if has(r"(?:mon|tues|nes|thurs|fri|satur|sun)day|曜", text) else "date"
    if has(_CHECKS_TIME, rest):
        return "time"
    asks_when = r"\bwhen (?:is|was) (?:the next )?@+(?: @+| in .*)?\W*$|@(?:は|って)?いつ(?!でも)"
    return "date" if has(asks_when, rest) else None
