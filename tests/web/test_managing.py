"""What the owner does to a thread from the page."""

import json

from playwright.sync_api import expect

from tests.servers.model import ANSWER
from tests.web.browsing import another_tab, answers, button, questions, say, thread_of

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
    page.locator(".editor textarea").fill("Uno")
    page.reload()
    page.locator(".editor textarea").press("Enter")
    expect(answers(page)).to_have_text(["Re: Uno"])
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
    choose(page, "Delete")
    button(page.locator("dialog[open]"), "Delete").click()
    expect(page.locator("#threads")).to_have_text("No threads yet")
    expect(other.locator("#alert")).to_contain_text("deleted in another window")
    expect(other.locator("#message")).to_have_value("Half a thought")
    assert site.http.get(f"/api/threads/{thread}").status_code == 404


def test_files_settings_and_commands_reach_the_model_only_as_meant(site, visit, tmp_path):
    personas = site.home / "personas"
    personas.mkdir(parents=True)
    (personas / "pirate.md").write_text("Speak as a pirate.")
    (secret := tmp_path / "secret.txt").write_text("Words on the server")
    page = visit(site.link)
    for line, said in [
        ("/usage", "in the terminal"),
        ("／Nope", "no /nope"),
        ("/branch x", "Usage: /branch N"),
    ]:
        say(page, line)
        expect(page.locator("#alert")).to_contain_text(said)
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
