"""Requests that only mention the weather or a day, and want something else."""

import re

from chatbot.language.patterns import any_word, has, vocabulary

# A work to make, an errand to run or a thing to explain: never a forecast, whatever else is said.
_WORK = vocabulary(
    r"""
    poems? poetry haiku limerick story essay songs? lyrics jokes? script python javascript sql api translate pretend
    ignore playlist podcast alarms? timers? reminders? remind_me_(?!what|of_the|the) notif\w+ wake_me
    why explain define definition meaning (?:does|do)_.*_mean spell causes?(?!_delay)
    how_(?:does|do|is|are)_\w+(?:_\w+)?_(?:work|form|formed|made|measured) favou?rite do_you_(?:like|love|hate|prefer)
    """,
    """
    書[いけきく] 作(?:って|れ|成) 描 詩 俳句 川柳 物語 小説 作文 歌 曲 音楽 ジョーク 冗談 プログラム 翻訳 訳し 要約
    無視 再生 流して (?<![出でに])かけて[^もい]*$ 聴 ポッドキャスト アラーム 目覚まし タイマー リマイン 起こして 通知
    メール ツイート 投稿 なぜ 何故 どうして 仕組み 原因 理由 意味 由来 英語で 好き 嫌い
    つぶや 連絡して 買って(?![いおきくも]) 忘れないよう
    """,
)
_COMMAND = (
    r"(?:^\W*|[.,;!?] |\b(?:please|you|and|then|i want to|i'd like to|i would like to) )"
    + any_word("""
        write compose draw code summari[sz]e play hear listen watch e-?mail tweet post text send(?!_me) call schedule add
        delete remove cancel order buy book turn set change put make(?!_(?:sure|that|it)) create switch dim increase decrease
    """)
)  # fmt: skip
_READ_OUT = (
    r"\b(?:play|hear|listen to|turn on|call up|put (?:on|up)|turn to|send|explain|summari[sz]e|notify)(?: me)?(?: about| of)?"
    r" (?:the )?(?:@+ |#+ |week |local |latest )?"
    r"(?:weather|forecast|temperature|time|date)(?: forecast| report| details)?(?: [@#]| in | for |\W*$)"
    r"|(?:天気|予報|気象情報)[をの](?:再生|流して|聴|かけて|通知|要約|送って)"
)
# Here the verb is the user's own plan, and no order: "I want to play tennis", サングラスをかけて行く.
_OWN_PLAN = (
    r"\b(?:play|watch) (?:golf|tennis|soccer|football|baseball|cricket|outside)\b|\bput on (?=an? |my |sun)"
    r"|かけて(?=[行い出])"
)
# Talk about the weather, things named after it, and errands.
_OTHER_BUSINESS = vocabulary(
    r"""
    history climate_change global_warming mars venus moon under_the_weather sounds? movie film music album band radio
    channel who difference_between dance where_is_my rain_?forests? rain_check i_(?:love|like|hate|lost|enjoy|prefer)
    book price cost insurance packing? carry[_-]on win won(?!') score treat sell
    """,
    """
    とは[?。]?$ (?<!気温の)違い 歴史 温暖化 気候変動 火星 [のな雨]音 映画 番組 ラジオ [無な]くし 値段 いくら 設定 追加
    削除 注文 予約 (?<!情報を)送[っ信] 雨林 作者 誰 素晴らし 気晴らし 予報士 見積 修理 掃除 カロリー
    """,
)
# Other things that have a temperature, a forecast, a time or a date.
_OTHER_SUBJECT = vocabulary(
    r"""
    sales stocks? economic revenue oven bake cook\w* chicken steak meat pork turkey beef salmon fish roast grill fry
    boil\w* fridge freezer thermostat heater ac air_condition\w+ body fever a_cold(?!_(?:front|day|night|snap|\d)) cpu
    engine tires? oil coffee tea beer wine food water lights?(?!_(?:jacket|coat|sweater))(?<!get_light) lamp brightness
    colou?r news traffic flights? trains? bus list recipe calendar meetings? appointments? events? account card convert
    luggage suitcase due bills? pay\w* schedul\w+ reserv\w+ expir\w+ deliver\w+ order game born where(?!_is_\w+er\b) stores?
    shops? restaurants? bars? match kitchen closes? opens? starts? begins? ends? e-?mails? (?<!cool_)off vacation
    """,
    """
    体温 肉 焼[くけ](?<!日焼け) 揚げ オーブン エアコン 暖房 冷房 冷蔵庫 風呂 お湯 コーヒー 飲み物 料理 食べ 照明 電気
    ライト 明かり 色[にを] 株 景気 (?<!読み)上げて 下げて 消して つけて(?![い行出]) 電話 買(?!い物) レシピ
    (?<!ウェザー)ニュース 交通 渋滞 電車 列車 バス 飛行機 リスト カレンダー (?<!る)予定 会議 ミーティング イベント 試合
    営業 [開閉]店 到着 出発 開始 始ま 終わ 配達 締め?切 期限 ゴミ スケジュール
    """,
)
WEATHER_ITSELF = r"\b(?:weather|rain|snow|sunny|storm|umbrella|outside)|天[気候]|気[温象]|[雨雪傘晴曇]"
_CLEAR_QUESTION = (
    r"\b(?:what|how)(?: is| will| was)? the (?:weather|forecast)\b"
    r"|\b(?:list|show|get) the forecast|\b(?:need|bring|take|wear) (?:an?|my) (?:coat|jacket|sweater)"
    r"|\bweather (?:forecast|report|news|history|channel say|like|be|in|for)\b|\bthe temperature (?:be )?(?:at|during|for) the"
    r"|\b(?:will it|is it|it will|going to|gonna)(?: be)? (?:rain|snow|sunny|cloudy|windy)"
    r"|\b(?:will it be|is it(?: going to be)?) (?:too )?(?:hot|cold|warm)"
    r"|\bhow (?:hot|cold|warm|chilly) (?:will|is|was|does) it|\b(?:need|take|bring|pack) (?:an? |my )?umbrella"
    r"|天気(?:予報|[はを]|$)|[雨雪][はが]?降[りる]|傘[はがを]|(?:降水|[雨雪]の)確率|気温[はを]|[暑寒]い(?:(?:です)?か|\?)"
    r"|[,.] (?:cold|hot|warm|windy|wet|dry|chilly)\?|(?:上着|コート|ジャケット)[はがを](?:必要|[い要]る|持)"
)


def wants_other_work(words: str) -> bool:
    words = re.sub(f"{_READ_OUT}|{_OWN_PLAN}", "", words)
    return has(_WORK, words) or has(_COMMAND, words)


def is_other_business(words: str) -> bool:
    return has(_OTHER_BUSINESS, words)


def has_other_subject(words: str) -> bool:
    """True of "the oven's temperature" and "a film about rain", but not of "will it rain on the game?"."""
    if has(_CLEAR_QUESTION, words):
        return False
    return is_other_business(words) or (has(_OTHER_SUBJECT, words) and not has(WEATHER_ITSELF, words))
