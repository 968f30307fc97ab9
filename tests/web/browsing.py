"""Using the page as a person does."""

from playwright.sync_api import expect

from tests.drivers import PATIENCE

PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
expect.set_options(timeout=PATIENCE * 1000)


def say(page, text):
    expect(page.locator("#send")).to_be_visible()
    page.fill("#message", text)
    page.press("#message", "Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def questions(page):
    return page.locator(".user .bubble")


def answers(page):
    return page.locator(".assistant .bubble")


def thread_of(page):
    return page.url.partition("#thread=")[2]


def another_tab(page, url=None):
    tab = page.context.new_page()
    tab.goto(url or page.url)
    return tab
