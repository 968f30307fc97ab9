"""Limits, retries, the cache and keys, which all services share."""

import asyncio

import pytest

from chatbot import service as client
from chatbot.phrases import Problem
from chatbot.weather.asking.lookup import WEATHER
from chatbot.weather.services.open_meteo import ARCHIVE, FORECAST, GEOCODING
from tests.servers.loopback import Reply

WIKIPEDIA, WEB = "search_wikipedia", "search_web"


def forecast(tools, place="東京"):
    return tools.run(WEATHER, place=place, time="now")


async def test_equal_lookups_share_one_request(tools, weather):
    weather.delay = 0.05
    await asyncio.gather(*(forecast(tools, "Enschede") for _ in range(5)))
    await tools.run(WEATHER, "ja", place="Enschede", time="evening")
    assert [request.path for request in weather.requests] == ["/v1/search", "/v1/forecast"]


async def test_the_cache_is_short(open_tools, weather, monkeypatch):
    monkeypatch.setattr(client, "CACHE_SECONDS", 0.01)
    tools = open_tools()
    await forecast(tools)
    await asyncio.sleep(0.05)
    await forecast(tools)
    assert len(weather.requests) == 2


async def test_cancelling_one_lookup_leaves_the_others_and_the_next(tools, weather):
    weather.delay = 0.1
    cancelled, kept, alone = (asyncio.ensure_future(forecast(tools, p)) for p in ("東京", "東京", "大阪"))
    while len(weather.requests) < 2:
        await asyncio.sleep(0.005)
    cancelled.cancel()
    alone.cancel()
    assert "Tokyo" in (await kept).answer
    assert "Osaka" in (await forecast(tools, "大阪")).answer


async def test_many_places_stay_within_the_services_queue(tools, weather):
    weather.delay = 0.05
    await asyncio.gather(
        *(forecast(tools, place) for place in ("東京", "大阪", "札幌", "那覇", "仙台", "博多", "津"))
    )
    assert len(weather.requests) == 7 and weather.most_at_once <= 5


@pytest.mark.parametrize(
    ("status", "reason", "attempts"),
    [
        (503, "Overloaded", 3),
        (429, "Minutely API request limit exceeded", 3),
        (429, "Too many concurrent requests", 3),
        (429, "Hourly API request limit exceeded", 1),
        (429, "Daily API request limit exceeded", 1),
        (400, "Latitude must be in range", 1),
    ],
)
async def test_only_passing_faults_are_retried_and_none_is_cached(tools, weather, status, reason, attempts):
    weather.fail(status, reason, times=attempts)
    with pytest.raises(Problem, match=f"{status}: {reason}"):
        await forecast(tools)
    assert len(weather.requests) == attempts
    assert "°C" in (await forecast(tools)).answer


async def test_a_retry_that_works_goes_unnoticed(tools, weather):
    weather.fail(times=2)
    assert "°C" in (await forecast(tools)).answer


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Unexpected error while streaming data: timeoutReached"), "unreadable"),
        (Reply({}), "unreadable"),
        (Reply([1]), "unreadable"),
        (Reply(b"\xff" + b"[" * 100_000), "unreadable"),
        (Reply(b" " * 3_000_000), "too large"),
        (Reply("", 302, {"Location": "/v1/elsewhere"}), "302"),
        (None, "unreachable"),
    ],
)
async def test_a_broken_reply_is_one_line_and_never_a_forecast(tools, weather, reply, cause):
    weather.answer_next(reply)
    with pytest.raises(Problem, match=cause) as caught:
        await forecast(tools)
    assert all("\n" not in words and "OPEN_METEO_FORECAST_URL" in words for words in caught.value.phrase)
    assert len(weather.requests) == 1


async def test_a_stalled_service_times_out(tools, weather, monkeypatch):
    monkeypatch.setattr(client, "DEADLINE", 0.1)
    weather.delay = 60
    with pytest.raises(Problem, match="did not answer"):
        await forecast(tools)


async def test_a_url_without_a_scheme_names_its_setting(open_tools, weather):
    tools = open_tools(OPEN_METEO_FORECAST_URL=f"127.0.0.1:{weather.port}/v1/forecast?apikey=secret")
    with pytest.raises(Problem, match="OPEN_METEO_FORECAST_URL") as caught:
        await forecast(tools)
    assert "secret" not in str(caught.value.phrase)


async def test_the_key_is_sent_but_never_shown(open_tools, weather):
    weather.key = "right"
    assert "°C" in (await forecast(open_tools(OPEN_METEO_API_KEY="right"), "Enschede")).answer
    with pytest.raises(Problem, match="Check OPEN_METEO_API_KEY") as caught:
        await forecast(open_tools(OPEN_METEO_API_KEY="wrong-secret"))
    assert "wrong-secret" not in str(caught.value.phrase)


@pytest.mark.parametrize("endpoint", [FORECAST, ARCHIVE, GEOCODING])
def test_a_key_moves_the_default_hosts_to_the_paid_ones(open_tools, endpoint):
    free, paid = (open_tools(**{endpoint.setting: ""}, OPEN_METEO_API_KEY=key) for key in ("", "k"))
    urls = [tools.services.open_meteo._call(endpoint).url for tools in (free, paid)]
    assert urls == [f"https://{endpoint.address}", f"https://customer-{endpoint.address}"]


async def test_an_exported_key_never_goes_to_a_url_that_the_file_sets(open_tools, weather, search, tmp_path):
    urls = {"OPEN_METEO_FORECAST_URL": f"{weather.url}/v1/forecast", "TAVILY_API_URL": search.url}
    (tmp_path / ".env").write_text("".join(f"{name}={url}\n" for name, url in urls.items()))
    tools = open_tools(CHATBOT_HOME=str(tmp_path), OPEN_METEO_API_KEY="exported", **dict.fromkeys(urls, ""))
    await forecast(tools)
    with pytest.raises(Problem, match="TAVILY_API_KEY"):
        await tools.run(WEB, query="news")
    assert "apikey" not in weather.requests[0].query and not search.requests
