import threading

from tests.servers.model import ANSWER, Reply
from tests.web.firefox import ENTER, ESCAPE, open_firefox
from tests.web.support import program


def test_the_main_flows_work_in_firefox(site, tmp_path):
    site.model.script(
        Reply("$a^2 - b$\n\n```py\nif a:", hold=threading.Event()),
        ANSWER,
        Reply(calls=[("get_weather", {"place": "東京", "date": "tomorrow"})]),
        "晴れです。",
        "Edited.",
    )
    (notes := tmp_path / "notes.txt").write_text("Words of the file")
    with open_firefox(program("firefox-esr", "firefox"), tmp_path) as page:
        page.visit(site.link)
        page.attach(notes)
        page.type(f"Hello{ENTER}")
        page.expect("math", ["a2−b"])
        page.reload()
        page.expect(".hljs-keyword", ["if"])
        page.type(ESCAPE)
        page.expect("#log .note", ["Stopped"])
        page.click(".assistant .actions > button:not(.copy)")
        page.expect(".versions", ["‹2 / 2›"])
        page.expect("#send, .assistant .bubble", [ANSWER, ""])
        assert "Words of the file" in str(site.model.prompts[-1])

        page.type(f"明日の東京の天気は？{ENTER}")
        page.click(".choices button:first-child")
        page.expect(".card ~ .bubble", ["晴れです。"])
        page.expect("#send", [""])
        page.click(".user .actions > button:not(.copy)")
        page.type(f"?{ENTER}")
        page.expect(".assistant .bubble", [ANSWER, "Edited."])

        page.click("#search")
        page.type("晴れです")
        page.click("#threads .hit")
        page.expect(".found mark", ["晴れです"])
        page.click("#more")
        page.click("#actions :last-child")
        page.click("dialog .primary")
        page.expect("#alert", ["The thread was deleted."])
        assert not page.faults
