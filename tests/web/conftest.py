import os
import shutil

import pytest

from tests.web.support import Server

_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def serve(chatbot):
    """Starts `chatbot serve` with these options and settings. Calling it again is a second server."""
    servers = []

    def start(*options, **env):
        servers.append(Server(chatbot.start("serve", "--port", 0, *options, **env)))
        return servers[-1].wait_until_listening(env.get("CHATBOT_TOKEN"))

    yield start
    for server in servers:
        server.kill()


# Not for the whole session: Playwright keeps an event loop running, which async tests cannot share.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up("The page's tests need `chromium` on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_CHROMIUM_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a URL in a new profile. A script error, a CSP violation or a call elsewhere fails the test."""
    contexts, faults = [], []

    def open_(url, **options):
        contexts.append(browser.new_context(**{"locale": "en-US"} | options))
        page = contexts[-1].new_page()
        origin = "/".join(url.split("/")[:3])
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith((origin, "data:")) or faults.append(sent.url))
        page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not faults
