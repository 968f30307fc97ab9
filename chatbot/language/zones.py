"""Time zones that are called by name. The tools know only places, so each stands for a city that keeps its time."""

from chatbot.language.patterns import has, vocabulary

_CITIES = {
    vocabulary(r"(?<!central_)e[sd]t eastern(?=_(?:standard|time)|\W*$) east_coast", "東部(?=標準|時間|夏) 東海岸"): "New York",
    vocabulary(r"c[sd]t central(?=_(?:standard|time)|\W*$)", "中部(?=標準|時間|夏)"): "Chicago",
    vocabulary("m[sd]t mountain(?=_(?:standard|time))", "山岳"): "Denver",
    vocabulary(r"p[sd]t pacific(?=_(?:standard|time)|\W*$) west_coast", "太平洋(?=標準|時間|夏) 西海岸"): "Los Angeles",
    vocabulary("(?:gmt|utc)(?!_?(?:[+-]|plus|minus)) greenwich_mean", "グリニッジ(?=標準) 協定世界時"): "Reykjavik",
    vocabulary("bst", "英国夏時間"): "London",
    vocabulary("ces?t", "中央ヨーロッパ"): "Berlin",
    vocabulary("jst", "日本(?=時間|標準時)"): "Tokyo",
}  # fmt: skip
_ZONE = "|".join([*_CITIES, r"\b(?:gmt|utc)\b"])
# "9am Tokyo time" and ロンドン時間の9時, but not local time, which is how every time is read.
OTHERS_TIME = (
    r"(?<=[#@] )\(?(?!local|their|at|in|on|what|th)[a-z]+(?: [a-z]+)? time\b"
    r"|(?!現地)(?<![一-鿿])(?:[一-鿿]{2,3}|[ァ-ー]+)時間(?=[ので ]?[@の]*#)"
)


def zone_cities(text: str) -> tuple[str, ...]:
    return tuple(city for pattern, city in _CITIES.items() if has(pattern, text))


def has_utc_offset(text: str) -> bool:
    return has(r"\b(?:gmt|utc) ?(?:[+-]|plus|minus|プラス|マイナス) ?\d", text)


def has_zoned_clock(rest: str) -> bool:
    """Whether a time is given in a zone of its own, as in "3pm EST" and 日本時間の15時."""
    return has(rf"# \(?(?:{_ZONE})|(?:{_ZONE})(?:標準時|時間)?[ので ]?[@の]*#|{OTHERS_TIME}", rest)
