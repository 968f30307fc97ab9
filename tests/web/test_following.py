"""The page shows the stored thread, whoever changes it, and acts only on what its user saw."""

import threading

from playwright.sync_api import expect

from tests.drivers import PATIENCE
from tests.servers.model import ANSWER, Reply
from tests.web.browsing import another_tab, answers, button, questions, say, thread_of

SELECT_FIRST_WORDS = "node => getSelection().setBaseAndExtent(node.firstChild, 0, node.firstChild, 4)"


def test_an_answer_outlives_a_reload_and_is_whole_in_every_tab(site, visit):
    hold = threading.Event()
    text = "Line\n\n" * 20 + "```sh\nls -l\n```\n\nWords that go on and on"
    ending = ", and then end." + "\n\nMore" * 5

    def chunks():
        for piece, end in [(text, None), (ending, "stop")]:
            yield {"choices": [{"index": 0, "delta": {"content": piece}, "finish_reason": end}]}
            hold.wait(PATIENCE * 3)

    site.model.script(Reply(events=chunks()))
    page = visit(site.link, permissions=["clipboard-read", "clipboard-write"])
    say(page, "Hello")
    expect(answers(page)).to_contain_text("on and on")
    other = another_tab(page)
    button(page, "日本語").click()
    expect(button(page, "停止")).to_be_visible()
    expect(other.locator("#stop")).to_be_visible()

    page.locator(".code button").hover()
    page.mouse.down()  # More words come, and the answer ends, in the middle of this click.
    answers(page).locator("p").last.evaluate(SELECT_FIRST_WORDS)
    hold.set()
    expect(button(page, "やり直す")).to_be_visible()
    assert page.evaluate("String(getSelection())") == "Word"
    page.mouse.up()
    expect(page.locator(".code button")).to_have_text("コピーしました")
    assert page.evaluate("navigator.clipboard.readText()") == "ls -l\n"
    expect(answers(other)).to_contain_text("and then end.")
    expect(other.locator("#send")).to_be_visible()
    expect(other.locator(".note")).to_have_count(0)
    page.locator(".assistant > .actions .copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == text + ending


def test_a_rewind_elsewhere_is_shown_and_an_action_from_before_it_is_refused(site, visit):
    thread = None
    for text in ("t1", "t2", "t3"):
        thread = site.ask(text, thread).json()["session_id"]
    page = visit(f"{site.link}&thread={thread}")
    expect(questions(page)).to_have_count(3)
    page.route("**/api/page/threads/**", lambda route: route.fulfill(body=""))  # It has yet to hear.
    site.chatbot.run("-t", thread, input="/rewind 1\n")
    for act in (lambda: button(page, "Retry").click(), lambda: say(page, "t4")):
        act()
        expect(page.locator("#alert")).to_contain_text("has changed since you last saw it")
    assert len(site.model.prompts) == 3

    page.unroute("**/api/page/threads/**")
    expect(questions(page)).to_have_text(["t1"])
    expect(button(page, "Go back to the later turns")).to_be_visible()
    page.press("#message", "Enter")
    expect(answers(page)).to_have_count(2)
    expect(questions(page)).to_have_text(["t1", "t4"])

    button(page, "Edit").last.click()
    page.keyboard.type(", amended")
    site.wait_for_rest(thread)
    site.act("rewind", thread).raise_for_status()
    expect(page.locator("#message")).to_have_value("t4, amended")


def test_a_failure_keeps_its_cause_and_a_failed_retry_keeps_the_good_answer(site, visit):
    site.model.script(Reply(status=401), ANSWER, Reply(status=401))
    page = visit(site.link, locale="ja-JP")
    say(page, "Hello")
    for _ in ("as it happens", "as stored"):
        expect(page.locator("#log .error")).to_contain_text("キー")
        page.reload()
    button(page, "やり直す").click()
    expect(answers(page)).to_have_text([ANSWER])
    button(page, "やり直す").click()
    expect(page.locator("#log .error")).to_contain_text("キー")
    expect(page.locator("#log .note")).to_contain_text("前の回答を表示しています")
    expect(page.locator(".versions")).to_have_text("‹2 / 3›")
    expect(answers(page)).to_have_text([ANSWER])


def test_the_day_is_the_visitors_own(serve_command, visit):
    server = serve_command("--public", TZ="UTC", CHATBOT_NOW="2027-01-14T17:00:00+00:00")
    page = visit(server.link, locale="ja-JP", timezone_id="Asia/Tokyo")
    say(page, "今日は何曜日？")
    expect(answers(page)).to_contain_text("金曜日")
    by_the_servers_clock = server.ask("今日は何曜日？").json()["response"]
    assert "木曜日" in by_the_servers_clock and "UTC" in by_the_servers_clock


def test_a_page_follows_and_stops_an_answer_that_another_server_is_writing(
    serve, serve_command, visit, model, database
):
    model.script(Reply("Half", hold=threading.Event()))
    writing, showing = serve(), serve_command()
    begun = writing.http.post("/api/page/send", json={"thread": None, "seen": None, "text": "Hello"}).json()
    page = visit(f"{showing.link}&thread={begun['thread']}")
    expect(answers(page)).to_have_text(["Half"])
    button(page, "Stop").click()
    expect(page.get_by_text("Stopped")).to_be_visible()
    assert writing.shown(thread_of(page))[-1] == ("Half", "interrupted")
