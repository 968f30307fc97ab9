import csv
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot.phrases import Problem
from chatbot.weather.services.gazetteer import Address, addresses, look_up
from chatbot.weather.services.japan import same_place, spellings
from tests.servers.loopback import Reply

PREFECTURES = """
    北海道 青森県 岩手県 宮城県 秋田県 山形県 福島県 茨城県 栃木県 群馬県 埼玉県 千葉県 東京都 神奈川県
    新潟県 富山県 石川県 福井県 山梨県 長野県 岐阜県 静岡県 愛知県 三重県 滋賀県 京都府 大阪府 兵庫県
    奈良県 和歌山県 鳥取県 島根県 岡山県 広島県 山口県 徳島県 香川県 愛媛県 高知県 福岡県 佐賀県 長崎県
    熊本県 大分県 宮崎県 鹿児島県 沖縄県
"""


async def label(tools, name, lang="en"):
    place = await tools.services.find_place(name, lang)
    return place and place.label(lang)


def table(file):
    return list(csv.DictReader((files("chatbot") / "data" / file).read_text("utf-8").splitlines()))


async def test_all_47_prefectures_resolve_in_every_spelling_without_a_request(tools, weather):
    found = set()
    for prefecture in PREFECTURES.split():
        bare = prefecture if prefecture == "北海道" else prefecture[:-1]
        place = await tools.services.find_place(prefecture, "ja")
        english = (await tools.services.find_place(prefecture, "en")).region
        assert (place.region, place.country, place.timezone) == (prefecture, "日本", "Asia/Tokyo")
        assert 26 < place.latitude < 44 and 127 < place.longitude < 142
        for name in (bare, english, english.upper(), f"{english}, Japan"):
            assert await tools.services.find_place(name, "ja") == place, name
        found.add((place.latitude, place.longitude))
    assert len(found) == 47
    assert not weather.requests


@pytest.mark.parametrize(
    ("expected", "names"),
    [
        ("Tokyo, Japan", "東京|とうきょう|トウキョウ|ﾄｳｷｮｳ|Tōkyō|toukyou|ＴＯＫＹＯ|東京駅|都内| 東京　"),
        (
            "Yokohama, Kanagawa, Japan",
            "神奈川県横浜市|神奈川県 横浜|横浜市港北区|横浜市内|Yokohama-shi|神奈川県、横浜市",
        ),
        ("Hakata, Fukuoka, Japan", "博多|福岡の博多|福岡県福岡市博多区|hakata"),
        ("Shibuya, Tokyo, Japan", "渋谷|東京都渋谷区|Shibuya Tokyo Japan"),
        ("Chigasaki, Kanagawa, Japan", "茅ヶ崎|茅ケ崎市"),
        ("Osaka, Japan", "大阪市北区|Ohsaka|Osaka Prefecture"),
        ("Naha, Okinawa, Japan", "沖縄|那覇"),
        ("Okinawa, Japan", "沖縄市"),
        ("Beijing, China", "北京|中国の北京"),
        ("Seoul, South Korea", "ソウル"),
        ("Paris, France", "パリ|France|フランス"),
        ("Paris, Île-de-France, France", "Paris|paris, ile-de-france"),
        ("Paris, Texas, United States", "Paris, Texas|Paris, TX|paris texas|paris tx|Paris, Texas, USA"),
        ("Austin, Texas, United States", "Texas|テキサス州"),
        ("Helena, Montana, United States", "Helena, MT|helena mt"),
        ("London, Ontario, Canada", "London, Canada|London, CA|London ON"),
        ("Washington DC, District of Columbia, United States", "washington d. c.|Washington, DC|ワシントン"),
        ("Frankfurt am Main, Hesse, Germany", "Frankfurt"),
        ("草津市, Shiga, Japan", "草津|草津市"),
        ("草津町, Gunma, Japan", "群馬の草津|群馬県草津町"),
        ("美瑛町, Hokkaido, Japan", "美瑛"),
        ("掛川, Shizuoka, Japan", "掛川|掛川市"),
        ("Antarctica", "antarctica"),
        (None, "Pari|Ensch|San|Paris, Narnia|Paris, Maine|横浜町|Atlantis|x|?||ok"),
    ],
)
async def test_a_place_is_found_as_people_type_it_and_no_other_stands_in(tools, expected, names):
    assert {name: await label(tools, name) for name in names.split("|")} == dict.fromkeys(
        names.split("|"), expected
    )


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("name", ["神奈川", "paris texas", "群馬の草津", "ロンドン"])
async def test_a_label_leads_back_to_its_place(tools, name, lang):
    place = await tools.services.find_place(name, lang)
    again = await tools.services.find_place(place.label(lang), lang)
    assert (again.latitude, again.longitude) == (place.latitude, place.longitude)


def test_every_row_of_the_tables_is_reachable_and_has_a_real_zone():
    for row in table("towns.csv"):
        within = (row["area"][:2],) if row["area"] else ()
        match = look_up(Address(row["ja"], within))
        assert match.town.name.ja == row["ja"] or match.named.name.ja.startswith(row["ja"])
        assert match.place("en").zone
    for row in table("areas.csv"):
        assert look_up(Address(row["ja"], (row["code"][:2],))).town.name.en == row["capital"], row


async def test_a_city_is_found_by_another_name_but_a_village_is_not_guessed_at(tools, weather):
    hit = {"name": "Cologne", "latitude": 50.9, "longitude": 7, "timezone": "Europe/Berlin"}
    weather.answer_next(Reply({"results": [{"name": "Köln"}, hit | {"population": 963395}]}))
    weather.answer_next(Reply({"results": [hit | {"population": 900}]}))
    assert await label(tools, "Köln") == "Cologne"
    assert await label(tools, "Kölle") is None


async def test_a_failed_geocoder_is_not_an_unknown_place(tools, weather):
    weather.fail()
    with pytest.raises(Problem, match="503"):
        await tools.services.find_place("Enschede", "en")


async def test_an_overlong_name_makes_no_request(tools, weather):
    assert await label(tools, "Paris " * 100_000) is None
    assert not weather.requests


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("Tokyo, Japan", "東京", True),
        ("Hakata, Fukuoka", "博多", True),
        ("Paris, France", "パリ", True),
        ("Paris, TX", "paris texas", True),
        ("Enschede, Netherlands", "enschede", True),
        ("草津市", "草津", True),
        ("Kyoto", "東京都", False),
        ("Shibuya", "東京", False),
        ("Paris, Texas", "Paris, France", False),
        ("Paris, Texas", "Paris, Tennessee", False),
        ("Bali", "パリ", False),
        ("", "", False),
    ],
)
def test_a_models_name_is_matched_to_the_users(a, b, same):
    assert same_place(a, b) == same_place(b, a) == same


def test_spellings_cross_scripts():
    assert {"東京", "東京都", "とうきょう", "Tokyo"} <= set(spellings("Tokyo, Japan"))
    assert spellings("Atlantis") == ("Atlantis",)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.sampled_from(["東京", "都", "市", "区", "の", " ", ",", "Texas", "in", "（", "?"]), max_size=30
    )
)
def test_any_name_has_few_readings(parts):
    assert len(addresses("".join(parts))) <= 8
