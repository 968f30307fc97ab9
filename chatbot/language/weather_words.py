"""How people ask about the weather."""

from chatbot.language.meaning import WeatherTopic
from chatbot.language.sentence import Sentence, any_of, any_word, has

# These are about the weather in almost any sentence.
_PLAIN = any_word("""
    weather wether forecasts? forecasted forcast rain(?:s|ing|y|fall|ed|storms?)? snow(?:s|ing|y|fall|ed|storms?)?
    drizzl\\w+ sleet\\w* hail(?:ing|storms?)? thunder\\w* lightning storm(?:s|y|ing)? blizzards? hurricanes? typhoons?
    tornado(?:e?s)? precipitation humid(?:ity)? muggy sunny sunshine cloudy overcast foggy fog windy breezy
    frosty? heat_?wave heat_index wind_?(?:speed|chill) dew_point uv sunrise sunset sun_(?:\\w+_)?(?:rise|set)s?
    sun_(?:go|come|be)_(?:down|up|out) umbrella rain_?coat rain_?boots sunscreen sun_?block downpour showers
    temperatures? temps?
""") + "|" + any_of("""
    天気 てんき 天候 気象 予報 気温 湿度 降[水雨雪] 積雪 雨 雪 晴 曇 くもり 台風 嵐 雷 霧 霜 雹 ひょうが みぞれ 竜巻 風[速向] [強暴]風 風[がはの]
    傘 かさ[はがを] レインコート 長靴 日焼け止め 紫外線 日の出 日の入 日没 日が(?:沈|昇|暮) 猛暑 真夏日 熱帯夜 氷点下 空模様 気圧 蒸し暑
""")  # fmt: skip
# These need a setting: a day, a time, a place or the outdoors.
_VAGUE = any_word("""
    hot(?:ter|test)? cold(?:er|est)? warm(?:er|est)? cool(?:er)? chill(?:y|ier) freez(?:e|ing) temperate icy degrees
    winds? clouds? sun sk(?:y|ies) highs? lows? wet dry mild climate conditions
""") + "|" + any_of("暑 寒 暖か 温か[いく] あたたか あったか 涼し さむ[いく] あつ[いく] 冷え[る込ま] 温度 何度(?!も) 気候 凍 降[りるっら] 雲")  # fmt: skip
_SETTING = (
    r"[@#]|\b(?:outside|outdoors|out there|out\W*$|(?:is|will|does|was) it|it (?:is|will|going|gonna|be|get)|in [a-z])"
    r"|外|^[^を]{0,12}(?:ですか|ますか|かな|\?)$"
)
_CLOTHES = any_word("""
    jackets? coats? sweaters? jumper hoodie scarf gloves mittens shorts boots sandals hat sunglasses sleeves?
    t-?shirt layers (?:what|how)_(?:should|do|shall)_i_(?:wear|dress) what_to_wear bundle_up dress_warm\\w*
""") + "|" + any_of("上着 コート ジャケット セーター マフラー 手袋 半袖 長袖 [厚薄]着 服装 何を着 ブーツ サンダル 帽子 サングラス 半ズボン 短パン 洗濯物")  # fmt: skip
_ADVICE = r"\b(?:need|should|wear|bring|take|dress|necessary|have to)\b|必要|[い要][るりら]|べき|[方ほ]う?が|いい|良い|着|持っ|干|乾|大丈夫|服装"
_OUTDOORS = (
    r"\b(?:like|look|looking|feel|nice|how is it|good|bad|pleasant)\b.{0,12}\b(?:outside|outdoors|out there)\b"
    r"|\bit (?:be |is )?nice (?:out|[@#])|\b(?:good|nice) day (?:for|to)\b|\bwhat is it like (?:in|out)"
    r"|外(?:の様子|は(?:どう|どんな))|日和"
)
# The weather is mentioned, but something else is wanted.
_OTHER_PURPOSE = any_word("""
    why explain define definition meaning means? translate spell causes? how_(?:does|do|is|are)_\\w+(?:_\\w+)?_(?:work|form|made|measured)
    difference history climate_change global_warming mars venus moon under_the_weather sales stock economic revenue
    oven bake cook\\w* chicken steak meat pork turkey boil\\w* fridge freezer thermostat heater ac air_condition\\w+ body fever
    cpu engine tire coffee tea water_temperature lights? lamp brightness colou?r sounds? movie film lyrics
    i_(?:love|like|hate|lost|enjoy|prefer) do_you_(?:like|love|hate|prefer) favou?rite convert api
""") + "|" + any_of("""
    なぜ 何故 どうして 仕組み 原因 理由 意味 とは 由来 違い 歴史 説明 英語で 温暖化 気候変動 火星 体温 オーブン エアコン 暖房 冷房 冷蔵庫 風呂
    お湯 コーヒー 照明 電気 ライト 明かり 色[にを] [のな]音 映画 歌詞 好き 嫌い 天気の子 [無な]くし 株 景気 設定 上げて 下げて
""")  # fmt: skip
_REMARK = r"(?:ですね|だね|ますね|だな[あぁ]?|でしたね)[。!]*$|^(?:what (?:a|1)|nice|lovely|beautiful|great|terrible)\b[^?]*$"

_TOPICS: tuple[tuple[WeatherTopic, str], ...] = (
    ("sunrise", r"\bsunrise|\bsun (?:\w+ )?(?:rise|come up)|日の出|日が昇"),
    ("sunset", r"\bsunset|\bsun (?:\w+ )?(?:set|go down)|\bget dark|日の入|日没|日が[沈暮]"),
    ("high", r"\b(?:the|@) highs?\b(?! wind| chance)|\bhighs\b|\b(?:high(?:est)?|max(?:imum)?) (?:temp|and low)|\bhottest|最高気温|最高温度"),
    ("low", r"\b(?:the|@) low\b|\blows\b|\b(?:low(?:est)?|min(?:imum)?) temp|\bcoldest|最低気温|最低温度"),
    ("uv", r"\buv\b|\bsun ?(?:screen|block|burn)|紫外線|日焼け|日傘"),
    ("umbrella", r"umbrella|\brain ?(?:coat|boots|jacket|gear)|傘|かさ[はがを]|レインコート|雨具|長靴"),
    ("snow", r"\b(?:snow|sleet|blizzard)|雪|みぞれ"),
    ("rain", r"\b(?:rain|drizzl|shower|precipitation|downpour|wet|dry|storm|thunder)|雨|降[水りる]|雷|洗濯"),
    ("clothing", _CLOTHES),
    ("wind", r"\b(?:wind|breez|gust)|(?<!台)風"),
    ("humidity", r"\b(?:humid|muggy)|湿[度気]|蒸し"),
    ("sun", r"\b(?:sun|sunny|sunshine|clear|cloud[sy]?|overcast)\b|晴|曇"),
    ("temperature", r"\b(?:temp|hot|cold|warm|cool|chill|freez|degrees)|気温|温度|何度|[暑寒暖涼冷]"),
)  # fmt: skip


def asks_weather(sentence: Sentence) -> bool:
    text = sentence.text
    if has(_OTHER_PURPOSE, text) or has(_REMARK, text):
        return False
    return (
        has(_PLAIN, text)
        or has(_OUTDOORS, sentence.rest)
        or (has(_VAGUE, text) and has(_SETTING, sentence.rest))
        or (has(_CLOTHES, text) and has(_ADVICE, text))
    )


def weather_topic(sentence: Sentence) -> WeatherTopic | None:
    return next((topic for topic, pattern in _TOPICS if has(pattern, sentence.rest)), None)
