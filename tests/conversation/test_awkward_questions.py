"""Without a model, no word is passed over. The clock is Wednesday 2027-01-06 10:20 in Tokyo, which is also home."""

import random
import re
from dataclasses import replace

import pytest

from chatbot.parts import ToolCall
from chatbot.weather.asking.lookup import Lookup

NOW = "2027-01-06T10:20:00+09:00"


@pytest.fixture
def chat(open_chat, weather):
    weather.now = weather.now.fromisoformat(NOW)
    return open_chat(CHATBOT_LOCATION="Tokyo", CHATBOT_NOW=NOW)


async def last(chat, lines):
    return [await chat.say(line) for line in lines.split(" | ")][-1]


def fetched(events):
    """As "Osaka 01-07 15:00", with a span's last day after "..", and "+" between forecasts."""
    found = []
    for data in (result["data"] for result in events.of("tool_result")):
        days = "..".join(day[5:] for day in (data["date"], data["end_date"]) if day)
        found.append(f"{re.split('[,（]', data['place'])[0]} {days} {data['time']}")
    return " + ".join(found)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("明日大阪出張なんだけど傘いるかな | 朝", "大阪市 01-07 morning"),
        ("金曜京都観光なんだけど昼の天気は？", "京都市 01-08 12:00"),
        ("週末の大阪旅行、天気どう？", "大阪市 01-09..01-10 all_day"),
        ("きょうとのてんき | 今", "京都市 01-06 now"),
        ("weather on thrusday at 3pm | yes", "Tokyo 01-07 15:00"),
        (
            "weather in Kyoto and Nara on Saturday and Sunday respectively | noon",
            "Kyoto 01-09 12:00 + Nara 01-10 12:00",
        ),
        ("京都と奈良、それぞれ12時と15時の天気", "京都市 01-06 12:00 + 奈良市 01-06 15:00"),
        ("札幌って今ここより寒い？", "札幌市 01-06 now + 東京 01-06 now"),
        ("群馬の草津の今の天気", "草津町 01-06 now"),
        ("weather now in Paris in Texas", "Paris 01-05 now"),
        ("明日の昼の大阪市内の天気", "大阪市 01-07 12:00"),
        ("大分の今の天気", "大分市 01-06 now"),
        ("I leave at 8 and get back at 6 tomorrow, umbrella?", "Tokyo 01-07 08:00 + Tokyo 01-07 18:00"),
        ("I'm going to Sendai on Friday | will it rain at noon? | Friday | yes", "Sendai 01-08 12:00"),
        ("I'm going to Sendai on Friday | weather now?", "Tokyo 01-06 now"),
        ("will it rain at 6am today? | tomorrow", "Tokyo 01-07 06:00"),
        ("will it rain at 6am today? | today", "Tokyo 01-06 06:00"),
        ("weather at 6am today", "Tokyo 01-06 06:00"),
        ("3連休の天気は？", "東京 01-09..01-11 all_day"),
        ("年末の天気どうだった？", "東京 12-29..12-31 all_day"),
        ("あさっての次の日の15時の天気", "東京 01-09 15:00"),
        ("weather tomorrow at 3pm | and the day after that?", "Tokyo 01-08 15:00"),
        ("will it rain before I get home at 7?", "Tokyo 01-06 10:00-19:00"),
        ("明日の帰りの時間、雨降ってる？ | 6時", "東京 01-07 18:00"),
        ("明日の15時の天気は？ | 8時は？", "東京 01-07 20:00"),
        ("明日の15時の天気は？ | 2時間後は？ | その2時間後", "東京 01-07 17:00"),
        ("weather in Osaka now | ok cool | and the day before the 15th at noon?", "Osaka 01-14 12:00"),
        ("not Kyoto, not Osaka, Nara. weather now", "Nara 01-06 now"),
        ("rain in the next 3 hours?", "Tokyo 01-06 10:20-13:20"),
        ("weather this time tomorrow", "Tokyo 01-07 now"),
        ("Tokyo tomorrow, Osaka the day after: rain at noon?", "Tokyo 01-07 12:00 + Osaka 01-08 12:00"),
        ("going to disneyland saturday, umbrella at noon? | home", "Tokyo 01-09 12:00"),
        ("weather at noon for the wknd | this weekend", "Tokyo 01-09..01-10 12:00"),
        ("金曜に予約した。15時の天気は？", "東京 01-08 15:00"),
        ("今度の大阪出張、金曜なんだけど雨？ | 朝から晩まで", "大阪市 01-08 06:00-24:00"),
        ("十日ほど先の15時の天気", "東京 01-16 15:00"),
        ("1/9-1/11の天気", "東京 01-09..01-11 all_day"),
        ("weather tomorrow at noon | what about the weather in Osaka?", "Osaka 01-07 12:00"),
        ("weather tomorrow at 7 | pm", "Tokyo 01-07 19:00"),
        ("will it rain at 6am?", "Tokyo 01-07 06:00"),
        ("snow in Sapporo at 1am tonight?", "Sapporo 01-07 01:00"),
        ("weather not today but Friday at noon", "Tokyo 01-08 12:00"),
        ("weather at noon not tomorrow but the day after", "Tokyo 01-08 12:00"),
        ("Paris on Friday and London on Saturday | noon", "Paris 01-08 12:00 + London 01-09 12:00"),
        ("明日15時の天気 | ありがとう | 大阪は？", "大阪市 01-07 15:00"),
        ("I'm in London but what's the weather at home right now?", "Tokyo 01-06 now"),
        ("weather in Osaka now | is it raining here?", "Tokyo 01-06 now"),
        ("母が札幌にいるんだけど、こっちは今雪？", "東京 01-06 now"),
        ("I'm going to Kyoto on Friday | what's the weather like there? | noon", "Kyoto 01-08 12:00"),
        ("次の祝日は？ | その日の15時の天気は？", "東京 01-11 15:00"),
        ("I'm off to Sapporo Friday. Is it cold there now?", "Sapporo 01-06 now"),
        ("weather tomorrow from 10 till 2", "Tokyo 01-07 10:00-14:00"),
        ("weather at 10 to 2", "Tokyo 01-06 13:50"),
        ("is it going to be nice in nice on friday at noon", "Nice 01-08 12:00"),
        ("I have an exam on Friday. Is it going to snow the night before?", "Tokyo 01-07 night"),
        ("金曜が試験で、その前の晩は雪降る？", "東京 01-07 night"),
        ("3日後とその翌日の昼の天気", "東京 01-09..01-10 12:00"),
        ("金曜から2泊3日で札幌、天気どう？", "札幌市 01-08..01-10 all_day"),
        ("weather from now until Friday", "Tokyo 01-06..01-08 all_day"),
        ("明日の夜の天気 | 1時は？", "東京 01-08 01:00"),
        ("weather tomorrow morning | at 5?", "Tokyo 01-07 05:00"),
        ("weather tomorrow morning | at 3?", "Tokyo 01-07 15:00"),
        ("When I land in Sapporo tomorrow, how cold will the walk be at 6pm?", "Sapporo 01-07 18:00"),
        ("明日の今頃は雨？", "東京 01-07 now"),
        ("先週より寒い？", "東京 01-04..01-10 all_day + 東京 12-28..01-03 all_day"),
        ("明日の天気 | いつでも大丈夫です", "東京 01-07 all_day"),
        ("the trip got moved from Friday to Sunday, weather at noon?", "Tokyo 01-10 12:00"),
        ("the picnic moved from 2 to 4pm, rain?", "Tokyo 01-06 16:00"),
        ("会議が15時から17時に変わったんだけど雨降る？", "東京 01-06 17:00"),
        ("金曜から日曜にかけて雨？", "東京 01-08..01-10 all_day"),
        ("Was going to go Saturday but it's now Sunday, weather at noon?", "Tokyo 01-10 12:00"),
        ("weather now and Sunday at noon", "Tokyo 01-06 now + Tokyo 01-10 12:00"),
        ("rain at noon 3 days later than Friday?", "Tokyo 01-11 12:00"),
        ("weather for the next 3 days starting Saturday", "Tokyo 01-09..01-11 all_day"),
        ("Kyoto weather 12-14 Jan 3pm", "Kyoto 01-12..01-14 15:00"),
        ("weather 9 to 5 Jan 8", "Tokyo 01-08 09:00-17:00"),
        ("12〜14日の京都の天気", "京都市 01-12..01-14 all_day"),
        ("しあさっての次の日の昼の天気", "東京 01-10 12:00"),
        ("what's the date next Tuesday? | will it rain that day at noon?", "Tokyo 01-12 12:00"),
        ("weather in Osaka tomorrow | actually make it Kyoto, 4pm", "Kyoto 01-07 16:00"),
        ("明日の正午の京都の天気 | 違う、日曜", "京都市 01-10 12:00"),
        ("明日の大阪の天気 | お昼すぎくらいかな", "大阪市 01-07 afternoon"),
        ("tell me how cold Sapporo gets on Friday night", "Sapporo 01-08 night"),
        ("will it stay dry for a while? | this week", "Tokyo 01-06..01-10 all_day"),
        ("めっちゃ寒い？ | 今", "東京 01-06 now"),
        ("明日の正午の大阪の天気 | けっこう寒い？", "大阪市 01-07 12:00"),
        ("my son has a game tomorrow at 3pm, cold?", "Tokyo 01-07 15:00"),
        ("what's the expected temperature now", "Tokyo 01-06 now"),
    ],
)
async def test_the_forecast_is_for_the_place_day_and_hour_that_were_meant(chat, lines, expected):
    assert fetched(await last(chat, lines)) == expected


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("what date is 2 weeks and 3 days from now", "January 23"),
        ("2週間と3日後は何日？", "1月23日"),
        ("what is the date a month and a half from now", "February 21"),
        ("is 2028 a leap year?", "2028 is a leap year"),
        ("how many days in February", "28 days"),
        ("what week number is it?", "week 1 of 2027"),
        ("what date is 10 business days from now", "cannot work out"),
        ("what's the temperature now in fahrenheit?", "°F"),
        ("次に雨が降るのはいつ？", "次の雨は2027年1月7日"),
        ("明日は今日より暖かい？", "差は"),
        ("東京と大阪、明日どっちが寒い？", "のほうが"),
        ("今週で一番暖かい日は？", "いちばん暖かいのは"),
        ("air quality in Beijing now", 'no data on "air quality"'),
        ("明日の花粉は？", "「花粉」のデータはありません"),
        ("what time is it in Lndn? | London", "01:20"),
        ("weather on March 30", "range ends"),
        ("weather now | thanks", "welcome"),
        ("weather tomorrow | now explain closures", "not a language model"),
        ("weather tomorrow | ideas for a team outing", "not a language model"),
        ("明日の天気 | 今のなし", "わかりました"),
        ("明日の天気 | 今はいいや", "わかりました"),
        ("weather tomorrow | I don't care about cats", "not a language model"),
        ("2月は何曜日から始まる？", "2月1日（月曜日）"),
        ("when was the last public holiday", "cannot work out"),
        ("is there any day this week without rain", "driest"),
        ("明日は今日より暖かい？", "ただし最低気温で比べると"),
        ("any idea when we'll next get some rain?", "next rain"),
        ("また雨になるのは何日後？", "次の雨は2027年1月7日"),
        ("今年の残りは何日？", "359日"),
        ("今日の朝6時は雨？", "でした"),
    ],
)
async def test_what_was_asked_is_answered(chat, lines, words):
    assert words in (await last(chat, lines)).text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("weather on thrusday at 3pm", "Thursday"),
        ("weather tomorrow at 7", "07:00 or 19:00"),
        ("weather in Sydney tomorrow at 9am Tokyo time", "Tokyo time"),
        ("weather in Zzyxville tomorrow", "Zzyxville"),
        ("Sydney asked me whether it'll rain at noon", "Sydney"),
        ("weather at noon nxt Friday", "nxt"),
        ("weather at noon tdy", "tdy"),
        ("weather at noon 9 jnauary", "9 jnauary"),
        ("forecast for teusday at 2pm in Nagoya", "Tuesday"),
        ("Who is the mayor of Paris, and what time is it?", "Paris"),
        ("What happened on July 20 1969? And is it cold at 3pm?", "1969 or today"),
        ("金曜まで大阪にいます。土曜の昼の天気は？", "大阪"),
        ("博多ラーメン食べに行くけど今夜は雨？", "博多"),
        ("in Kyoto for two nights from Friday, weather?", "two nights"),
        ("when will it rain after Friday", "after Friday"),
        ("1月9日金曜の昼の天気", "1月9日金曜"),
        ("明日の金曜の昼の天気", "明日の金曜"),
        ("walking my dog Kobe at 5pm, rain?", "Kobe"),
        ("土日月の天気", "土日月"),
        ("3月3日の次の月曜は何日？", "3月3日の次の月曜"),
        ("will it be raining at sunset", "what time"),
        ("will it rain on Wednesday at 6am", "today or January 13"),
        ("wind now in m/s and temperature in fahrenheit", "units"),
        ("weather at noon for the wknd", "wknd"),
        ("weather in Moscow Mills now", "Moscow Mills"),
        ("明日は大阪に行かない。15時の天気は？", "大阪"),
        ("I love Kyoto. What's the weather now?", "Kyoto"),
        ("weather Mon Wed Fri", "Mon Wed Fri"),
        ("weather any day but Monday at noon", "Monday"),
        ("運動会の日の15時は晴れる？", "運動会の日"),
        ("明日ディズニー行くんだけど15時は雨？", "ディズニー"),
        ("大阪から友達が来るんだけど明日の朝は晴れる？", "大阪"),
        ("what's the date in 10 days, sorry, 10 weeks", "10 weeks"),
    ],
)
async def test_the_question_back_names_the_words(chat, line, words):
    assert words in (await chat.say(line)).text_of("question")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Paris Hilton said it will rain tomorrow at noon", '"Paris"'),
        ("going to see Chicago tomorrow at 7pm, need an umbrella?", '"Chicago"'),
        ("weather north of Osaka tomorrow at noon", '"Osaka"'),
        ("I'm not in Tokyo this week, weather tomorrow at noon?", 'Not "Tokyo"'),
        ("大分寒いけど今何度？", "「大分」"),
        ("大阪の隣の県の明日12時の天気", "「大阪」"),
        ("宮崎駿の映画を見に行くけど今夜雨降る？", "「宮崎」"),
        ("weather tomorrow at 3, am not pm", '"am"'),
        ("I'm free tomorrow but working Friday, will it be sunny at noon on my day off", "tomorrow or Friday"),
        ("An exam on Thursday and a match on Saturday. Will it rain at noon for the match?", "Thursday or Saturday"),
        ("2つ先の金曜は何日？", "「2つ先の金曜」"),
        ("しばらく雨降らない感じ？", "「しばらく」"),
        ("will it stay dry for a while?", "\"for a while\""),
        ("2〜3日の天気", "「2〜3日」"),
        ("weather at noon the day my parents arrive", "\"the day my parents arrive\""),
        ("weather at noon either side of Sunday", "\"either side of Sunday\""),
        ("what's the date of the last weekday this month", "\"last weekday this month\""),
        ("my laptop is running really hot right now", "\"laptop\""),
        ("what's the temperature in this room right now", "\"room\""),
        ("今この部屋の温度何度？", "「部屋」"),
        ("weather at noon tomorrow in the countryside", "\"in the countryside\""),
        ("weather at noon tomorrow across the border", "\"across the border\""),
        ("明日の昼は海のほう雨かな", "「海のほう」"),
        ("明日の昼、いなかは雨かな", "「いなか」"),
    ],
)  # fmt: skip
async def test_unread_words_put_what_they_touch_in_doubt(chat, line, words):
    assert words in (await chat.say(line)).text_of("question")


@pytest.mark.parametrize(
    ("line", "words"),
    [("rain afterwards?", "afterwards"), ("そのあとは雨？", "そのあと"), ("他の場所は雨？", "他の場所")],
)
async def test_a_follow_up_that_points_elsewhere_does_not_get_the_same_forecast(chat, line, words):
    assert words in (await last(chat, f"weather in Osaka tomorrow at noon | {line}")).text_of("question")


@pytest.mark.parametrize("line", ["when will it next freeze?", "次に氷点下になるのはいつ？"])
async def test_a_search_for_a_temperature_is_declined(chat, weather, line):
    assert re.search("rain, snow and sunshine|雨、雪、晴れ", (await chat.say(line)).text)
    assert not weather.requests


@pytest.mark.parametrize(("line", "first"), [("weather tomorrow", "morning"), ("weather today", "now")])
async def test_only_the_choices_that_fit_are_offered(chat, line, first):
    assert (await chat.say(line)).of("question")[0]["choices"][0] == first


@pytest.mark.parametrize(
    ("line", "expected"),
    [("rain at 1?", "01:00"), ("rain at 1pm?", "13:00"), ("rain in the morning?", "morning")],
)
async def test_a_question_about_the_future_never_gets_a_past_hour(open_chat, line, expected):
    chat = open_chat(CHATBOT_LOCATION="Tokyo", CHATBOT_NOW="2027-01-15T23:00+09:00")
    assert fetched(await chat.say(line)) == f"Tokyo 01-16 {expected}"


@pytest.mark.parametrize(("reply", "day"), [("today", "01-15"), ("tomorrow", "01-16")])
async def test_after_midnight_tomorrow_morning_is_asked_about(open_chat, reply, day):
    chat = open_chat(CHATBOT_LOCATION="Tokyo", CHATBOT_NOW="2027-01-15T00:30+09:00")
    assert "today or tomorrow" in (await chat.say("rain tomorrow morning?")).text_of("question")
    assert fetched(await chat.say(reply)) == f"Tokyo {day} morning"


async def test_a_date_from_the_servers_clock_names_its_zone_unless_the_visitor_sent_one(chat):
    assert "UTC+09:00" in (await chat.say("what's the date?")).text
    visitor = chat.bot.thread(options={"CHATBOT_TIMEZONE": "America/New_York"})
    said = "".join([event.text async for event in visitor.send("what's the date?") if event.type == "text"])
    assert said == "Today is Tuesday, January 5, 2027."


async def test_the_guard_says_what_it_has_no_data_on(open_chat, weather):
    assert "no data" in (await open_chat(CHATBOT_GUARD="1").say("pollen count in Osaka tomorrow")).text
    assert not weather.requests


FRAMES = {
    "en": ("{day} {place} weather at 3pm", "I'm off to {place} {day}, do I need a coat at noon?", "rain at 4pm? {place}, {day}",
           "my meeting is {day} in {place} so is it cold in the evening", "visiting {place} - umbrella at noon {day}?"),
    "ja": ("{day}{place}出張だけど15時は雨？", "{place}に{day}行くんだけど夕方寒い？", "15時の天気、{day}の{place}で",
           "{day}って{place}は夜に傘いる？", "{place}の友達の結婚式が{day}で、昼は晴れる？"),
}  # fmt: skip
PLACES = {
    "en": {"Osaka": "Osaka", "sapporo": "Sapporo", "Kyotto": "Kyoto", "Biei": "Biei", "kakegawa": "Kakegawa"},
    "ja": {"大阪": "大阪市", "さっぽろ": "札幌市", "ナゴヤ": "名古屋市", "美瑛": "美瑛町", "掛川": "掛川"},
}
DAYS = {
    "en": {"tomorrow": 7, "on Friday": 8, "on satruday": 9, "in 4 days": 10, "on the 12th": 12, "on Coming of Age Day": 11},
    "ja": {"明日": 7, "あさって": 8, "土曜": 9, "4日後": 10, "12日": 12, "成人の日": 11},
}  # fmt: skip


@pytest.mark.parametrize("lang", FRAMES)
async def test_a_place_or_a_day_changes_the_answer_to_it_or_raises_a_question(chat, lang):
    cases = [(frame, place, day) for frame in FRAMES[lang] for place in PLACES[lang] for day in DAYS[lang]]
    answered = 0
    for frame, place, day in random.Random(0).sample(cases, 40):
        await chat.say("/new")
        events = await chat.say(line := frame.format(place=place, day=day))
        if events.status != "waiting":
            assert fetched(events).split()[:2] == [PLACES[lang][place], f"01-{DAYS[lang][day]:02}"], line
            answered += 1
    assert answered >= 10  # Asking about everything would also pass.


@pytest.mark.parametrize(
    "notes",
    [
        {"named_day": 5},
        {"impossible": []},
        {"said": 5, "said_at": "then", "part": "x", "doubts": [1], "or_later": {}},
        {"said": "明日", "part": 9, "or_later": "soon", "unsettled": True, "time": 3},
    ],
)
async def test_invalid_notes_of_an_imported_question_do_not_break_the_reply(chat, notes):
    await chat.say("明日の天気は？")
    head = chat.store.messages.get(chat.conversation.thread.head)
    call = ToolCall("", "get_weather", {"date": "2027-01-07", "topic": 5}, notes=notes)
    question = replace(head.question, calls=(call,), notes={"unknown": 5, "guess": []})
    chat.store.messages.rewrite(head._replace(parts=(question,)))
    assert fetched(await chat.say("15時")) == "東京 01-07 15:00"


@pytest.mark.parametrize(
    ("notes", "words"),
    [({"named_day": ["誕生日", "2027-01-06"]}, "誕生日"), ({"impossible": "2月30日"}, "2月30日")],
)
def test_what_version_1_was_asking_about_is_still_in_doubt(notes, words):
    [doubt] = Lookup.of(ToolCall("", "get_weather", {}, notes=notes)).doubts
    assert (doubt.slot, doubt.words) == ("day", words)
