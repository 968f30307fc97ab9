"""The WMO weather codes that Open-Meteo uses."""

# No icon needs a variation selector, on whose width terminals disagree.
CONDITIONS = {
    0: ("🌞", "clear", "快晴"),
    1: ("🌞", "mostly clear", "晴れ"),
    2: ("⛅", "partly cloudy", "晴れ時々曇り"),
    3: ("☁", "overcast", "曇り"),
    45: ("🌁", "fog", "霧"),
    48: ("🌁", "rime fog", "着氷性の霧"),
    51: ("💧", "light drizzle", "弱い霧雨"),
    53: ("💧", "drizzle", "霧雨"),
    55: ("💧", "dense drizzle", "強い霧雨"),
    56: ("🧊", "light freezing drizzle", "弱い着氷性の霧雨"),
    57: ("🧊", "dense freezing drizzle", "強い着氷性の霧雨"),
    61: ("☔", "light rain", "小雨"),
    63: ("☔", "rain", "雨"),
    65: ("☔", "heavy rain", "大雨"),
    66: ("🧊", "light freezing rain", "弱い着氷性の雨"),
    67: ("🧊", "heavy freezing rain", "強い着氷性の雨"),
    71: ("⛄", "light snow", "小雪"),
    73: ("⛄", "snow", "雪"),
    75: ("⛄", "heavy snow", "大雪"),
    77: ("⛄", "snow grains", "霧雪"),
    80: ("☔", "light showers", "弱いにわか雨"),
    81: ("☔", "showers", "にわか雨"),
    82: ("☔", "violent showers", "激しいにわか雨"),
    85: ("⛄", "light snow showers", "弱いにわか雪"),
    86: ("⛄", "heavy snow showers", "強いにわか雪"),
    95: ("⚡", "thunderstorms", "雷雨"),
    96: ("⚡", "thunderstorms with hail", "ひょうを伴う雷雨"),
    97: ("⚡", "heavy thunderstorms", "激しい雷雨"),
    99: ("⚡", "thunderstorms with heavy hail", "激しいひょうを伴う雷雨"),
}
SUNNY_CODES = frozenset({0, 1, 2})
SNOW_CODES = frozenset({71, 73, 75, 77, 85, 86})
FIRST_WET_CODE = 51  # Lower codes are sky and fog.
