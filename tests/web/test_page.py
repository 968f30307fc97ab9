import threading

from playwright.sync_api import expect

from tests.drivers import PATIENCE
from tests.servers.model import ANSWER, Reply
from tests.web.support import eventually

PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
expect.set_options(timeout=PATIENCE * 1000)


def say(page, text):
    expect(page.locator("#send")).to_be_visible()
    page.fill("#message", text)
    page.press("#message", "Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def answers(page):
    return page.locator(".assistant .bubble")


def thread_of(page):
    return page.url.partition("#thread=")[2]


def test_a_pending_question_survives_a_reload_and_one_tap_answers_it(serve, visit):
    server = serve()
    page = visit(server.link)
    say(page, "Weather in Tokyo tomorrow")
    expect(button(page, "afternoon")).to_be_visible()
    assert server.token not in page.url and page.context.cookies() == []
    page.fill("#message", "half a thought")
    page.reload()
    expect(page.locator("#message")).to_have_value("half a thought")
    button(page, "afternoon").click()
    expect(page.locator(".card figcaption")).to_contain_text("Tokyo")
    expect(page.locator(".card li")).to_have_count(6)
    expect(page.locator(".card a")).to_have_attribute("href", "https://open-meteo.com/")
    user, assistant = page.locator(".user .bubble").last.bounding_box(), answers(page).first.bounding_box()
    assert user["x"] > assistant["x"] + assistant["width"]

    say(page, "Weather in Paris tomorrow")
    button(page, "Never mind").click()
    expect(page.get_by_text("Cancelled")).to_be_visible()
    expect(button(page, "afternoon")).to_have_count(0)


def test_an_answer_is_formatted_as_it_streams_and_can_be_stopped_and_retried(serve, visit, model):
    text = "# Plan\n\nこれは**「重要」**です\n\n1. a\n\n2. b\n\n2*3*4 List<String>\n\n| x |\n|--|\n| y |\n\n```py\nif a < b:"
    model.script(Reply(text, chunk_size=3, delay=0.02, hold=threading.Event()))
    server = serve()
    page = visit(server.link)
    say(page, "Hello")
    expect(answers(page).locator("pre")).to_have_text("if a < b:")
    expect(answers(page).locator("strong")).to_have_text("「重要」")
    expect(answers(page).locator("ol li")).to_have_text(["a", "b"])
    expect(answers(page).locator("td")).to_have_text("y")
    expect(answers(page)).to_contain_text("2*3*4 List<String>")
    streamed = answers(page).inner_html()

    page.keyboard.press("Escape")
    expect(page.get_by_text("Stopped")).to_be_visible()
    assert answers(page).inner_html() == streamed
    eventually(lambda: server.shown(thread_of(page))[-1] == (text, "interrupted"))
    button(page, "Retry").click()
    expect(answers(page)).to_have_text([ANSWER])
    expect(page.locator(".user")).to_have_count(1)


def test_text_from_users_models_and_tools_stays_text(serve, visit, model, search):
    markup = "<img src=x onerror=alert(1)><script>alert(1)</script>"
    search.web_results = [{"title": markup, "url": f"{search.url}/page", "content": markup, "score": 1}]
    links = f"[a](javascript:alert(1)) [b](JaVa&#x53;cript:alert(1)) [c](data:text/html,x) ![d]({search.url}/d.png)"
    model.script(Reply(calls=[("search_web", {"query": markup})]), f"{markup}\n\n{links}")
    page = visit(serve(**search.env).link)
    say(page, markup)
    for _ in ("as streamed", "as stored"):
        expect(button(page, "Retry")).to_be_visible()
        for part in (".user .bubble", ".assistant .bubble", "summary", "details a", "#title", "#threads"):
            expect(page.locator(part)).to_contain_text(markup)
        assert page.locator("#log, #title, #threads").locator("img, script").count() == 0
        addresses = page.locator("#log a").evaluate_all("links => links.map((link) => link.href)")
        assert set(addresses) == {f"{search.url}/page", f"{search.url}/d.png"}
        page.reload()


def test_enter_sends_except_with_shift_or_during_composition(serve, visit, model):
    page = visit(serve().link)
    expect(page.locator("#message")).to_be_focused()
    ime = page.context.new_cdp_session(page)
    ime.send("Input.imeSetComposition", {"text": "てんき", "selectionStart": 3, "selectionEnd": 3})
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    ime.send("Input.insertText", {"text": "漢字"})
    page.dispatch_event("#message", "keydown", {"key": "Enter", "keyCode": 229})  # As Safari reports it.
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("two")
    page.keyboard.press("Enter")
    expect(answers(page)).to_have_text([ANSWER])
    assert [prompt[-1]["content"] for prompt in model.prompts] == ["漢字\ntwo"]


def test_a_thread_goes_from_the_terminal_to_the_browser_and_back(serve, visit, chatbot):
    thread = chatbot.events("ask", "明日の大阪の天気は？").thread
    server = serve()
    server.ask("What day is it?")
    page = visit(server.link)
    expect(page.locator("#threads a")).to_have_count(2)
    page.locator("#search").press_sequentially("DAY IS IT?")
    expect(page.locator("#threads mark")).to_have_text(["day is it?"])
    page.fill("#search", "大阪")
    expect(page.locator("#threads mark")).to_have_text(["大阪"])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".found")).to_contain_text("明日の大阪の天気は？")
    button(page, "夜").press("Enter")
    expect(button(page, "Retry")).to_be_visible()
    expect(page.locator("#message")).to_be_focused()

    assert "大阪" in chatbot.events("ask", "-t", thread, "明後日の朝の天気は？").text
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".card")).to_have_count(2)


def test_an_answer_goes_on_while_another_thread_is_open(serve, visit, model):
    hold = threading.Event()
    model.script(Reply("Slow", hold=hold))
    server = serve()
    page = visit(server.link)
    say(page, "First")
    expect(answers(page)).to_have_text(["Slow"])
    first = thread_of(page)
    button(page, "New thread").click()
    say(page, "Second")
    expect(answers(page)).to_have_text([ANSWER])
    page.get_by_role("link", name="First").click()
    expect(button(page, "Stop")).to_be_visible()
    hold.set()
    expect(button(page, "Retry")).to_be_visible()
    assert server.shown(first) == [("First", "complete"), ("Slow", "complete")]


def test_a_long_thread_opens_at_its_end_and_shows_earlier_turns_on_request(serve, visit):
    server, thread = serve(), None
    for number in range(52):
        thread = server.ask(f"Note {number}", thread).json()["session_id"]
    page = visit(f"{server.link}&thread={thread}")
    expect(button(page, "Retry")).to_be_in_viewport()
    expect(page.locator(".user")).to_have_count(50)
    button(page, "Show earlier turns").click()
    expect(page.locator(".user")).to_have_count(52)
    expect(page.get_by_text("Note 2", exact=True)).to_be_in_viewport()


def test_the_page_fits_a_phone_in_japanese_and_in_the_dark(serve, visit):
    page = visit(serve().link, locale="ja-JP", color_scheme="dark", **PHONE)
    button(page, "明日の東京の天気は？").tap()
    button(page, "一日中").tap()
    expect(button(page, "やり直す")).to_be_in_viewport()
    for part in ("html", "#scroller"):
        assert page.locator(part).evaluate("node => node.scrollWidth") <= 360
    background = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g).map(Number)")
    assert max(background) < 64
    expect(page.locator("#threads a")).to_be_hidden()
    button(page, "スレッド").tap()
    page.locator("#threads a").tap()
    expect(page.locator("#threads a")).to_be_hidden()
    button(page, "English").tap()
    expect(button(page, "Retry")).to_be_visible()


def test_without_the_token_the_page_shows_nothing_and_asks_for_it(serve, visit):
    server = serve(CHATBOT_TOKEN="my-own-long-token")
    server.ask("What day is it?")
    page = visit(server.link)
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token is not this server's.")).to_be_visible()
    expect(page.locator("#threads a")).to_have_count(0)
    page.get_by_label("Token").fill(" my-own-long-token ")
    page.keyboard.press("Enter")
    expect(page.locator("#threads a")).to_contain_text("What day is it?")


def test_a_visitor_has_no_list_and_keeps_a_message_that_was_not_taken(serve, visit):
    server = serve("--public")
    page = visit(server.link)
    expect(page.locator("#sidebar")).to_be_hidden()
    say(page, "/retry")
    expect(answers(page)).to_contain_text("only answer questions about the weather")
    page.reload()
    expect(answers(page)).to_have_count(1)

    say(page, "x" * 9000)
    expect(page.locator("#alert")).to_contain_text("too long")
    expect(page.locator("#message")).to_have_value("x" * 9000)
    server.stop()
    say(page, "What day is it?")
    expect(page.locator("#alert")).to_contain_text("cannot be reached")
    expect(page.locator("#message")).to_have_value("What day is it?")
    expect(page.locator(".user")).to_have_count(1)


def test_the_api_page_sends_a_request_with_nothing_from_other_hosts(serve, visit):
    page = visit(f"{serve('--public').url}/docs")
    page.locator("[data-path='/health']").click()
    button(page, "Try it out").click()
    button(page, "Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"status": "ok"')
