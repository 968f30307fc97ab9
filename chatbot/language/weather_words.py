"""How people ask about the weather."""

from chatbot.language.meaning import WeatherTopic
from chatbot.language.outdoors import (
    CLOTHES,
    asks_about_precautions,
    asks_if_day_suits,
    asks_what_it_is_like,
    asks_what_to_wear,
)
from chatbot.language.purposes import has_other_subject, is_other_business
from chatbot.language.sentence import Sentence, has, vocabulary

# These are about the weather in almost any sentence.
_PLAIN = vocabulary(
    r"""
    weathers? wether wh?ea?ter wheather the_whether fore?cast(?:s|ed)? meteorolog\w+ rain(?:s|ing|y|fall|ed|storms?)?
    drizzl\w+ downpour showers snow(?:s|ing|y|fall|ed|storms?)? flurries sleet\w* hail(?:ing|storms?)? thunder\w*
    lightning storm(?:s|y|ing)? blizzards? hurricanes? cyclones?
    (?:flood|frost|heat|severe)_(?:warning|alert|advisor|watch)\w* typhoons? tornado(?:e?s)? monsoon precipitation
    humid(?:ity)? muggy sunny sunshine cloudy overcast fog(?:gy)? misty smog windy breezy frosty? heat_?wave heat_index
    wind_?(?:speed|chill|direction) dew_point (?:air|barometric|atmospheric)_pressure(?!_in_my) air_quality pollen uv
    sunrise sunset sun_(?:\w+_)?(?:rise|set)s? sun_(?:go|come|be)_(?:down|up|out) umbrella rain_?(?:coat|boots)
    sun_?(?:screen|block|burn|cream) temps? temp[ea]?r[ae]?tures? rainn?in?g? hazy haze
    (?:cold|warm)_(?:front|snap|spell) highs?_and_(?:the_)?lows? gales? el_nino tropical_depression
    """,
    """
    天気 ウェザー スノー ハリケーン サイクロン 洪水 気候(?!変動) てんき 天候 気象 予報 気温 湿度 湿気 降水 雨 雪 晴 曇
    くもり 台風 嵐(?!山) 雷 霧(?!島) 霜 雹 ひょうが みぞれ あられ 竜巻 風[速向] [強暴]風 (?<![和洋な])風[がはの強] 傘
    かさ[はがをい] レイン(?:コート|ブーツ) 長靴 日焼け止め 紫外線 日の出 日の入 日没 日差し 日が[沈昇暮] 猛暑 真[夏冬]日
    熱帯夜 氷点下 空模様 気圧 花粉 注意報 夕立 [寒熱]波 前線[はが] 黄砂 熱中症 アンブレラ (?<!見)積も[るりっ]
    (?:あめ|ゆき)[がは]?[ふ降] (?:^|[はの日])(?:あめ|はれ|ゆき)(?:です|かな|[?る]|$)
    """,
)
# These need a setting: a day, a time, a place or the outdoors.
_VAGUE = vocabulary(
    """
    hot(?:ter|test)? cold(?:er|est)? warm(?:er|est)? cool(?:er)? chill(?:y|ier) freez(?:e|ing) temperate icy degrees
    winds? clouds? sun sk(?:y|ies) (?:the|today|tomorrow)_(?:high|low) highs lows wet dry mild climate pouring
    (?:current|outside|outdoor)_conditions it_(?:be_)?clear get_dark heat breeze gusts? ice celsius fahrenheit
    visibility (?:below|above)_0 frigid scorching sweltering (?:going_to|gonna|will_it)_pour outlook
    (?:the|air)_pressure feels_like (?:any|an?)_(?:alerts?|warnings?|advisor\\w+) be_(?:above|below|over|under)_\\d+
    how_many_inches(?!_(?:in|are_in|is)) get_light a_depression
    how_(?:high|low)_will_it (?:the|today|tomorrow)_(?:max|min)(?:imum)? coming_down soaked slippery
    """,
    """
    暑 寒 暖か 温か[いく] あたたか あったか 涼し さむ[いく] あつ[いく] 冷え[る込ま] 温度 何度(?!も) 気候 凍[るっり結] 雲
    ふ[るり]そう 摂氏 華氏 \\d度 [十零]度 警報 視界 日焼け 凍え 蒸し[まて] 蒸す ムシムシ じめじめ ジメジメ 快適
    過ごしやす 荒れ[るまそ] 星[がは]見 (?<![をで])降[るっら] (?<![をで])降り[まそ] 空[はの] 暗くな 明るくな 陽気 ぽかぽか
    乾燥 見通し (?:太陽|日)[がは]出 マイナスに もや[がは] (?<![和洋な])風(?:$|[?吹ど])
    """,
)
_SETTING = (
    r"[@#]"
    r"|\b(?:outside|outdoors|out there|out\W*$|(?:is|will|does|was) it"
    r"|(?:if|whether|think) it|it (?:will|going|gonna|be|get|is|feels)|will things|in [a-z])"
    r"|\bhow is the (?:sky|wind|sun)|\b(?:hot|cold|warm)(?:te|e)st day|\bchances? of"
    r"|\bhow (?:hot|cold|warm|chilly)\b(?! (?:is|are) (?!it\b))"
    r"|\bthe (?:high|low|wind|climate|heat)(?: like)?\W*$|\bgoing to be\b|教えて|知りたい"
    r"|\bhow many degrees\W*$|\bthe (?:wind|sun|sky) (?:like|shining|out|blowing|clear)|\bit'll be|外|まで[上下]が"
    r"|^[^を]{0,16}(?:ですか|ますか|でしょうか?|かな|かしら|\?)\W*$|(?:地域|エリア|辺り?)[にのでは]|(?:いつ|何時).*な[るり]|てる$"
    r"|^(?:[暑寒]い|涼しい|暖かい|温度は|風)(?:の|どう)?$|くな(?:る|りそう)の?$"
    r"|\b(?:near|around) (?:me|here)\b|\b(?:my|this) (?:area|location|city)\b"
    r"|\b(?:will there be|is there|are there) (?:any |much |a lot of )?(?:wind|sun|cloud|ice|a breeze)"
    r"|^feels|\bthe skies\b|\bwill i get\b|\bwill we (?:get|have|see)\b"
)
_REMARK = (
    r"\bin here\W*$|^(?:what|who) is (?:hot|cool)\b|^(?:what (?:a|1)|nice|lovely|beautiful|great|terrible)\b[^?]*$"
    r"|(?<!そう)(?:です|だ|ます|でした|い)(?:ね|なあ|なぁ)[。!]*$"
)
_ASKS_WHEN = r"^\W*(?:when|(?:at )?what time)\b|\bwhen (?:will|is|does|it)\b|いつ(?!も)|何時"

_TOPICS: tuple[tuple[WeatherTopic, str], ...] = (
    ("sunrise", r"\bsunrise|\bsun (?:\w+ )?(?:rise|come up)|\bget light|日の出|日が昇|明るくな"),
    ("sunset", r"\bsunset|\bsun (?:\w+ )?(?:set|go down)|\bget dark|日の入|日没|日が[沈暮]|暗くな"),
    ("high", r"(?:\bthe|@) high\b(?! wind| chance)|\bhighs\b|\b(?:high(?:est)?|max(?:imum)?) (?:temp|and low)"),
    ("high", r"\bhottest|\bhow high will|(?:\bthe|@) max|最高(?:気温|温度|・?最低)"),
    ("low", r"\bhow low will|(?:\bthe|@) min(?:imum)?\b"),
    ("low", r"(?:\bthe|@) low\b|\blows\b|\b(?:low(?:est)?|min(?:imum)?) temp|\bcoldest|最低(?:気温|温度)"),
    ("uv", r"\buv\b|\bsun ?(?:screen|block|burn|cream)|紫外線|日焼け|日傘"),
    ("umbrella", r"umbrella|\brain ?(?:coat|boots|jacket|gear)|傘|かさ[はがをい]|レイン|雨具|合羽|カッパ|長靴"),
    ("snow", r"\b(?:snow|sleet|blizzard)|雪|みぞれ"),
    ("rain", r"\b(?:rain|drizzl|shower|precipitation|downpour|wet|dry|storm|thunder)|雨|降[水りる]|雷|洗濯"),
    ("clothing", CLOTHES),
    ("wind", r"\b(?:wind(?!ow)|breez|gust)|(?<!台)風"),
    ("humidity", r"\b(?:humid|muggy)|湿[度気]|蒸し"),
    ("sun", r"\b(?:sun|sunny|sunshine|clear|cloud[sy]?|overcast)\b|晴|曇"),
    ("temperature", r"\b(?:temp|hot|cold|warm|cool|chill|freez|degrees)|気温|温度|何度|氷点下|[暑寒暖涼冷]"),
)  # fmt: skip


def asks_weather(sentence: Sentence, without_places: str) -> bool:
    text, names_place = sentence.text, without_places != sentence.rest
    if asks_what_it_is_like(sentence.rest):
        return True
    if asks_about_precautions(sentence.rest) and not is_other_business(without_places):
        return True
    if has_other_subject(without_places) or has(_REMARK, text):
        return False
    return (
        has(_PLAIN, text)
        or (has(_VAGUE, text) and (has(_SETTING, sentence.rest) or names_place))
        or asks_what_to_wear(sentence.rest)
        or asks_if_day_suits(sentence.rest)
    )


def asks_when(sentence: Sentence) -> bool:
    """Someone who asks "when will it rain?" cannot be asked for the time in return."""
    return has(_ASKS_WHEN, sentence.text)


def weather_topic(without_places: str) -> WeatherTopic | None:
    return next((topic for topic, pattern in _TOPICS if has(pattern, without_places)), None)
