"""The weather and date tools, as the graph sees them."""

from chatbot.engine.old_tool import Tool
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line
from chatbot.weather.dates import DateArgs, get_date
from chatbot.weather.forecast import WeatherArgs, get_weather


def _label(args: WeatherArgs) -> Phrase:
    place = f": {one_line(args.place, 60)}" if args.place else ""
    return Phrase(f"Checking the weather{place}", f"天気を調べています{place}")


WEATHER = Tool(
    name="get_weather",
    description=(
        "The weather in one place: now, up to 15 days ahead, or any past day since 1940. Call it once for each "
        "place. Leave out whatever the user did not say, and never ask for a missing place or time yourself: "
        "the tool asks. Dates and times are the place's own."
    ),
    args=WeatherArgs,
    run=get_weather,  # type: ignore[arg-type]
    label=_label,
)


DATES = Tool(
    name="get_date",
    description=(
        "The date, weekday or time, here or in another place; days until, since or between dates; Japanese era "
        "years; public holidays. Leave out whatever the user did not say, and never ask for it yourself."
    ),
    args=DateArgs,
    run=get_date,  # type: ignore[arg-type]
    label=lambda _: Phrase("Checking the calendar", "日付を調べています"),
)
