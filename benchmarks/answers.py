"""Score whole conversations without a model: python -m benchmarks.answers FILE [--misses]

Each row is run through the real graph against the loopback weather service, and judged by the place, day and hour
that the tools returned. benchmarks/questions/README.md describes the rows.
"""

import argparse
import asyncio
import datetime as dt
import json
import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from chatbot import Chatbot
from chatbot.conversation.conversation import Conversation
from chatbot.events import Error
from chatbot.parts import Question, Text, ToolResult
from chatbot.settings import load_settings
from chatbot.weather.services.japan import same_place
from chatbot.weather.services.outlook import hour_range
from tests.servers.open_meteo import TOWNS, OpenMeteoServer

Row = dict[str, Any]

NOW = "2027-01-06T10:00:00+09:00"
RIGHT, ASKED, WRONG = "Right", "Asked or declined", "Silently wrong"
UNITS = {"fahrenheit": "°F", "celsius": "°C", "mph": "mph", "kmh": "km/h", "ms": "m/s", "inch": "in"}
VERDICT = r" than .*, by | is the \w+( \w+)?, by |It is a tie|のほうが|いちばん|同じくらい"


@dataclass
class Turn:
    text: str = ""
    question: Question | None = None
    forecasts: list[Row] = field(default_factory=list)
    dates: list[Row] = field(default_factory=list)

    @property
    def asks_time(self) -> bool:
        return self.question is not None and self.question.notes.get("slot") == "time"


async def say(thread: Conversation, line: str) -> Turn:
    turn = Turn()
    async for event in thread.send(line):
        if isinstance(event, Error):
            raise RuntimeError(f"A turn failed, which is no way to decline: {event.text}")
        if isinstance(event, Text):
            turn.text += event.text
        elif isinstance(event, Question):
            turn.question = event
        elif isinstance(event, ToolResult) and "date" in event.data and not event.data.get("out_of_range"):
            (turn.forecasts if event.name == "get_weather" else turn.dates).append(event.data)
    return turn


async def converse(thread: Conversation, row: Row) -> Turn:
    for line in row["turns"][:-1]:
        if (await say(thread, line)).asks_time and row["kind"] != "waiting":
            await say(thread, "一日中" if row["lang"] == "ja" else "all day")
    turn = await say(thread, row["turns"][-1])
    return await say(thread, row["time_reply"]) if turn.asks_time and "time_reply" in row else turn


def judge(row: Row, turn: Turn) -> str:
    now = dt.datetime.fromisoformat(row.get("now", NOW))
    if any(matches(outcome, turn, now) for outcome in (row["expect"], *row.get("also", ()))):
        return RIGHT
    return WRONG if turn.forecasts or turn.dates else ASKED


def matches(outcome: Row, turn: Turn, now: dt.datetime) -> bool:
    match outcome["type"]:
        case "ask":
            return turn.question is not None
        case "decline":
            return not (turn.forecasts or turn.dates or turn.question)
        case "date":
            return bool(turn.dates) and is_the_date(outcome, turn)
    if not turn.forecasts or (outcome.get("verdict") and not re.search(VERDICT, turn.text)):
        return False
    if "unit" in outcome and any(
        UNITS[outcome["unit"]] not in f["units"].values() for f in turn.forecasts if "units" in f
    ):
        return False
    wanted = [(each["place"], day, each["hours"]) for each in outcome["lookups"] for day in each["dates"]]
    given = [(forecast, day) for forecast in turn.forecasts for day in days_of(forecast)]
    if outcome.get("search") or any(each.get("search") for each in outcome["lookups"]):
        searched = all("next" in forecast or forecast["end_date"] for forecast in turn.forecasts)
        return searched and all(
            any(is_at(f, place) and day == d for place, d, _ in wanted) for f, day in given
        )
    fits = [
        [is_at(f, place) and day == d and is_then(f, hours, now) for f, day in given]
        for place, d, hours in wanted
    ]
    return all(map(any, fits)) and all(map(any, zip(*fits, strict=True)))


def days_of(data: Row) -> list[str]:
    first, last = (dt.date.fromisoformat(day) for day in (data["date"], data["end_date"] or data["date"]))
    return [str(first + dt.timedelta(days)) for days in range((last - first).days + 1)]


def is_at(forecast: Row, place: str) -> bool:
    name = re.split("[,（]", forecast["place"])[0]
    return same_place(name, place) or any((town.name, town.ja) == (place, name) for town in TOWNS)


def is_then(forecast: Row, hours: list[int] | None, now: dt.datetime) -> bool:
    if hours is None:
        return True
    time = (
        f"{now.astimezone(ZoneInfo(forecast['timezone'])):%H:%M}"
        if forecast["time"] == "now"
        else forecast["time"]
    )
    start, end = hour_range(time) or (int(time[:2]), int(time[:2]) + 1 + (time[3:] != "00"))
    if len(hours) == 1:
        return start <= hours[0] < end <= start + 2
    last = min(end, 24) - 1
    return start <= hours[1] and last >= hours[0] and start >= hours[0] - 3 and last <= hours[1] + 3


def is_the_date(outcome: Row, turn: Turn) -> bool:
    named = {each["date"] for data in turn.dates for each in data.get("holidays", ())}
    named.update(day for data in turn.dates for day in days_of(data))
    if "number" in outcome:
        return re.search(rf"(?<!\d){outcome['number']}(?![\d年月])", turn.text.replace(",", "")) is not None
    if "holiday" in outcome and any(
        bool(d.get("is_holiday", d.get("holidays"))) != outcome["holiday"] for d in turn.dates
    ):
        return False
    return named >= set(outcome["dates"])


async def score(rows: list[Row], show_misses: bool = False) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    with OpenMeteoServer(NOW) as weather, tempfile.TemporaryDirectory() as home:
        environ = {"HOME": home, "CHATBOT_HOME": home, "CHATBOT_LOCATION": "Tokyo", **weather.env}
        async with Chatbot(settings=load_settings(environ=environ), model="builtin") as bot:
            for row in rows:
                weather.now = dt.datetime.fromisoformat(row.get("now", NOW))
                turn = await converse(bot.thread(options={"CHATBOT_NOW": row.get("now", NOW)}), row)
                counts[row["lang"], (verdict := judge(row, turn))] += 1
                if show_misses and verdict != RIGHT:
                    given = [(f["place"], f["date"], f["end_date"], f["time"]) for f in turn.forecasts]
                    said = turn.question.text if turn.question else turn.text[:90]
                    print(verdict, row["id"], *row["turns"], given or said, sep=" | ")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the rows that are not right")
    args = parser.parse_args()
    if args.misses and args.file.stem == "unread":
        parser.error("these rows are a fair test only while nobody reads them")
    rows = [json.loads(line) for line in args.file.read_text(encoding="utf-8").splitlines()]
    counts = asyncio.run(score(rows, args.misses))
    print("| Outcome | ja | en | Both |\n|---|---|---|---|")
    for verdict in (RIGHT, ASKED, WRONG):
        ja, en = counts["ja", verdict], counts["en", verdict]
        print(f"| {verdict} | {ja} | {en} | {(ja + en) / len(rows):.1%} ({ja + en}/{len(rows)}) |")


if __name__ == "__main__":
    main()
