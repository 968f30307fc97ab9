"""How people ask about the weather."""

import re

from chatbot.language.dates import is_past
from chatbot.language.gazetteer import ENGLISH_NON_NAMES
from chatbot.language.meaning import Comparison, Units, WeatherTopic
from chatbot.language.outdoors import (
    CLOTHES,
    asks_about_precautions,
    asks_if_day_suits,
    asks_what_it_is_like,
    asks_what_to_wear,
)
from chatbot.language.patterns import has, vocabulary
from chatbot.language.purposes import WEATHER_ITSELF, has_other_subject, is_other_business
from chatbot.language.sentence import Sentence

# These are about the weather in almost any sentence.
_PLAIN = vocabulary(
    r"""
    weathers? wether forecast(?:s|ed)? brolly meteorolog\w+ rain(?:s|ing|y|fall|ed|storms?)?
    drizzl\w+ downpour showers snow(?:s|ing|y|fall|ed|storms?)? flurries sleet\w* hail(?:ing|storms?)? thunder\w*
    lightning storm(?:s|y|ing)? blizzards? hurricanes? cyclones?
    (?:flood|frost|heat|severe)_(?:warning|alert|advisor|watch)\w* typhoons? tornado(?:e?s)? monsoon precipitation
    humid(?:ity)? muggy sunny sunshine cloudy overcast fog(?:gy)? misty smog windy breezy frosty? heat_?wave heat_index
    wind_?(?:speed|chill|direction) dew_point (?:air|barometric|atmospheric)_pressure(?!_in_my) uv
    sunrise sunset sun_(?:\w+_)?(?:rise|set)s? sun_(?:go|come|be)_(?:down|up|out) umbrella rain_?(?:coat|boots)
    sun_?(?:screen|block|burn|cream) temps? temperatures? rainn?in?g? hazy haze
    (?:cold|warm)_(?:front|snap|spell) highs?_and_(?:the_)?lows? gales?
    """,
    """
    天気 ウェザー スノー ハリケーン サイクロン 洪水 気候(?!変動) 天候 気象 予報 気温 湿度 湿気 降水 雨 雪 晴 曇
    くもり 台風 嵐(?!山) 雷 霧(?!島) 霜 雹 ひょうが みぞれ あられ 竜巻 風[速向] [強暴]風 (?<![和洋な])風[がはの強] 傘
    かさ[はがをい] レイン(?:コート|ブーツ) 長靴 日焼け止め 紫外線 日の出 日の入 日没 日差し 日が[沈昇暮] 猛暑 真[夏冬]日
    熱帯夜 氷点下 空模様 気圧 注意報 夕立 [寒熱]波 前線[はが] 熱中症 (?<!見)積も[るりっ]
    (?:あめ|ゆき)[がは]?[ふ降] (?:^|[はの日])(?:あめ|はれ|ゆき)(?:です|かな|[?る]|$)
    """,
)
# These need a setting: a day, a time, a place or the outdoors.
_VAGUE = vocabulary(
    r"""
    (?:hott?|cold|warm|cool|wett?|mild)(?:er|est)? (?:chill|dr|wind|sunn|rain)i(?:er|est) chilly freez(?:e|ing) temperate icy
    degrees winds? clouds? sun sk(?:y|ies) (?:the|s|\w*day|tomorrow)_(?:high|low|max|min) highs lows dry climate pour(?:ing)?
    conditions get_(?:dark|light) heat breeze gusts? ice celsius fahrenheit (?:above|below)_\d+ \d+_?°_?[cf]? frigid
    scorching sweltering outlook feels_like soaked slippery
    """,
    r"""
    暑 寒 暖か 温か[いく] あ[たっ]たか 涼し さむ[いく] あつ[いく] 冷え[る込ま] 温度 何度(?!も) 気候 凍 雲 ふ[るり]そう 摂氏 華氏
    \d度 日焼け 蒸[しす] ムシムシ じめじめ ジメジメ 快適 過ごしやす 荒れ (?<![をで])降(?:[るっら]|り[まそ]) 空[はの] 暗くな
    明るくな 陽気 乾燥 (?:太陽|日)[がは]出 (?<![和洋な])風(?:$|[?吹どっ])
    """,
)
_SETTING = (
    r"[@#]|\b(?:outside|outdoors|out there|here|area|(?:is|will|does|was) it"
    r"|it(?:'ll| will| is| going| gonna| be| get| feels| seems)|going to be|how (?:hot|cold|warm)|in [a-z])\b"
    r"|\bchances? of|外|地域|辺|教えて|知りたい|^[^を]{0,16}(?:すか|でしょうか?|かな|かしら|\?)\W*$"
)
# Names that only begin like the weather: 雷門, 雪見酒.
_COMPOUND = r"[雨雪雷嵐霧](?![降天具量雲模確予情雨雪風大何多強積続止注警心可対合用傘時気全普])[一-鿿]"
_REMARK = (
    r"\bin here\W*$|\bwinds? (?:down|up)\b|\bmy cold\b|^my \w+ (?:is|feels) (?:so |too )?(?:hot|cold|warm)"
    r"|^(?:what|who) is (?:hot|cool)\b"
    r"|^(?:what (?:a|1)|nice|lovely|beautiful|great|terrible)\b[^?]*$"
    r"|(?<!そう)(?:です|だ|ます|でした|い)(?:ね|なあ|なぁ)[。!]*$"
)
_THING = (
    r"(?:^|(?<!what )\b(?:is|are|was|of|in) )(?:my|our|your|this|the) (?!area|city|town|region|air|day)([a-z]+)"
    r"|\b(indoors|inside)\b|この(?![時地付近周])([一-鿿ァ-ー]{2,})|([一-鿿ァ-ー]{2,})が[^、。けの ]{0,4} "
)
_BY_THE_SUN = r"\b(?:at|around|by|before|after|until) sun(?:rise|set)|日(?:の[出入]り?|没)の?(?:頃|ごろ|時(?![間刻])|[前後])"
_ASKS_WHEN = r"^\W*(?:when|(?:at )?what time)\b|\bwhen (?:will|is|does|it)\b|いつ(?!も)|何時"

_TOPICS: tuple[tuple[WeatherTopic, str], ...] = (
    ("sunrise", r"\bsunrise|\bsun (?:\w+ )?(?:rise|come up)|\bget light|日の出|日が昇|明るくな"),
    ("sunset", r"\bsunset|\bsun (?:\w+ )?(?:set|go down)|\bget dark|日の入|日没|日が[沈暮]|暗くな"),
    ("high", r"(?:\bthe|@|'s) high\b(?! wind| chance)|\bhighs\b|\b(?:high(?:est)?|max(?:imum)?) (?:temp|and low)"),
    ("high", r"\bhow high will|(?:\bthe|@) max|最高(?:気温|温度|・?最低)"),
    ("low", r"\bhow low will|(?:\bthe|@) min(?:imum)?\b"),
    ("low", r"(?:\bthe|@|'s) low\b|\blows\b|\b(?:low(?:est)?|min(?:imum)?) temp|最低(?:気温|温度)"),
    ("uv", r"\buv\b|\bsun ?(?:screen|block|burn|cream)|紫外線|日焼け|日傘"),
    ("umbrella", r"umbrella|brolly|\brain ?(?:coat|boots|jacket|gear)|傘|かさ[はがをい]|レイン|雨具|合羽|カッパ|長靴"),
    ("snow", r"\b(?:snow|sleet|blizzard)|雪|ゆき|みぞれ"),
    ("rain", r"\b(?:rain|drizzl|shower|precipitation|downpour|wet|dry|storm|thunder|drie)|雨|あめ|降[水りるっら]|雷|洗濯"),
    ("clothing", CLOTHES),
    ("wind", r"\b(?:wind(?!ow)|breez|gust)|(?<!台)風"),
    ("humidity", r"\b(?:humid|muggy)|湿[度気]|蒸し"),
    ("sun", r"\b(?:sun|sunny|sunshine|clear|cloud[sy]?|overcast)\b|晴|曇"),
    ("temperature", r"\b(?:temp|hot|cold|warm|cool|chill|freez|degrees|mild|below 0)|°|さむ|気温|温度|何度|氷点下|[暑寒暖涼冷]"),
)  # fmt: skip


# With a day or a place, and no other subject, this can only ask about the weather.
_HOW_IS = (
    r"(?:^|[,.] )(?:and )?(?:how (?:is|does|will|was)\b|what\b.*\b(?:like|doing|expect)\b)"
    r"|\b(?:best|better|nicer|nicest) (?:day|for)\b|どう|どんな"
)
_NEXT = (
    r"\bnext (?:rain|snow|sun|dry|warm|time)|\bwhen\b.*\b(?:next|again)\b(?! [\d@])|\bany ?time soon|\bcoming up\b|どの日"
    r"|何曜|直近"
    r"|\bhow long (?:until|till|before)|\b(?:which|what|best|\w+est) day\b"
    r"|(?:次|つぎ|今度|こんど)(?:に|[の、は]?[い雨雪晴降])|あと何日|何日後"
)
_SPELLS: dict[WeatherTopic | None, WeatherTopic] = {
    "rain": "next_rain",
    "snow": "next_snow",
    "sun": "next_sun",
}
_NO_DATA = vocabulary(
    r"""
    air_(?:quality|pollution) aqi pollut\w+ smog(?:gy)? ozone pollen hay_?fever tides? waves? swell aurora northern_lights
    (?:sea|water|ocean)_(?:temp\w*|warm|cold) earthquakes? tsunami avalanches? wildfires? moon(?:rise|_phase) (?:full|new)_moon
    typhoons? hurricanes? cyclones? (?:weather|flood|frost|heat|storm)_(?:warning|alert|advisor)\w* visibility dew_point
    (?:air|barometric|atmospheric)_pressure(?!_in_my) snow_depth radar wind_direction kelvin
    """,
    """
    花粉 黄砂 大気汚染 空気の(?:汚|質|きれい) 大気質 光化学 波の高さ 波[はが]高? [満干]潮 潮[位汐] [海]?水温 オーロラ
    地震 津波 雪崩
    月齢 満月 月の出 台風 警報 注意報 (?<![高低])気圧 視界 積雪[量深] 雨雲レーダー 風向 開花 紅葉 ケルビン
    """,
)
WEATHER_WORD = "|".join(
    (
        _NO_DATA,
        _PLAIN,
        _VAGUE,
        CLOTHES,
        r"\b(?:high|low|max|min)(?:imum)?\b|最[高低]|確率|体感|具合|様子|必要",
    )
)
_INDIRECT_WHEN = rf"^(?:(?!{WEATHER_WORD})[a-z' ])+ (when)\b(?:(?!\b(?:if|whether|it)\b)[^,.?])*{_PLAIN}"
UNITS: dict[Units, str] = {
    "km/h": r"\bk(?:m/?|p)h\b|\b(?:km|kilomet\w+) (?:per|an|1) hour|時速(?!何?マイル)(?:何?キロ)?|キロ毎時",
    "m/s": r"\bm/s\b|\bmet(?:er|re)s (?:per|a) 2th|秒速|何メートル|メートル毎秒",
    "knots": r"\bknots?\b|ノット",
    "imperial": r"\b(?:fahrenheit|imperial|mph|inch(?:es)?|miles (?:per|1) hour)\b|(?:°|(?<=\bin )|(?<=\d)|(?<=degrees ))f\b"
    r"|華氏|\b(?:american|us|usa) units|アメリカの単位|(?:時速何?)?マイル|インチ",
    "metric": r"\b(?:celsius|centigrade|metric|mm|millimet\w+)\b|(?:°|(?<=\bin )|(?<=\d)|(?<=degrees ))c\b|摂氏|ミリ",
}
ANY_UNIT = "|".join(UNITS.values())
_GRADED = "(?:warm|cold|hott|cool|dri|wett|windi|sunni|nic|mild|raini|chilli|high|low)"
_COMPARES = (
    r"(?<!rather )\bthan\b(?! -?\d| usual| normal| average)"
    r"|\b(?:which|vs|versus|compar\w+|day .*without|difference|best|worst|better|as \w+ as)\b"
    rf"|{_GRADED}est\b(?! temp)|{_GRADED}er\b.*\bor\b|\bor\b.*{_GRADED}er\b|\b(?:above|below) (?!-?\d|freez)"
    rf"|@ {_GRADED}er\b(?! than)|{_GRADED}er @|\bor\b.*\b(?:more|less)\b|の(?:ほう|方)が[寒暖暑涼]"
    r"|どっち|どちら|(?<![年もれ])より(?![前後あ])|比[べ較]|くらべ|[1一]番|いちばん|最も|気温差|ベスト|どの日|い日[はっあ]"
)
_COMPARISONS: tuple[tuple[Comparison, str], ...] = (
    ("cold", r"\b(?:cold|cool|chill|lower|lowest|below|freez)|[寒涼冷氷]|さむ|低[いくか]|下が"),
    ("calm", r"\b(?:calm|le(?:ss|ast) wind)|風[がの]弱"),
    ("windy", r"\b(?:wind|breez|gust)|風"),
    ("humid", r"\b(?:humid|mugg)|湿|蒸"),
    ("warm", r"\b(?:warm|hot|mild|high|temp|degrees)|[暑暖温]|あ[たっ]た?か"),
    (
        "dry",
        r"\b(?:dr[yi]|le(?:ss|ast) (?:\w+ ){0,2}rain)|without rain|降らな|降りにく|雨(?:が少|じゃ|[のが])な",
    ),
    ("wet", r"\b(?:wet|rain|snow)|[雨雪降]"),
)


def asks_weather(sentence: Sentence, without_places: str, says_no_more: bool) -> bool:
    """`says_no_more`: every word is of the weather, a day, a time or a place, or only holds those together."""
    text, names_place = sentence.text, without_places != sentence.rest
    if asks_what_it_is_like(sentence.rest):
        return True
    if asks_about_precautions(sentence.rest) and not is_other_business(without_places):
        return True
    lacking = has(_NO_DATA, sentence.rest)
    pinned = names_place and has("[@#]", sentence.rest) and has(_PLAIN, text)  # Whatever else it speaks of.
    words = re.sub(rf"{_NO_DATA}|\bwhere\b", "", without_places) if lacking else without_places
    if has(_REMARK, text) or (has_other_subject(words) and not pinned):
        return False
    in_a_setting = says_no_more or has(_SETTING, sentence.rest) or names_place
    return (
        has(_PLAIN, re.sub(_COMPOUND, "", sentence.rest) if not text.isascii() else text)
        or (in_a_setting and (lacking or _has_vague_word(text, without_places)))
        or asks_what_to_wear(sentence.rest)
        or asks_if_day_suits(sentence.rest)
    )


def _has_vague_word(text: str, without_places: str) -> bool:
    """Not one that only describes something else, as in "cloud storage" and "a cold beer"."""
    nouns = (
        re.match(r" ([a-z]{4,})\b(?<!ing)(?<!ly)", without_places[m.end() :])
        for m in re.finditer(_VAGUE, text, re.ASCII)
    )
    return any(not noun or noun[1] in ENGLISH_NON_NAMES or noun[1] in ("speed", "cover") for noun in nouns)


def thing_measured(sentence: Sentence, left: str) -> list[tuple[int, int]]:
    """The nouns in `left` that may be what is hot or cold, in one clause that never says the weather is."""
    if has(rf"{WEATHER_ITSELF}|{CLOTHES}|\bit\b|forecast|予報|外|(?:[,.?、。]|けど) ?\w", sentence.rest):
        return []
    return [match.span(match.lastindex or 0) for match in re.finditer(_THING, left, re.ASCII)]


def asks_how_it_is(sentence: Sentence) -> bool:
    return has(_HOW_IS, sentence.rest)


def asks_when(sentence: Sentence) -> bool:
    """Someone who asks "when will it rain?" cannot be asked for the time in return."""
    return has(_ASKS_WHEN, sentence.text) or bool(indirect_when(sentence))


def indirect_when(sentence: Sentence) -> tuple[int, int] | None:
    """The "when" of "any idea when we'll get rain?", whose own clause has the first word for the weather."""
    found = re.search(_INDIRECT_WHEN, sentence.text, re.ASCII) if " when" in sentence.text else None
    return found.span(1) if found else None


def weather_topic(sentence: Sentence, without_places: str) -> WeatherTopic | None:
    words = re.sub(f"{_NO_DATA}|{_BY_THE_SUN}", "", without_places, flags=re.ASCII)
    topic = next((topic for topic, pattern in _TOPICS if has(pattern, words)), None)
    if has("kelvin|ケルビン|水温", without_places):
        return None
    ending = (asks_its_end(sentence) and topic != "sun") or has(r"\bdry\b|降らない日", words)
    is_search = searches(sentence) and not (ending or is_past(sentence.text) or comparison(words))
    return _SPELLS.get(topic, topic) if is_search else topic


def asks_its_end(sentence: Sentence) -> bool:
    return has(r"\b(?:stop|end|clear|let up|last\W*$)|[止や][むみん]|上が|まで", sentence.rest)


def searches(sentence: Sentence) -> bool:
    """Whether the question is on what day something will come."""
    rest = sentence.rest
    return "#" not in rest and (
        has(_NEXT, rest) or (asks_when(sentence) and not has("@|何時|what time", rest))
    )


def has_threshold(without_places: str) -> bool:
    """The day that passes a figure is not the day with the highest or the lowest."""
    return has(r"\d(?!番)|\b(?:freez|frost|ic[ey])|[氷凍霜]|真[夏冬]日|猛暑日|熱帯夜", without_places)


def denied_topics(sentence: Sentence) -> list[tuple[int, int]]:
    """The 雨 of 雨じゃなくて風."""
    pattern = r"[雨雪風傘]じゃなくて?|(?:気温|湿度)(?:じゃ|では)なくて?|\bnot (?:the )?(?:rain|snow|wind|temperature)(?=,| but)"
    return [match.span() for match in re.finditer(pattern, sentence.rest, re.ASCII)]


def no_data(sentence: Sentence) -> str | None:
    """The words for something that no forecast here holds, such as pollen."""
    found = re.search(f"(?<!heat )(?<![寒熱]){_NO_DATA}", sentence.rest, re.ASCII)
    return found and sentence.quote(*found.span())


def comparison(without_places: str, implied: bool = False) -> Comparison | None:
    if not (implied or has(_COMPARES, without_places)):
        return None
    return next((name for name, pattern in _COMPARISONS if has(pattern, without_places)), "fine")
