"""Words that are surely places, and words that surely are not.

Any other word is a place only where the grammar calls for one. Finding it on the map is the geocoder's job.
"""

import csv
import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from chatbot.language.patterns import any_of


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These hold a question together, and add nothing to what it asks.
ENGLISH_GRAMMAR = _names("""
    a an the this that these those my our your i i'm i'll i'd me we us you it it'll they here what which how when whether
    if so as than then and or but in on at for to of from by with near nearby around about over under between up out
    like is are am was were be been being do does did doing will would should shall can could may might have has had
    need want going gonna get getting look looks looking feel feels say says tell show give check know see let think
    expect expected predicted supposed likely forecasted bring take wear please pls thanks thank ok okay well oh hi hello
    hey um uh sorry just also too again still right exactly actually really very much many any some chance chances
    there conditions condition report update outside outdoors enough locally local wonder wondering vs day both each
""")
# A name ends at one of these.
ENGLISH_NON_NAMES = ENGLISH_GRAMMAR | _names("""
    his her their its he she them him where who why because while not no without into during before after until till
    since through within down off back don't doesn't isn't won't can't must go find use make stay stop start come coming
    yes yeah yep nope sure hmm hm er umm idk dunno whenever wherever pm only instead yet more less all every other another
    same next last later soon early late earlier latest ever never maybe general total detail details full store case
    fact advance order effect future past present moment time times days date week weeks month year hour hours minute
    minutes season autumn weather forecast forecasts outlook temperature temperatures temp climate rains raining
    rainfall snows snowing snowy snowfall sunshine clouds cloudy winds storms stormy fog foggy hail hotter colder warmer
    cooler chilly chillier freezing humid humidity wet bad better fine overcast temperate blizzard sunrise sunset uv
    degrees celsius fahrenheit centigrade metric imperial mph inches knots f c umbrella jacket coat inside indoors
    work office school area region neighborhood neighbourhood location place
    position spot vicinity current downtown sky air world somewhere anywhere everywhere elsewhere nowhere something
    anything nothing everything someone yourself myself yours mine lunch dinner breakfast picnic walk walking running
    hiking swimming golf game trip vacation holiday english japanese zone timezone standard daily weekly average real
    today tomorrow hear heard wish keep carry open data info information situation short brief particular theory
    practice summary conclusion addition person private gmt utc est edt cst cdt mst mdt pst pdt bst cet cest jst public
    trouble love bed progress common i've we're we'll rather visiting meant wait anyway
""")
# Part of a name only when written as one: "in Nice", "Hot Springs".
ENGLISH_IF_CAPITALISED = _names("""
    nice hot cold warm cool clear dry sun sunny snow rain rainy cloud wind windy storm high low great good
    spring summer winter fall home house run
""")
# Alone these name nothing, though they may be part of a name.
ENGLISH_GENERIC = _names("""
    city town village country state county park beach mountain mountains coast lake north south east west eastern
    western central pacific
""") | {"east coast", "west coast", "greenwich mean"}

_JAPANESE_NON_NAMES = any_of("""
    私 僕 俺 自分 我 君 彼女? 皆 [母父妻夫娘兄姉弟妹犬猫] 息子 子供 友[達人] 家族? 自宅 実家 地元 近[所辺隣郊] 付近
    周[辺囲] 外 [屋野戸室]外 [屋室]内 部屋 辺 地[域方区点] 場所 位置 現在(?:地|位置).* 現地 当地 所在地 エリア ローカル
    [町街市県国村州] 都市 市内 県内 全国 各地 世界 海外 会社 職場 学校 駅 空港? [海山川] 公園 ビーチ 庭 道路? 最寄
    目的地 旅行?先? 出張先? [1一]?番 最[新近初後高低大小] 直近 実際 本当 正[確式] 詳細 具体的 全[体部般].? 平均
    普[段通] 通常 一般.*
    大体 予[定想測] 今[後度回] 将来 未来 過去 以[降前後上下内]
    [前後先次上下中間頃時分日週月年昼朝夜晩他何方気話用別的感服] 何.* 毎. 時[間刻点期].? 期間 季節 [春夏秋冬]
    今[春夏秋冬] 平日 休[日み暇] 祝日 連休 誕生日 クリスマス 正月 日[付時程] 曜日 西暦 和暦 .*標準時?.? タイムゾーン
    週?[前後]半 [東西]海岸 [東西中]部 山岳.* 太平洋 田舎 都会 マンション アパート 寮 .*程度 .*[時頃] .*予定 .*情報
    .*状[況態] 様子 具合 .*確率 .*可能性 見込 心配 必要 大丈夫 確認 注意 準備 用意 .*対策 摂氏 華氏 度 洗濯物? 布団
    散歩 .*[通出退][勤学] 外出 帰宅 仕事 会議 試合 運動会? 遠足 .*大会 花[見火] 登山 [昼夕朝夜]食 [昼夕晩朝]御?飯 ランチ ディナー
    ピクニック キャンプ ゴルフ テニス サッカー 野球 ハイキング ジョギング ランニング ドライブ デート イベント
    パーティー? ライブ コンサート レッスン テレビ ドラマ ゲーム フライト チェック.* バイト アポ ショー 結婚式 授業 祭
    バーベキュー サイクリング 自転車 車 電車 運転 芝生? 窓 名前 趣味 年齢 理由 意味 調子 元気 宿題 質問 答 問題 値段
    料理 英語 日本語 了解 不明 未定 内緒 秘密 適当 無理 場合 ニュース ヘルプ テスト キャンセル オーケー ヘイ
""")
_JAPANESE_SUFFIX = (
    r".{1,}[都道府県市区町村郡州島]|.{2,}(?:駅|空港|地方|[山湖]|温泉|高原)|関[東西]|東[北海]|北陸|近畿|四国"
)


# The tables have these, but they are more often a word or a person.
_DOUBTFUL = _names("""
    us la male turkey jersey nice chad jordan douglas helena pierre victoria sofia regina madison jackson lincoln
    florence augusta olympia toyota suzuka hitachi kawasaki saga soka fuji 中央 大和 太田 上田 市川 中野 小山 足立 ピア マリ 大分
""")


class _Table(NamedTuple):
    names: frozenset[str]
    towns: frozenset[str]
    capitals: frozenset[str]  # Towns that share their name with an area: Osaka.
    readings: dict[str, str]  # きょうと is 京都.


@cache
def table() -> _Table:
    """The names in chatbot/data, in lower case and with or without 市 or 県."""
    names: dict[str, set[str]] = {"towns.csv": set(), "areas.csv": set()}
    readings = {}
    for file, found in names.items():
        for row in csv.DictReader(
            (files("chatbot") / "data" / file).read_text(encoding="utf-8").splitlines()
        ):
            stem = re.sub("(?<=..)[都府県市区町村]$", "", row["ja"])
            for name in (row["en"], row["ja"], stem, *row["also"].split("|")):
                if re.fullmatch("[ぁ-ゖ]+", name) and name != stem:
                    readings[name] = stem
                elif name and not re.search("Time$|時間?$", name):
                    found.add(name.lower())
    towns, areas = names.values()
    known = (towns | areas) - _DOUBTFUL - ENGLISH_NON_NAMES
    return _Table(frozenset(known), frozenset(towns - areas), frozenset(towns & areas), readings)


def is_known(name: str) -> bool:
    """Whether the lower-case `name` is a place wherever it stands."""
    return name in table().names or (bool(re.fullmatch(_JAPANESE_SUFFIX, name)) and could_be_name(name))


def could_be_name(word: str) -> bool:
    if word.isascii():
        return word not in ENGLISH_NON_NAMES and word not in ENGLISH_GENERIC
    return (len(word) > 1 or word in "堺津柏呉萩燕関") and not re.fullmatch(_JAPANESE_NON_NAMES, word)
