import re
import threading

from playwright.sync_api import expect

from tests.servers.model import ANSWER, Reply
from tests.web.browsing import PHONE, another_tab, answers, button, questions, say, thread_of
from tests.web.support import eventually

FORMULAS = "$f^*(x) + g^*(x)$ costs $5 or $10, $HOME/$USER\n\\[\na\n=\n- \\|v\\|\n\\]"


def test_a_pending_question_survives_a_reload_and_one_tap_answers_it(builtin_site, visit):
    page = visit(builtin_site.link)
    say(page, "Weather in Tokyo tomorrow")
    expect(button(page, "afternoon")).to_be_visible()
    assert builtin_site.token not in page.url and page.context.cookies() == []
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


def test_an_answer_is_formatted_as_it_streams_and_can_be_stopped_and_retried(site, visit):
    text = (
        FORMULAS
        + "\n\n# Plan\n\nこれは**「重要」**です\n\n1. a\n\n2. b\n\n2*3*4 List<String>\n\n| x |\n|--|\n| y |\n\n```py\nif a < b:"
    )
    site.model.script(Reply(text, chunk_size=3, delay=0.02, hold=threading.Event()))
    page = visit(site.link)
    say(page, "Hello")
    expect(answers(page).locator("pre")).to_have_text("if a < b:")
    expect(answers(page).locator("strong")).to_have_text("「重要」")
    expect(answers(page).locator("ol li")).to_have_text(["a", "b"])
    expect(answers(page).locator("td")).to_have_text("y")
    expect(answers(page)).to_contain_text("2*3*4 List<String>")
    expect(answers(page).locator("math")).to_have_text(["f∗(x)+g∗(x)", "a=−‖v‖"])
    expect(answers(page).locator("h1")).to_have_text(["Plan"])
    expect(answers(page)).to_contain_text("$5 or $10, $HOME/$USER")
    expect(answers(page).locator(".hljs-keyword")).to_have_text("if")
    streamed = answers(page).inner_html()

    page.keyboard.press("Escape")
    expect(page.get_by_text("Stopped")).to_be_visible()
    assert answers(page).inner_html() == streamed
    eventually(lambda: site.shown(thread_of(page))[-1] == (text, "interrupted"))
    button(page, "Retry").click()
    expect(answers(page)).to_have_text([ANSWER])
    expect(page.locator(".user")).to_have_count(1)


def test_tables_and_bare_tex_lose_no_symbol(site, visit):
    table = "|a|b|\n|-|-|\n|$|x|$|`p|q`|\n|$5|$6|\n|one<br>two|`<br>`|left over|"
    tex = "\\begin{align*}\na\n=\n- b \\\\\nc\n\\end{align*}\n\n```math\nd^*\n```"
    site.model.script(
        f"{table}\n\n{tex}\n\n> {table.replace('\n', '\n> ')}\n\n__init__.py and __bold words__"
    )
    page = visit(f"{site.link}&thread={site.ask('Hello').json()['session_id']}")
    expect(page.locator("td")).to_have_text(["|x|", "p|q", "$5", "$6", "onetwo", "<br>|left over"] * 2)
    expect(page.locator("td br")).to_have_count(2)
    expect(page.locator(".displayed math")).to_have_text(["a=−bc", "d∗"])
    expect(answers(page).locator("strong")).to_have_text(["bold words"])


def test_text_from_users_models_and_tools_stays_text(site, visit):
    markup = "<img src=x onerror=alert(1)><script>alert(1)</script>"
    site.search.web_results = [
        {"title": markup, "url": f"{site.search.url}/page", "content": markup, "score": 1}
    ]
    links = f"[a](javascript:alert(1)) [b](JaVa&#x53;cript:alert(1)) [c](data:text/html,x) ![d]({site.search.url}/d.png)"
    site.model.script(Reply(calls=[("search_web", {"query": markup})]), f"{markup}\n\n{links}")
    page = visit(site.link)
    say(page, markup)
    for _ in ("as streamed", "as stored"):
        expect(button(page, "Retry")).to_be_visible()
        for part in (
            ".user .bubble",
            ".assistant .bubble",
            "summary.tool",
            ".result a",
            "#title",
            "#threads",
        ):
            expect(page.locator(part)).to_contain_text(markup)
        assert page.locator("#log, #title, #threads").locator("img, script").count() == 0
        addresses = page.locator("#log a").evaluate_all("links => links.map((link) => link.href)")
        assert set(addresses) == {f"{site.search.url}/page", f"{site.search.url}/d.png"}
        page.reload()


def test_enter_sends_except_with_shift_or_during_composition(site, visit):
    page = visit(site.link)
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
    assert [prompt[-1]["content"] for prompt in site.model.prompts] == ["漢字\ntwo"]


def test_a_thread_goes_from_the_terminal_to_the_browser_and_back(builtin_site, visit):
    thread = builtin_site.chatbot.events("ask", "明日の大阪の天気は？").thread
    builtin_site.ask("What day is it?")
    page = visit(builtin_site.link)
    expect(page.locator("#threads a")).to_have_count(2)
    page.keyboard.press("Control+k")
    page.keyboard.type(thread[:6])
    expect(page.locator("#threads a")).to_have_text([re.compile(f"明日の大阪の天気は？{thread}.*20")])
    page.keyboard.press("Control+k")
    page.keyboard.type("DAY IS IT?")
    expect(page.locator("#threads mark")).to_have_text(["day is it?"])
    page.fill("#search", "大阪")
    expect(page.locator("#threads mark")).to_have_text(["大阪"])
    page.keyboard.press("Enter")
    expect(page.locator(".found mark")).to_have_text("大阪")
    expect(page).to_have_title("明日の大阪の天気は？")
    button(page, "夜").press("Enter")
    expect(button(page, "Retry")).to_be_visible()
    expect(page.locator("#message")).to_be_focused()

    assert "大阪" in builtin_site.chatbot.events("ask", "-t", thread, "明後日の朝の天気は？").text
    expect(page.locator(".card")).to_have_count(2)


def test_an_answer_goes_on_while_another_thread_is_open(site, visit):
    hold = threading.Event()
    site.model.script(Reply("Slow", hold=hold))
    page = visit(site.link)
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
    assert site.shown(first) == [("First", "complete"), ("Slow", "complete")]


def test_a_long_thread_opens_at_its_end_and_shows_earlier_turns_on_request(builtin_site, visit):
    thread = None
    for number in range(52):
        thread = builtin_site.ask(f"Note {number}", thread).json()["session_id"]
    page = visit(f"{builtin_site.link}&thread={thread}")
    expect(button(page, "Retry")).to_be_in_viewport()
    expect(page.locator(".user")).to_have_count(50)
    button(page, "Show earlier turns").click()
    expect(page.locator(".user")).to_have_count(52)
    expect(page.get_by_text("Note 2", exact=True)).to_be_in_viewport()
    page.fill("#search", "Note")
    button(page, "Show more").press("Enter")
    expect(page.locator("#threads a").nth(50)).to_be_focused()


def test_the_page_fits_a_phone_in_japanese_and_in_the_dark(site, visit):
    table = "|" + "項目の名前|" * 6 + "\n|" + "-|" * 6 + "\n|" + "とても長い説明の文章です|" * 6
    site.model.script(
        Reply(calls=[("get_weather", {"place": "東京", "date": "this week"})]),
        Reply(table, hold=(hold := threading.Event())),
    )
    page = visit(site.link, locale="ja-JP", color_scheme="dark", **PHONE)
    page.locator("#message").press_sequentially("東京の\n週間天気")
    spot = page.locator("#send").bounding_box()
    for _ in range(2):
        page.touchscreen.tap(spot["x"] + 20, spot["y"] + 20)
    expect(questions(page)).to_have_text(["東京の\n週間天気"])
    assert page.locator("td").first.bounding_box()["width"] > 80
    hold.set()
    expect(button(page, "やり直す")).to_be_in_viewport()
    expect(page.get_by_text("中断しました")).to_have_count(0)
    days = [day.bounding_box() for day in page.locator(".card li").all()]
    assert len(days) >= 7 and max(day["x"] + day["width"] for day in days) <= 360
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


def test_a_restart_loses_no_draft_and_one_new_token_unlocks_every_tab(serve, visit):
    old = serve()
    page = visit(old.link)
    say(page, "What day is it?")
    expect(button(page, "Retry")).to_be_visible()
    other = another_tab(page)
    old.stop()
    expect(page.locator("#alert")).to_contain_text("cannot be reached")
    serve(port=old.port, CHATBOT_TOKEN="my-own-long-token")
    expect(page.locator("#alert")).to_be_hidden()
    expect(page.locator("#unlock")).to_contain_text("That link has expired")
    page.evaluate("message.value = 'What time is it?'; composer.requestSubmit()")  # As the dialog opened.
    page.reload()
    expect(page.locator("#message")).to_have_value("What time is it?")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token is not this server's.")).to_be_visible()
    expect(page.locator("#threads a")).to_have_count(0)
    page.get_by_label("Token").fill(" my-own-long-token ")
    page.keyboard.press("Enter")
    expect(page.locator("#threads a")).to_contain_text("What day is it?")
    expect(other.locator("#unlock")).to_be_hidden()

    late = another_tab(page, old.link)
    expect(late.locator("#alert")).to_contain_text("That link has expired")
    expect(late.locator("#message")).to_have_value("")
    late.locator("#threads a").click()
    expect(late.locator("#message")).to_have_value("What time is it?")


def test_a_visitor_has_no_list_and_keeps_a_message_that_was_not_taken(serve, visit):
    server = serve(public=True)
    page = visit(server.link)
    expect(page.locator("#sidebar")).to_be_hidden()
    for control in ("#attach", "#settings", "#more"):
        expect(page.locator(control)).to_be_hidden()
    say(page, "/model builtin")
    expect(page.locator("#alert")).to_contain_text("This page has no /model")
    say(page, "Write a poem")
    expect(answers(page)).to_contain_text("only answer questions about the weather")
    page.reload()
    expect(answers(page)).to_have_count(1)

    say(page, "x" * 9000)
    expect(page.locator("#alert")).to_contain_text("over the limit")
    expect(page.locator("#message")).to_have_value("x" * 9000)
    server.stop()
    say(page, "What day is it?")
    expect(page.locator("#alert")).to_contain_text("cannot be reached")
    expect(page.locator("#message")).to_have_value("What day is it?")
    expect(page.locator(".user")).to_have_count(1)


def test_the_examples_on_the_api_page_run_as_they_stand(serve, visit):
    page = visit(f"{serve(public=True).url}/docs")
    for path in ("/ask", "/continue", "/api/chat"):
        operation = page.locator(".opblock", has=page.locator(f"[data-path='{path}']"))
        operation.locator(".opblock-summary-control").click()
        button(operation, "Try it out").click()
        button(operation, "Execute").click()
        expect(operation.locator(".live-responses-table tbody .response-col_status")).to_have_text("200")
