"""Score the built-in grammar: python benchmarks/understanding.py DATA_FOLDER [--misses]

The folder holds intents.jsonl and times.jsonl (see docs/language.md). A hash of each text sets a quarter of
the rows aside as "unseen". Misses are listed only for the "studied" rest, so that quarter stays a fair test.
"""

import argparse
import datetime as dt
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chatbot.language.meaning import DAILY_TOPICS
from chatbot.language.reading import read, read_when
from chatbot.plaintext import fold

Row = dict[str, Any]
Outcome = tuple[str, bool, object]  # The measure, whether the row passed it, and what was read.

NOW = dt.datetime(2025, 6, 11, 10, 0)
COLUMNS = [(lang, part) for lang in ("ja", "en") for part in ("studied", "unseen")]


def score_intent(row: Row) -> Iterator[Outcome]:
    reading = read(row["text"], NOW)
    intent = "other" if reading.intent == "search" else reading.intent
    yield "Intent correct", intent == row["intent"], intent
    if row["intent"] == "other":
        yield "Other kept out", intent == "other", intent
    if row["has_time_of_day"] is not None and intent == "weather":
        whole_days = reading.when.end_date is not None or reading.weather_topic in DAILY_TOPICS
        right = whole_days or bool(reading.when.times) == row["has_time_of_day"]
        yield "Asks the time only when needed", right, reading.when.times
    if row["place"]:
        label = fold(row["place"])
        yield "Place found", any(label in fold(place) for place in reading.places), reading.places
    elif row["intent"] != "other" and not row["source"].startswith("clinc150"):  # CLINC150 marks no places.
        yield "No place invented", not reading.places, reading.places


def score_time(row: Row) -> Iterator[Outcome]:
    now = dt.datetime.fromisoformat(row["now"])
    when = read_when(row["text"], now)
    date = when.date or (now.date() if when.times else None)  # A time alone is today's.
    found = {"date": str(date), "time": f"{now:%H:%M}" if when.time == "now" else when.time}
    right = all(row[field] in (None, value) for field, value in found.items())
    yield "Date and time resolved", right and not when.impossible, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the misses in the studied rows")
    args = parser.parse_args()

    results: dict[str, dict[tuple[str, str], list[bool]]] = defaultdict(lambda: defaultdict(list))
    for name, score in (("intents.jsonl", score_intent), ("times.jsonl", score_time)):
        for line in (args.data / name).read_text(encoding="utf-8").splitlines():
            row = json.loads(line)
            part = "unseen" if hashlib.sha256(row["text"].encode()).digest()[-1] % 4 == 3 else "studied"
            for measure, passed, found in score(row):
                results[measure][row["lang"], part].append(passed)
                if args.misses and part == "studied" and not passed:
                    print(f"{measure}: {found} for", *(value for value in row.values() if value is not None))

    print("| Measure |", " | ".join(" ".join(column) for column in COLUMNS), "|")
    print("|---" * (len(COLUMNS) + 1) + "|")
    for measure, columns in results.items():
        print(f"| {measure} |", " | ".join(share(columns[column]) for column in COLUMNS), "|")


def share(passes: list[bool]) -> str:
    return f"{sum(passes) / len(passes):.1%} ({sum(passes)}/{len(passes)})" if passes else "no rows"


if __name__ == "__main__":
    main()
