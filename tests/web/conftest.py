"""Starting a browser takes seconds, so these tests share them where they can.

They are shared by this package and not the session: Playwright keeps an event loop running, which async
tests cannot share.
"""

from contextlib import ExitStack, closing
from functools import cache

import pytest

from tests.web.support import Server, ServerProcess, Site, program

_CHROMIUM_FEATURES_OFF = [
    # Each new profile would start processes for an address bar that is never shown, which doubles its cost.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    # This list replaces Playwright's own, which has these.
    *("AimEnabled", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades"),
    *("LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding"),
    "PreconnectToSearch",
]
_CHROMIUM_FLAGS = [
    f"--disable-features={','.join(_CHROMIUM_FEATURES_OFF)}",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def serve(env):
    """Starts a server for this test alone. Calling it again is a second server."""

    def start(*, public=False, origins=(), model=None, port=0, **settings):
        server = Server(env | settings, public=public, origins=origins, model=model, port=port)
        return stack.enter_context(closing(server))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def serve_command(chatbot):
    """Runs `chatbot serve` itself, for a test of its options, its output or its signals."""

    def start(*options, **env):
        process = chatbot.start("serve", "--port", 0, *options, **env)
        return stack.enter_context(closing(ServerProcess(process, env.get("CHATBOT_TOKEN"))))

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="package")
def shared_site(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(
            lambda **kind: stack.enter_context(closing(Site(tmp_path_factory.mktemp("site"), **kind)))
        )


@pytest.fixture
def site(shared_site):
    """A private server with the loopback model, and no threads."""
    return shared_site().cleared()


@pytest.fixture
def builtin_site(shared_site):
    """The same with no model."""
    return shared_site(builtin=True).cleared()


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_CHROMIUM_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a URL in a new profile. A script error, a CSP violation or a call elsewhere fails the test."""
    contexts, faults = [], []

    def open_(url, **options):
        contexts.append(browser.new_context(**{"locale": "en-US"} | options))
        context, own = contexts[-1], ("/".join(url.split("/")[:3]), "data:", "blob:")
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        context.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page = context.new_page()
        page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not faults
