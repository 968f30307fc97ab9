"""How people ask about the weather."""

from chatbot.language.meaning import WeatherTopic
from chatbot.language.purposes import has_other_subject
from chatbot.language.sentence import Sentence, has, vocabulary

# These are about the weather in almost any sentence.
_PLAIN = vocabulary(
    r"""
    weathers? wether wheath?er fore?cast(?:s|ed)? meteorolog\w+ rain(?:s|ing|y|fall|ed|storms?)? drizzl\w+ downpour
    showers snow(?:s|ing|y|fall|ed|storms?)? flurries sleet\w* hail(?:ing|storms?)? thunder\w* lightning
    storm(?:s|y|ing)? blizzards? hurricanes? cyclones? (?:flood|frost|heat|severe)_(?:warning|alert|advisor|watch)\w*
    typhoons? tornado(?:e?s)? monsoon precipitation humid(?:ity)? muggy sunny sunshine cloudy overcast fog(?:gy)? misty
    smog windy breezy frosty? heat_?wave heat_index wind_?(?:speed|chill|direction) dew_point
    (?:air|barometric|atmospheric)_pressure(?!_in_my) air_quality pollen uv sunrise sunset sun_(?:\w+_)?(?:rise|set)s?
    sun_(?:go|come|be)_(?:down|up|out) umbrella rain_?(?:coat|boots) sun_?(?:screen|block|burn|cream) temps?
    temp[ea]?ra?tures?
    """,
    """
    天気 ウェザー スノー ハリケーン サイクロン 洪水 気候(?!変動) てんき 天候 気象 予報 気温 湿度 湿気 降水 雨 雪 晴 曇
    くもり 台風 嵐(?!山) 雷 霧(?!島) 霜 雹 ひょうが みぞれ あられ 竜巻 風[速向] [強暴]風 (?<![和洋な])風[がはの強] 傘
    かさ[はがをい] レイン(?:コート|ブーツ) 長靴 日焼け止め 紫外線 日の出 日の入 日没 日差し 日が[沈昇暮] 猛暑 真[夏冬]日
    熱帯夜 氷点下 空模様 気圧 花粉 注意報
    """,
)
# These need a setting: a day, a time, a place or the outdoors.
_VAGUE = vocabulary(
    """
    hot(?:ter|test)? cold(?:er|est)? warm(?:er|est)? cool(?:er)? chill(?:y|ier) freez(?:e|ing) temperate icy degrees
    winds? clouds? sun sk(?:y|ies) (?:the|today|tomorrow)_(?:high|low) highs lows wet dry mild climate pouring
    (?:current|outside|outdoor)_conditions it_(?:be_)?clear get_dark heat breeze gusts? ice celsius fahrenheit
    visibility (?:below|above)_0 frigid scorching sweltering (?:going_to|gonna|will_it)_pour outlook
    (?:the|air)_pressure feels_like
    """,
    """
    暑 寒 暖か 温か[いく] あたたか あったか 涼し さむ[いく] あつ[いく] 冷え[る込ま] 温度 何度(?!も) 気候 凍[るっり結] 雲
    ふ[るり]そう 摂氏 華氏 \\d度 [十零]度 警報 視界 日焼け 凍え 蒸し[まて] 蒸す ムシムシ じめじめ ジメジメ 快適
    過ごしやす 荒れ[るまそ] 星[がは]見 (?<![をで])降[るっら] (?<![をで])降り[まそ] 空[はの] 暗くな
    """,
)
_SETTING = (
    r"[@#]"
    r"|\b(?:outside|outdoors|out there|out\W*$|(?:is|will|does|was) it"
    r"|(?:if|whether|think) it|it (?:will|going|gonna|be|get)|in [a-z])"
    r"|\bhow is the (?:sky|wind|sun)|\b(?:hot|cold|warm)(?:te|e)st day|\bchances? of|\bwill i get wet"
    r"|\bhow (?:hot|cold|warm|chilly)\b|\bthe (?:high|low|wind|climate)\W*$|教えて|知りたい"
    r"|\bhow many degrees\W*$|\bthe (?:wind|sun|sky) (?:like|shining|out|blowing|clear)|\bit'll be|外|まで[上下]が"
    r"|^[^を]{0,16}(?:ですか|ますか|かな|\?)\W*$"
)
_CLOTHES = vocabulary(
    """
    jackets? coats? overcoat parka windbreaker pants galoshes beanie earmuffs sweaters? sweatshirt jumper hoodie scarf
    gloves mittens shorts boots sandals flip_flops hat sun_?glasses something_(?:warm|light) sleeves? t-?shirt layers
    (?:warm|winter|summer|light)_cloth\\w+ bundle_up dress_warm\\w* (?:what|how)_(?:should|do|shall)_i_(?:wear|dress)
    what_to_wear clothes(?=.*_wear)
    """,
    """
    上着 アウター ダウン(?!ロ) パーカー [tT]シャツ 長ズボン 靴下 (?<!フード)コート ジャケット ジャンパー セーター
    カーディガン マフラー スカーフ 手袋 半袖 長袖 [厚薄]着 防寒 服装 何を着 [冬夏]服 服[をは]着 どんな服 [暖温]かい格好
    ブーツ サンダル 帽子 サングラス 半ズボン 短パン ショートパンツ [合カ][羽ッ]パ? 洗濯物 布団を?干
    """,
)
_ADVICE = vocabulary(
    "need(?:ed)? should wear bring take carry dress necessary required have_to",
    "必要 どっち [い要][るりら] べき [方ほ]う?が いい よい 良い 着 履 持[っ参] 干 乾 大丈夫 服装 出かけ 行け",
)
# Whether the day suits something, which is a question about the weather without its words.
_OUTDOORS = (
    r"\b(?:like|look|looking|feel|nice|how is it|good|bad|pleasant|dark|bright|doing)\b.{0,12}\b(?:outside|outdoors|out there)\b"
    r"|\bit (?:going to )?(?:be |is )?nice (?:out|in|[@#])|\b(?:good|nice) day (?:for|to)\b|\bwhat is it like (?:in|out)"
    r"|\b(?:should|need|have to|can i)\b.*\b(?:windows? open|open (?:the|my) windows?|sun ?roof|shovel|scrape"
    r"|(?:water|cover|mow) (?:the|my) (?:lawn|plants|garden|grass|flowers))"
    r"|\b(?:can|could|should|able to|ok to|safe to)\b.*\b(?:outside|outdoors|mow|picnic|beach|barbecue|sunbathe)\b.*[@#]"
    r"|^(?:is|will) @+ (?:going to |gonna )?be (?:a )?(?:nice|beautiful|fine)\b|\bwhat (?:is|will) it (?:going to )?be like @"
    r"|\bgood (?:time|day) .*\b(?:outside|outdoors)\b|(?:散歩|外出|洗濯|釣り|キャンプ)に(?:いい|良い|よい|向|適)"
    r"|\bis it (?:a nice day|(?:good|ok|okay) to go (?:out|fishing|swimming|hiking|sailing))|\bhow is the day [@#]"
    r"|\bconditions for (?:ski|surf|sail|hik|fish)|@.*(?:外に出|外出し)ても"
    r"|@は(?:釣り|ビーチ|海|ピクニック)に行け|水をやる.*(?:必要|べき)"
    r"|\broads?\b.*\b(?:icy|slippery|slick|wet)\b|\b(?:beach|picnic) day\b|\bhow is (?:it|the day) (?:out|look)"
    r"|(?:芝[生刈を]|ピクニック|バーベキュー|外で|洗車).*(?:でき[るまそ]|刈れ|[向適][いし]て|いい日|良い日)|(?:道路?|路面).*(?:凍|滑)"
    r"|外(?:の様子|は[@#]*(?:どう|どんな|暗い|明るい))|日和|(?:窓|サンルーフ)を[開閉].*(?:べき|[方ほ]う?が|大丈夫)"
    r"|水やり.*(?:必要|べき)"
)
_REMARK = (
    r"^(?:what|who) is (?:hot|cool)\b|^(?:what (?:a|1)|nice|lovely|beautiful|great|terrible)\b[^?]*$"
    r"|(?:です|だ|ます|でした|い)(?:ね|なあ|なぁ)[。!]*$"
)
_ASKS_WHEN = r"^\W*(?:when|(?:at )?what time)\b|\bwhen (?:will|is|does|it)\b|いつ(?!も)|何時"

_TOPICS: tuple[tuple[WeatherTopic, str], ...] = (
    ("sunrise", r"\bsunrise|\bsun (?:\w+ )?(?:rise|come up)|日の出|日が昇"),
    ("sunset", r"\bsunset|\bsun (?:\w+ )?(?:set|go down)|\bget dark|日の入|日没|日が[沈暮]|暗くな"),
    ("high", r"(?:\bthe|@) high\b(?! wind| chance)|\bhighs\b|\b(?:high(?:est)?|max(?:imum)?) (?:temp|and low)"),
    ("high", r"\bhottest|最高(?:気温|温度|・?最低)"),
    ("low", r"(?:\bthe|@) low\b|\blows\b|\b(?:low(?:est)?|min(?:imum)?) temp|\bcoldest|最低(?:気温|温度)"),
    ("uv", r"\buv\b|\bsun ?(?:screen|block|burn|cream)|紫外線|日焼け|日傘"),
    ("umbrella", r"umbrella|\brain ?(?:coat|boots|jacket|gear)|傘|かさ[はがをい]|レイン|雨具|合羽|カッパ|長靴"),
    ("snow", r"\b(?:snow|sleet|blizzard)|雪|みぞれ"),
    ("rain", r"\b(?:rain|drizzl|shower|precipitation|downpour|wet|dry|storm|thunder)|雨|降[水りる]|雷|洗濯"),
    ("clothing", _CLOTHES),
    ("wind", r"\b(?:wind(?!ow)|breez|gust)|(?<!台)風"),
    ("humidity", r"\b(?:humid|muggy)|湿[度気]|蒸し"),
    ("sun", r"\b(?:sun|sunny|sunshine|clear|cloud[sy]?|overcast)\b|晴|曇"),
    ("temperature", r"\b(?:temp|hot|cold|warm|cool|chill|freez|degrees)|気温|温度|何度|氷点下|[暑寒暖涼冷]"),
)  # fmt: skip


def asks_weather(sentence: Sentence, without_places: str) -> bool:
    text = sentence.text
    if has(_OUTDOORS, sentence.rest):
        return True
    if has_other_subject(without_places) or has(_REMARK, text):
        return False
    return (
        has(_PLAIN, text)
        or (has(_VAGUE, text) and has(_SETTING, sentence.rest))
        or (has(_CLOTHES, text) and has(_ADVICE, text))
    )


def asks_when(sentence: Sentence) -> bool:
    """Someone who asks "when will it rain?" cannot be asked for the time in return."""
    return has(_ASKS_WHEN, sentence.text)


def weather_topic(without_places: str) -> WeatherTopic | None:
    return next((topic for topic, pattern in _TOPICS if has(pattern, without_places)), None)
