import gzip

import pytest

from chatbot.files import fetching
from tests.files.support import SAMPLES, attach, names_of, refused, text_of
from tests.servers.loopback import LoopbackServer, Reply


class Site(LoopbackServer):
    def handle(self, request):
        return Reply(
            "<h1>見出し</h1><script>run()</script>".encode("cp932"), headers={"Content-Type": "text/html"}
        )


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Site() as server:
        yield server


def moved(to):
    return Reply(status=302, headers={"Location": to})


def test_a_page_is_fetched_with_no_key_and_named_without_its_secrets(site, write, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ours")
    write("../.netrc", content="default login me password ours")
    attached = attach(f"{site.url}/page?signature=secret")
    assert (names_of(attached), text_of(attached)) == ([f"{site.url}/page"], "# 見出し")
    (request,) = site.requests
    assert request.query == {"signature": "secret"}
    assert set(request.headers) == {"Host", "Accept", "Accept-Encoding", "Connection", "User-Agent"}


def test_a_password_in_the_url_does_not_follow_a_redirect_to_another_site(site):
    with Site() as other:
        site.answer_next(moved(other.url))
        assert names_of(attach(site.url.replace("//", "//me:secret@"))) == [site.url]
    assert "Authorization" in site.requests[0].headers and "Authorization" not in other.requests[0].headers


def test_the_content_decides_the_format(site):
    site.answer_next(Reply((SAMPLES / "japan1.pdf").read_bytes()))
    assert "こんにちは" in text_of(attach(f"{site.url}/download"))


def test_redirects_are_limited(site):
    site.answer_next(moved("/next"), times=fetching.MOST_REDIRECTS)
    assert text_of(attach(site.url)) == "# 見出し"
    site.answer_next(moved("/next"), times=fetching.MOST_REDIRECTS + 1)
    assert "redirects more than" in refused(attach, site.url)


def test_a_public_site_cannot_redirect_to_this_machine(site, monkeypatch):
    with Site() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        proxy.answer_next(moved(site.url))
        assert "private address" in refused(attach, "http://site.invalid/")
    assert not site.requests


def test_size_is_limited_after_unpacking(site):
    site.answer_next(
        Reply(gzip.compress(bytes(fetching.MOST_BYTES + 1), 1), headers={"Content-Encoding": "gzip"})
    )
    assert "limit is 20 MB" in refused(attach, site.url)


def test_time_is_limited(site, monkeypatch):
    monkeypatch.setattr(fetching, "MOST_SECONDS", 0.1)
    site.delay = 30
    assert "did not arrive" in refused(attach, site.url)


@pytest.mark.parametrize(("reply", "cause"), [(Reply("Gone", 404), "HTTP 404"), (None, "cannot be fetched")])
def test_a_failure_is_not_sent_as_the_page(site, reply, cause):
    site.answer_next(reply)
    assert cause in refused(attach, site.url)
