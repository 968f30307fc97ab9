"""Days that have a name, such as Christmas. All but the fixed ones take a calendar of holidays."""

from chatbot.language.patterns import vocabulary

# The month and day on which each begins in every year and country, and how many days it lasts.
FIXED = {
    vocabulary("(?:christmas|xmas)_eve", "クリスマス・?イ[ブヴ]"): (12, 24, 1),
    vocabulary("(?:christmas|xmas)(?:_day)?(?!_island)", "クリスマス(?!島)"): (12, 25, 1),
    vocabulary("new_year'?s?_eve", "大晦日 大みそか"): (12, 31, 1),
    vocabulary("year[_-]end_holidays?", "年末年始"): (12, 29, 6),
    vocabulary("new_year'?s?_(?:holidays?|break)", "(?:お?正月の?)?三[がヶ箇]日 お?正月休み"): (1, 1, 3),
    vocabulary("(?<!chinese_)(?<!lunar_)new_year'?s?(?:_day)?", "元[日旦] お?(?<!旧)正月"): (1, 1, 1),
    vocabulary("valentine'?s?(?:_day)?", "バレンタイン(?:デー)?"): (2, 14, 1),
    vocabulary("halloween", "ハロウ[ィイ]ー?ン"): (10, 31, 1),
    vocabulary("tanabata", "七夕"): (7, 7, 1),
}
LONG_WEEKEND = vocabulary(r"(?:long|holiday|3[_-]day)_weekend", r"\d?連休")
_OTHERS = vocabulary(
    r"""
    easter(?:_sunday|_monday)?(?!_island) thanksgiving(?:_day)? good_friday golden_week juneteenth hanukkah obon
    (?:mother|father|veteran|president|children|(?:st\.?_)?patrick|fool)'?s?'?_day (?:chinese|lunar)_new_year
    (?:independence|labou?r|memorial|columbus|boxing|mlk|martin_luther_king|culture|sports|marine|mountain)_day
    (?:coming[_-]of[_-]age|(?:national_)?foundation)_day
    """,
    """
    ホワイトデー 節分 ひな祭り お盆 ゴールデンウィーク イースター 感謝祭 メモリアルデー レイバーデー エイプリルフール 春節 旧正月
    (?:天皇誕生|憲法記念|建国記念|独立記念)日
    (?:成人|建国記念|春分|昭和|みどり|こども|子供|海|山|敬老|秋分|スポーツ|体育|文化|勤労感謝|母|父)の日(?!の[出入]|[付没時])
    """,
)
NAMED_DAY = "|".join([*FIXED, LONG_WEEKEND, _OTHERS])
PERSONAL_DAY = vocabulary(
    r"(?:my|our|his|her|their|\w+'s)_(?:birthday|anniversary|wedding(?:_day)?)", "(?:誕生|(?:結婚)?記念)日"
)
