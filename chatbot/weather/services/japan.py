"""Names across scripts: Tokyo is 東京, and 草津 may be stored as 草津市."""

import re

from chatbot.weather.services.gazetteer import Match, addresses, areas_named, look_up
from chatbot.weather.services.places import name_key

LONGEST_NAME = 100
TOWN_SUFFIXES = ("市", "町", "村", "区")


def is_japanese(name: str) -> bool:
    return bool(re.search("[ぁ-ヿ㐀-鿿]", name))


def stored_names(name: str) -> list[str]:
    """What to ask the geocoder for. It matches longer names by prefix, but two characters only exactly."""
    if not is_japanese(name):
        return [name]
    if len(name) > 2:
        return [name, name[:-1]] if name.endswith(TOWN_SUFFIXES) else [name]
    if name.endswith(TOWN_SUFFIXES):
        return [name]
    return [name + "市", name + "町", name, name + "村", name + "区"]


def spellings(name: str) -> tuple[str, ...]:
    """`name`, then every known way to write the place that it names."""
    match = _known(name)
    return tuple(dict.fromkeys((name, *match.named.spellings, *match.town.spellings))) if match else (name,)


def same_place(a: str, b: str) -> bool:
    """Whether two names can mean one place. It makes no request, so an unknown name matches only itself."""
    if (first := _known(a)) and (second := _known(b)):
        return first.town == second.town
    return any(
        _bare(one.name) == _bare(other.name) and _agree(one.within, other.within)
        for one in addresses(a[:LONGEST_NAME])
        for other in addresses(b[:LONGEST_NAME])
    )


def _known(name: str) -> Match | None:
    return next(filter(None, map(look_up, addresses(name[:LONGEST_NAME]))), None)


def _bare(name: str) -> str:
    return name_key(name[:-1] if name.endswith(TOWN_SUFFIXES) else name)


def _agree(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Texas agrees with TX, with USA and with nothing said, but not with France or Maine."""
    ours, theirs = ([areas for around in side if (areas := areas_named(around))] for side in (first, second))
    return all(
        any(a.code.startswith(b.code) or b.code.startswith(a.code) for a in one for b in other)
        for one in ours
        for other in theirs
    )
