"""The ways to write a day or a span. Earlier forms win, and `dates` gives the named groups their meaning."""

from chatbot.language.almanac import ERAS
from chatbot.language.named_days import NAMED_DAY, PERSONAL_DAY
from chatbot.language.patterns import any_of

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun", *"月火水木金土日")
NAMED_DAYS = {
    "day before yesterday": -2, "yesterday": -1, "previous day": -1, "today": 0, "current day": 0,
    "day after tomorrow": 2, "overmorrow": 2, "day after next": 2, "tomorrow": 1, "next day": 1, "following day": 1,
    "一昨昨日": -3, "一昨々日": -3, "さきおととい": -3, "一昨日": -2, "おととい": -2, "おとつい": -2,
    "前々日": -2, "昨日": -1, "きのう": -1, "前日": -1, "前の日": -1, "今日": 0, "本日": 0, "きょう": 0,
    "当日": 0, "明々後日": 3, "明明後日": 3, "しあさって": 3, "明後日": 2, "あさって": 2, "翌々日": 2,
    "明日": 1, "あした": 1, "あす": 1, "翌日": 1, "次の日": 1,
}  # fmt: skip
# How many weeks, months or years from this one.
STEPS = {
    "this": 0, "current": 0, "coming": 0, "upcoming": 0, "the": 0, "next": 1, "following": 1,
    "last": -1, "past": -1, "previous": -1, "after next": 2, "before last": -2,
    "今": 0, "本": 0, "この": 0, "今度の": 0, "こんどの": 0, "次の": 1, "来": 1, "翌": 1, "再来": 2, "翌々": 2,
    "先": -1, "去": -1, "昨": -1, "前": -1, "前の": -1, "この前の": -1, "先々": -2, "先先": -2, "一昨": -2,
}  # fmt: skip
UNITS = {"day": "day", "week": "week", "month": "month", "year": "year"}
UNITS |= {"日": "day", "週": "week", "月": "month", "年": "year"}

_MONTH_NAMES = any_of(
    "jan(?:uary)? feb(?:r?uary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)?"
    " oct(?:ober)? nov(?:ember)? dec(?:ember)?"
)
_MONTH = rf"(?<![a-z])(?P<month>{_MONTH_NAMES})(?![a-z])\.?"
_FULL_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
# "sun" is Sunday only where it cannot be the star.
_SUN = (
    rf"(?:(?<=\bon )|(?<=this )|(?<=next )|(?<=last ))sun|^sun(?=\W*$)|sun(?=[.,]* (?:\d|{_MONTH_NAMES}\b))"
)
_WEEKDAY = rf"\b(?P<weekday>{_FULL_WEEKDAY}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|{_SUN})\b(?:(?<!day)\.)?"
_ON_WEEKDAY = rf"(?:{_WEEKDAY},? ?)?"
_NOT_A_TIME = r"(?!\d|:\d| ?[ap]m\b| oclock)"
_DAY = rf"(?P<day>\d\d?){_NOT_A_TIME}(?:th)?"
_STEP = r"\b(?:the |this )?(?P<step>this|current|coming|upcoming|next|following|last|past|previous)"
_YEAR = (
    rf"(?:(?:[ ,/.-]*| of | in )(?P<year>(?:1[6-9]|2[01])\d\d|'\d\d|(?:19|20) \d\d|(?<=[/-])\d\d){_NOT_A_TIME}"
    r"|,? (?:of )?(?P<years>this|next|last) year)?"
)
_THAT_MONTH = rf"(?:{_MONTH}{_YEAR}|(?:the )?(?P<months>this|next|last|the|current|following|previous) month)"
_BEFORE_MONTH = "|".join(
    rf"(?<=\b{word} )" for word in ("in", "for", "during", "of", "until", "till", "since")
)
_UNIT = r"(?P<unit>day|week|month|year)s?\b"
_COUNT = r"(?P<count>\d{1,5})"
# "2 weeks and 3 days", "a month and a half".
_LENGTH = (
    r"(?P<length>(?:\d{1,5}(?:\.5| and a half)? ?(?:day|week|month"
    r"|year)s?\b(?: and a half)?(?:,? (?:and |plus )?(?=\d))?){1,4})"
)
_JA_LENGTH = r"(?P<length>(?:\d{1,5}(?:[かヶケカヵ箇]月|[日週年])間?半?(?:[と、]?(?=\d))?){1,4})"
_ERA = rf"(?P<era>{'|'.join(ERAS)}) ?(?P<year>\d\d?)(?!\d)"

_JA_YEAR = rf"(?:(?:(?P<era>{'|'.join(ERAS)})?(?P<year>\d{{1,4}})年|(?P<years>今|本|再来|来|翌|去|一昨|昨|前)年)[の、 ]?)"
_JA_MONTH = r"(?:(?P<month>\d\d?)月|(?P<months>今|再来|来|翌|先々|先|前)月)[の ]?"
_JA_WEEKDAY = r"(?P<weekday>[月火水木金土日])曜日?"
_JA_ON_WEEKDAY = r"(?:[の、 ]?\(?(?P<weekday>[月火水木金土日])(?:曜日?\)?|\)))?"
_JA_DAY = r"(?P<day>\d\d?)(?:日(?![間後前中目半]|以内|と\d+時間)|号)"
_JA_WEEK = r"(?P<step>今|再来|来|翌々|翌|先々|先先|先|前の?|次の|この|今度の|こんどの)"
_JA_UNIT = r"[かヶケカヵ箇]?(?P<unit>日|週|月|年)間?"
_START = r"(?<![\d:./-])"
_END = r"(?![\d:]|[./-]\d| ?[ap]m\b)"

# Each is (what the form means, its pattern). A run of @ is a day that an earlier form has read.
FORMS = (
    ("holiday", rf"(?:{_JA_YEAR}|{_STEP} |(?P<ja_step>この前|今度|次|この)の?|\bthe )?(?P<name>{NAMED_DAY})"
                rf"(?: weekend|の週末)?{_YEAR.replace('<year', '<in_year')}(?P<gone> just gone)?"),
    ("holiday", rf"(?P<name>{PERSONAL_DAY})"),
    ("date", rf"{_ON_WEEKDAY}{_START}(?P<year>\d{{4}}) ?[-/.] ?(?P<month>\d\d?) ?[-/.] ?(?P<day>\d\d?)(?!\d)日?"),
    ("date", rf"{_START}(?P<year>(?:19|20)\d\d) ?(?P<month>[01]\d) ?(?P<day>[0-3]\d)(?![\d-])"),
    ("either_order", rf"{_ON_WEEKDAY}{_START}(?P<month>\d\d?)(?P<mark> ?[-/.] ?)(?P<day>\d\d?)(?P=mark)"
                     rf"(?P<year>\d{{4}}|\d\d){_END}"),
    ("nth_weekday", rf"(?:{_JA_YEAR}?{_JA_MONTH})?(?:第(?=\d)|(?=\d[番回つ]目|最))"
                    r"(?P<nth>\d|最初|最後|最終)(?:[番回つ]目|週目?)?の?"
                    rf"{_JA_WEEKDAY}"),
    ("days_of_month", rf"(?<!\d)(?:{_JA_YEAR}?{_JA_MONTH}|(?=\d\d))(?P<day>\d\d?)[~-](?P<last>\d\d?)日"
                      r"(?![間後前先分]|ほど|[くぐ]らい)"),
    ("date", rf"{_JA_YEAR}?(?<!\d){_JA_MONTH}(?P<day>\d\d?)(?:日(?!間)|号|(?![\d時:日週つ])){_JA_ON_WEEKDAY}"),
    ("either_order", rf"{_WEEKDAY},? (?:the )?(?P<month>\d\d?)/(?P<day>\d\d?)(?![\d/])"),
    ("either_order", rf"{_JA_YEAR}?{_START}(?!24/7|50/50)(?P<month>\d\d?) ?/ ?(?P<day>\d\d?)(?![\d/]){_JA_ON_WEEKDAY}"),
    ("same_day", r"(?P<step>再来|来|去|一昨|昨|先)(?P<unit>[週月年])の今日"),
    ("same_day", r"\b(?:this day|today|this time) (?P<step>next|last) (?P<unit>week|month|year)\b"),
    ("counted_weekday", rf"\b{_COUNT} {_WEEKDAY} (?:from now|from today|later|(?P<back>ago|back))\b"),
    ("month_end", rf"{_JA_YEAR}?(?:{_JA_MONTH}|月)(?:末日?|最終日|最後の日)"),
    ("year_end", r"\b(?:the )?(?:last day|end) of (?:the|(?P<years>this|next)) year\b|年末(?=まで)"),
    ("year_end_days", rf"(?:{_JA_YEAR}|(?P<this_or>今|来|去|昨))?年末"),
    ("nth_weekday", rf"\b(?:the )?(?P<nth>\dth|last) {_WEEKDAY} (?:of|in) {_THAT_MONTH}"),
    ("nth_weekday", rf"\bthe (?P<nth>[1-5]th) {_WEEKDAY}"),
    ("year_start", r"\b(?:the )?1th day of (?:(?:the|(?P<years>this|next|last)) year|(?P<year>\d{4}))\b"),
    ("year_start", rf"{_JA_YEAR}(?:最初の日|初日)"),
    ("month_end", rf"\b(?:the )?(?:last day|end) of {_THAT_MONTH}"),
    ("days_of_month", rf"{_MONTH} {_DAY} ?(?:-|to|through) ?(?P<last>\d\d?){_NOT_A_TIME}(?:th)?(?! {_MONTH_NAMES}){_YEAR}"),
    ("days_of_month", rf"(?<![\d:/-])(?:^|(?<=from )|(?<=the )|(?<=for )|(?<=on )|(?<=weather )|(?<=forecast ))"
                      rf"{_DAY} ?(?:-|to) ?(?:the )?(?P<last>\d\d?)(?:th)? (?:of )?{_THAT_MONTH}(?! \d\d?{_NOT_A_TIME})"),
    ("date", rf"\b(?P<year>(?:19|20)\d\d)[ ,/-]+{_MONTH}[ /-]*{_DAY}"),
    ("date", rf"^{_DAY} {_MONTH} (?P<year>\d\d)$"),
    ("date", rf"{_ON_WEEKDAY}(?:\bthe )?(?<![\d:]){_DAY}(?: day)?(?: of | in |[ ,./-]*){_THAT_MONTH}(?! \d\d?th)"
             r"(?(year)|(?! \d\d?\b(?![:.]\d| ?[ap]m| oclock| in the| at night)))"),
    ("date", rf"{_ON_WEEKDAY}(?:(?P<step>next|last|this) )?{_MONTH}[ ,/-]*(?:the )?{_DAY}\b{_YEAR}"),
    ("date", rf"\b(?P<months>this|next|last) month,? (?:on )?(?:the )?{_DAY}\b"),
    ("either_order", rf"(?<=\bon )(?P<month>\d\d?)[-.](?P<day>\d\d?){_END}"),
    ("day", rf"{_WEEKDAY},? (?:the (?=\d)|(?=\d\d?th|(?:1[3-9]|[23]\d)\b(?! \d|\.\d|h))){_DAY}\b"),
    ("day", r"(?:\bthe |(?<=\bon )|^)(?P<day>\d\d?)th\b(?: of the month)?"
            r"(?! (?:of|day|week|month|time|floor|century|half|one|\d|[a-z]+day)\b)"),
    ("weekday_of_week", rf"{_WEEKDAY},? (?:of |in |for )?{_STEP} week\b"),
    ("weekday_of_week", rf"{_STEP} week,? (?:on )?{_WEEKDAY}"),
    ("weekday_of_week", rf"{_WEEKDAY} (?P<step>after next|before last|(?:next|last)(?=\W*$| at ))\b"),
    ("weekday_of_week", rf"{_WEEKDAY},? (?:in )?(?P<count>\d\d?) weeks?(?: from now| later| (?P<back>ago))?\b"),
    ("weekday_of_week", rf"{_JA_WEEK}週[の、 ]?{_JA_WEEKDAY}"),
    ("weekday_of_week", rf"{_JA_WEEK}週末?の(?P<weekday>[土日])曜日?"),
    ("weekday_of_week", rf"(?:今日?から)?(?:(?P<count>\d\d?)週間?(?:後|(?P<back>前)))の{_JA_WEEKDAY}"),
    ("shift", rf"あと{_JA_LENGTH}(?:で|$)"),
    ("day", rf"(?<![\d泊]){_JA_DAY}{_JA_ON_WEEKDAY}(?<=[曜日)])(?(weekday)|(?!の?(?:天気)?予報|分|先))"),
    ("counted", rf"(?<=how many ){_WEEKDAY}"),
    ("counted", rf"(?:(?<=何回)|(?=.曜日?[はが](?:何回|いくつ))){_JA_WEEKDAY}"),
    ("weekday", rf"(?:{_STEP} )?{_WEEKDAY}"),
    ("weekday", rf"(?P<step>この前の|この|今度の|こんどの|次の|前の)?{_JA_WEEKDAY}"),
    ("shift", r"\b(?:the )?(?P<unit>day|week) (?:after|(?P<back>before))(?=$|[,?!.:]| (?:at|in|and) )"),
    ("named", rf"(?<![@日曜末休]の)(?<![一明々])(?P<name>{'|'.join(NAMED_DAYS)})(?=の[次前翌])"),
    ("shift", r"@+の(?:翌|(?P<back>前))(?P<twice>々)(?P<unit>日)"),
    ("named", rf"(?:\bthe )?(?:\b|(?![a-z]))(?<![@末休]の)(?P<name>{'|'.join(NAMED_DAYS)})(?!(?<=[a-z])[a-z]|香|だい)"),
    ("named", r"(?<=@の)(?P<name>今日|明日|明後日)"),
    ("run", rf"\b(?:the )?(?:next|coming|upcoming|following|(?P<back>last|past|previous)) {_COUNT} {_UNIT}"
            r"(?:,? (?:starting|from)(?: on| from)? @+)?"),
    ("run", rf"\b{_COUNT}[ -]{_UNIT}(?= (?:weather|forecast|outlook))"),
    ("weekend", r"\b(?:the )?week-?end (?P<step>after next|before last)\b"),
    ("weekend", rf"(?:{_STEP} |\bthe |\b)week[ -]?end\b"),
    ("weekend", rf"(?:{_JA_WEEK}(?:週の?)?)?(?:週末|土日)"),
    ("edge", r"\b(?:the )?(?:(?P<nth>\d)th|last|final) day of @+|@+の?(?:初日|最初の日|(?P<ja_nth>\d)日目|最終日|最後の日)"),
    ("shift", rf"\b{_LENGTH} (?:(?:from|after|later than|(?P<back>before|prior to|earlier than)) (?:now|that|then|@+)"
              r"|after(?=[?. ]*$)|later|hence|ahead|out)"),
    ("shift", rf"\b{_COUNT} (?P<unit>week)s? (?:on )?@+"),
    ("shift", rf"\b{_LENGTH} (?P<back>ago|back|earlier|before(?=[?. ]*$))\b(?: @+)?"),
    ("shift", rf"(?:@+ )?\b(?:in|after|within) {_LENGTH}(?:'? time)?"),
    ("shift", r"@+ (?P<unit>week)\b(?! of| forecast| weather)"),
    ("shift", r"\b(?:the )?(?P<unit>day|week) (?:after|(?P<back>before)) @+"),
    ("shift", r"@+の(?:翌|次の|(?P<back>前の?))(?P<unit>日)"),
    ("shift", rf"(?:@+(?:の|から|より)|今から)?{_JA_LENGTH}(?:後|先|あと|以内|(?P<back>前|まえ))(?:の@+)?"),
    ("run", rf"(?:@+から|今から|今後|これから|向こう|この先|ここ|次の|(?P<back>過去))の?{_COUNT}{_JA_UNIT}"),
    ("run", rf"{_COUNT}(?P<unit>日|週)(?:間|分|(?=の?(?:天気)?予報))"),
    ("week", r"\b(?:the )?week (?P<step>after next|before last)\b"),
    ("week", r"\b(?:the )?rest of (?P<step>the|this) week\b"),
    ("week", rf"{_STEP} week\b|\b(?:(?<!day of )the|all) week\b|\bweek(?:ly|(?= forecast))\b"),
    ("week", rf"{_JA_WEEK}週|週間(?=の?天気|予報)"),
    ("run", r"\b(?:the )?(?:coming|next|upcoming) days\b|\b(?:extended|long[ -]range)(?= (?:weather|forecast))"
            r"|今後(?=の)|この先(?=の)"),
    ("month", rf"{_JA_YEAR}?(?<![\dかヶケカヵ箇]){_JA_MONTH}(?<![の ])"),
    ("month", r"\b(?P<months>this|next|last) month\b"),
    ("month", rf"(?:{_BEFORE_MONTH}|\b(?:this|next|last) (?!may \w)|(?=[a-z]+ \d{{4}})){_MONTH}{_YEAR}"),
    ("year", rf"{_ERA}年?"),
    ("year", r"(?P<year>\d{4})年|(?P<years>今|再来|来|去|一昨|昨)年"),
    ("year", r"\b(?P<years>this|next|last) year\b"),
    ("year", r"(?:(?<=\bin )|(?<=\bis )|(?<=\bwas )|(?<=year )|(?<=convert )|(?<=西暦)|^(?=\d+ in ))"
             r"(?P<year>1[89]\d\d|20\d\d)\b(?![:-])"),
)  # fmt: skip
