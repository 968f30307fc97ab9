"""Japanese era years."""

import datetime as dt
from typing import NamedTuple

from chatbot.phrases import Phrase

# Meiji counts from the first day of the lunar year in which it was proclaimed.
_ERAS = (
    (dt.date(1868, 1, 25), Phrase("Meiji", "明治")),
    (dt.date(1912, 7, 30), Phrase("Taisho", "大正")),
    (dt.date(1926, 12, 25), Phrase("Showa", "昭和")),
    (dt.date(1989, 1, 8), Phrase("Heisei", "平成")),
    (dt.date(2019, 5, 1), Phrase("Reiwa", "令和")),
)


class EraYear(NamedTuple):
    name: Phrase
    began: dt.date


def era_year(date: dt.date) -> EraYear | None:
    """None before Meiji."""
    for began, era in reversed(_ERAS):
        if date >= began:
            year = date.year - began.year + 1
            return EraYear(Phrase(f"{era.en} {year}", f"{era.ja}{year if year > 1 else '元'}年"), began)
    return None
