"""What the owner does to a thread from the page."""

import json
import re
import threading

from playwright.sync_api import expect

from chatbot.terminal import commands, registry
from tests.mcp_tools.support import Notes
from tests.servers.model import ANSWER, Reply
from tests.web.browsing import another_tab, answers, button, questions, say, thread_of
from tests.web.support import eventually

HAND_OVER = """(node, [type, name]) => {
    const data = new DataTransfer();
    data.items.add(new File([`Words of ${name}`], name));
    const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
    node.dispatchEvent(type === "drop" ? new DragEvent(type, options) : new ClipboardEvent(type, options));
}"""


def choose(page, label):
    button(page, "Thread menu").click()
    button(page, label).click()


def test_a_thread_is_edited_renamed_exported_and_deleted(site, visit):
    site.model.responder = lambda messages, body: f"Re: {messages[-1]['content']}"
    thread = site.ask("Two", site.ask("One").json()["session_id"]).json()["session_id"]
    page = visit(f"{site.link}&thread={thread}")
    button(page, "Edit").first.click()
    page.locator(".editor textarea").fill("/delete")
    page.keyboard.press("Enter")
    expect(page.locator("#alert")).to_contain_text("Commands run from the message box")
    page.locator(".editor textarea").fill("Uno")
    page.reload()
    page.locator(".editor textarea").press("Enter")
    expect(answers(page)).to_have_text(["Re: Uno"])
    expect(page.locator("#message")).to_have_value("")
    button(page, "Previous version").click()
    expect(answers(page)).to_have_text(["Re: One", "Re: Two"])
    choose(page, "Branches")
    page.get_by_role("button", name="Re: Uno").click()
    expect(questions(page)).to_have_text(["Uno"])

    choose(page, "Rename")
    page.keyboard.type("Counting\n")
    expect(page).to_have_title("Counting")
    with page.expect_download() as download:
        choose(page, "Export as JSON")
    assert json.loads(download.value.path().read_text())["threads"][0]["title"] == "Counting"

    other = another_tab(page)
    expect(answers(other)).to_have_count(1)
    other.fill("#message", "Half a thought")
    button(other, "Edit").click()
    other.keyboard.type("!")
    choose(page, "Delete")
    button(page.locator("dialog[open]"), "Delete").click()
    expect(page.locator("#threads")).to_have_text("No threads yet")
    expect(other.locator("#alert")).to_contain_text("deleted in another window")
    expect(other.locator("#message")).to_have_value("Half a thought\nUno!")
    assert site.http.get(f"/api/threads/{thread}").status_code == 404


def test_files_settings_and_commands_reach_the_model_only_as_meant(site, visit, tmp_path):
    personas = site.home / "personas"
    personas.mkdir(parents=True)
    (personas / "pirate.md").write_text("Speak as a pirate.")
    (secret := tmp_path / "secret.txt").write_text("Words on the server")
    page = visit(site.link)
    say(page, "/model openai:other-model")
    page.get_by_text("openai:other-model").click()
    page.get_by_role("combobox", name="Persona").select_option("pirate")
    button(page, "Save").click()
    expect(page.locator("#settings")).to_have_text("openai:other-model · pirate")

    page.set_input_files("#picker", {"name": "a.bin", "mimeType": "", "buffer": bytes(range(256))})
    page.locator("#message").evaluate(HAND_OVER, ["paste", "pasted.txt"])
    page.locator("#log").evaluate(HAND_OVER, ["drop", "dropped.txt"])
    say(page, f"//read @{secret}")
    expect(page.locator("#alert")).to_contain_text("a.bin")
    button(page, "Remove a.bin").click()
    page.press("#message", "Enter")
    expect(answers(page)).to_have_text([ANSWER])
    expect(page.locator("#files li")).to_have_count(0)
    [prompt] = map(json.dumps, site.model.prompts)
    for words in ("Speak as a pirate.", "Words of pasted.txt", "Words of dropped.txt", "/read @"):
        assert words in prompt
    assert "Words on the server" not in prompt and "//read" not in prompt
    assert (
        site.http.get(f"/api/threads/{thread_of(page)}").json()["entries"][-1]["model"]
        == "openai:other-model"
    )


def test_files_that_cannot_go_are_refused_with_the_true_cause(site, visit, tmp_path):
    page = visit(site.link)
    with (large := tmp_path / "large.txt").open("wb") as file:
        file.truncate(50_000_001)
    moved = tmp_path / "moved.txt"
    for path, said in [(large, "at most 50 MB"), (moved, "moved.txt cannot be read")]:
        moved.write_text("Words")
        page.set_input_files("#picker", path)
        moved.unlink()
        say(page, "Read it")
        expect(page.locator("#alert")).to_contain_text(said)
        button(page, f"Remove {path.name}").click()

    def upload(*names):
        message = json.dumps({"thread": None, "seen": None, "text": "Read it"})
        files = [("files", (name, b"Words")) for name in names]
        return site.http.post("/api/page/upload", data={"message": message}, files=files)

    too_many = upload(*map(str, range(201)))
    assert too_many.status_code == 413 and "200 files" in too_many.text
    assert site.view(upload('"a".txt').json()["thread"])["entries"][0]["attachments"] == ['"a".txt']


def test_every_command_of_the_terminal_is_run_or_explained(site, visit):
    commands.register_all()
    page = visit(site.link)
    say(page, "/help")
    expect(page.locator("#alert")).to_contain_text("/retry")
    for name in registry.COMMANDS.keys() - re.findall(r"/(\w+)", page.inner_text("#alert")):
        say(page, f"/{name}")
        expect(page.locator("#alert")).to_contain_text(re.compile(f"no /{name}\\..*terminal", re.IGNORECASE))
    for line, said in [("／Nope", "no /nope"), ("/branch x", "Usage: /branch N"), ("/effort most", "'most'")]:
        say(page, line)
        expect(page.locator("#alert")).to_contain_text(said)
        expect(page.locator("#message")).to_have_value(line)
    assert site.model.prompts == []


def test_reasoning_an_approval_and_cited_passages_are_shown(serve, visit, model, env, chatbot, tmp_path):
    notes = Notes(tmp_path / "notes", env, model)
    notes.configure()
    (tmp_path / "leave.md").write_text("Five days of leave carry over.")
    chatbot.run("docs", "add", "rules", tmp_path / "leave.md").check_returncode()
    notes.will_call(text="**as typed**")
    deltas = [({"reasoning_content": "Let me see."}, None), ({"content": "Five [1], or [7]."}, "stop")]
    chunks = [{"choices": [{"index": 0, "delta": each, "finish_reason": end}]} for each, end in deltas]
    model.script(Reply(calls=[("search_docs", {"query": "leave"})]), Reply(events=chunks))

    page = visit(serve().link)
    page.click("#settings")
    page.get_by_label("rules").check()
    button(page, "Save").click()
    expect(page.locator("#settings")).to_contain_text("rules")
    say(page, "Note it, and look up leave")
    expect(answers(page)).to_contain_text('{"text": "**as typed**"}')
    assert notes.calls == []
    button(page, "yes").click()
    expect(button(page, "Retry")).to_be_visible()
    assert notes.calls == [{"text": "**as typed**"}]
    expect(answers(page).last.locator("p")).to_have_text(["Five [1], or [7].", re.compile("matches nothing")])
    for fold, words in [
        (".reasoning", "Let me see."),
        (".assistant > .sources", "Five days of leave carry over."),
    ]:
        page.locator(f"{fold} summary").click()
        expect(page.locator(fold).get_by_text(words)).to_be_visible()


def test_a_thread_is_renamed_during_an_answer_but_not_past_a_turn_that_was_not_seen(site):
    site.model.script(Reply("Half", hold=(hold := threading.Event())))
    thread = site.act("send", text="Hello").json()["thread"]
    eventually(lambda: site.shown(thread)[-1][0] == "Half")
    prompt = site.view(thread)["entries"][0]["id"]
    renaming = {"thread": thread, "seen": prompt, "title": "Renamed"}
    assert site.http.post("/api/page/settings", json=renaming).status_code == 200
    hold.set()
    site.ask("More", thread)
    assert site.http.post("/api/page/settings", json=renaming | {"title": "Stale"}).status_code == 409
    assert site.view(thread)["title"] == "Renamed"


def test_a_model_chosen_on_the_page_outranks_the_one_that_the_server_was_given(serve, model):
    server = serve(model="openai:given")
    assert server.act("settings", model="nobody:x", instructions="Never kept").status_code == 422
    assert "restart `chatbot serve`" in server.act("settings", model="groq:x").json()["detail"]
    thread = server.act("settings", model="openai:chosen").json()["thread"]
    for each in (thread, None):
        server.wait_for_rest(server.act("send", each, text="Hello").json()["thread"])
    assert [request.json["model"] for request in model.requests if request.body] == ["chosen", "given"]


def test_delete_erases_the_thread_that_its_dialog_names(site, visit):
    origin = site.ask("One").json()["session_id"]
    page = visit(f"{site.link}&thread={origin}")
    expect(answers(page)).to_have_count(1)
    say(page, "/fork")
    expect(page.locator("#threads a")).to_have_count(2)
    fork = thread_of(page)
    say(page, "/delete")
    expect(page.locator("dialog[open]")).to_be_visible()
    page.go_back()
    expect(page.locator("#copy-id")).to_have_text(origin[:8])
    button(page.locator("dialog[open]"), "Delete").click()
    expect(page.locator("#threads a")).to_have_count(1)
    assert [site.http.get(f"/api/threads/{each}").status_code for each in (origin, fork)] == [200, 404]


def test_words_outlast_a_visit_to_another_thread(site, visit):
    thread = site.ask("Two", site.ask("One").json()["session_id"]).json()["session_id"]
    site.ask("Other")
    page = visit(f"{site.link}&thread={thread}")

    def look_away(meanwhile=lambda: None):
        page.locator("#threads a", has_text="Other").click()
        expect(questions(page)).to_have_text(["Other"])
        meanwhile()
        page.locator("#threads a", has_text="One").click()

    expect(answers(page)).to_have_count(2)
    button(page, "Edit").last.click()
    page.locator(".editor textarea").fill("My edit")
    look_away(lambda: site.act("rewind", thread, keep=1))
    expect(page.locator("#message")).to_have_value("My edit")

    page.evaluate(f"localStorage.removeItem('draft:{thread}')")  # As a send from another tab does.
    look_away()
    expect(questions(page)).to_have_text(["One"])
    expect(page.locator("#message")).to_have_value("My edit")

    held = []
    page.route("**/page/send", lambda request: held.append(request))
    say(page, "Slow")
    page.fill("#message", "My next words")
    look_away()
    expect(questions(page)).to_have_text(["One"])
    held[0].continue_()
    expect(answers(page)).to_have_count(2)
    expect(page.locator("#message")).to_have_value("My next words")


def test_a_failed_retry_after_a_rewind_keeps_the_good_answer(site):
    site.model.script("Good", "Second", Reply(status=401))
    thread = site.ask("Two", site.ask("One").json()["session_id"]).json()["session_id"]
    site.act("rewind", thread, keep=1)
    site.act("retry", thread)
    site.wait_for_rest(thread)
    assert [entry["content"] for entry in site.view(thread)["entries"]] == ["One", "Good"]
