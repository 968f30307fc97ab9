"""Words that are surely places, and words that surely are not.

Any other word is a place only where the grammar calls for one. Finding it on the map is the geocoder's job.
"""

import re

from chatbot.language.sentence import any_of


def _names(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


CITIES = _names("""
    tokyo osaka kyoto nagoya sapporo fukuoka yokohama kobe sendai hiroshima naha nara kanazawa nagasaki hakata shibuya
    shinjuku seoul beijing shanghai hong_kong taipei bangkok singapore manila jakarta hanoi delhi new_delhi mumbai
    kolkata bangalore kathmandu dubai istanbul cairo nairobi lagos cape_town johannesburg london paris berlin rome
    madrid barcelona lisbon amsterdam brussels vienna prague warsaw budapest athens zurich geneva munich milan venice
    dublin edinburgh glasgow manchester leeds liverpool oslo stockholm copenhagen helsinki moscow kyiv sydney melbourne
    brisbane perth adelaide auckland toronto vancouver montreal ottawa new_york new_york_city nyc los_angeles
    san_francisco san_diego san_jose chicago boston seattle miami houston dallas austin denver atlanta phoenix
    philadelphia portland orlando tampa detroit las_vegas new_orleans nashville honolulu pittsburgh minneapolis
    baltimore mexico_city sao_paulo rio_de_janeiro buenos_aires lima santiago bogota
    札幌 函館 旭川 釧路 小樽 帯広 盛岡 仙台 水戸 宇都宮 前橋 高崎 さいたま つくば いわき 大宮 川越 船橋 成田 羽田 横浜
    川崎 相模原 鎌倉 箱根 熱海 日光 軽井沢 八王子 新宿 渋谷 池袋 品川 上野 浅草 銀座 秋葉原 六本木 金沢 甲府 松本 浜松
    名古屋 四日市 大津 堺 梅田 難波 神戸 姫路 倉敷 松江 高松 松山 北九州 博多 別府 那覇 郡山 那須 沼津 豊田 岡崎 西宮
    尼崎 福山 下関 久留米 八戸 弘前 長岡 町田 藤沢 横須賀 柏 高山 伊勢 富士山 とうきょう おおさか よこはま なごや
    さっぽろ ふくおか ソウル 釜山 北京 上海 香港 台北 バンコク シンガポール マニラ デリー ドバイ カイロ ロンドン パリ
    ベルリン ローマ マドリード バルセロナ モスクワ シドニー メルボルン トロント バンクーバー ニューヨーク ロサンゼルス
    ロス サンフランシスコ シカゴ ボストン シアトル ワシントン ラスベガス マイアミ ホノルル サンパウロ ニューデリー
    ムンバイ ジャカルタ ハノイ ウィーン ミラノ アムステルダム イスタンブール オタワ ダラス デンバー ヒューストン
    アトランタ サンディエゴ
""")
REGIONS = _names("""
    japan china korea south_korea taiwan thailand vietnam india nepal indonesia philippines australia
    new_zealand canada mexico brazil argentina peru usa united_states america uae uk united_kingdom england
    scotland wales ireland france germany italy spain portugal netherlands belgium switzerland austria sweden
    norway denmark finland iceland poland greece russia ukraine egypt kenya nigeria south_africa hokkaido
    okinawa alabama alaska arizona arkansas california colorado connecticut delaware florida georgia hawaii
    idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota
    mississippi missouri montana nebraska nevada new_hampshire new_jersey new_mexico north_carolina
    north_dakota ohio oklahoma oregon pennsylvania rhode_island south_carolina south_dakota tennessee texas
    utah vermont virginia washington west_virginia wisconsin wyoming ontario quebec
    北海道 青森 岩手 宮城 秋田 山形 福島 茨城 栃木 群馬 埼玉 千葉 東京 神奈川 新潟 富山 石川 福井 山梨 長野 岐阜
    静岡 愛知 三重 滋賀 京都 大阪 兵庫 奈良 和歌山 鳥取 島根 岡山 広島 山口 徳島 香川 愛媛 高知 福岡 佐賀 長崎
    熊本 大分 宮崎 鹿児島 沖縄 東北 関東 北陸 東海 関西 近畿 四国 九州
    日本 中国 韓国 台湾 タイ ベトナム インド フィリピン オーストラリア ニュージーランド カナダ メキシコ ブラジル
    アメリカ 米国 イギリス 英国 フランス ドイツ イタリア スペイン スイス ロシア エジプト ハワイ グアム
    カリフォルニア フロリダ テキサス
""")

# A name ends at one of these.
ENGLISH_NON_NAMES = _names("""
    a an the this that these those my our your his her their its i i'm i'll i'd me we us you he she it they them him
    there here where what which who why how when whether if so as than then and or but because while not no in on at for
    to of from by with without near nearby around about over under into during before after until till since between
    through within up down out off back like is are am was were be been being do does did don't doesn't isn't will won't
    would should shall can can't could may might must have has had need want going gonna get getting go look looks
    looking feel feels say says tell show give check find know see let think expect expected predicted supposed likely
    forecasted bring take wear use make stay stop start come coming please pls thanks thank ok okay yes yeah yep nope
    sure well oh hi hello hey hmm hm um uh er umm idk dunno whenever wherever pm sorry just only also too again instead
    still yet right exactly actually really very much many more less any some all each every other another both same
    next last later soon early late earlier latest ever never maybe general total detail details full store case fact
    advance order effect future past present moment time times day days date week weeks month year hour hours minute
    minutes season autumn weather forecast forecasts report update conditions condition outlook temperature temperatures
    temp climate rains raining rainfall snows snowing snowy snowfall sunshine clouds cloudy winds storms stormy fog
    foggy hail hotter colder warmer cooler chilly chillier freezing humid humidity wet bad better fine overcast
    temperate blizzard sunrise sunset uv chance degrees celsius fahrenheit centigrade metric imperial umbrella jacket
    coat outside outdoors inside indoors work office school area region neighborhood neighbourhood location place
    position spot vicinity local locally current downtown sky air world somewhere anywhere everywhere elsewhere nowhere
    something anything nothing everything someone yourself myself yours mine lunch dinner breakfast picnic walk walking
    running hiking swimming golf game trip vacation holiday christmas english japanese zone timezone standard daily
    weekly average real today tomorrow close-by hear heard wonder wondering wish keep carry open
    data info information situation short brief particular theory practice summary conclusion addition person private
    gmt utc est edt cst cdt mst mdt pst pdt bst cet cest jst public trouble love bed progress common
""")
# Part of a name only when written as one: "in Nice", "Hot Springs".
ENGLISH_IF_CAPITALISED = _names("""
    nice hot cold warm cool clear dry sun sunny snow rain rainy cloud wind windy storm high low great good
    spring summer winter fall home house run
""")
# Alone these name nothing, though they may be part of a name.
ENGLISH_GENERIC = _names("""
    city town village country state county park beach mountain mountains coast lake north south east west eastern
    western central pacific east_coast west_coast greenwich_mean
""")

_JAPANESE_NON_NAMES = any_of("""
    私 僕 俺 自分 我 君 彼女? 皆 [母父妻夫娘兄姉弟妹犬猫] 息子 子供 友[達人] 家族? 自宅 実家 地元 近[所辺隣郊] 付近
    周[辺囲] 外 [屋野戸室]外 [屋室]内 部屋 辺 地[域方区点] 場所 位置 現在(?:地|位置).* 現地 当地 所在地 エリア ローカル
    [町街市県国村州] 都市 市内 県内 全国 各地 世界 海外 会社 職場 学校 駅 空港? [海山川] 公園 ビーチ 庭 道路? 最寄
    目的地 旅行?先? 出張先? 最[新近初後高低大小] 実際 本当 正[確式] 詳細 具体的 全[体部般].? 平均 普[段通] 通常 一般.*
    大体 予[定想測] 今[後度回] 将来 未来 過去 以[降前後上下内]
    [前後先次上下中間頃時分日週月年昼朝夜晩他何方気話用別的感服] 何.* 毎. 時[間刻点期].? 期間 季節 [春夏秋冬]
    今[春夏秋冬] 平日 休[日み暇] 祝日 連休 誕生日 クリスマス 正月 日[付時程] 曜日 西暦 和暦 .*標準時?.? タイムゾーン
    週?[前後]半 [東西]海岸 [東西中]部 山岳.* 太平洋 田舎 都会 マンション アパート 寮 .*程度 .*[時頃] .*予定 .*情報
    .*状[況態] 様子 具合 .*確率 .*可能性 見込 心配 必要 大丈夫 確認 注意 準備 用意 .*対策 程度 摂氏 華氏 度 洗濯物? 布団
    散歩 .*[通出退][勤学] 外出 帰宅 仕事 会議 試合 運動会? 遠足 .*大会 花[見火] 登山 [昼夕朝夜]食 [昼夕晩朝]御?飯 ランチ ディナー
    ピクニック キャンプ ゴルフ テニス サッカー 野球 ハイキング ジョギング ランニング ドライブ デート イベント
    パーティー? ライブ コンサート レッスン テレビ ドラマ ゲーム フライト チェック.* バイト アポ ショー 結婚式 授業 旅 祭
    バーベキュー サイクリング 自転車 車 電車 運転 芝生? 窓 名前 趣味 年齢 理由 意味 調子 元気 宿題 質問 答 問題 値段
    料理 英語 日本語 了解 不明 未定 内緒 秘密 適当 無理 場合 ニュース ヘルプ テスト キャンセル オーケー
""")
_JAPANESE_SUFFIX = r".{1,}[都道府県市区町村郡州島]|.{2,}(?:駅|空港|地方|[山湖]|温泉|高原)"


def is_known(name: str) -> bool:
    """Whether the lower-case `name` is a place wherever it stands."""
    return (
        name in CITIES
        or name in REGIONS
        or (bool(re.fullmatch(_JAPANESE_SUFFIX, name)) and could_be_name(name))
    )


def could_be_name(word: str) -> bool:
    if word.isascii():
        return word not in ENGLISH_NON_NAMES and word not in ENGLISH_GENERIC
    return (len(word) > 1 or word in "堺津柏呉萩燕関") and not re.fullmatch(_JAPANESE_NON_NAMES, word)
