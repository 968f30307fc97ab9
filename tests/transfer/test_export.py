"""Markdown, CSV, the file that they go into, and looking at the graph."""

import csv
import io
import json
import os
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from chatbot.phrases import Problem
from chatbot.store.messages import Messages


def exported(files, format, *texts):
    messages = [[("user", "assistant")[n % 2], text] for n, text in enumerate(texts)]
    files.load(files.write({"messages": messages}))
    files.run("export", "-o", files.folder / f"out.{format}")
    return (files.folder / f"out.{format}").read_bytes()


def cells(data, column):
    return [row[column] for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))]


def test_csv_opens_in_excel_with_japanese_intact(files):
    data = exported(files, "CSV", "天気は？", '晴れ, "快晴"\nです')
    assert data.startswith(b"\xef\xbb\xbf") and data.endswith(b"\r\n")
    assert cells(data, "content") == ["天気は？", '晴れ, "快晴"\nです']
    assert cells(data, "role") == ["user", "assistant"]


def test_no_csv_cell_runs_as_a_formula(files):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\n=1", "\t1", "＝1"]
    data = exported(files, "csv", *formulas, "\r=2")
    assert cells(data, "content") == [f"'{formula}" for formula in [*formulas, "=2"]]
    assert cells(data, "title")[0] == "'=1+1"


def test_a_message_too_long_for_a_cell_goes_on_in_the_next_row(files):
    assert cells(exported(files, "csv", "a" * 16_000 + "=b"), "content") == ["a" * 16_000, "'=b"]


def test_markdown_keeps_code_and_shows_html_as_text(files):
    text = exported(files, "md", "<script>x</script> or `<b>`?", "```html\n<i>cut sh", "Next\x1b[2J").decode()
    page = MarkdownIt().render(text)
    assert "<script>" not in page and "\x1b" not in page
    assert "&lt;script&gt;x&lt;/script&gt; or <code>&lt;b&gt;</code>?" in page
    assert "&lt;i&gt;cut sh\n</code></pre>\n<h2>[2] User</h2>" in page


def test_markdown_lets_no_tag_through_after_a_fence_in_a_list_and_spares_indented_code(files):
    text = exported(
        files, "md", "- ```\n  code\n\n<img src=x onerror=alert(1)>", "    if a <b: pass"
    ).decode()
    assert "<img" not in MarkdownIt().render(text)
    assert "    if a <b: pass" in text


@pytest.mark.parametrize("command", ["export -f md", "export -f csv", "show", "show --all --json"])
async def test_an_unsent_message_is_written_out_and_marked(files, open_chat, command):
    (chat := open_chat()).conversation.hold("Typed meanwhile")
    files.run(*command.split(), chat.id)
    assert "Typed meanwhile" in files.out and "unsent" in files.out


def test_a_file_is_private_and_is_overwritten_only_when_asked(files):
    exported(files, "md", "hello")
    path = files.write("precious", "old.json")
    with pytest.raises(Problem, match="--force"):
        files.run("export", "-o", path)
    assert path.read_text() == "precious"
    files.run("export", "-o", path, "--force")
    assert json.loads(path.read_text())["threads"][0]["title"] == "hello"
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_not_even_force_overwrites_the_database(files):
    exported(files, "md", "hello")
    with pytest.raises(Problem, match="the database itself"):
        files.run("export", "--force", "-o", files.folder / "home/checkpoints/chatbot.sqlite")
    assert "hello" in files.dump()


def test_an_export_that_fails_midway_leaves_nothing(files, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    exported(files, "md", "hello")
    before = sorted(files.folder.iterdir())
    monkeypatch.setattr(Messages, "written_in", full_disk)
    with pytest.raises(Problem, match="No space left"):
        files.run("export", "-o", files.folder / "all.json")
    assert sorted(files.folder.iterdir()) == before


async def test_the_chat_exports_its_own_thread(files, open_chat):
    chat, path = open_chat(), files.folder / "chat.md"
    await chat.say("What day is it?")
    await chat.say(f"/export {path}")
    assert "Friday" in path.read_text(encoding="utf-8")
    assert (await chat.say(f"/export {path}")).status == "failed"


async def test_inspect_decodes_checkpoints_and_writes(database, files, open_chat):
    chat = open_chat()
    await chat.say("What's the weather in Tokyo tomorrow?")
    files.run("inspect", chat.id, "--json")
    *_, earlier, last = json.loads(files.out)
    assert last["parent"] == earlier["id"]
    assert last["values"]["calls"][0]["args"]["place"] == "Tokyo"
    assert last["message"]["kind"] == "question"
    assert last["writes"][0]["value"][0]["value"]["missing"] == "time"
    files.run("inspect", chat.id, "-f", "csv")
    assert "__interrupt__" in cells(files.out.encode(), "channel")
    files.run("inspect", chat.id)
    assert "For what time?" in files.out


def test_the_docs_show_the_graph_as_it_is(files):
    files.run("graph")
    edges = [line.strip() for line in files.out.splitlines() if "->" in line]
    page = (Path(__file__).parents[2] / "docs/import-export.md").read_text(encoding="utf-8")
    assert "tools -.-> model;" in edges
    assert [line.strip() for line in page.splitlines() if ".->" in line] == edges


def test_an_export_of_nothing_does_not_replace_an_earlier_one(files):
    before = exported(files, "json", "Keep me")
    with pytest.raises(Problem, match="no threads"):
        files.run("export", "--force", "-o", files.folder / "out.json", CHATBOT_DB=str(files.folder / "typo"))
    assert (files.folder / "out.json").read_bytes() == before
