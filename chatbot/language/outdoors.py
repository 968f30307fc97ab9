"""Questions about the weather without its words: what to wear, what to protect, whether the day suits a plan."""

from chatbot.language.patterns import any_of, has, vocabulary

CLOTHES = vocabulary(
    r"""
    jackets? coats? overcoat parka windbreaker poncho anorak fleece vest cardigan pullover sweaters? sweatshirt jumper
    hoodie pants trousers jeans shorts skirt sleeves? t-?shirt tank_top swim_?suit bathing_suit thermals long_johns layers
    boots galoshes wellies sandals flip_flops sneakers socks hat cap beanie earmuffs scarf gloves mittens sun_?glasses
    something_(?:warm|light) (?:warm|winter|summer|light|heavy)_(?:cloth\w+|gear) bundle_up dress_warm\w*
    (?:what|how)_(?:should|do|shall)_(?:\w+_){1,2}(?:wear|dress) what_to_wear (?:clothes|shoes)(?=.*_wear)
    """,
    """
    上着 アウター ダウン(?!ロ) パーカー [tT]シャツ (?<!フード)(?<!テニス)コート ジャケット ジャンパー ブレーカー セーター
    カーディガン フリース トレーナー 羽織 [半長]袖 [半長]ズボン 短パン ショートパンツ ショーツ ジーンズ スカート 水着
    マフラー スカーフ 手袋 ミトン 耳当て 帽子 ニット帽 サングラス 靴下 ブーツ サンダル スニーカー [合カ][羽ッ]パ?
    [厚薄]着 [厚薄]手 重ね着 防寒 服装 何を?着 着る(?:もの|物) [冬夏]服 [服靴][をは][着履] どんな[服靴]
    [暖温]かい(?:格好|服) 洗濯物 布団を?干
    """,
)
_ADVICE = vocabulary(
    "need(?:ed)? should wear(?:ing)? bring take carry dress necessary required have_to enough ok(?:ay)? too or grab put_on"
    " without leave_my handy useful",
    """
    必要 どっち [い要][るりら] べき [方ほ]う?が いい よい 良い 着 履 持[っ参ち] 干 乾 大丈夫 平気 十分 服装 出かけ 行け
    かぶ 被 [い行][こく]う?か
    """,
)
_ASKED_OF_A_DAY = r"[@#].*(?:か|かな|かしら|\?)\W*$|^(?:is|are|will|would|do)\b.*[@#]|^is it\b"

_PLANS = vocabulary(
    r"""
    outside outdoors? picnic beach barbe[cq]ue bbq sunbath\w+ swim\w* hik(?:e|ing) camping fishing sail\w* surf\w*
    ski(?:ing)? golf\w* tennis kite bik(?:e|ing) cycling jog\w* a_(?:run|walk) garden(?:ing)? mow\w* wash_(?:the|my)_car
    (?:laundry|washing|clothes)_out
    """,
    """
    外[でに出] 屋外 散歩 ピクニック バーベキュー ビーチ 海[にへ水] 泳[げぎぐ] 釣り キャンプ ハイキング 登山 ゴルフ テニス
    スキー サーフィン ジョギング ランニング サイクリング 花見 芝[生刈を] 庭仕事 洗車 洗濯(?!機)
    """,
)
_SUITS = (
    r"\b(?:good|nice|fine|ok|okay|safe|suitable) (?:day|time|idea|enough|for|to)\b"
    r"|\b(?:can|could|should|shall) (?:i|we)\b|\bable to\b"
    r"|でき[るまそ]|[行泳遊刈出][けげべれら]れ?[るまそ]|[向適][いしき]|(?:いい|良い|よい)日|に(?:いい|良い|よい)"
    r"|ても(?:いい|良い|よい|大丈夫|平気)|べき"
)
_PRECAUTIONS = vocabulary(
    r"""
    windows?_(?:open|closed|down|up) (?:open|close)_(?:the|my)_windows? sun_?roof top_down shovel scrape de-?ice
    salt_(?:the|my) (?:rock|road)_salt ice_melt antifreeze (?:tire_)?chains winter_tires
    (?:water|mow)_(?:the|my)_(?:lawn|plants|garden|grass|flowers)
    (?:cover|bring(?:_in)?)_(?:the|my)_(?:plants|garden|flowers|tomatoes) air_condition\w+ the_(?:ac|heater|heating)
    """,
    """
    (?:窓|サンルーフ)[をは][開閉] 水やり 水を(?:や|ま[くい]|撒) 植[木物]を 凍結防止 融雪 スタッドレス 冬用?タイヤ チェーン
    [暖冷]房 エアコン ストーブ
    """,
)
_NEEDED = (
    r"\b(?:should|shall|can) (?:i|we)\b|\b(?:do|will|would) (?:i|we) (?:need|have to)\b"
    r"|必要|べき|[方ほ]う?が|大丈夫|が[い要][るり]"
)

_PLEASANT = any_of("nice beautiful fine pleasant lovely clear gloomy")
_GOING_TO = "(?:going to |gonna |supposed to |will )?(?:be |is )?"
_WHAT_IT_IS_LIKE = "|".join((
    r"\b(?:like|look|looking|feel|nice|how is it|good|bad|pleasant|dark|bright|doing)\b.{0,12}\b(?:outside|outdoors|out there)\b",
    rf"^(?:is|will) (?:it|@+) {_GOING_TO}(?:a )?{_PLEASANT}(?: day\b| out| in | [@#])",
    rf"^(?:is|will) @+ {_GOING_TO}{_PLEASANT}\W*$",
    rf"\bit {_GOING_TO}{_PLEASANT} (?:out|in |at |[@#])",
    rf"\bwhat is it like (?:in|out|at home)|\bwhat (?:is|will) (?:it (?=.*(?:[@#]| in ))|@+ ){_GOING_TO}(?:be|feel) like\b",
    r"\bit (?:gonna|going to) be like\W*$|\bhow is (?:it|the day) (?:out|look|in |[@#])",
    r"^(?:how (?:is|are things) |(?:the )?conditions )outside|\bwhat it is like (?:out|in )",
    r"\bthe conditions (?:for|in|like|at|[@#])|\bconditions for (?:ski|surf|sail|hik|fish)",
    r"\broads?\b.*\b(?:icy|slippery|slick|wet)\b",
    r"(?:道路?|路面).*(?:凍|滑)|日和|濡れ[るなずま]",
    r"(?<![海以意案])外(?:の(?:様子|状[況態]|具合)|は[@#]*(?:どう|どんな|暗い|明るい))",
))  # fmt: skip


def asks_what_to_wear(rest: str) -> bool:
    return has(CLOTHES, rest) and (has(_ADVICE, rest) or has(_ASKED_OF_A_DAY, rest))


def asks_what_it_is_like(rest: str) -> bool:
    return has(_WHAT_IT_IS_LIKE, rest)


def asks_about_precautions(rest: str) -> bool:
    """True of "should I cover the plants?", but not of "cover the plants"."""
    return has(_PRECAUTIONS, rest) and has(_NEEDED, rest)


def asks_if_day_suits(rest: str) -> bool:
    return has(_PLANS, rest) and has(_SUITS, rest) and has(r"[@#]|\bis it\b|\bday\b|日|ても", rest)
